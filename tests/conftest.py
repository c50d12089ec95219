"""Shared fixtures. Only `book` tests, and those that ask for `real_home`, use the network."""

import os
import shutil
import sys

import numpy as np
import pytest
from small_book import write_book

from sentemb_book.build import runtime
from sentemb_lib import WordVectors, datasets
from sentemb_lib.vectors.pieces import WordPieces

os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # as the command does, before torch loads
REAL_HOME = datasets.home()
TYPESETTING = runtime.TYPESETTING
WORDS = "the a was not film movie soup stew good great bad cold hot plot actor café".split()  # noqa: SIM905


def pytest_addoption(parser):
    parser.addoption("--book", action="store_true", help="also check the site in _build/html")
    parser.addoption("--all-notebooks", action="store_true", help="with --book: the slow ones too")
    parser.addoption("--save-new-fixtures", action="store_true", help="add missing saved models")


def pytest_collection_modifyitems(config, items):
    for marker in ("book", "all_notebooks"):
        if not config.getoption(marker):
            config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker(marker)])
            items[:] = [item for item in items if not item.get_closest_marker(marker)]
    # The longest files start first, so that the two workers finish together.
    longest = ("test_every_page", "test_installed", "test_pdf", "test_colab", "test_real_data")
    items.sort(key=lambda item: item.path.stem not in longest)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """The quick tests, and their fixtures, build sites without fetching MathJax or the fonts."""
    runtime.TYPESETTING = TYPESETTING if item.get_closest_marker("book") else {}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") and sys.platform == "linux":  # where all can run
        report.outcome, report.longrepr = "failed", f"CI allows no skips: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SENTEMB_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("SENTEMB_REPLAY", raising=False)  # `test --book` sets it for the real book
    return tmp_path / "home"


@pytest.fixture
def real_home(home, monkeypatch):
    monkeypatch.setenv("SENTEMB_HOME", str(REAL_HOME))
    return REAL_HOME


@pytest.fixture(scope="session")
def copy_of_home(tmp_path_factory):
    unused = shutil.ignore_patterns("results")
    folder = shutil.copytree(REAL_HOME, tmp_path_factory.mktemp("copy") / "home", ignore=unused)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def scratch_home(home, copy_of_home, monkeypatch):
    """The build's data and models, in a copy that a notebook may add to."""
    monkeypatch.setenv("SENTEMB_HOME", str(copy_of_home))


@pytest.fixture
def book(tmp_path):
    return write_book(tmp_path / "a böok")


@pytest.fixture
def gensim():
    return pytest.importorskip("gensim.models", reason="gensim has no wheel for this Python")


@pytest.fixture(scope="session")
def vectors():
    """Sixteen whole words, and pieces that compose plurals such as "films"."""
    units = [*WORDS, "##s", "[UNK]"]
    matrix = np.random.default_rng(0).normal(0.1, 0.35, (len(units), 8)).astype(np.float32)
    return WordVectors._from_parts(WORDS, matrix[: len(WORDS)].copy(), WordPieces(units, matrix))


@pytest.fixture(scope="session")
def texts():
    rng = np.random.default_rng(1)
    zipf = 1 / np.arange(2, len(WORDS) + 2)
    return [
        " ".join(rng.choice(WORDS, rng.integers(2, 10), p=zipf / zipf.sum())) for _ in range(80)
    ]
