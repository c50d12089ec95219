"""From the book's MyST to the Markdown of its notebooks."""

import ast
from textwrap import indent

import pytest

from sentemb_book.export.notebooks import to_notebook
from sentemb_book.export.plain import Rewriter, marks
from sentemb_book.pages import ROOT, Page, code_cells, read_notebook
from sentemb_book.pages import pages as book_pages

EQUATION = "$$\nx\n$$ (eq-{})\n"
EXERCISE = ":::{{exercise}} {0}\n:label: ex-{0}\n\nDo it.\n:::\n"
HEAD = "---\nfile_format: mystnb\nkernelspec: {name: python3, display_name: Python 3}\n---\n"


@pytest.fixture
def book(tmp_path):
    """Rewrite some pages. The first letter of a page's name is its chapter."""

    def rewrite(**texts):
        found = []
        for name, text in texts.items():
            (tmp_path / f"{name}.md").write_text(text, encoding="utf-8")
            parent = name[0] if name[1:] else None
            found.append(Page(tmp_path / f"{name}.md", {"a": 1, "b": 2}.get(name[0]), parent))
        rewriter = Rewriter(
            {page: marks(page.text) for page in found}, ROOT / "chapters" / "references.bib"
        )
        return {page.name: rewriter.rewrite(page) for page in reversed(found)}

    return rewrite


def test_numbers_run_through_a_chapters_pages_and_start_again_in_the_next(book):
    pages = book(
        a="By {eq}`eq-a2`.\n\n" + EQUATION.format("a") + EXERCISE.format("first"),
        a2="$$y$$\n\n$$x$$ (eq-a2)\n\n" + EXERCISE.format("second"),
        b=EQUATION.format("b") + EXERCISE.format("third"),
    )
    assert "By (1.2)." in pages["a"]
    for name, number in {"a": "1.1", "a2": "1.2", "b": "2.1"}.items():
        assert f"$$\nx\n\\tag{{{number}}}\n$$" in pages[name]
        assert f"### Exercise {number}: " in pages[name]


@pytest.mark.parametrize(
    ("link", "plain"),
    [
        ("[w](#one)", "[w](a2.ipynb#An-nn.Module,-twice)"),
        ("[w](a2.md#two)", "[w](a2.ipynb#An-nn.Module,-twice)"),
        ("[w](#words)", "[w](a2.ipynb#An-nn.Module,-twice)"),
        ("[w](#ex-sum)", "[w](a2.ipynb#Exercise-1.1:-sum)"),
        ("[*w* `[0]` {eq}`eq-x`](a2.md)", "[*w* `[0]` (1.1)](a2.ipynb)"),
        ("[w](../course/guide.md)", "w on the book's site"),
        ("[w](https://example.org/a2.md#one)", "[w](https://example.org/a2.md#one)"),
        ("| h | i |\n|-|-|\n| 1 | [w](a2.md) |", "| h | i |\n|-|-|\n| 1 | [w](a2.ipynb) |"),
    ],
)
def test_a_link_leads_to_the_right_notebook_and_heading(book, link, plain):
    target = "# T\n\n(one)=\n(two)=\n## An `nn.Module`, *twice*\n\n(words)=\nWords.\n\n"
    pages = book(a=link, a2=target + EQUATION.format("x") + EXERCISE.format("sum"))
    assert pages["a"] == plain and ")=" not in pages["a2"]


MYST = "(label)=\n# H\n\n[w](a.md) {eq}`eq-x`\n\n:::{exercise} No\n:::\n\n$$\nx\n$$ (eq-no)\n"


@pytest.mark.parametrize(
    "code",
    [
        f"```\n{MYST}```",
        f"```{{code-cell}}\n{MYST}```",
        f"~~~markdown\n```{{solution-end}}\n```\n{MYST}~~~",
        "`[w](a.md)`, ``{eq}`eq-x` `` and $f[0](a.md)$",
    ],
)
def test_code_is_left_alone_and_takes_no_number(book, code):
    pages = book(a=code, a2=EQUATION.format("x") + EXERCISE.format("real"))
    assert pages["a"].endswith(code)  # a page with code gains front matter
    assert "\\tag{1.1}" in pages["a2"] and "Exercise 1.1" in pages["a2"]


def test_code_in_a_box_is_left_alone(book):
    assert f"\n\n```\n{MYST}```\n\n" in book(a=f"::::{{dropdown}} D\n```\n{MYST}```\n::::")["a"]


def test_directives_nest(book):
    inner = f":::{{dropdown}} *A* `b` $c<d$\n{EQUATION.format('x')}:::"
    text = f"- ::::{{note}}\n{indent(inner, '  ')}\n  ::::"
    assert book(a=text)["a"].rstrip().splitlines() == [
        "- > **Note**",
        "  >",
        '  > <details style="margin-bottom: 1em">',
        "  > <summary><em>A</em> <code>b</code> $c&lt;d$</summary>",
        "  >",
        *(f"  > {line}" for line in ["$$", "x", "\\tag{1.1}", "$$"]),
        "  >",
        "  > </details>",
    ]


def test_a_solutions_code_is_only_shown_and_a_caption_follows_its_cell(book):
    options = "---\nmystnb:\n  figure:\n    caption: By {eq}`eq-x`.\n---\n"
    text = (
        f"{HEAD}{EQUATION.format('x')}\n```{{solution-start}} ex\n```\n"
        "```{code-cell}\n:tags: [hide-input]\nsecret()\n```\n```{solution-end}\n```\n"
        f"```{{code-cell}}\n{options}draw()\n```\nAfter."
    )
    _, _, solution, *rest = (cell.source for cell in to_notebook(book(a=text)["a"]).cells)
    assert solution.endswith("Solution</summary>\n\n```python\nsecret()\n```\n</details>")
    assert rest == ["draw()", "**Figure.** By (1.1).", "After."]


def test_a_glossary_entry_keeps_its_markup(book):
    text = "(idf)=\n$n$-gram\n: A *run* of `n`. See [w](a.md).\n\n  More.\n\nNext\n: One: two.\n"
    assert book(a=text)["a"].strip() == (
        "**$n$-gram**  \nA *run* of `n`. See [w](a.ipynb).\n\n  More.\n\n**Next**  \nOne: two."
    )


def test_pages_with_no_number_share_one_count_as_on_the_site(book):
    pages = book(a=EQUATION.format("a"), x=EQUATION.format("x"), y=EQUATION.format("y"))
    assert "\\tag{1}" in pages["x"] and "\\tag{2}" in pages["y"]


def test_a_cell_for_the_site_alone_is_dropped_with_its_caption(book):
    options = "---\ntags: [site-only]\nmystnb: {figure: {caption: Type.}}\n---\n"
    text = HEAD + "".join(
        f"```{{code-cell}}\n{cell}\n```\n"
        for cell in (f"{options}live()", ":tags: [remove-input, site-only]\nalso()", "kept()")
    )
    _, _, *cells = to_notebook(book(a=text)["a"]).cells
    assert [cell.source for cell in cells] == ["kept()"]


def test_a_computed_paragraph_links_to_notebooks(book):
    paragraph = "[{x[0]} runs](b.md), [why](#why), [it](b.md#why), [API](api.md), {{eq}}`eq-b`"
    cells = [f"x = [3]\nMarkdown(f'{paragraph}')", "y = table[0](other.md)"]
    a = HEAD + "".join(f"```{{code-cell}}\n{cell}\n```\n" for cell in cells)
    b = "(why)=\n## Lin's $x_{i}$\n\n" + EQUATION.format("b")
    _, _, computed, other = to_notebook(book(a=a, b=b)["a"]).cells
    shown = []
    exec(computed.source, {"Markdown": shown.append})
    place = "b.ipynb#Lin%27s-%24x_%7Bi%7D%24"
    assert shown == [f"[3 runs](b.ipynb), [why]({place}), [it]({place}), API on the site, (2.1)"]
    assert other.source == cells[1]


def names(cell):
    """Return the names that a cell binds, and those that it takes from other cells."""
    nodes = list(ast.walk(ast.parse(cell.source)))
    variables = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {node.id for node in variables if isinstance(node.ctx, ast.Store)}
    bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    bound |= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    bound |= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    return bound, {node.id for node in variables} - bound


def test_no_notebook_needs_a_cell_that_only_the_site_has():
    for page in (page for page in book_pages() if page.runs and "site-only" in page.text):
        dropped, kept = set(), set()
        for cell in code_cells(read_notebook(page.text)):
            bound, needed = names(cell)
            if "site-only" in cell.metadata.get("tags", []):
                dropped |= bound
            else:
                assert not needed & (dropped - kept), page.name
                kept |= bound
