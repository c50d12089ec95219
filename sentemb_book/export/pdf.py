"""Print the book, by joining the site's pages in the reader's own Chromium."""

import io
import logging
import os
import shutil
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Error, Playwright, ViewportSize, sync_playwright
from pypdf import PdfReader, PdfWriter

from ..build import site
from ..pages import ROOT, Page, pages
from ..targets import new_files

_PRINT = Path(__file__).with_name("print")
# The text of an A4 page, in pixels, so that MathJax breaks only what the paper cannot hold.
_PAPER: ViewportSize = {"width": 657, "height": 978}
_FOOTER = (
    '<div style="width:100%;text-align:center;font:9px sans-serif;color:#555">'
    '<span class="pageNumber"></span></div>'
)


def launch(playwright: Playwright) -> Browser:
    """Start ``SENTEMB_BROWSER``, or else any Chromium, Chrome or Edge that is installed."""
    if chosen := os.environ.get("SENTEMB_BROWSER"):
        ways: list[dict[str, Any]] = [{"executable_path": shutil.which(chosen) or chosen}]
    else:
        # The shell is Chromium without its toolbars, which take a second to draw for each window.
        names = ["chromium-headless-shell", "chromium", "chromium-browser"]
        ways = [{"executable_path": path} for path in map(shutil.which, names) if path]
        ways += [{"channel": "chrome"}, {"channel": "msedge"}, {}]
    problems = []
    for way in ways:
        try:
            return playwright.chromium.launch(**way)
        except Error as error:
            problems.append(error.message.splitlines()[0])
    raise FileNotFoundError(
        "No browser would start. Install Chromium, Chrome or Edge, or set SENTEMB_BROWSER to the "
        f"path of one. ({problems[0]})"
    )


def write(out: Path, force: bool = False, root: Path = ROOT) -> None:
    """Run any chapter that has no results, and write the PDF. It has no instructor's page."""
    with new_files([out.expanduser()], root, force) as [scratch]:
        with sync_playwright() as playwright:
            launch(playwright).close()  # so that its absence is found before the long work
        with site.for_printing(root) as html:
            print("Printing ...")
            book = [page for page in pages(root) if not page.for_instructors]
            scratch.write_bytes(_printed(html, book))
    print(f"Wrote {out}")


def _printed(html: Path, book: list[Page]) -> bytes:
    """Print twice. The first copy's links supply the page numbers for the contents.

    Each copy has a new tab, since Chromium can break the pages of one tab differently each time.
    """
    built = [html / page.address for page in book]
    markup = {path.as_uri(): path.read_text(encoding="utf-8") for path in built}
    parts = list(zip(markup, markup.values(), (bool(page.parent) for page in book), strict=True))
    with_mathjax = max(markup, key=lambda address: "_static/maths.js" in markup[address])
    with sync_playwright() as playwright, launch(playwright) as browser:

        def copy(numbers: dict[str, int]) -> tuple[bytes, list[tuple[str, str, int]]]:
            with browser.new_page(color_scheme="light", viewport=_PAPER) as tab:
                tab.set_default_timeout(600_000)
                tab.goto(with_mathjax)
                tab.emulate_media(media="print")
                tab.add_style_tag(path=_PRINT / "print.css")
                tab.add_script_tag(path=_PRINT / "print.js")
                tab.evaluate("pages => bind(pages)", list(map(list, parts)))
                contents = tab.evaluate("numbers => numberContents(numbers)", numbers)
                printed = tab.pdf(
                    prefer_css_page_size=True,
                    print_background=True,
                    display_header_footer=True,
                    header_template="<span></span>",
                    footer_template=_FOOTER,
                    tagged=bool(numbers),
                )
            return printed, contents

        draft, _ = copy({})
        return _with_bookmarks(*copy(_page_numbers(draft)))


def _page_numbers(pdf: bytes) -> dict[str, int]:
    """Return the page of each link's target."""
    reader = PdfReader(io.BytesIO(pdf))
    return {
        name.lstrip("/"): (reader.get_destination_page_number(target) or 0) + 1
        for name, target in reader.named_destinations.items()
    }


def _with_bookmarks(pdf: bytes, contents: list[tuple[str, str, int]]) -> bytes:
    """Chromium's own bookmarks repeat the words of a heading that is at the top of a page."""
    logging.getLogger("pypdf._writer").setLevel(logging.ERROR)  # it remarks on the object count
    writer, chapter, out = PdfWriter(clone_from=io.BytesIO(pdf)), None, io.BytesIO()
    for tag, title, number in contents:
        parent = None if tag == "h1" else chapter
        mark = writer.add_outline_item(
            title=title, page_number=number - 1, parent=parent, is_open=False
        )
        chapter = parent or mark
    writer.write(out)
    return out.getvalue()
