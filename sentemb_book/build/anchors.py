"""Keep old links into a chapter working, though what they led to is now on another of its pages.

A chapter's first page carries a table from each anchor in the chapter to its address, and
``book.js`` follows it. ``chapters/moved.yml`` adds the headings that were reworded.
"""

import re
from itertools import pairwise
from pathlib import Path

import yaml
from docutils.nodes import make_id

from .. import markdown
from ..pages import Page, pages

_LABEL = re.compile(r"name: (fig-[\w-]+)|^:label: ([\w-]+)$", re.MULTILINE)


def anchors(page: Page) -> list[str]:
    """Return the ids of a page's headings, targets, equations, figures and exercises."""
    found = [figure or exercise for figure, exercise in _LABEL.findall(page.text)]
    for before, token in pairwise(markdown.walk(page.text)):
        if before.type == "heading_open" or token.type == "myst_target":
            found.append(make_id(token.content))
        elif token.type == "math_block_label":
            found.append(f"equation-{token.info}")
    return found


def moved(chapter: str, root: Path) -> dict[str, str]:
    """Return, for each anchor that is not on the chapter's first page, where it leads."""
    table: dict[str, str] = {}
    for page in reversed([page for page in pages(root) if page.parent == chapter]):
        table |= {anchor: f"{page.name}.html#{anchor}" for anchor in anchors(page)}
    if (path := root / "chapters" / "moved.yml").is_file():
        table |= yaml.safe_load(path.read_bytes()).get(chapter, {})
    return table
