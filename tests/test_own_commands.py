"""`sentemb compare` and `sentemb embed`, and the comparison behind the first."""

import numpy as np
import pandas as pd
import pytest

from sentemb_book import cli
from sentemb_lib import SIF, load
from sentemb_lib.datasets import Collection
from sentemb_lib.experiments.comparison import compare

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
    assert honest.warnings == []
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
