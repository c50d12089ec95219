"""Every page, from file:// as a reader opens it. Typesetting is slow, so each is opened once."""

import re
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from sentemb_book.pages import ROOT, pages
from sentemb_lib.figures.classroom import is_fit

pytestmark = pytest.mark.book
REFERENCES = (ROOT / "chapters" / "references.bib").read_text(encoding="utf-8")
OWN_COLOURS = r"\.live|token_heatmap|Claims\(|\.style"
LITTER = re.compile(r"&(gt|lt|amp|quot);|<br|[\x80-\x9f]")
SCOPE = {"include": ["article"], "exclude": ["mjx-math"]}  # glyphs, hidden from screen readers
# Most of axe's time would go on the contrast of every token of code. One of each kind is enough.
PLAIN_REPEATS = """document.querySelectorAll('article pre').forEach(pre => {
    const kinds = new Set();
    for (const span of pre.querySelectorAll('span[class]')) {
        kinds.has(span.className) ? span.replaceWith(span.textContent) : kinds.add(span.className);
    }
    pre.normalize();
})"""
TABLES_TAKE_FOCUS = """[...document.querySelectorAll('.pst-scrollable-table-container')]
    .every(table => table.scrollWidth <= table.clientWidth || table.tabIndex == 0)"""

# What a reader would find squashed, too small, cut off, or out of view.
UNREADABLE = """async () => {
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    await Promise.all([...document.images].map(image => image.decode()));
    await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
    const all = selector => [...document.querySelectorAll(`article :is(${selector})`)]
        .filter(e => e.checkVisibility());
    const box = e => e.getBoundingClientRect();
    const edge = box(document.querySelector('article')).right + 1;
    const dark = document.documentElement.dataset.theme == 'dark';
    const faults = {
        squashed: all('img').filter(i =>
            Math.abs(box(i).width / box(i).height * i.naturalHeight / i.naturalWidth - 1) > 0.02),
        // A plot's labels are 10.5 points, and it is 100 px to the inch before it shrinks.
        tiny: all('.cell_output img').filter(i => 10.5 * 100 / 72 * box(i).width
            / parseFloat(i.style.width || i.getAttribute('width')) < 10),
        small: all('.diagram text').filter(t =>
            parseFloat(getComputedStyle(t).fontSize) * Math.hypot(t.getCTM().a, t.getCTM().b) < 10),
        spilt: all('.diagram text').filter(t => ['left', 'top', 'right', 'bottom'].some((side, i) =>
            (box(t)[side] - box(t.ownerSVGElement)[side]) * (i < 2 ? -1 : 1) > 6)),
        glaring: all('.cell_output img').filter(i =>
            dark != getComputedStyle(i).filter.includes('invert')),
        cut: all('mjx-math').filter(m => !m.closest('.scrolls') && box(m).right
            > Math.min(edge, box(m.closest('div.math, article')).right + 2)),
        unbroken: all('div.math .scrolls').filter(m => m.scrollWidth > 1.5 * m.clientWidth),
        failed: all('mjx-merror'),
        verdict: all('tr[data-verdict] td:nth-child(2)').filter(cell => box(cell).right > edge),
        unsigned: all('.text_html, .pst-scrollable-table-container')
            .filter(t => t.scrollWidth > t.clientWidth + 1 && !t.classList.contains('has-more')),
    };
    return Object.entries(faults).flatMap(([fault, found]) =>
        found.map(e => `${fault}: ${(e.alt || e.closest('figure')?.id || e.parentNode.textContent)
            .slice(0, 60)}`));
}"""


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_a_page(tab, visit, page):
    tab.emulate_media(color_scheme="light", reduced_motion="reduce")
    tab.set_viewport_size({"width": 1400, "height": 900})
    text = visit(page.name, maths=True).locator("article").first.inner_text()
    if page.number and page.kind == "lesson":
        assert tab.evaluate("document.documentElement.scrollHeight") <= 13_000
        assert len(text.split()) <= 3500
    printed = "".join(tab.locator(".output.stream").all_text_contents())  # folded or not
    assert "Differs:" not in printed
    assert printed.count("Agrees:") >= page.text.count("\nfigures.check_close(")
    check_it_is_whole(tab, page)
    if page.exported:
        check_its_notebook(tab, page)
    assert controls_that_tab_misses(tab) == []

    tab.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    shown = "\n".join(tab.locator(".cell_output :is(.stream, table, .tokens)").all_inner_texts())
    assert [line for line in shown.split("\n") if not is_fit(line) or LITTER.search(line)] == []
    tab.set_viewport_size({"width": 1280, "height": 900})
    assert tab.evaluate(UNREADABLE) == []
    tab.evaluate(PLAIN_REPEATS)
    # A page with no colours of its own is in the light theme as its chapter's first page is.
    if not page.parent or page.name == "sif-practice" or re.search(OWN_COLOURS, page.text):
        assert serious_faults(tab) == []
    tab.emulate_media(color_scheme="dark")
    tab.set_viewport_size({"width": 375, "height": 800})
    expect(tab.locator("html")).to_have_attribute("data-theme", "dark")
    tab.evaluate("dispatchEvent(new Event('resize'))")
    tab.wait_for_function(TABLES_TAKE_FOCUS)  # the theme sees to that a moment after a resize
    assert tab.evaluate(UNREADABLE) == []  # which first waits for the equations to break again
    assert serious_faults(tab) == []
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375
    assert tab.problems == []


def check_it_is_whole(tab, page):
    """Only a link that the source spells out may lead off the site."""
    assert tab.locator(".no-results, .output.stderr").count() == 0
    assert tab.locator("article h1").count() == 1
    assert tab.locator("article .math").count() == tab.locator("article .math mjx-math").count()
    assert tab.locator("mjx-merror, mjx-mtext[style*='red']").count() == 0
    assert tab.locator("article img").count() >= page.text.count("plt.show()")
    assert tab.evaluate("[...document.images].every(i => i.naturalWidth > 0)")
    assert tab.locator("article .diagram").count() == page.text.count("} diagrams/")
    described = tab.locator("article :is(img:not(.panels img), .panels, .diagram)")
    assert described.evaluate_all("all => all.every(e => (e.alt ?? e.ariaLabel).length > 40)")
    prose = " ".join(tab.locator("article p").all_inner_texts())
    assert not re.findall(r"\$\S.{0,40}\$|\{\w+\}`|:::", prose)
    for link in tab.locator("article a[href]").evaluate_all("all => all.map(a => a.href)"):
        if not (link.startswith("https://") and link.rstrip("/") in page.text + REFERENCES):
            assert Path(url2pathname(urlparse(link).path)).is_file(), link
    assert tab.problems == []


def check_its_notebook(tab, page):
    """The notebook counts equations and exercises by itself, and must agree with the page."""
    link = tab.locator(".lesson-line > a[download]").get_attribute("href")
    cells = nbformat.read(ROOT / "_build" / "html" / "chapters" / link, as_version=4).cells
    notebook = "\n".join(["", *(cell.source for cell in cells)])
    assert re.search(r"^# .+\n", page.text, re.M)[0] in notebook
    equations = re.findall(r"[\d.]+", " ".join(tab.locator(".eqno").all_text_contents()))
    assert equations == re.findall(r"\\tag\{(.+?)\}", notebook)
    exercises = tab.locator(".exercise .caption-number").all_text_contents()
    assert [e.strip() for e in exercises] == re.findall(r"### (Exercise [\d.]+)", notebook)


def controls_that_tab_misses(tab):
    controls = tab.locator(
        "article :is(summary, .live-app :is(input, textarea, select, button, .handle), "
        ".control :is([type='range'], :checked)):visible"
    )
    tab.evaluate("addEventListener('focusin', event => event.target.reached = true)")
    tab.get_by_text("Skip to main content").press("Enter")
    stops = tab.locator("article :is(a, button, [tabindex])").count() + controls.count()
    tab.keyboard.press("+".join(["Tab"] * (stops + 20)))  # one call, as each costs a round trip
    assert tab.locator(".bd-main a").evaluate_all("all => all.some(link => link.reached)")
    return controls.evaluate_all("all => all.filter(c => !c.reached).map(c => c.outerHTML)")


def serious_faults(tab):
    tab.evaluate("document.getAnimations().forEach(animation => animation.finish())")
    found = (
        Axe()
        .run(tab, SCOPE, {"resultTypes": ["violations"], "preload": False})
        .response["violations"]
    )
    serious = [rule for rule in found if rule["impact"] in ("serious", "critical")]
    return [(rule["id"], rule["nodes"][0]["html"][:200]) for rule in serious]
