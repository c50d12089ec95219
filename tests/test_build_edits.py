"""A build after an edit redoes little, and still gives the site that a first build would."""

import re

import pytest
from small_book import built, chapter, write_book

from sentemb_book.build import site

PLOT = """---
mystnb: {{figure: {{name: fig-line, caption: A line.}}, image: {{alt: A line}}}}
---
import matplotlib.pyplot as plt
plt.figure(figsize=(1, 1)).add_subplot().plot([0, {top}]);"""
ONE = "# One\n\n(part)=\n## Part\n\nA sentence.\n\n$$\nx\n$$ (eq-x)\n"
TWO = "# Two\n\nSee [](#part), [](one.md) and {eq}`eq-y`.\n"
THREE = "# Three\n\n$$\ny\n$$ (eq-y)\n"


def edit(book, name, old, new):
    path = book / "chapters" / f"{name}.md"
    assert old in (text := path.read_text(encoding="utf-8"))
    path.write_text(text.replace(old, new), encoding="utf-8")


def contents(out):
    """Leave out cells' random ids, the marks that get past a browser's cache, and two indexes."""
    files = [path for path in (out / "html").rglob("*") if path.is_file()]
    files = [path for path in files if path.name not in ("searchindex.js", ".sentemb-site.json")]
    random = re.compile(rb'\?v=\w+|"id\\?": \\?"\w{8}')
    return {path.relative_to(out): random.sub(b"", path.read_bytes()) for path in files}


def assert_as_a_first_build(book, out):
    site.build(book / "_build", root=book)
    site.build(out, root=book)
    edited, first = contents(book / "_build"), contents(out)
    assert edited.keys() == first.keys()
    assert [name for name in first if edited[name] != first[name]] == []


@pytest.fixture
def book(tmp_path):
    book = write_book(tmp_path / "book", one=ONE, two=TWO, three=THREE)
    site.build(book / "_build", root=book)
    return book


def test_a_new_sentence_is_the_only_page_that_is_read_and_is_found_by_search(book):
    drafts = book / "_build" / site.NAME
    before = {path: path.stat().st_mtime_ns for path in drafts.rglob("t*") if path.is_file()}
    edit(book, "one", "A sentence.", "A xylophone.")
    site.build(book / "_build", root=book)
    assert "xylophone" in built(book, "one")
    for name in ("_static/data/passages/chapters/one.js", "notebooks/one.ipynb"):
        assert b"xylophon" in (book / "_build" / "html" / name).read_bytes()
    others = [path for path in before if path.stem in ("two", "three")]
    assert others and all(path.stat().st_mtime_ns == before[path] for path in others)


@pytest.mark.parametrize(
    "edits",
    [
        [("one", "# One", "# Un")],
        [("one", "## Part", "## Piece")],
        [("one", "A sentence.", "$$\nz\n$$ (eq-z)")],
        [("three", "$$\ny\n$$ (eq-y)", ""), ("one", "A sentence.", "$$\ny\n$$ (eq-y)")],
    ],
    ids=["title", "heading", "number", "moved label"],
)
def test_other_pages_follow_what_they_show_of_an_edited_one(book, tmp_path, edits):
    for one in edits:
        edit(book, *one)
    assert_as_a_first_build(book, tmp_path / "first")


@pytest.mark.parametrize(("old", "new"), [("(part)=", ""), ("A sentence.", "$$\ny\n$$ (eq-y)")])
def test_an_edit_that_breaks_another_page_fails_every_build_until_it_is_undone(book, old, new):
    edit(book, "one", old, new)
    for _ in range(2):
        with pytest.raises(ChildProcessError, match="could not be written cleanly"):
            site.build(book / "_build", root=book)
    (book / "chapters" / "one.md").write_text(ONE, encoding="utf-8")
    site.build(book / "_build", root=book)


@pytest.mark.parametrize("role", ["{eq}`nowhere`", "{cite:t}`nobody`"])
def test_a_mistyped_role_is_named_and_the_rest_of_its_page_is_written(book, role, capsys):
    edit(book, "one", "A sentence.", f"A xylophone, by {role}.")
    with pytest.raises(ChildProcessError, match="could not be written cleanly"):
        site.build(book / "_build", root=book)
    assert role.split("`")[1] in capsys.readouterr().err and "xylophone" in built(book, "one")


def test_a_redrawn_plot_leaves_no_old_picture(tmp_path):
    panels = PLOT.format(top=2).replace("fig-line", "fig-two")
    panels += "\n" + PLOT.format(top=3).splitlines()[-1]
    book = write_book(tmp_path / "book", one=chapter("One", PLOT.format(top=1), panels))
    site.build(book / "_build", root=book)
    edit(book, "one", "[0, 1]", "[0, -1]")
    edit(book, "one", "[0, 2]", "[0, -2]")
    assert_as_a_first_build(book, book / "site")  # an output folder among the sources is not read
    assert len(list((book / "_build" / "html" / "_images").iterdir())) == 3
    assert built(book, "one").count('class="panels"') == 1


def test_the_page_that_searches_the_book_runs_again_only_when_asked_for(tmp_path, capsys):
    prose = "# One\n\n" + "This sentence is long enough to be searched for. " * 5
    search = chapter("Search", "import sentemb_book.passages\n6 * 7 * 1001")
    book = write_book(tmp_path / "book", one=prose, find=search)
    toc = (book / "_toc.yml").read_text(encoding="utf-8")
    toc = toc.replace("- chapters:", "- numbered: 1\n  chapters:")
    (book / "_toc.yml").write_text(toc, encoding="utf-8")
    site.build(book / "_build", root=book)
    assert "Running find" in capsys.readouterr().out
    edit(book, "one", "sentence", "line")
    site.build(book / "_build", ["one"], root=book)
    assert "Running" not in capsys.readouterr().out and "42042" not in built(book, "find")
    site.build(book / "_build", root=book)
    assert "42042" in built(book, "find")
