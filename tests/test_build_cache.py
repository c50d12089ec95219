"""What a build keeps, what can disturb it, and what ``clean`` drops."""

import shutil
import subprocess
import sys

import pytest
from small_book import BUILD, built, chapter, write_book

from sentemb_book.build import cleaning, results, site
from sentemb_book.pages import ROOT, pages
from sentemb_lib import Average, load
from sentemb_lib.files import keys

TRAIN = """import numpy as np
from sentemb_lib import SIF, WordVectors
from sentemb_lib.experiments import fit_cached
model = fit_cached(SIF(WordVectors(["a", "b"], np.eye(2)), {a}, 0), ["a b"])"""


@pytest.fixture
def key(tmp_path, monkeypatch):
    """Return a function that names a page's results, among copies of the code and the records."""
    skip = shutil.ignore_patterns("__pycache__")
    for folder in ("sentemb_lib", "sentemb_book", "data"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=skip)
    (tmp_path / "data" / "records").mkdir(exist_ok=True)
    monkeypatch.setattr(keys, "LIBRARY", tmp_path / "sentemb_lib")
    monkeypatch.setattr(results, "PRESS", tmp_path / "sentemb_book")
    monkeypatch.setattr(results, "ROOT", tmp_path)
    return lambda text: results.location(pages(write_book(tmp_path / "book", one=text))[1])


def test_results_follow_a_pages_code_and_not_its_prose_or_captions(key):
    captioned = "---\nmystnb: {figure: {caption: Look.}}\n---\nx = 1"
    assert key(chapter("One", "x = 1")) == key(chapter("Un", captioned) + "\nProse.\n")
    assert key(chapter("One", "x = 1")) != key(chapter("One", "x = 2"))


@pytest.mark.parametrize(
    ("code", "file", "changes"),
    [
        ("1", "sentemb_lib/figures/theme.py", True),
        ("1", "sentemb_lib/datasets/triples.csv", True),
        ("1", "sentemb_book/build/controls.py", True),
        ("1", "sentemb_book/build/kernel.py", True),
        ("1", "sentemb_book/static/book.css", False),
        ("1", "data/records/sif.npz", False),
        ("from sentemb_book import retests", "data/records/sif.npz", True),
        ("from sentemb_book import retests", "sentemb_book/retests/record.py", True),
    ],
)
def test_results_follow_all_else_that_made_them(key, tmp_path, code, file, changes):
    before = key(chapter("One", code))
    with (tmp_path / file).open("ab") as stream:
        stream.write(b"\n")
    assert (key(chapter("One", code)) != before) == changes


def test_results_follow_a_package_that_only_their_page_imports(key, monkeypatch):
    before, version = key(chapter("One", "import psutil")), keys._version
    monkeypatch.setattr(keys, "_version", lambda name: "99" if name == "psutil" else version(name))
    assert key(chapter("One", "import psutil")) != before


def test_two_builds_into_one_folder_take_turns(tmp_path):
    book = write_book(tmp_path / "book", one=chapter("One", "print(6 * 7 * 1001)"))
    command = [sys.executable, "-c", BUILD]
    both = [subprocess.Popen(command, cwd=book, stdout=subprocess.PIPE) for _ in range(2)]
    said = b"".join(build.communicate()[0] for build in both)
    assert [build.returncode for build in both] == [0, 0] and "42042" in built(book, "one")
    assert said.count(b"Writing the pages") == said.count(b"The pages are up to date") == 1


def test_clean_drops_only_what_the_book_made_and_no_longer_uses(tmp_path, home, vectors, capsys):
    def run(a):
        book = write_book(tmp_path / "book", one=chapter("One", TRAIN.format(a=a)))
        site.run_chapters(book)
        return book, set(home.glob("models/SIF-*")) | set(home.glob("results/*"))

    run(0.1)
    book, both = run(0.2)
    saved = [home / "models" / "mine", home / "models" / f"Average-{'0' * 32}", home / "mine"]
    for folder in saved:
        Average(vectors).save(folder)
    (notes := home / "results" / "notes.json").write_bytes(b"{}")
    (leftover := home / "models" / f".SIF-{'1' * 32}.partial").mkdir()
    (leftover / "half").write_bytes(bytes(3_000_000))

    cleaning.clean(book)
    assert "Dropped 4 unused entries, and freed 3.0 MB" in capsys.readouterr().out
    assert [path for path in both if path.exists()] == [results.location(pages(book)[1])]
    assert notes.exists() and all(isinstance(load(folder), Average) for folder in saved)


@pytest.mark.parametrize("made", [False, True])
def test_clean_needs_no_cache(book, home, capsys, made):
    if made:
        home.mkdir()
    cleaning.clean(book)
    assert "freed 0.0 MB" in capsys.readouterr().out
