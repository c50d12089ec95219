"""The press, on a two-page book of its own."""

import json
import re
import shutil
import subprocess
import sys
import time
import zipfile

import psutil
import pytest
from hatchling.builders.wheel import WheelBuilder
from small_book import BUILD, HEAD, OFFLINE, built, chapter, write_book

from sentemb_book import cli
from sentemb_book.build import results, site
from sentemb_book.build.runner import ChapterError
from sentemb_book.extension.lesson_line import links
from sentemb_book.pages import ROOT, Page, pages


def test_a_failure_names_its_cell_and_finished_chapters_are_kept(book, capsys):
    with pytest.raises(ChapterError, match=r"(?s)ZeroDivision.*two, code cell 2 \(.*two.md:12\)"):
        site.build(book / "_build", root=book)
    assert "Running two" in capsys.readouterr().out

    one = book / "chapters" / "one.md"
    one.write_text(one.read_text(encoding="utf-8") + "\nNew prose.\n", encoding="utf-8")
    site.build(book / "_build", ["one"], root=book)
    assert "one is up to date" in capsys.readouterr().out
    page = (book / "_build" / "html" / "chapters" / "one.html").read_text(encoding="utf-8")
    assert "42042" in page and "New prose" in page

    one.write_text(one.read_text(encoding="utf-8") + "\n{eq}`nowhere`\n", encoding="utf-8")
    for _ in range(2):  # a second try must not forget the warning
        with pytest.raises(ChildProcessError, match="could not be written cleanly"):
            site.build(book / "_build", ["one"], root=book)


def test_the_pages_are_rewritten_only_when_a_source_a_result_or_a_page_changed(book, home, capsys):
    two, built = book / "chapters" / "two.md", book / "_build" / "html" / "chapters" / "two.html"

    def rewrites():
        site.build(book / "_build", root=book)
        return "Writing the pages" in capsys.readouterr().out

    two.write_text("# Two\n", encoding="utf-8")
    assert rewrites() and not rewrites()
    two.write_text("# Deux\n", encoding="utf-8")
    assert rewrites() and b"Deux" in built.read_bytes()
    built.unlink()
    assert rewrites() and built.is_file()
    shutil.rmtree(home / "results")
    assert rewrites() and not rewrites()


def test_jupyter_book_builds_it_too_and_one_setting_adds_the_launch_buttons(book):
    config = (book / "_config.yml").read_text(encoding="utf-8")
    config = re.sub(r"  url: .*", "  url: https://github.com/owner/name.git", config)
    (book / "_config.yml").write_text(config, encoding="utf-8")
    (book / "chapters" / "two.md").write_text("# Two\n", encoding="utf-8")
    command = f"{OFFLINE}; from jupyter_book.cli.main import main; main()"
    subprocess.run([sys.executable, "-c", command, "build", "-W", "."], cwd=book, check=True)
    one, two = ((book / f"_build/html/chapters/{n}.html").read_bytes() for n in ("one", "two"))
    assert b"42042" in one and b"Binder" not in two
    assert b"/v2/gh/owner/name/main?urlpath=lab/tree/notebooks/one.ipynb" in one
    (book / "chapters" / "two.md").write_text("# Deux\n", encoding="utf-8")
    site.build(book / "_build", root=book)  # into the same folder
    assert "Deux" in built(book, "two")


def test_a_first_build_prints_only_its_progress(tmp_path):
    """The hub's client logs each request, and a theme turns such logging on as it is imported."""
    book = write_book(tmp_path / "book", one=chapter("One", "1"))
    script = BUILD + "\nimport logging; logging.getLogger('httpx').info('HTTP Request: GET')"
    done = subprocess.run([sys.executable, "-c", script], cwd=book, capture_output=True, check=True)
    progress = rb"(Writing the|Running one|Finished one|You can|Results|On the site|The book is)"
    assert done.stderr == b""
    assert [line for line in done.stdout.splitlines() if not re.match(progress, line)] == []


def test_launch_buttons_need_a_repository_and_take_any_host():
    page = Page(ROOT / "chapters" / "sif.md")
    assert "http" not in "".join(links(page, "", "main"))
    assert "/git/https%3A%2F%2Fexample.org%2Fa/v%2F1?" in "".join(
        links(page, "https://example.org/a", "v/1")
    )
    with pytest.raises(ValueError, match="repository's web page"):
        links(page, "git@example.org:a.git", "main")


def test_the_pdf_says_at_once_what_stands_in_its_way(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("SENTEMB_BROWSER", str(tmp_path / "no browser"))
    out = tmp_path / "book.pdf"
    assert cli.main(["pdf", "--out", str(out)]) == 1
    assert "Install Chromium" in capsys.readouterr().err and not list(tmp_path.glob("*pdf*"))
    out.write_bytes(b"mine")
    assert cli.main(["pdf", "--out", str(out)]) == 1
    assert "--force" in capsys.readouterr().err and out.read_bytes() == b"mine"


def test_the_pdf_is_printed_from_the_built_site_only_while_that_is_current(tmp_path, monkeypatch):
    book = write_book(tmp_path / "book", one="# One\n\nAs built.\n")
    monkeypatch.chdir(book)
    site.build(book / "_build", root=book)
    with site.for_printing(book) as html:
        assert html == book / "_build" / "html"
    (book / "chapters" / "one.md").write_text("# One\n\nAs edited.\n", encoding="utf-8")
    with site.for_printing(book) as html:
        assert "As edited" in (html / "chapters" / "one.html").read_text(encoding="utf-8")
    assert "As built" in built(book, "one")


def test_a_new_package_outdates_the_site_but_a_vendored_one_does_not(tmp_path, monkeypatch):
    book = write_book(tmp_path / "book", one="# One\n\nAs built.\n")
    monkeypatch.chdir(book)
    site.build(book / "_build", root=book)
    for folder, current in [(tmp_path / "setuptools" / "_vendor", True), (tmp_path / "own", False)]:
        (about := folder / "extra-1.dist-info").mkdir(parents=True)
        (about / "METADATA").write_text("Name: extra\nVersion: 1\n", encoding="utf-8")
        monkeypatch.syspath_prepend(folder)
        with site.for_printing(book) as html:
            assert (html == book / "_build" / "html") == current


def test_a_failing_cell_is_placed_in_its_file_though_definitions_were_put_in(tmp_path):
    show = "from sentemb_lib.sif.equations import sif_weight  # show"
    cells = "from __future__ import annotations", show, "1 / 0"
    bare = chapter("One", *cells).removeprefix(HEAD)
    page = pages(write_book(tmp_path / "book", one=bare))[1]
    line = bare.splitlines().index("1 / 0") + 1
    with pytest.raises(ChapterError, match=rf"code cell 3 \(.*one.md:{line}\)"):
        results.executed(page)


def test_a_build_that_was_killed_resumes(book, tmp_path, home):
    flag = tmp_path / "reached"
    wait = f"import pathlib, time\nflag = pathlib.Path({str(flag)!r})\n"
    wait += "if not flag.exists():\n    flag.touch()\n    time.sleep(600)\n111 * 111"
    (book / "chapters" / "two.md").write_text(chapter("Two", wait), encoding="utf-8")
    build = psutil.Popen([sys.executable, "-c", BUILD], cwd=book)
    while not (flag.exists() and list(home.glob("results/*.json"))):
        assert build.poll() is None
        time.sleep(0.1)
    for process in [build, *build.children(recursive=True)]:
        process.kill()
    build.wait()
    (kept,) = (home / "results").glob("*.json")
    made = kept.stat().st_mtime_ns
    site.build(book / "_build", root=book)
    assert b"12321" in (book / "_build" / "html" / "chapters" / "two.html").read_bytes()
    assert kept.stat().st_mtime_ns == made


@pytest.mark.parametrize(
    ("arguments", "advice"), [(["build", "nine"], "foundations, sif"), (["fetch", "x"], "'sts'")]
)
def test_a_mistake_gets_a_message_and_a_failing_status(arguments, advice, capsys):
    assert cli.main(arguments) == 1
    assert advice in capsys.readouterr().err


def test_the_wheel_carries_the_book(tmp_path):
    (path,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(path) as wheel:
        names = {name.removeprefix("sentemb_book/") for name in wheel.namelist()}
    assert {
        "_book/_toc.yml",
        "_book/chapters/sif.md",
        "_book/data/sts.md",
        "_book/course/guide.md",
        "export/print/print.js",
        "static/book.css",
    } <= names


def test_importing_the_library_loads_nothing_heavy():
    script = (
        "import sys, sentemb_lib; assert 'numpy' not in sys.modules;"
        "from sentemb_lib import SIF, datasets, experiments;"
        "assert not {'torch', 'numba', 'matplotlib', 'sphinx'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_cells_warning_reaches_the_builder(tmp_path, capsys):
    page = chapter("One", "import warnings", "warnings.warn('Take care.')")
    results.executed(pages(write_book(tmp_path / "book", one=page))[1])
    assert re.search(r"(?s)Warning in page one, code cell 2 .*Take care", capsys.readouterr().err)


def test_a_live_figures_large_data_goes_into_a_file(tmp_path):
    code = "from sentemb_lib.figures.live.figure import LiveFigure\n"
    code += "LiveFigure('map', {'small': 'tiny', 'large': 'ab' * 20_000}, 'Fallback')"
    book = write_book(tmp_path / "book", one=chapter("One", code))
    site.build(book / "_build", root=book)
    data = json.loads(re.search(r'application/json">(\{"small.*?)</script>', built(book, "one"))[1])
    file = book / "_build" / "html" / "_static" / "data" / f"{data['files']['large']}.js"
    assert "large" not in data and b"ab" * 20_000 in file.read_bytes()
