"""The checked tasks: every solution, stub and named mistake goes through its own check."""

import ast
import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy.stats import pearsonr
from sklearn.decomposition import PCA

from sentemb_book.pages import pages
from sentemb_lib import practice, tokenize
from sentemb_lib.attention import attend, attention_penalty
from sentemb_lib.paragraph import equations as paragraph
from sentemb_lib.paraphrastic import equations as paraphrastic
from sentemb_lib.paraphrastic.loss import hardest_negatives, margin_loss
from sentemb_lib.practice import tasks
from sentemb_lib.practice.tasks import fixtures, in_page
from sentemb_lib.practice.tasks.task import find, task_set

PAGES = [page for page in pages() if page.kind == "practice"]
PAPERS = ["sif", "paragraph", "paraphrastic", "attention"]
NAMES = [f"{page.chapter}.{name}" for page in PAGES for name in task_set(page.chapter).tasks]
every_task = pytest.mark.parametrize("name", NAMES)


def answer(name, code):
    chapter, _, function = name.partition(".")
    return json.loads(in_page.answer(json.dumps({"chapter": chapter, "code": {function: code}})))


def body(name, *lines):
    return find(name).stub.replace("    return ...\n", "".join(f"    {line}\n" for line in lines))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_sets_all_its_tasks_in_order(page):
    chapter_tasks = task_set(page.chapter)
    listed = re.findall(r"### Task (\d): .+\n\n:::\{task\} (\S+)", page.text)
    assert listed == [
        (str(i), f"{page.chapter}.{name}") for i, name in enumerate(chapter_tasks.tasks, 1)
    ]
    assert len(listed) >= (5 if page.chapter in PAPERS else 2)
    assert ("{climb}" in page.text) == (page.chapter in PAPERS) == bool(chapter_tasks.score)


@every_task
def test_the_solution_passes_and_the_stub_does_not(name):
    task = find(name)
    assert answer(name, task.source())["passed"]
    assert "returns nothing" in answer(name, task.stub)["message"]
    assert max(map(len, task.source().splitlines())) <= 88


@every_task
def test_each_usual_mistake_is_named(name):
    task = find(name)
    assert len(task.mistakes) >= 2
    for mistake in task.mistakes:
        report = answer(name, task.source(mistake))
        assert not report["passed"], mistake
        assert report["message"].startswith(f"Not yet. {mistake.advice}\n"), report["message"]


@every_task
def test_no_constant_passes(name):
    task = find(name)
    for case in task.cases():
        constant = repr(np.asarray(task.solution(*case)).tolist())
        assert not answer(name, body(name, f"return {constant}"))["passed"]


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("sif.weight", ["return [1 / (1 + x / a) for x in p]"]),
        ("sif.weighted_average", ["return (weights @ E).astype('float32') / E.shape[0]"]),
        ("sif.common_direction", ["return -np.linalg.eigh(X.T @ X)[1][:, -1]"]),
        ("paragraph.loss", ["return float(np.logaddexp(0, -y * (U_j @ h)).sum())"]),
        ("attention.penalty", ["return np.linalg.norm(np.eye(len(A)) - A @ A.T) ** 2"]),
        ("foundations.ppmi", ["r = counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0))",
                              "return np.maximum(0, np.log(r))"]),
    ],
)  # fmt: skip
def test_another_right_answer_passes(name, lines):
    assert answer(name, body(name, *lines))["passed"]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["x = 1", "return a / q"], "Line 7, in weight: return a / q\nNameError"),
        (["return a / (a + p"], "Line 6: return a / (a + p\nSyntaxError"),
        (["return np.zeros(3)"], "shape (3,), but it should be an array of shape (2,)"),
        (
            ["return a + p"],
            "yours = [0.005, 0.002]\nright = [0.2, 0.5]\n\n"
            "The inputs were:\np = [0.004, 0.001]\na = 0.001",
        ),
        (["return a / (a + p) + 1j"], "yours = [0.2+1.j, 0.5+1.j]"),
        (["return 'half'"], "Yours is str"),
        (["p += a", "return a / p"], "your code changed p"),
        (["while True: print()"], "printed too much"),
        (["return weight(p, a)"], "RecursionError"),
        (["raise SystemExit"], "SystemExit"),
        (["raise KeyboardInterrupt"], "Interrupted."),
    ],
)
def test_a_wrong_answer_is_told_what_went_wrong(lines, words):
    report = answer("sif.weight", body("sif.weight", *lines))
    assert words in report["message"] and not report["passed"]
    assert "checking.py" not in report["message"] and len(report["printed"]) < 5000


@every_task
def test_an_error_comes_before_the_inputs(name):
    lines = answer(name, body(name, "raise ValueError('mine')"))["message"].splitlines()
    assert lines[0] == "Not yet. Your code raised an error."
    assert lines[3:6] == ["ValueError: mine", "", "The inputs were:"]


@pytest.mark.parametrize(
    "powers",
    [
        "np.exp(S - S.max(axis=1, keepdims=True)) * mask",
        "np.where(mask, np.exp(S - S.max(axis=1)[:, None]), 0)",
        "np.exp(np.where(mask, S - S.max(axis=1)[:, None], -np.inf))",
        "np.exp(S * mask - (S * mask).max(axis=1)[:, None]) * mask",
    ],
)
def test_a_softmax_whose_maximum_sees_the_padding_fails(powers):
    name = "attention.masked_softmax"
    report = answer(name, body(name, f"e = {powers}", "return e / e.sum(axis=1)[:, None]"))
    assert report["message"].startswith("Not yet. Mask before you take the max.")


HELPER = "import math\n\ndef dot(u, v):\n    return math.fsum(u * v)\n\n"
USES_HELPER = body("sif.remove", "return v - dot(u, v) * u * math.cos(0)")


def after(first, name, code):
    """Check a task of SIF's, with this code in the first task's editor."""
    request = {"chapter": "sif", "code": {"weight": first, name: code}}
    return json.loads(in_page.answer(json.dumps(request)))


def test_a_helper_from_an_earlier_task_is_known_until_it_is_deleted():
    report = after(f"{HELPER}print('not this task')", "remove", USES_HELPER)
    assert report["passed"] and report["printed"] == ""
    assert "NameError" in after("", "remove", USES_HELPER)["message"]


def test_an_earlier_slip_fails_only_the_task_that_needs_it():
    encode = find("sif.encode").source()
    assert after("def weight(p, a): return p", "encode", encode)["passed"]
    assert after("def weight(", "encode", encode)["passed"]
    message = after(f"{HELPER}def weight(", "remove", USES_HELPER)["message"]
    assert message.endswith("The code for weight has an error, so its helpers may be missing.")


def test_a_task_is_not_solved_by_another_tasks_editor():
    assert not after(find("sif.remove").source(), "remove", "")["passed"]


def test_print_shows_one_case_and_a_missing_function_is_named():
    code = "print('top')\n" + body("sif.weight", "print(a)", "return a / (a + p)")
    assert answer("sif.weight", code)["printed"] == "top\n0.001\n"
    assert "function called weight" in answer("sif.weight", "x = 1")["message"]


def test_a_notebooks_check_prints_and_never_raises(capsys):
    practice.check("sif.weight", lambda p, a: 1 / 0)
    practice.check("sif.weight", lambda p, a: a / (a + p))
    assert re.search("(?s)Not yet.*ZeroDivisionError.*\nRight", capsys.readouterr().out)
    with pytest.raises(ValueError, match="has weight, weighted_average"):
        practice.check("sif.wait", print)


def test_the_tasks_need_only_numpy():
    allowed = {"numpy", *sys.stdlib_module_names}
    for path in Path(tasks.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", node.names[0].name) or ""
                assert getattr(node, "level", 0) == 1 or module.split(".")[0] in allowed, path


def autograd(function, x):
    x = torch.tensor(x, requires_grad=True)
    return torch.autograd.grad(function(x), x)[0]


def tensors(w):
    return {name: torch.tensor(W) for name, W in w.items()}


def library_dan(X, W, b):
    return paraphrastic.dan(*map(torch.tensor, (X, W, b, [len(X)])))[0]


def library_lstm_step(x, h, c, w):
    h, c, _ = paraphrastic.lstm_step(*torch.tensor(np.stack([x, h, c])).split(1), tensors(w))
    return torch.cat([h, c])


def library_lstm(X, w):
    return paraphrastic.lstm(torch.tensor(X), tensors(w), torch.tensor([len(X)]))[-1]


def library_embed(H, mask, *W):
    return (
        attend(torch.tensor(H)[None], torch.tensor(mask)[None], *map(torch.tensor, W))[0].numpy()
        @ H
    )


def rows_loss(C, tau):
    return torch.nn.functional.cross_entropy(torch.as_tensor(C) / tau, torch.arange(len(C)))


def sklearn_whiten(X):
    Z = PCA(whiten=True).fit_transform(X)
    return Z @ Z.T * len(X) / (len(X) - 1)


REFERENCES = {
    "foundations.pearson": lambda x, y: pearsonr(x, y).statistic,
    "paragraph.loss": paragraph.loss,
    "paragraph.gradient": paragraph.gradient,
    "paragraph.noise_distribution": paragraph.noise_distribution,
    "paraphrastic.dan": library_dan,
    "paraphrastic.lstm_step": library_lstm_step,
    "paraphrastic.lstm": library_lstm,
    "paraphrastic.hardest_negatives": lambda G: hardest_negatives(torch.tensor(G)),
    "paraphrastic.margin_loss": lambda G, delta: margin_loss(torch.tensor(G), delta),
    "attention.embed": library_embed,
    "attention.penalty": lambda A: attention_penalty(torch.tensor(A)),
    "attention.penalty_gradient": lambda A: autograd(attention_penalty, A),
    "modern.whiten": sklearn_whiten,
    "modern.info_nce": rows_loss,
    "modern.head": lambda H, *W: torch.nn.functional.scaled_dot_product_attention(
        *(torch.tensor(H @ w) for w in W)
    ),
    "finetuning.info_nce_gradient": lambda C, tau: autograd(lambda x: rows_loss(x, tau), C),
    "finetuning.uniformity": lambda X: (-2 * torch.pdist(torch.tensor(X)) ** 2).exp().mean().log(),
}


@pytest.mark.parametrize("name", REFERENCES)
def test_a_solution_agrees_with_something_independent(name):
    task = find(name)
    for case in task.cases():
        np.testing.assert_allclose(task.solution(*case), REFERENCES[name](*case), 1e-6, 1e-8)


def test_fixtures_arrive_as_they_left_but_for_one_byte_weights():
    rng = np.random.default_rng(0)
    sent = {
        "big": rng.normal(size=(300, 90)),
        "small": rng.random(3),
        "words": ["é", "b"],
        "a": 0.1,
    }
    found = fixtures.thaw(fixtures.freeze(sent))
    assert found.keys() == sent.keys() and (found["words"], found["a"]) == (["é", "b"], 0.1)
    assert (found["small"] == sent["small"]).all()
    assert 0 < abs(found["big"] - sent["big"]).max() < abs(sent["big"]).max() / 250


def test_the_pages_word_vectors_are_the_librarys(vectors):
    table = fixtures.Table(practice.pack("sif", vectors, train=[], left=[], right=[]))
    text = "The FILMS wasn't good_ness; plots, stews!"
    words, X = table.read(fixtures.tokens(text))
    theirs, known = vectors.lookup(tokenize(text))
    assert words == ["the", "films", "good", "plots", "stews"]
    np.testing.assert_allclose(X, theirs[known], atol=1e-6)


@pytest.fixture
def fixture(vectors, texts):
    counts = {"the": 50, "was": 30, "film": 5}
    data = {"train": texts, "left": texts[:20], "right": texts[20:40], "ratings": np.arange(20)}
    return practice.pack("sif", vectors, counts=counts, total=99, a=0.1, book=12.3, **data)


@pytest.fixture
def climb(fixture, capsys, monkeypatch):
    solved = {name: task.solution for name, task in task_set("sif").tasks.items()}

    def climb(text="the film was good", **changes):
        shown = []
        monkeypatch.setattr(practice.cells, "display", lambda html: shown.append(html.data))
        practice.climb("sif", solved | changes, fixture, text)
        return capsys.readouterr().out, "".join(shown)

    return climb


def test_the_final_task_draws_and_scores_the_readers_own_formula(climb):
    said, picture = climb("the film\n<b>a</b> soup")
    assert "the book's 12.3" in said and "0.17" in picture and "&lt;b&gt;a" in picture
    changed, redrawn = climb(weight=lambda p, a: np.sqrt(a / (a + p)))
    assert "0.41" in redrawn and changed.split("\n")[0] != said.split("\n")[0]
    assert changed.endswith("as their checks show: weight.\n")
    assert climb(remove=lambda v, u: ...) == (
        "Not yet. Write remove first, since this runs your own functions.\n",
        "",
    )


def test_the_final_task_knows_earlier_helpers(fixture, monkeypatch):
    monkeypatch.setattr(in_page, "_fixture", fixture)
    code = {name: task.source() for name, task in task_set("sif").tasks.items()}
    code |= {"weight": HELPER + code["weight"], "remove": USES_HELPER}
    request = {"chapter": "sif", "code": code, "text": "the film"}
    assert json.loads(in_page.answer(json.dumps(request)))["passed"]


@pytest.mark.filterwarnings("error")
def test_real_answers_of_a_complex_type_score_as_real_ones(climb):
    def by_eig(X):
        values, columns = np.linalg.eig(X.T @ X)
        return columns[:, np.argmax(values)].astype(complex)  # as a newer NumPy returns it

    text = "the film\nthe soup"
    assert climb(text, common_direction=by_eig) == climb(text)
    said, picture = climb(text, common_direction=lambda X: 1j * by_eig(X))
    assert "common_direction returned complex numbers" in said and not picture


@pytest.mark.parametrize(
    "text", ["", "!!! ???", "🙂", "это фильм", "qwrtp zzxx", "a " * 41, "a\n" * 7]
)
def test_the_final_task_answers_unreadable_text_in_words(climb, text):
    said, picture = climb(text)
    assert not picture and "Pearson" not in said and len(said.splitlines()) == 1
