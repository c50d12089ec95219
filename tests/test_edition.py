"""One edit drops or adds a chapter, changes the title, or names the repository."""

import re
import shutil

import pytest
from small_book import built, chapter, write_book

from sentemb_book import edition, wheel
from sentemb_book.build import site
from sentemb_book.course.guide import handouts
from sentemb_book.course.labs import authoring
from sentemb_book.course.slides import lectures
from sentemb_book.export import notebooks
from sentemb_book.export.first_cell import first_cell
from sentemb_book.extension.lesson_line import links
from sentemb_book.pages import ROOT, pages


def edit(path, old, new):
    assert old in (text := path.read_text(encoding="utf-8"))
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """The real book's sources, which the course kit then takes for its own."""
    for name in ("chapters", "data"):
        shutil.copytree(ROOT / name, tmp_path / "book" / name)
    for name in ("_toc.yml", "_config.yml"):
        shutil.copy(ROOT / name, tmp_path / "book")
    for module in (handouts, authoring, lectures):
        monkeypatch.setattr(module, "ROOT", tmp_path / "book")
    return tmp_path / "book"


@pytest.mark.parametrize("with_its_retest", [True, False])
def test_notebooks_labs_and_lectures_follow_a_dropped_chapter(copy, with_its_retest):
    if with_its_retest:
        edit(copy / "_toc.yml", "      - file: chapters/paragraph-retest\n", "")
    lines = (copy / "_toc.yml").read_text(encoding="utf-8").splitlines(keepends=True)
    start = lines.index("      - file: chapters/paragraph\n")
    edit(copy / "_toc.yml", lines[start], "")
    with pytest.raises(ValueError, match="sections with no chapter"):
        pages(copy)
    del lines[start : lines.index("      - file: chapters/paraphrastic\n")]
    (copy / "_toc.yml").write_text("".join(lines), encoding="utf-8")

    rewriter = notebooks.rewriter_for(copy)
    texts = {page.name: rewriter.rewrite(page) for page in pages(copy) if page.exported}
    linked = {name for text in texts.values() for name in re.findall(r"\]\(([\w-]+)\.ipynb", text)}
    assert linked <= texts.keys() and "paragraph" not in texts
    assert not [name for name, text in texts.items() if re.search(r"\]\(paragraph[\w-]*\.md", text)]
    assert 'claims("paragraph")' not in texts["verdicts"] and 'claims("sif")' in texts["verdicts"]
    assert "lab2-paragraph" not in [source.stem for source in authoring.lab_sources()]
    assert [path.name[0] for path in lectures.lectures()] == list("124567")
    figures = {slide.figure for path in lectures.lectures() for slide in lectures.read(path)}
    assert not figures & edition.left_out(copy).labels


def test_a_site_follows_a_dropped_page_a_bare_one_and_a_new_title(tmp_path):
    one = chapter("One", "1") + "\nSee [the other](two.md), [its part](#part) and {eq}`eq-two`.\n"
    two = "# Two\n\n(part)=\n## Part\n\n$$\nx = 1\n$$ (eq-two)\n"
    bare = f"# Of {edition.TITLE}\n\n```{{code-cell}}\nprint(6 * 7 * 1001)\n```\n"
    root = write_book(tmp_path / "book", one=one, two=two, bare=bare)
    edit(root / "_toc.yml", "  - file: chapters/two\n", "")
    edit(root / "_config.yml", edition.TITLE, "Vectors & Us")
    site.build(root / "_build", root=root)
    assert "See the other, its part and an equation of the full book." in built(root, "one")
    assert "42042" in built(root, "bare") and "Of Vectors &amp; Us" in built(root, "bare")
    assert (root / "_build" / "html" / "notebooks" / wheel.NAME).is_file()


def test_the_course_follows_the_title(copy):
    edit(copy / "_config.yml", edition.TITLE, "Vectors for All")
    texts = [handouts.page("# A page", [], False), authoring.part("students-readme.md")]
    texts += [pages(copy)[0].text, *(lectures.read(path)[0].body for path in lectures.lectures())]
    assert all("Vectors for All" in text and edition.TITLE not in text for text in texts)


def test_a_repository_gives_a_colab_button_and_a_place_to_install_from(copy):
    page, url = pages(copy)[0], "https://github.com/OWNER/BOOK"
    assert "colab.research" not in "".join(
        links(page, "", "main")
    ) and "published=''" in first_cell(copy)
    edit(copy / "_config.yml", 'url: ""\n  branch', f"url: {url}\n  branch")
    assert "google.com/github/OWNER/BOOK/blob/notebooks/index.ipynb" in "".join(
        links(page, url, "main")
    )
    assert f"published='{url}/raw/notebooks/{wheel.NAME}'" in first_cell(copy)


def test_a_repository_elsewhere_is_never_installed_since_it_holds_the_solutions(copy):
    url = "https://example.org/OWNER/BOOK"
    edit(copy / "_config.yml", 'url: ""\n  branch', f"url: {url}\n  branch")
    assert url not in first_cell(copy)
    assert wheel.NAME in "".join(links(pages(copy)[0], url, "main"))
    edit(copy / "_config.yml", "html:\n", "html:\n  baseurl: https://example.org/site/\n")
    assert f"published='https://example.org/site/notebooks/{wheel.NAME}'" in first_cell(copy)
