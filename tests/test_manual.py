"""The manual's links lead somewhere, when it is read in the repository."""

import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest

from sentemb_book import markdown
from sentemb_book.pages import ROOT

MANUAL = [ROOT / "README.md", ROOT / "CHANGELOG.md"]
MANUAL += sorted([*ROOT.glob("docs/*.md"), *ROOT.glob("data/*.md")])


def addresses(path):
    """Yield the address of each link and picture. Those in a block of code are only examples."""
    for block in markdown.parse(path.read_text(encoding="utf-8")):
        for token in [block, *(block.children or [])]:
            if token.type == "link_open":
                yield token.attrs["href"]
            elif token.type == "image":
                yield token.attrs["src"]
            elif token.type in ("html_block", "html_inline"):
                yield from re.findall(r'(?:src|href)="(.+?)"', token.content)


def anchors(path):
    """Yield each heading's anchor, as GitHub makes it."""
    tokens = markdown.parse(path.read_text(encoding="utf-8"))
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            yield re.sub(r"[^\w\- ]", "", heading.content.lower()).replace(" ", "-")


def broken_links(path):
    broken = []
    for address in addresses(path):
        parts = urlsplit(address)
        if parts.scheme:
            continue
        target = path.parent / unquote(parts.path) if parts.path else path
        if not target.exists() or (parts.fragment and parts.fragment not in anchors(target)):
            broken.append(address)
    return broken


@pytest.mark.parametrize("path", MANUAL, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_every_link_and_anchor_resolves(path):
    assert broken_links(path) == []


def test_a_missing_file_picture_or_heading_is_found(tmp_path):
    (tmp_path / "other.md").write_text("## The site's `code`\n", encoding="utf-8")
    page = tmp_path / "page.md"
    good = "# Top\n\n[a](#top) [b](other.md#the-sites-code) [c](https://example.org)\n\n"
    bad = '| [d](gone.md) |\n|---|\n| [e](other.md#top) |\n\n<img src="gone.png">\n'
    page.write_text(good + bad, encoding="utf-8")
    assert broken_links(page) == ["gone.md", "other.md#top", "gone.png"]


def test_the_readme_links_to_every_page_of_the_docs():
    pages = {path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/*.md")}
    assert pages <= set(addresses(ROOT / "README.md"))
