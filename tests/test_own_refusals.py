"""A file with several readings is refused, and each remedy that is named gives its reading."""

import json
import re
import shlex

import pandas as pd
import pytest

from sentemb_book import cli
from sentemb_book.own_text import commands
from sentemb_lib.datasets import read_texts

PAIRS = [["a man sings", "he is singing", "entailment"], ["a dog runs", "it sleeps now", "neutral"]]
NAMES = ["sentence1", "sentence2", "gold_label"]
SIDES = [{"texts": ["a man sings", "a dog runs"]}, {"texts": ["he is singing", "it sleeps now"]}]
RECIPE = ["2 cups of flour", "1 ripe banana", "3 eggs well beaten"] * 5
DOUBTS = {
    "recipe.txt": (
        "\n".join(RECIPE),
        [{"texts": RECIPE}, {"texts": [line[2:] for line in RECIPE], "labels": [*"213"] * 5}],
    ),
    "answers.txt": (
        "yes, I did\nno, not me\n" * 3,
        [{"texts": ["yes, I did", "no, not me"] * 3}, {"labels": ["yes", "no"] * 3}],
    ),
    "short.csv": (
        "cheap flights\nred shoes\n",
        [{"texts": ["cheap flights", "red shoes"]}, {"texts": ["red shoes"]}],
    ),
    "rare.tsv": (
        "odd\thi there\n" + "a\tone more text\nb\tand the next\n" * 2,
        [{"labels": ["odd", *"abab"]}, {"texts": ["one more text", "and the next"] * 2}],
    ),
    "late.csv": (
        "what is it,question\ncomment,question\nit is late,answer\n",
        [{"texts": ["what is it", "comment", "it is late"]}, {"texts": ["it is late"]}],
    ),
    "twins.csv": ("text,Text\na,b\n", [{"texts": ["a"]}, {"texts": ["b"]}]),
    "survey.csv": (
        "Q1,Q 2,Score\na man sings,he is singing,4\na dog runs,it sleeps now,1\n",
        [*SIDES, {"partners": SIDES[1]["texts"], "scores": [4, 1]}],
    ),
    "bare.csv": (
        "a man sings,he is singing,4.5\na dog runs,it sleeps now,1\n",
        [*SIDES, {"partners": SIDES[1]["texts"], "scores": [4.5, 1]}, {"partners": None}],
    ),
    "nli.tsv": ("\n".join(map("\t".join, [NAMES, *PAIRS])), SIDES),
    "indexed.csv": (pd.DataFrame(PAIRS, columns=NAMES).to_csv(), [*SIDES, {"scores": [0, 1]}]),
    "nli.jsonl": ("\n".join(json.dumps(dict(zip(NAMES, p, strict=True))) for p in PAIRS), SIDES),
    "case.csv": (
        "text,label\na b,US\nc d,us\ne f,US\n",
        [{"labels": ["US"] * 3}, {"labels": ["US", "us", "US"]}],
    ),
    "whole.csv": (
        "text,label\na b,1\nc d,1.0\n",
        [{"labels": ["1", "1"]}, {"labels": ["1", "1.0"]}],
    ),
    "astray.csv": (
        '"Hi," he said.\nIt was late.\n',
        [{"texts": ['"Hi," he said.', "It was late."]}],
    ),
    "codes.csv": ("id,label\n1,0\n2,1\n", [{"texts": ["1", "2"]}, {"texts": ["0", "1"]}]),
}


def check_remedies(read, typed, name, folder):
    content, expected = DOUBTS[name]
    (path := folder / name).write_text(content, encoding="utf-8")
    with pytest.raises(ValueError) as refusal:
        read(path, "")
    remedies = re.findall(r", pass (.*)$", str(refusal.value), re.M)
    for remedy, wanted in zip(remedies, expected, strict=True):
        assert re.match(typed, remedy)
        data = read(path, remedy)
        assert {field: getattr(data, field) for field in wanted} == wanted


@pytest.mark.parametrize("name", DOUBTS)
def test_a_notebook_is_told_of_arguments(name, tmp_path):
    check_remedies(
        lambda path, typed: read_texts(path, **eval(f"dict({typed})")), r"\w+=", name, tmp_path
    )


@pytest.mark.parametrize("name", DOUBTS)
def test_the_command_line_is_told_of_flags(name, tmp_path, monkeypatch, capsys):
    found = []

    def only_read(options):
        found.append(commands._read(options, every_row=False))
        return 0

    def read(path, typed):
        if cli.main(["compare", str(path), *shlex.split(typed)]):
            raise ValueError(capsys.readouterr().err)
        return found.pop()

    monkeypatch.setattr(commands, "_compare", only_read)
    check_remedies(read, "--", name, tmp_path)


def test_texts_alone_are_offered_no_pairs_and_asked_about_no_labels(tmp_path):
    for name in ["survey.csv", "case.csv"]:
        (tmp_path / name).write_text(DOUBTS[name][0], encoding="utf-8")
    assert len(read_texts(tmp_path / "case.csv", texts_only=True).texts) == 3
    with pytest.raises(ValueError, match=r"text_column='Q1'\n.*text_column='Q 2'$"):
        read_texts(tmp_path / "survey.csv", texts_only=True)
