"""The built site, opened from file:// as a reader would."""

import re
import warnings
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import nbformat
import pytest
from playwright.sync_api import expect

from sentemb_book.pages import ROOT, pages

pytestmark = pytest.mark.book
REFERENCES = (ROOT / "chapters" / "references.bib").read_text(encoding="utf-8")
every_page = pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)


@every_page
def test_a_page_works_offline_and_a_lesson_is_short(tab, visit, page):
    """Only a link that the source spells out may lead off the site."""
    tab.set_viewport_size({"width": 1400, "height": 900})
    text = visit(page.name, maths=True).locator("article").first.inner_text()
    if page.number and page.kind == "lesson":
        assert tab.evaluate("document.documentElement.scrollHeight") <= 13_000
        assert len(text.split()) <= 3500
    assert "Differs:" not in text and text.count("Agrees:") >= page.text.count("\nfigures.check_c")
    assert tab.locator(".no-results, .output.stderr").count() == 0
    assert tab.locator("article h1").count() == 1
    assert tab.locator("article .math").count() == tab.locator("article .math mjx-math").count()
    assert tab.locator("mjx-merror, mjx-mtext[style*='red']").count() == 0
    assert tab.locator("article img").count() >= page.text.count("plt.show()")
    assert tab.evaluate("[...document.images].every(i => i.naturalWidth > 0 && i.alt.length > 40)")
    prose = " ".join(tab.locator("article p").all_inner_texts())
    assert not re.findall(r"\$\S.{0,40}\$|\{\w+\}`|:::", prose)
    for link in tab.locator("article a[href]").evaluate_all("all => all.map(a => a.href)"):
        if not (link.startswith("https://") and link.rstrip("/") in page.text + REFERENCES):
            assert Path(url2pathname(urlparse(link).path)).is_file(), link
    assert tab.problems == []
    if page.exported:  # its notebook counts equations and exercises by itself
        link = tab.get_by_role("link", name="Download this page").get_attribute("href")
        cells = nbformat.read(ROOT / "_build" / "html" / "chapters" / link, as_version=4).cells
        notebook = "\n".join(["", *(cell.source for cell in cells)])
        assert re.search(r"\n# .+\n", page.text)[0] in notebook
        equations = re.findall(r"[\d.]+", " ".join(tab.locator(".eqno").all_text_contents()))
        assert equations == re.findall(r"\\tag\{(.+?)\}", notebook)
        exercises = tab.locator(".exercise .caption-number").all_text_contents()
        assert [e.strip() for e in exercises] == re.findall(r"### (Exercise [\d.]+)", notebook)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("sif.html#exercises", "sif-practice.html#exercises"),
        ("attention.html#equation-eq-sa-penalty", "attention-hops.html#equation-eq-sa-penalty"),
        ("sif.html#summary", "sif.html#what-to-remember"),
        ("sif.html#the-idea-by-hand", "sif.html#the-idea-by-hand"),
    ],
)
def test_an_old_link_lands_on_its_passage(tab, old, new):
    folder = (ROOT / "_build" / "html" / "chapters").as_uri()
    tab.goto(f"{folder}/{old}", wait_until="commit")
    tab.wait_for_url(f"{folder}/{new}")
    expect(tab.locator(":target")).to_be_in_viewport()


@pytest.mark.parametrize("page", [p for p in pages() if "Claims(" in p.text], ids=lambda p: p.name)
def test_no_verdict_reverses_what_the_text_says(visit, page):
    cards = visit(page.name).locator(".claim").all()
    assert len(cards) >= page.text.count("claims.check(")
    for card in cards:
        verdict = card.get_attribute("data-verdict")
        assumed = card.get_attribute("data-expected").split(" or ")
        assert not {"holds", "fails"} <= {verdict, *assumed}, card.inner_text()
        if verdict not in assumed:
            warnings.warn(card.inner_text(), stacklevel=1)
