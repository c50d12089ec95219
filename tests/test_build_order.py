"""The site is readable while the build goes on, and one page cannot take the others down."""

import re
import signal
import subprocess
import sys
import time

import psutil
import pytest
from small_book import BUILD, built, chapter, write_book

from sentemb_book.build import schedule, site
from sentemb_book.build.runner import ChapterError
from sentemb_book.pages import pages

IMPATIENT = f"from sentemb_book.build import site; site._PATIENCE = 0; {BUILD}"


def held_until(flag):
    wait = f"import os, time\nwhile not os.path.exists({str(flag)!r}):\n    time.sleep(0.1)"
    return f"{wait}\n111 * 111"


def read_until(build, words):
    for line in build.stdout:
        if words in line:
            return line
    pytest.fail(f"The build ended without saying {words!r}.")


def test_lessons_run_first_in_reading_order_and_retests_last():
    order = schedule.in_order(page for page in pages() if page.runs)
    lessons = [page for page in order if page.kind == "lesson"]
    assert order[: len(lessons)] == sorted(lessons, key=pages().index)
    kinds = [page.kind for page in order]
    assert kinds == sorted(kinds, key=["lesson", "practice", "retest"].index)


def test_the_site_is_written_as_the_pages_finish(tmp_path, monkeypatch):
    book = write_book(
        tmp_path / "book",
        one=chapter("One", "print(6 * 7 * 1001)") + "\nSee [the retest](one-retest.md).\n",
        one_retest=chapter("Retest", held_until(tmp_path / "go")) + "\nProse to read.\n",
        two=chapter("Two", "1 / 0"),
        three="# Three\n",
    )
    unaffected = book / "_build" / "html" / "chapters" / "three.html"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([sys.executable, "-c", IMPATIENT], cwd=book, **options) as build:
        try:
            assert "index.html" in read_until(build, "You can start reading")
            written = unaffected.stat().st_mtime_ns
            read_until(build, "On the site: 2 of the 3")
            waiting, lesson = built(book, "one-retest"), built(book, "one")
            assert "Prose to read" in waiting and "results are on the way" in waiting
            assert "42042" in lesson and "no-results" not in lesson
            for link in re.findall(r'<a [^>]*href="([^"#:]+)["#]', lesson):
                assert (book / "_build" / "html" / "chapters" / link).is_file(), link
        finally:
            (tmp_path / "go").touch()
        assert "page two, code cell 1" in build.communicate()[1] and build.returncode == 1
    assert "12321" in built(book, "one-retest") and "no-results" not in built(book, "one-retest")
    assert "code failed" in built(book, "two")
    assert (
        unaffected.stat().st_mtime_ns == written
    )  # or each update would take as long as the first


def test_a_chapters_name_runs_all_its_pages_and_the_rest_say_how_to_run_them(tmp_path):
    texts = {name: chapter("A", f"print({name!r} * 2)") for name in ("one", "one_practice")}
    book = write_book(tmp_path / "book", **texts, two=chapter("Two", "1 / 0"))
    (book / "chapters" / "one-retest.md").write_text(chapter("R", "6 * 7 * 1001"), encoding="utf-8")
    with (book / "_toc.yml").open("a", encoding="utf-8") as toc:
        toc.write("- caption: Retests\n  chapters:\n  - file: chapters/one-retest\n")
    site.build(book / "_build", ["one"], root=book)
    assert "42042" in built(book, "one-retest")
    assert "oneone" in built(book, "one") and "practiceone" in built(book, "one-practice")
    assert "run.py build two" in built(book, "two")
    with pytest.raises(ChapterError, match="ZeroDivision"):
        site.run_chapters(book)


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_ctrl_c_ends_the_build_and_its_kernels(tmp_path):
    book = write_book(tmp_path / "book", one=chapter("One", held_until(tmp_path / "never")))
    script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler); {BUILD}"
    build = psutil.Popen([sys.executable, "-c", script], cwd=book, stdout=-1, encoding="utf-8")
    read_until(build, "You can start reading")
    while not (kernels := build.children(recursive=True)):
        time.sleep(0.1)
    build.send_signal(signal.SIGINT)
    assert build.wait() != 0 and not psutil.wait_procs(kernels, 30)[1]
