"""Previews, and what search leaves out, on a small book from file://."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from small_book import HEAD, write_book

from sentemb_book.build import site

pytestmark = pytest.mark.book
ONE = r"""# One

(term-hinge)=
The **hinge** is zero once the lead passes the **margin**.

$$
\ell = \max(0, a + b + c + d + e + f + g + h + i + j + k + l)
$$ (eq-hinge)

```{code-cell}
from os import sep as okapi
print("ti" + "ger", "zebra")
```

```{code-cell}
:tags: [hide-input]
walrus = 1
```

Which is the quokka?

:::{dropdown} (a) The narwhal
:class-container: choice right
Yes.
:::
"""
TWO = """# Two

This page has no formula, and it has [margins](#term-hinge), {eq}`eq-hinge` and {cite:t}`ann`.

A [hinge](glossary.md) is not [a page](one.md).
"""
GLOSSARY = """# Glossary

Hinge
: A loss of $x^2$, if x <b & "so". See [One](#term-hinge).

Margin
: The lead that is asked for. See [One](#term-hinge).
"""
WORK = "@misc{ann, author={Ann Other}, title={On hinges}, year=2020, url={https://example.org/a.b}}"
SHOWN = {
    "margins": "^MarginThe lead that is asked for.One →$",
    "hinge": "A loss of .+, if x <b & .so.",
    "(1)": "max.*in “One”",
    "2020": "Ann Other. On hinges. 2020.Read it",
}


def build(folder):
    cited = "# Bibliography\n\n```{bibliography}\n```\n"
    book = write_book(folder, one=HEAD + ONE, two=TWO, glossary=GLOSSARY, bibliography=cited)
    (book / "chapters" / "references.bib").write_text(WORK, encoding="utf-8")
    site.build(book / "_build", root=book)
    return book


@pytest.fixture(scope="module")
def html(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SENTEMB_HOME", str(tmp_path_factory.mktemp("home")))
        return build(tmp_path_factory.mktemp("previews")) / "_build" / "html"


def open_two(tab, html):
    tab.goto((html / "chapters" / "two.html").as_uri())
    expect(tab.locator(".previewed")).to_have_count(len(SHOWN))
    return tab.locator("#preview")


def link(tab, words):
    return tab.locator("article a", has_text=words)


def expect_shown(box, words):
    expect(box).to_be_visible()
    expect(box).to_contain_text(re.compile(SHOWN[words]))
    assert box.locator(".math").count() == box.locator(".math mjx-math").count()


def test_hover_shows_it_for_as_long_as_the_pointer_is_on_the_link_or_the_preview(tab, html):
    box = open_two(tab, html)
    for words in SHOWN:
        link(tab, words).hover()
        expect_shown(box, words)
        expect(box.locator("mjx-linebox")).to_have_count(0)  # a laptop has room for the equation
        tab.mouse.move(0, 0)
        expect(box).to_be_hidden()
    expect(box.locator("a")).to_have_attribute("href", "https://example.org/a.b")
    link(tab, "margins").hover()
    box.get_by_role("link").hover()
    tab.wait_for_timeout(400)
    box.get_by_role("link").click()
    expect(tab.locator(":target")).to_contain_text("The hinge is zero")
    assert tab.problems == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_focus_shows_it_escape_closes_it_and_enter_goes_on(tab, html, scheme):
    tab.emulate_media(color_scheme=scheme)
    box = open_two(tab, html)
    for words in SHOWN:
        link(tab, words).focus()
        expect_shown(box, words)
        expect(link(tab, words)).to_have_attribute("aria-describedby", "preview")
        scope = {"include": ["#preview"], "exclude": ["mjx-math"]}
        assert Axe().run(tab, scope, {"preload": False}).response["violations"] == []
        tab.keyboard.press("Escape")
        expect(box).to_be_hidden()
    link(tab, "(1)").press("Enter")
    expect(tab.locator(":target")).to_have_id("equation-eq-hinge")


def test_a_tap_shows_it_within_a_phones_screen_and_a_tap_outside_closes_it(browser, html):
    size = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
    with browser.new_context(**size, offline=True) as context:
        tab = context.new_page()
        box = open_two(tab, html)
        for words in SHOWN:
            link(tab, words).tap()
            expect_shown(box, words)
            expect(box).to_be_in_viewport(ratio=1)
            assert box.evaluate("box => box.scrollWidth <= box.clientWidth")
            tab.touchscreen.tap(200, 690)
            expect(box).to_be_hidden()
        link(tab, "margins").tap()
        box.get_by_role("link").tap()
        expect(tab.locator(":target")).to_have_id("term-hinge")


def test_an_edit_of_one_page_changes_its_previews_on_another(tab, tmp_path):
    book = build(tmp_path / "book")
    edits = {"one": (r"\max", r"\min"), "glossary": ("asked for", "demanded")}
    for name, (old, new) in edits.items():
        path = book / "chapters" / f"{name}.md"
        path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    site.build(book / "_build", root=book)
    box = open_two(tab, book / "_build" / "html")
    for words, new in {"(1)": "min", "margins": "demanded"}.items():
        link(tab, words).focus()
        expect(box).to_contain_text(new)


def test_search_finds_shown_code_but_no_import_output_folded_code_or_question(tab, html):
    absent = ["okapi", "walrus", "quokka", "narwhal", "tiger", "<i>yak</i>", "?"]
    for query in ["zebra", *absent]:
        tab.goto(f"{(html / 'search.html').as_uri()}?q={query}")
        said = "Nothing was found" if query in absent else "1 found"
        expect(tab.locator("#search-results")).to_contain_text(f"{said} for “{query}”")
    assert tab.problems == []
