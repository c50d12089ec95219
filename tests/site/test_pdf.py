"""The printed book."""

import re

import pytest
from pypdf import PdfReader
from small_book import write_book, write_taught_book

from sentemb_book import cli
from sentemb_book.export import pdf
from sentemb_book.pages import pages

pytestmark = pytest.mark.book


def test_the_pdf_has_no_instructors_page(tmp_path):
    pdf.write(tmp_path / "book.pdf", root=write_taught_book(tmp_path / "book"))
    text = " ".join(sheet.extract_text() for sheet in PdfReader(tmp_path / "book.pdf").pages)
    assert "42042" in text and "xylophone" not in text and "Teaching" not in text


def test_on_paper_only_what_is_wider_than_the_page_is_broken(tmp_path):
    terms = "+".join("abcdefghijklmn")
    fits = rf"\begin{{aligned}} \mathrm{{Q}} &= {terms} + \mathrm{{Z}} \\ &= 1 \end{{aligned}}"
    wide = rf"\mathrm{{X}} = {terms} + {terms} + \mathrm{{Y}}"
    book = write_book(tmp_path / "book", one=f"# One\n\n$$\n{fits}\n$$\n\n$$\n{wide}\n$$ (wide)\n")
    pdf.write(tmp_path / "book.pdf", root=book)
    heights = {}

    def note(text, page, line, *_):
        heights.update({letter: line[5] * page[3] + page[5] for letter in "QZXY" if letter in text})

    PdfReader(tmp_path / "book.pdf").pages[-1].extract_text(visitor_text=note)
    assert heights["Q"] == pytest.approx(heights["Z"], abs=1)
    assert 10 < heights["X"] - heights["Y"] < 30  # in points: the next line


@pytest.mark.usefixtures("real_home")  # the build's results
def test_the_pdf_holds_the_whole_book(tmp_path):
    assert cli.main(["pdf", "--out", str(tmp_path / "book.pdf")]) == 0
    reader = PdfReader(tmp_path / "book.pdf")
    sheets = reader.pages
    texts = [" ".join(sheet.extract_text().split()) for sheet in sheets]
    book = [page for page in pages() if page.path.parent.name != "course"]
    whole, source = " ".join(texts), "".join(page.text for page in book)

    assert whole.count("Solution to Exercise") == source.count(":::{exercise}")
    assert "The two words of count 1 join" in whole  # a solution
    assert "Always join the two lightest trees" in whole  # a hint
    assert whole.count("A t-SNE map of") == source.count("embedding_map(")  # the fallbacks
    assert sum(len(sheet.images) for sheet in sheets) >= source.count("plt.show()")
    assert not re.findall(r"\\frac|\\lVert|\\\(|Show all code", whole)
    assert "Prerequisites check" not in whole and "Adopt it in an afternoon" not in whole

    for title in ["2. SIF: a better average", "Many hops, and the penalty", "Glossary"]:
        number = int(re.search(rf"{re.escape(title)} (\d+)", " ".join(texts[1:5]))[1])
        assert title in texts[number - 1]

    marks = {mark.title: mark for mark in reader.outline if not isinstance(mark, list)}
    assert len(marks) == len([page for page in book if not page.parent])
    assert texts[reader.get_destination_page_number(marks["Glossary"])].startswith("Glossary")
