"""Every released address still leads to a page or a notebook."""

import json
from functools import cache

import nbformat
import pytest
import yaml
from lxml import html
from releases import RELEASES, ROOT, recorded

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
SITE = ROOT / "_build" / "html"


def files(entry):
    """Yield the files of a table of contents, however deeply it nests them."""
    if isinstance(entry, dict):
        yield from (entry[key] for key in ("root", "file") if key in entry)
        entry = list(entry.values())
    if isinstance(entry, list):
        for child in entry:
            yield from files(child)


def test_every_page_is_still_in_the_table_of_contents(release):
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
    listed = {f"{file.removesuffix('.md')}.html" for file in files(toc)}
    pages = {address for address in recorded(release, "pages") if address.endswith(".html")}
    assert sorted(pages - listed) == ["index.html"]  # which Sphinx writes, to lead to the root


def test_every_page_has_its_anchors_recorded(release):
    pages = recorded(release, "pages")
    bare = [address for address in pages if address.endswith(".html") and not pages[address]]
    assert bare == ["index.html"]


@pytest.mark.book
def test_every_address_is_on_the_site(release):
    addresses = recorded(release, "pages")
    assert [address for address in addresses if not (SITE / address).is_file()] == []
    for address in addresses:
        if address.endswith(".ipynb"):
            assert nbformat.read(SITE / address, 4).cells, address


@cache
def built(path):
    """Return a page's ids, and its table of those that moved."""
    tree = html.fromstring(path.read_bytes())
    return set(tree.xpath("//@id")), json.loads(tree.findtext(".//script[@id='moved']") or "{}")


@pytest.mark.book
def test_every_heading_equation_figure_and_exercise_can_still_be_reached(release):
    lost = []
    for address, anchors in recorded(release, "pages").items():
        for anchor in anchors:
            here, moved = built(SITE / address)
            if anchor not in here:
                page, _, target = moved.get(anchor, "lost.html").partition("#")
                path = (SITE / address).with_name(page)
                if not path.is_file() or target not in {"", *built(path)[0]}:
                    lost.append(f"{address}#{anchor}")
    assert lost == []
