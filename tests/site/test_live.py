"""Type new text into the site's live figures, and compare their results with the library's.

The pages store each weight in one byte. That moves a cosine, a gate or a probability by a few
hundredths at most, and the tolerances below are set accordingly.
"""

import numpy as np
import pytest
import torch
from playwright.sync_api import expect

from sentemb_book import cli
from sentemb_lib import (
    SIF,
    Average,
    ParagraphVector,
    Paraphrastic,
    SelfAttentive,
    WordVectors,
    datasets,
    tokenize,
)
from sentemb_lib.attention import attention_penalty
from sentemb_lib.experiments import fit_cached
from sentemb_lib.figures.live.paraphrastic import lstm_figure
from sentemb_lib.paragraph import huffman_paths
from sentemb_lib.paraphrastic.equations import candidates, margin_loss

pytestmark = [pytest.mark.book, pytest.mark.usefixtures("scratch_home")]
NEW = "An old man tells a funny story, but the END is far too long"
MAPS = ["sif-build", "paragraph-retest", "paraphrastic-average", "attention-retest"]
TYPED = [
    ("index", "sif"),
    ("sif", "sif"),
    ("paragraph", "window"),
    ("paragraph-inference", "inference"),
    ("paraphrastic-gates", "lstm"),
    ("attention-one-hop", "attention"),
]


@pytest.fixture
def figure(visit, tab):
    yield lambda page, name: visit(page).locator(f"[data-figure={name}] .live-app")
    assert tab.problems == []


def result(app):
    return app.evaluate("root => root.result")


@pytest.mark.parametrize(("notch", "a", "removal"), [(3, 1e-3, True), (5, 0.1, False)])
def test_sif(figure, notch, a, removal):
    app, texts = figure("sif", "sif"), [NEW, "a woman is telling a joke"]
    for box, text in zip(app.get_by_role("textbox").all(), texts, strict=True):
        box.fill(text)
    app.get_by_role("slider").fill(str(notch))
    app.get_by_role("checkbox").set_checked(removal)
    vectors = WordVectors.from_pretrained()
    sif = SIF(vectors, a, int(removal), datasets.word_counts()).fit(datasets.sts("train").sentences)
    seen = result(app)
    for name, model in {"sif": sif, "average": Average(vectors)}.items():
        assert seen[name] == pytest.approx(model.similarity(*model.encode(texts)).item(), abs=0.005)
    np.testing.assert_allclose(seen["weights"][0], sif.token_weights(NEW)[1], atol=1e-3)
    expect(app.get_by_role("status")).to_contain_text(f"{abs(seen['sif']):.2f}")


@pytest.fixture
def pocket():
    model = ParagraphVector("both", 32, 5, 0, min_count=20, window=3, learning_rate=0.1)
    return fit_cached(model, datasets.reviews("imdb", "train").texts[:3000])


def test_the_window(figure, pocket):
    app = figure("paragraph", "window")
    app.get_by_role("textbox").fill(NEW)
    app.get_by_role("slider").fill("1")
    seen, v = result(app), pocket.encode(NEW)
    np.testing.assert_allclose(seen["vectors"], v, atol=0.03 * abs(v).max())

    E, U = pocket.weights_["dm"]
    h = (v[:32] + 2 * E[-1] + E[pocket.words_.index("an")]) / 4
    path = huffman_paths(pocket.counts_)[pocket.words_.index("old")]
    expected = np.prod([1 / (1 + np.exp(-sign * U[node] @ h)) for node, sign in path])
    assert seen["chances"]["dm"] == pytest.approx(expected, rel=0.1)
    expect(app).to_contain_text("Reads: the text's vector, NULL, NULL, an")


def test_inference(figure, pocket):
    app = figure("paragraph-inference", "inference")
    app.get_by_role("textbox").fill(NEW)
    path = pocket.inference_path(NEW)[:, 32:]
    assert app.get_by_role("slider").input_value() == str(len(path) - 1)
    app.get_by_role("slider").fill("2")
    np.testing.assert_allclose(result(app)["vector"], path[2], atol=0.03 * abs(path[2]).max())
    shown = app.evaluate("root => JSON.parse(root.parentNode.firstChild.textContent).texts")
    reviews = datasets.reviews("imdb", "train").texts[:3000]
    rows = [next(i for i, r in enumerate(reviews) if r.startswith(text[:-3])) for text in shown]
    nearest = pocket.similarity(path[2], pocket.document_vectors_[rows, 32:]).argmax()
    assert nearest in result(app)["nearest"]


@pytest.mark.parametrize("switched_off", [None, "Peepholes", "Output gate"])
def test_the_lstm(show, switched_off):
    pairs = datasets.paraphrases("train").pairs[:10_000]
    model = fit_cached(Paraphrastic(WordVectors.from_pretrained(), "lstm"), pairs)
    app, w = show(lstm_figure(model, tokenize(NEW), "a story")), model.weights_
    app.get_by_role("textbox").fill(NEW)
    app.get_by_role("slider").fill("6")
    if switched_off:
        app.get_by_label(switched_off).uncheck()
    if switched_off == "Peepholes":
        w |= {name: 0 * w[name] for name in ("p_i", "p_f", "p_o")}
    if switched_off == "Output gate":
        w |= {name: w[name][: 3 * 128] for name in ("W_x", "W_h", "b")}
    seen = result(app)
    for name, values in model.gates(NEW)[1].items():
        np.testing.assert_allclose(seen[name], values[6], atol=0.08 if name == "cell" else 0.05)


@pytest.mark.parametrize(("name", "penalty"), [("no penalty", 0), ("λ = 0.1", 0.1)])
def test_attention(figure, name, penalty):
    train = datasets.reviews("mr", "train")
    model = SelfAttentive(WordVectors.from_pretrained(), penalty=penalty)
    model = fit_cached(model, train.texts, train.labels)
    app = figure("attention-retest", "attention")
    app.get_by_role("textbox").fill(NEW)
    app.get_by_role("combobox").select_option(name)
    np.testing.assert_allclose(result(app)["A"], model.attention(NEW)[1], atol=0.08)
    np.testing.assert_allclose(result(app)["chances"], model.predict_proba(NEW), atol=0.03)
    expect(app.get_by_role("status")).to_contain_text(["negative", "positive"][model.predict(NEW)])


def test_the_margin_by_mouse_and_keyboard(figure, tab):
    app = figure("paraphrastic", "margin")
    app.get_by_label("Margin δ").fill("0.8")
    app.get_by_label("Angle of cold").press("ArrowLeft")
    app.get_by_label("Angle of film").locator("circle").hover()
    ring = app.locator(".ring").bounding_box()
    tab.mouse.down()
    tab.mouse.move(ring["x"] + ring["width"], ring["y"] + ring["height"] / 2)
    tab.mouse.up()
    seen = result(app)
    assert seen["angles"][:2] == [0, 145]
    angles = torch.tensor(seen["angles"]).deg2rad()
    G = torch.stack([angles.cos(), angles.sin()], dim=1)
    assert seen["loss"] == pytest.approx(
        margin_loss(G, candidates(torch.arange(6)), 0.8)[0].item(), 1e-5
    )


def test_the_penalty_and_its_descent(figure):
    app = figure("attention-hops", "penalty")
    app.get_by_label("Hop 2 on film").fill("0.6")
    seen = result(app)
    A = torch.tensor(seen["A"], dtype=torch.float64)
    assert A[1, 1] == 0.6 and A.sum(dim=1).tolist() == pytest.approx([1, 1, 1])
    assert seen["focus"] + seen["overlap"] == pytest.approx(attention_penalty(A).item())
    scores = A.log().requires_grad_()
    for _ in range(5):
        scores = scores - torch.autograd.grad(attention_penalty(scores.softmax(dim=1)), scores)[0]
    app.get_by_role("button", name="Descend").click()
    np.testing.assert_allclose(result(app)["A"], scores.softmax(dim=1).detach(), atol=1e-9)


@pytest.mark.parametrize("page", MAPS)
def test_the_map_can_be_explored(figure, page):
    app = figure(page, "map")
    app.locator("circle").nth(17).hover(force=True)
    before = result(app)
    assert before["chosen"] == 17
    app.get_by_role("combobox").select_option(index=1)
    assert result(app)["neighbours"] != before["neighbours"]
    first = result(app)["neighbours"][0]
    app.locator("ol button").first.press("Enter")
    assert result(app)["chosen"] == first
    app.get_by_role("button", name="Zoom in").click()
    assert app.locator("svg").get_attribute("viewBox").endswith(",165,110")
    app.get_by_role("searchbox").fill("MAN")
    texts = app.evaluate("root => JSON.parse(root.parentNode.firstChild.textContent).texts")
    lit = {i for i, text in enumerate(texts) if "man" in text.lower()}
    assert result(app)["matches"] == len(lit) > 0
    assert app.locator("circle:not(.faded)").count() == len(lit | set(result(app)["neighbours"]))
    expect(app.get_by_role("status")).to_contain_text("man", ignore_case=True)


@pytest.mark.parametrize(("page", "name"), TYPED)
def test_odd_input_behaves(figure, page, name):
    app = figure(page, name)
    for text, note in [
        ("", "Type some"),
        ("😀 🎬", "Type some"),
        ("good zzqx constructor __proto__", "outside this page's vocabulary"),
        ("<img src=x onerror=alert(1)> <b>good</b> $x$", "outside this page's vocabulary"),
        ("the film was good. " * 2000, "first 200 of 8000 words"),
    ]:
        app.get_by_role("textbox").first.fill(text)
        expect(app).to_contain_text(note)
        assert app.locator("img").count() == 0
        assert not {"NaN", "NaN.", "undefined"} & set(app.inner_text().split())
        if "zzqx" in text:
            expect(app.locator("s").first).to_have_text("zzqx")


def test_a_report_works_from_a_file(tab, tmp_path):
    reviews = datasets.reviews("mr", "dev").head(200)
    rows = [f"{label}\t{text}\n" for label, text in zip(reviews.labels, reviews.texts, strict=True)]
    (tmp_path / "in.tsv").write_text("label\ttext\n" + "".join(rows), encoding="utf-8")
    assert cli.main(["compare", str(tmp_path / "in.tsv"), "--out", str(tmp_path / "r.html")]) == 0
    tab.goto((tmp_path / "r.html").as_uri())
    tab.get_by_role("searchbox").fill("film")
    assert result(tab.locator(".live-app"))["matches"] == sum("film" in t for t in reviews.texts)
    assert tab.problems == []
