"""`sentemb compare`, `embed` and `search`, and the comparison behind the first."""

import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from sentemb_book import cli
from sentemb_lib import SIF, load
from sentemb_lib.comparison import compare
from sentemb_lib.datasets import Collection

MARKUP = "</script><img src=x> good"


@pytest.fixture
def run(tmp_path, monkeypatch, vectors, texts, capsys):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(vectors.matrix, vectors.words).to_csv("v.txt", sep=" ", header=False)
    rows = [MARKUP, "=SUM(A1) bad", "zzqx", "＝1 bad", *texts, *(f"{text} plot" for text in texts)]
    labels = ["<b>yes" if "good" in text else "$no" for text in rows]
    pd.DataFrame({"Text": rows, "Label": labels}).to_csv("in.csv", index=False)

    def run(*arguments):
        vectors = [] if "--model" in arguments else ["--vectors", "v.txt"]
        return cli.main([*arguments, *vectors]), "".join(capsys.readouterr())

    run.rows = rows
    return run


def test_embed_writes_one_row_for_each_text_in_order(run, tmp_path):
    status, said = run("embed", "in.csv", "--out", "x.npy", "--tsv", "--save-model", "m")
    assert status == 0 and "text = 'Text'" in said and "The first is text 3" in said
    X = np.load("x.npy")
    np.testing.assert_allclose(X, SIF(load("m").vectors).fit_transform(run.rows), atol=1e-6)
    np.testing.assert_allclose(np.loadtxt("x-vectors.tsv"), X, atol=1e-6)
    lines = (tmp_path / "x-metadata.tsv").read_text(encoding="utf-8").splitlines()
    assert len(lines) == len(X) + 1 and lines[2] == "'=SUM(A1) bad\t$no\t2"
    assert lines[4].startswith("'＝1 bad")
    assert run("embed", "in.csv", "--out", "y.npy", "--model", "m")[0] == 0
    np.testing.assert_array_equal(np.load("y.npy"), X)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["embed", "in.csv", "--out", "v.txt"], "pass --force"),
        (["embed", "in.csv", "--out", "in.csv", "--force"], "is the input"),
        (["embed", "in.csv", "--out", "no/x.npy"], "no folder"),
        (["embed", "in.csv", "--out", "x.npy", "--model", "."], "not a saved model"),
        (["embed", "gone.csv", "--out", "v.txt", "--force"], "no file or folder"),
        (["search", "in.csv", " ?! "], "The query has no words"),
        (["search", "in.csv", "zzqx"], "knows no word of the query"),
        (["search", "in.csv", "soup", "-k", "0"], "-k must"),
        (["compare", "in.csv", "--text-column", "body"], "'Text', 'Label'"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(run, tmp_path, arguments, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, said = run(*arguments)
    assert status == 1 and message in said
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_report_is_whole_and_keeps_markup_as_text(run, tmp_path):
    status, said = run("compare", "in.csv")
    page = (tmp_path / "in-report.html").read_text(encoding="utf-8")
    assert status == 0 and "too little data" in said and "too little data" in page
    assert all(f"<h2>{name}</h2>" in page for name in ["Scores", "Map", "Neighbours", "Attention"])
    assert "<img src=x>" not in page and "<b>yes" not in page and "&lt;b&gt;yes" in page


def test_labels_that_the_words_give_away_are_learned_and_coins_are_not(vectors):
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(vectors.words, 6)) for _ in range(300)] * 3
    honest = compare(Collection(texts, [str("good" in text) for text in texts]), vectors)
    assert min(honest.scores[name].low for name in ["TF-IDF", "self-attention"]) > 85
    [warning] = honest.warnings
    assert "60 independent test items" in warning  # each of the 180 is one of three copies
    coins = compare(Collection(texts, [*map(str, rng.integers(2, size=300))] * 3), vectors)
    assert max(score.estimate for score in coins.scores.values()) < 68  # copies do not leak


def test_scored_pairs(vectors, texts):
    pairs = [(a, b) for a in texts[:30] for b in texts[30:50]]
    scores = [len(set(a.split()) & set(b.split())) for a, b in pairs]
    lefts, rights = map(list, zip(*pairs, strict=True))
    result = compare(Collection(lefts, None, rights, scores), vectors)
    assert "paraphrastic average" in result.scores and result.scores["TF-IDF"].low > 40


def test_unlabelled_text_in_another_language(vectors):
    texts = [f"слово{i} и ещё слово{i} {'раз' * (i % 3)}" for i in range(100)]
    result = compare(Collection(texts, ["one class"] * 100), vectors)
    assert result.scores["TF-IDF"].estimate == 100 and result.scores["average"].estimate == 0
    for advice in ["labels were ignored", "know only 0%", "SIF was left out"]:
        assert any(advice in warning for warning in result.warnings)
    with pytest.raises(ValueError, match="at least 10 different"):
        compare(Collection(["the same"] * 50), vectors)


def test_search_prints_the_best_rows_with_their_scores(run):
    assert run("embed", "in.csv", "--out", "x.npy", "--save-model", "m")[0] == 0
    model = load("m")
    cosines = model.similarity(model.encode("cold stew"), np.load("x.npy")).ravel()
    for options in ([], ["--model", "m"]):
        status, said = run("search", "in.csv", "cold stew", "-k", "3", *options)
        hits = re.findall(r"^ *(-?\d\.\d{3}) +(\d+)  (.+)$", said, re.M)
        assert status == 0
        np.testing.assert_allclose([float(h[0]) for h in hits], -np.sort(-cosines)[:3], atol=1e-3)
        assert all(text.endswith(run.rows[int(row) - 1]) for _, row, text in hits)


def test_search_prints_every_row_of_a_short_file_and_no_control_character(run, tmp_path):
    (tmp_path / "few.csv").write_text('text\n"good\x1b[2J\nfilm"\nsoup\n', encoding="utf-8")
    status, said = run("search", "few.csv", "film")
    assert status == 0 and re.search(r" 1  good \[2J film\n.* 2  soup\n", said)


def test_search_in_a_folder_reads_every_note_and_names_its_file(run, tmp_path):
    notes = {"top.md": "cold soup", "a/1.md": "a good film", "b/2.txt": "a bad plot"}
    for name, text in notes.items():
        (tmp_path / "notes" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "notes" / name).write_text(text, encoding="utf-8")
    status, said = run("search", "notes", "soup")
    assert status == 0 and all(f"  {name}: {text}\n" in said for name, text in notes.items())
    assert run("embed", "notes", "--out", "x.npy", "--tsv")[0] == 0
    assert pd.read_csv("x-metadata.tsv", sep="\t").file.tolist() == sorted(notes)


def test_an_empty_row_is_counted_but_is_no_hit(run, tmp_path):
    (tmp_path / "gaps.csv").write_text("text,n\n,\ncold soup,1\ngood film,2\nbad plot,3\n", "utf-8")
    status, said = run("search", "gaps.csv", "soup")
    assert status == 0 and sorted(re.findall(r"\.\d{3} +(\d)", said)) == ["2", "3", "4"]


def test_minilm_joins_a_comparison_and_a_search_on_request(run, real_home, tmp_path, capsys):
    status, said = run("compare", "in.csv", "--minilm")
    assert status == 0 and re.search(r"MiniLM +\d", said)
    assert "MiniLM" in (tmp_path / "in-report.html").read_text(encoding="utf-8")
    (tmp_path / "few.txt").write_text("the film was long\nthe stew was chilly\n", encoding="utf-8")
    assert cli.main(["search", "few.txt", "cold soup", "-k", "1", "--minilm"]) == 0
    assert capsys.readouterr().out.endswith("2  the stew was chilly\n")


def test_a_query_keeps_its_accents_under_an_ascii_locale(run):
    arrived = "café".encode().decode("ascii", "surrogateescape")
    assert run("search", "in.csv", arrived) == run("search", "in.csv", "café")


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"labels": [f"{1 + i % 41 / 10:.1f}" for i in range(400)]}, "a continuous value"),
        ({"labels": [f"n{i}" for i in range(400)]}, "400 different labels in 400 rows"),
        ({"partners": ["a film"] * 400, "scores": [-1.0] * 400}, "Every pair has the score -1"),
    ],
)
def test_a_task_that_makes_no_sense_is_refused(vectors, texts, columns, cause):
    with pytest.raises(ValueError, match=cause):
        compare(Collection(texts * 5, **columns), vectors)


def test_entailment_classes_are_not_quietly_taken_for_similarity(vectors, texts):
    result = compare(Collection(texts, None, texts[::-1], [i % 3 for i in range(80)]), vectors)
    assert "entailment" in result.warnings[0]


def test_the_name_of_the_output_gives_its_format(run):
    for name in ["x.npy", "x.csv"]:
        assert run("embed", "in.csv", "--out", name)[0] == 0
    np.testing.assert_allclose(np.loadtxt("x.csv", delimiter=","), np.load("x.npy"), atol=1e-6)
    status, said = run("embed", "in.csv", "--out", "x.json")
    assert status == 1 and "cannot write .json" in said


def test_vectors_can_be_chosen_from_a_zip_of_several(run, capsys):
    with zipfile.ZipFile("glove.zip", "w") as archive:
        archive.write("v.txt", "8d.txt")
        archive.writestr("1d.txt", "film 1")
    command = ["embed", "in.csv", "--out", "x.npy", "--vectors", "glove.zip"]
    assert cli.main(command) == 1 and "--vectors-member" in capsys.readouterr().err
    assert cli.main([*command, "--vectors-member", "8d.txt"]) == 0
    assert np.load("x.npy").shape[1] == 8


def test_a_row_with_no_label_or_no_text_keeps_its_place_in_the_vectors(run, tmp_path):
    (tmp_path / "gaps.csv").write_text("text,label\ngood film,a\n,b\ncold soup,\n", "utf-8")
    assert run("embed", "gaps.csv", "--out", "x.npy", "--tsv")[0] == 0
    assert np.load("x.npy").any(axis=1).tolist() == [True, False, True]
