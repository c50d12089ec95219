"""Every page, for every reader: both themes, a phone, a keyboard, no JavaScript, and print."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from sentemb_book.pages import pages

pytestmark = pytest.mark.book
SCOPE = {"include": ["article"], "exclude": ["mjx-math"]}  # glyphs, hidden from screen readers
# Most of axe's time would go on the contrast of every token of code. One of each kind is enough.
PLAIN_REPEATS = """document.querySelectorAll('article pre').forEach(pre => {
    const kinds = new Set();
    for (const span of pre.querySelectorAll('span[class]')) {
        kinds.has(span.className) ? span.replaceWith(span.textContent) : kinds.add(span.className);
    }
    pre.normalize();
})"""
every_page = pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
live_pages = pytest.mark.parametrize(
    "page", [p.name for p in pages() if "figures.live" in p.text and p.runs]
)


def controls_that_tab_misses(tab):
    controls = tab.locator(
        "article :is(summary, .live-app :is(input, textarea, select, button, .handle)):visible"
    )
    tab.evaluate("addEventListener('focusin', event => event.target.reached = true)")
    tab.get_by_text("Skip to main content").press("Enter")
    stops = tab.locator("article :is(a, button, [tabindex])").count() + controls.count()
    for _ in range(stops + 20):
        tab.keyboard.press("Tab")
    assert tab.locator(".bd-main a").evaluate_all("all => all.some(link => link.reached)")
    return controls.evaluate_all("all => all.filter(c => !c.reached).map(c => c.outerHTML)")


def serious_faults(tab):
    tab.evaluate("document.getAnimations().forEach(animation => animation.finish())")
    found = Axe().run(tab, SCOPE, {"resultTypes": ["violations"]}).response["violations"]
    serious = [rule for rule in found if rule["impact"] in ("serious", "critical")]
    return [(rule["id"], rule["nodes"][0]["html"][:200]) for rule in serious]


@every_page
def test_a_page_works_by_keyboard_and_on_a_phone_and_passes_axe_in_both_themes(tab, visit, page):
    """These share one visit, because typesetting a page takes seconds."""
    tab.emulate_media(color_scheme="light", reduced_motion="reduce")
    assert controls_that_tab_misses(visit(page.name, maths=True)) == []
    tab.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    tab.evaluate(PLAIN_REPEATS)
    for scheme, width in [("light", 1300), ("dark", 375)]:
        tab.emulate_media(color_scheme=scheme)
        tab.set_viewport_size({"width": width, "height": 800})
        expect(tab.locator("html")).to_have_attribute("data-theme", scheme)
        tab.evaluate("dispatchEvent(new Event('resize'))")
        assert serious_faults(tab) == [], scheme
        assert tab.evaluate("document.documentElement.scrollWidth") <= width


@live_pages
def test_a_live_figure_is_small_and_has_a_fallback(browser, tab, visit, page):
    figures = visit(page).locator(".live")
    assert figures.count() == tab.locator(".live-app:visible").count() > 0
    assert figures.evaluate_all("all => all.reduce((n, f) => n + f.outerHTML.length, 0)") < 4e6
    assert tab.locator(".live-fallback:visible, .jupyter-widgets").count() == 0
    assert "jupyter.widget" not in tab.content()
    tab.emulate_media(media="print")
    assert tab.locator(".live-app:visible").count() == 0
    assert tab.locator(".live-fallback:visible").count() == figures.count()

    with browser.new_context(java_script_enabled=False) as context:
        plain = context.new_page()
        plain.goto(tab.url)
        fallbacks = plain.locator(".live-fallback:visible").all_inner_texts()
        assert len(fallbacks) == figures.count() and min(map(len, fallbacks)) > 40


def test_a_quiz_gives_nothing_away_until_an_answer_is_chosen(visit):
    answers = visit("sif-practice").locator("details.choice")
    looks = answers.evaluate_all("all => all.map(a => getComputedStyle(a).borderLeft)")
    assert len(set(looks)) == 1 and answers.locator(".sd-card-body:visible").count() == 0
    answers.first.locator("summary").press("Enter")
    expect(answers.locator(".sd-card-body:visible")).to_contain_text("No. That is")


def test_search_works_from_a_file(tab, visit):
    visit("index").locator(".search-button__button:visible").first.click()
    tab.keyboard.type("huffman\n")
    tab.locator("#search-results").get_by_role("link", name="Hierarchical softmax").first.click()
    expect(tab.locator("article h1")).to_contain_text("Hierarchical softmax")
    assert tab.problems == []


@pytest.mark.parametrize("page", ["index", "sif", "attention-hops", "glossary", "guide"])
def test_the_mobile_menu_opens(tab, visit, page):
    tab.set_viewport_size({"width": 375, "height": 700})
    visit(page).locator(".primary-toggle:visible").click()
    tab.get_by_role("link", name="Notation").first.click()
    expect(tab.locator("article h1")).to_contain_text("Notation")
