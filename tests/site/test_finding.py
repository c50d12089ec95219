"""Search, the glossary, the bibliography and the download, from file://."""

import json
import re

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from sentemb_book.pages import ROOT

pytestmark = pytest.mark.book
CHAPTERS = ROOT / "_build" / "html" / "chapters"


def article(name):
    return BeautifulSoup((CHAPTERS / name).read_bytes(), "lxml").article


@pytest.mark.parametrize("query", ["peephole", "anisotropy", "cosine_similarity"])
def test_each_hit_has_an_excerpt_and_lands_on_its_marked_word(tab, visit, query):
    visit("index").locator(".search-button__button:visible").first.click()
    tab.keyboard.type(f"{query}\n")
    expect(tab.locator("#search-results")).to_contain_text("Search finished")
    hits = tab.locator("#search-results li")
    expect(hits.locator(".context")).to_have_count(hits.count())
    marked = hits.filter(has=tab.locator(".context mark"))
    assert marked.count() >= 0.7 * hits.count() > 0  # the rest match by their headings
    tab.unroute("**/maths.js*")  # typesetting moves the passage
    marked.last.get_by_role("link").click()
    tab.wait_for_load_state()
    tab.evaluate("async () => { await window.sentembMaths }")
    word = tab.locator(":target mark.found").first
    expect(word).to_be_in_viewport()
    expect(word).to_contain_text(query[:6], ignore_case=True)
    assert tab.problems == []


def test_the_page_that_teaches_a_word_is_near_the_top(tab, visit):
    visit("index").locator(".search-button__button:visible").first.click()
    tab.keyboard.type("peephole\n")
    expect(tab.locator("#search-results")).to_contain_text("Search finished")
    hits = tab.locator("#search-results li")
    expect(hits.locator(".context")).to_have_count(hits.count())
    assert "The LSTM, gate by gate" in hits.get_by_role("link").all_inner_texts()[:2]


def test_a_glossary_link_lands_where_its_term_is_used():
    pages, far = {}, []
    for term in article("glossary.html").select("dt"):
        page, _, anchor = term.find_next("dd").select("a")[-1]["href"].partition("#")
        tree = pages[page] = pages.get(page) or article(page)
        start = tree.find(id=anchor) if anchor else tree.h1
        near = [start, *start.find_all_next(["p", "h2", "h3", "li"], limit=3)]
        text = " ".join(part.get_text() for part in near if part.name != "section").lower()
        stems = [word[:5] for word in re.findall(r"[\w-]{2,}", term.get_text().lower())]
        if not (anchor and any(stem in text for stem in stems)):
            far.append(term.get_text())
    assert far == []


def test_each_entry_of_the_bibliography_links_to_its_work():
    entries = article("bibliography.html").select(".citation")
    assert len(entries) > 40
    assert [e.get_text() for e in entries if not e.select("a[href^='https://']")] == []


def test_the_download_button_gives_a_file(tab, visit):
    with visit("sif").expect_download() as download:
        tab.get_by_role("link", name="Download this page").click()
    assert download.value.suggested_filename == "sif.ipynb" and tab.url.endswith("sif.html")
    published = CHAPTERS.parent / "notebooks" / "sif.ipynb"
    assert json.loads(download.value.path().read_bytes()) == json.loads(published.read_bytes())


def test_a_solution_opens_by_its_title(tab, visit):
    solution = visit("sif-practice").locator(".solution").first
    height = solution.bounding_box()["height"]
    solution.locator(".admonition-title").click(force=True)
    tab.wait_for_function(
        "([e, h]) => e.offsetHeight > h + 20", arg=[solution.element_handle(), height]
    )
    assert tab.problems == []
