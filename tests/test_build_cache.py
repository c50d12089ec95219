"""What a build keeps, what can disturb it, and what ``clean`` drops."""

import shutil
import subprocess
import sys

import pytest
from small_book import built, chapter, write_book

from sentemb_book.build import cleaning, results, site
from sentemb_book.pages import Page, pages
from sentemb_lib import Average, load
from sentemb_lib.experiments import Claims, Interval, saved_claims

CLAIM = """from sentemb_lib.experiments import Claims, Interval
claims = Claims("one")
claims.check("A.", Interval(2, 1, 3), measure="m", paper="p", expected="holds")
claims.save()"""
GATHER = """from sentemb_lib.experiments import saved_claims
print("It", *[claim.verdict for claim in saved_claims("one")])"""
TRAIN = """import numpy as np
from sentemb_lib import SIF, WordVectors
from sentemb_lib.experiments import fit_cached
model = fit_cached(SIF(WordVectors(["a", "b"], np.eye(2)), {a}, 0), ["a b"])"""


def test_verdicts_travel_with_their_page(tmp_path, home, capsys):
    book = write_book(tmp_path / "book", all=chapter("All", GATHER), one=chapter("One", CLAIM))

    def rebuilt():
        site.build(book / "_build", root=book)
        assert "It holds" in built(book, "all")
        return capsys.readouterr().out

    assert "Running one" in rebuilt() and saved_claims("one")[0].verdict == "holds"
    mine = Claims("one")  # a reader's notebook, with other settings
    mine.check("A.", Interval(-2, -3, -1), measure="m", paper="p", expected="fails")
    mine.save()
    results.location(Page(book / "chapters" / "all.md")).unlink()
    assert "Running one" not in rebuilt() and saved_claims("one")[0].verdict == "fails"
    shutil.rmtree(home / "claims")
    assert "Running" not in rebuilt() and saved_claims("one")[0].verdict == "holds"


def test_two_builds_into_one_folder_take_turns(tmp_path):
    book = write_book(tmp_path / "book", one=chapter("One", "print(6 * 7 * 1001)"))
    script = "from sentemb_book.build.site import *; build(Path('_build'), root=Path.cwd())"
    command = [sys.executable, "-c", script]
    both = [subprocess.Popen(command, cwd=book, stdout=subprocess.PIPE) for _ in range(2)]
    said = b"".join(build.communicate()[0] for build in both)
    assert [build.returncode for build in both] == [0, 0] and "42042" in built(book, "one")
    assert said.count(b"Writing the pages") == said.count(b"The pages are up to date") == 1


def test_a_listing_of_library_code_shows_todays_comments(tmp_path, monkeypatch):
    code = "from sentemb_lib import figures, sif\nfigures.show_source(sif.sif_weight)"
    (page,) = [p for p in pages(write_book(tmp_path / "book", one=chapter("One", code))) if p.runs]
    assert "a / (a + p)" in results.executed(page).cells[-1].outputs[0].data["text/markdown"]
    monkeypatch.setattr("inspect.getsource", lambda item: f"# {item.__name__}, reworded\n")
    shown = results.executed(page).cells[-1].outputs[0].data["text/markdown"]
    assert "# sif_weight, reworded" in shown


def test_clean_drops_only_what_the_book_made_and_no_longer_uses(tmp_path, home, vectors, capsys):
    def run(a):
        book = write_book(tmp_path / "book", one=chapter("One", TRAIN.format(a=a)))
        site.run_chapters(book)
        return book, set(home.glob("models/book/SIF-*")) | set(home.glob("results/*"))

    _, first = run(0.1)
    book, both = run(0.2)
    saved = [home / "models" / "mine", home / "models" / f"Average-{'0' * 32}", home / "mine"]
    for folder in saved:
        Average(vectors).save(folder)
    (notes := home / "results" / "notes.json").write_bytes(b"{}")
    (leftover := home / "models" / f".SIF-{'1' * 32}.partial").mkdir()
    (leftover / "half").write_bytes(bytes(3_000_000))

    cleaning.clean(book)
    assert "Dropped 3 unused entries, and freed 3.0 MB" in capsys.readouterr().out
    assert {path for path in both if path.exists()} == both - first and len(first) == 2
    assert notes.exists() and all(isinstance(load(folder), Average) for folder in saved)

    write_book(book, one=chapter("One", TRAIN.format(a=0.2), "print('an edit')"))
    cleaning.clean(book)  # the edited page has not run, and will want its model
    assert "Dropped 0" in capsys.readouterr().out


def test_a_build_keeps_the_models_that_cost_most_to_train(tmp_path, home, monkeypatch, capsys):
    book = write_book(
        tmp_path / "book", one=chapter("One", *(TRAIN.format(a=a) for a in (1, 2, 3)))
    )
    site.run_chapters(book)
    models = sorted(home.glob("models/book/SIF-*"))
    for model, seconds in zip(models, [b"5", b"1", b"9"], strict=True):
        (model / "seconds.txt").write_bytes(seconds)
    monkeypatch.setattr(cleaning, "MODEL_BUDGET", 2.5 * cleaning._size(models[0]))
    capsys.readouterr()
    for _ in range(2):
        site.run_chapters(book)
    assert [model.exists() for model in models] == [True, False, True]
    assert "Running" not in capsys.readouterr().out


@pytest.mark.parametrize("made", [False, True])
def test_clean_needs_no_cache(book, home, capsys, made):
    if made:
        home.mkdir()
    cleaning.clean(book)
    assert "freed 0.0 MB" in capsys.readouterr().out
