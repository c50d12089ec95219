"""The book's own paragraphs, and questions about them, for the lesson that searches them.

It needs no Sphinx.
"""

import csv
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markdown_it.token import Token

from . import markdown
from .pages import ROOT, pages

_GAP = "…"
_FEWEST_WORDS = 20


class Passage(NamedTuple):
    """Some ``text``, the name of its ``page``, its ``heading``, that one's id, the page's title."""

    text: str
    page: str
    heading: str
    anchor: str
    title: str

    @property
    def in_context(self) -> str:
        """The text behind its title and heading, which often name what it only calls "it"."""
        return f"{self.title}. {self.heading}. {self.text}"

    @property
    def section(self) -> str:
        """Where it is on the site, from another lesson."""
        return f"{self.page}.html#{self.anchor}"


def passages(root: Path = ROOT) -> list[Passage]:
    """Return all the lessons' prose as plain text, about a paragraph at a time."""
    lessons = [page for page in pages(root) if page.number and page.kind == "lesson"]
    return [passage for page in lessons for passage in _passages(page.name, page.text)]


def questions(split: str) -> dict[str, list[str]]:
    """Return the "dev" or "test" questions about the book, each with the pages that answer it.

    They are model-written and model-labelled. Only the dev questions may choose anything.
    """
    with Path(__file__).with_name("questions.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == split]
    if not rows:
        raise ValueError(f"split must be 'dev' or 'test', not {split!r}.")
    return {row["question"]: row["pages"].split() for row in rows}


@cache
def _passages(page: str, source: str) -> list[Passage]:
    sections: list[tuple[str, list[str]]] = []
    for kind, text in _blocks(source):
        if kind == "heading_open":
            sections.append((text, []))
        elif sections and not text.startswith("Try"):  # those quote queries, and explain nothing
            sections[-1][1].append(text)
    return [
        Passage(text, page, heading, _anchor(heading), title=sections[0][0])
        for heading, paragraphs in sections
        if heading != "Check yourself"  # whose wrong answers must not be found
        for text in _joined(paragraphs)
    ]


def _blocks(source: str) -> Iterator[tuple[str, str]]:
    """Yield the kind and text of each heading, paragraph and equation, in lists and asides too."""
    tokens = markdown.parse(source)
    for token, inline in zip(tokens, [*tokens[1:], None], strict=True):
        if token.type == "colon_fence":
            yield from _blocks(re.sub(r"\A(:[\w-]+:.*\n)*", "", token.content))
        elif token.type.startswith("math_block"):
            yield token.type, _GAP
        elif token.type in ("heading_open", "paragraph_open") and inline:
            yield token.type, "".join(map(_plain, inline.children or []))


def _joined(paragraphs: list[str]) -> list[str]:
    """Join a short paragraph to a neighbour. Many lead into an equation, and define a term."""
    texts: list[str] = []
    for paragraph in paragraphs:
        if texts and len(texts[-1].split()) < _FEWEST_WORDS:
            texts[-1] += f" {paragraph}"
        else:
            texts.append(paragraph)
    if len(texts) > 1 and len(texts[-1].split()) < _FEWEST_WORDS:
        return [*texts[:-2], " ".join(texts[-2:])]
    return texts


def _anchor(heading: str) -> str:
    """Name a heading as Sphinx does."""
    return re.sub("[^a-z0-9]+", "-", heading.lower()).lstrip("0123456789-").rstrip("-")


def _plain(token: Token) -> str:
    """A citation, an equation's number or a formula leaves a gap. A bare symbol stays."""
    if token.type == "myst_role" or (
        token.type == "math_inline" and re.search(r"[\\^_]", token.content)
    ):
        return _GAP
    return " " if token.type == "softbreak" else token.content
