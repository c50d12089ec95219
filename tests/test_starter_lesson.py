"""The two ways to add a lesson that docs/writing.md gives."""

import json
import re
import shlex
import subprocess
import sys

import nbformat
import test_lessons
from small_book import built, write_book

from sentemb_book import markdown
from sentemb_book.build import site
from sentemb_book.pages import ROOT, pages

MANUAL = (ROOT / "docs" / "writing.md").read_text(encoding="utf-8")
FENCES = [token for token in markdown.parse(MANUAL) if token.type == "fence"]


def test_the_lesson_to_copy_builds_and_has_a_lessons_shape(tmp_path, monkeypatch):
    book = write_book(tmp_path / "book", length=FENCES[0].content, refreshers="# Refreshers\n")
    site.build(book / "_build", ["length"], root=book)
    html = built(book, "length")
    assert "0.707 and 0.707" in html and 'id="equation-eq-length"' in html
    assert html.count("choice right") == 2 and 'type="range"' in html
    pictures = re.search('data-pictures="(.+?)"', html)[1]
    script = (book / f"_build/html/_static/data/{pictures}.js").read_text(encoding="utf-8")
    assert len(set(json.loads(script.partition(" = ")[2].rstrip(";\n")).values())) == 4

    monkeypatch.setattr(test_lessons, "pages", lambda: pages(book))
    for rule in [
        test_lessons.test_a_lesson_opens_with_a_question_and_closes_with_what_to_remember,
        test_lessons.test_a_lesson_has_a_picture_before_its_first_heading,
        test_lessons.test_a_papers_lesson_has_a_control_in_view_with_a_try_and_a_notice,
        test_lessons.test_a_lesson_ends_with_questions_that_answer_back_and_a_link_to_the_next_page,
        test_lessons.test_open_code_fits_the_page,
    ]:
        rule(pages(book)[1])


def test_a_notebook_of_ones_own_becomes_a_page(tmp_path):
    book = write_book(tmp_path / "book", mine="")
    new = nbformat.v4
    cells = [new.new_markdown_cell("# Mine\n\nCafé, and $x$."), new.new_code_cell("6 * 7 * 1001")]
    kernel = {"name": "conda-env-mine", "display_name": "Mine", "language": "python"}
    nbformat.write(
        new.new_notebook(cells=cells, metadata={"kernelspec": kernel}), book / "mine.ipynb"
    )
    subprocess.run([sys.executable, "-m", *shlex.split(FENCES[1].content)], cwd=book, check=True)
    site.build(book / "_build", root=book)
    assert "42042" in built(book, "mine") and "Café" in built(book, "mine")
