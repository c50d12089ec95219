"""The book's figures by name, for the slides and for a program of your own."""

import base64
import io
import re
from collections.abc import Iterable
from typing import NamedTuple

from PIL import Image

from . import diagrams, markdown
from .build.results import executed
from .pages import Page, pages


class Figure(NamedTuple):
    """One of the book's figures, as its page drew it."""

    png: bytes
    alt: str
    caption: str


def figures(names: Iterable[str]) -> dict[str, Figure]:
    """Return figures by their names, running the pages that need it."""
    wanted = set(names)
    found: dict[str, Figure] = {}
    homes = {page: wanted & set(re.findall(r"name: (fig-[\w-]+)", page.text)) for page in pages()}
    if unknown := wanted.difference(*homes.values()):
        raise ValueError(f"The book has no figure named {', '.join(sorted(unknown))}.")
    for page in (page for page in homes if homes[page]):
        found |= _diagrams(page, homes[page])
        if homes[page] - found.keys():
            found |= _plots(page, homes[page])
    return found


def _diagrams(page: Page, wanted: set[str]) -> dict[str, Figure]:
    found = {}
    for box in filter(None, map(markdown.directive, markdown.walk(page.text))):
        about = markdown.figure(box)
        if box.name == "figure" and about.get("name") in wanted:
            png = diagrams.png(page.path.parent / box.title)
            found[about["name"]] = Figure(png, about["alt"], about["caption"])
    return found


def _plots(page: Page, wanted: set[str]) -> dict[str, Figure]:
    found = {}
    for cell in executed(page).cells:
        about = cell.metadata.get("mystnb", {})
        if (name := about.get("figure", {}).get("name")) in wanted:
            pngs = [o.data["image/png"] for o in cell.outputs if "image/png" in o.get("data", {})]
            if not pngs:
                raise ValueError(f"The cell of {name} draws no matplotlib figure.")
            png = _in_a_row([base64.b64decode(png) for png in pngs])
            found[name] = Figure(png, about["image"]["alt"], about["figure"]["caption"])
    return found


def _in_a_row(pngs: list[bytes]) -> bytes:
    """Join a figure's panels, side by side."""
    panels = [Image.open(io.BytesIO(png)) for png in pngs]
    size = sum(panel.width for panel in panels), max(panel.height for panel in panels)
    row, left = Image.new("RGB", size, "white"), 0
    for panel in panels:
        row.paste(panel, (left, 0))
        left += panel.width
    row.save(joined := io.BytesIO(), "png", dpi=panels[0].info["dpi"])
    return joined.getvalue()
