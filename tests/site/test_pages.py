"""Old links into the built site, and its verdicts."""

import warnings

import pytest
from playwright.sync_api import expect

from sentemb_book.pages import ROOT, pages

pytestmark = pytest.mark.book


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
