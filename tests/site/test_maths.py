"""MathJax and the fonts, from file://, on a small book."""

import re

import pytest
from playwright.sync_api import expect
from small_book import write_book

from sentemb_book.build import site
from sentemb_book.course.marking.feedback import written_page

pytestmark = [pytest.mark.book, pytest.mark.usefixtures("real_home")]
SUM = "+".join("abcdefghijklmn")
EQUATIONS = {
    "sum": f"x = {SUM}",
    "aligned": rf"\begin{{aligned}} \log p(w \mid c) &= {SUM} \\ &= 1 \end{{aligned}}",
    "pair": r"i = \sigma(W x + U h + b), \qquad f = \sigma(V x + T h + c)",
    "fraction": rf"\frac{{{SUM}}}{{2}}",
    "roles": r"\underbrace{\class{word}{v_w}}_{\text{é}} \boldsymbol{\mu} \mathbb{R} \cancel{x}",
}
PAGE = "# One\n\n" + "".join(f"$$\n{tex}\n$$ ({name})\n\n" for name, tex in EQUATIONS.items())
PAGE += f"Inline ${SUM}+{SUM}$, $f$ and $\\sqrt{{{SUM}}}$.\n\n"
PAGE += f"```{{dropdown}} More\n$$\ny = {SUM}\n$$ (folded)\n```\n"
PAGE += "\n" + " ".join(f"{'word ' * (n % 5)}$x_{{{n}}}$, and $y$." for n in range(20)) + "\n"
FITS = "box => box.scrollWidth <= box.clientWidth + 1"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    book = write_book(tmp_path_factory.mktemp("maths"), one=PAGE)
    site.build(book / "_build", root=book)
    return (book / "_build" / "html" / "chapters" / "one.html").as_uri()


def typeset(tab, address, width):
    tab.set_viewport_size({"width": width, "height": 900})
    tab.goto(address)
    tab.evaluate("async () => { await sentembMaths }")


def lines(tab, name):
    return tab.locator(f"#equation-{name} mjx-linebox")


@pytest.mark.parametrize("widths", [(1400, 375, 1400), (375, 1400, 375)])
def test_equations_break_on_a_phone_and_only_there(tab, address, widths):
    typeset(tab, address, widths[0])
    tab.get_by_text("More", exact=True).click()
    for width in widths:
        tab.set_viewport_size({"width": width, "height": 900})
        if width == 1400:
            expect(tab.locator("mjx-linebox")).to_have_count(0)
            continue
        for name in ("sum", "aligned", "pair", "folded"):
            expect(lines(tab, name).first).to_be_visible()
            assert tab.locator(f"#equation-{name} > mjx-container").evaluate(FITS)
        assert tab.locator("span.math").first.evaluate(FITS)
        expect(tab.locator("span.math[tabindex]:has(mjx-msqrt)")).to_have_class(
            re.compile("scrolls")
        )
        expect(tab.locator("span.math.too-wide")).to_have_count(1)
        assert tab.locator("html").evaluate(FITS)
    assert tab.problems == []


def test_breaks_fall_where_a_writer_would_put_them(tab, address):
    typeset(tab, address, 375)
    assert lines(tab, "pair").first.text_content().endswith("),")
    expect(lines(tab, "pair")).to_have_count(2)
    left_sides = tab.locator("#equation-aligned mjx-mtd mjx-mtd:first-child")
    expect(left_sides).to_have_count(2)
    expect(left_sides.locator("mjx-linebox")).to_have_count(0)
    expect(lines(tab, "fraction")).to_have_count(0)
    expect(tab.locator("#equation-fraction > .scrolls")).to_have_attribute("tabindex", "0")


def test_punctuation_stays_on_the_line_of_its_formula(tab, address):
    typeset(tab, address, 375)
    stranded = """paragraph => [...paragraph.querySelectorAll('.math')].filter(formula => {
        const mark = new Range();
        mark.setStart(formula.nextSibling, 0);
        mark.setEnd(formula.nextSibling, 1);
        return mark.getBoundingClientRect().left < formula.getBoundingClientRect().left;
    }).length"""
    paragraph = tab.locator("article p", has_text="word word")
    for width in range(320, 400, 10):
        tab.set_viewport_size({"width": width, "height": 900})
        assert paragraph.evaluate(stranded) == 0, width


def test_roles_extensions_fonts_and_mathml_need_no_outside_request(tab, address):
    typeset(tab, address, 1400)
    expect(tab.locator("mjx-math .word")).to_have_count(1)
    expect(tab.locator("mjx-merror, mjx-mtext[style*='red']")).to_have_count(0)
    expect(tab.locator("mjx-assistive-mml > math")).to_have_count(len(EQUATIONS) + 44)
    faces = "Promise.all([...document.fonts].filter(f => /Source|MJX/.test(f.family))"
    families = tab.evaluate(faces + ".map(async face => (await face.load()).family))")
    assert sum("Source Serif 4" in name for name in families) == 6
    assert sum("Source Sans 3" in name for name in families) == 6
    assert tab.problems == []


def test_the_markers_page_sets_formulas_by_itself(tab, tmp_path):
    answer = r"<p>$\frac{1}{2} \mathbb{R}$ $\href{https://example.org}{x}$ $\require{html}$</p>"
    answer += r"<p>$\def\x{\sqrt}$ $\x{2}$</p>"
    page = written_page([], []).replace("<script", f"{answer}<script", 1)
    (tmp_path / "written.html").write_text(page, encoding="utf-8")
    tab.goto((tmp_path / "written.html").as_uri())
    tab.evaluate("async () => { await MathJax.startup.promise }")
    expect(tab.locator("mjx-container [data-mml-node=mfrac]")).to_be_visible()
    expect(tab.locator("[data-mml-node=msqrt]")).to_have_count(0)
    expect(tab.locator("mjx-assistive-mml")).to_have_count(5)
    expect(tab.locator("mjx-container a")).to_have_count(0)
    assert tab.problems == []
