"""Every released address still leads to a page or a notebook."""

import nbformat
import pytest
import yaml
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
