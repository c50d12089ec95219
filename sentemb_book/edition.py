"""What an instructor's edit to ``_config.yml`` or ``_toc.yml`` changes in every source text.

The sources stay as they are. Whatever reads one for a reader passes it through here.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from . import definitions

TITLE = "Sentence Embeddings from First Principles"  # as the sources spell it
ABSENT = "an equation of the full book"  # in place of the number of one that is left out
CODE_CELL = re.compile(r"^ {0,3}(`{3,}|~{3,})\{code-cell\}", re.MULTILINE)
_FRONT_MATTER = (
    "---\nfile_format: mystnb\n"
    "kernelspec: {name: python3, display_name: Python 3, language: python}\n---\n"
)
_LABEL = re.compile(r"^\(([\w-]+)\)=$|^\$\$ \(([\w-]+)\)$|^:label: (\S+)$|name: (fig-[\w-]+)", re.M)
_LINK = re.compile(r"\[([^\[\]]*)\]\((?:[./\w]*/)?(?:([\w-]+)\.md)?(?:#([\w-]+))?\)")
_SECTION = re.compile(r"^## .*?(?=^## |\Z)", re.MULTILINE | re.DOTALL)
_VERDICTS = re.compile(r"^% verdicts of (\S+?)(?:-retest)?\n+", re.MULTILINE)
_CARD = re.compile(r"^% card of (\S+)$", re.MULTILINE)


class LeftOut(NamedTuple):
    """The ``pages`` in ``chapters`` that the table of contents lacks, and their ``labels``."""

    pages: frozenset[str]
    labels: frozenset[str]

    def has_verdicts_of(self, chapter: str) -> bool:
        """Say whether a chapter's verdicts are left out: they go with it, or with its retest."""
        return bool(self.pages & {chapter, f"{chapter}-retest"})


def config(root: Path) -> dict[str, Any]:
    """Return the book's settings."""
    path = root / "_config.yml"
    return _parsed(path.read_bytes()) if path.is_file() else {}


@cache
def _parsed(content: bytes) -> dict[str, Any]:
    return dict(yaml.safe_load(content))


def site(root: Path) -> str:
    """Return the published site's address, ending in a slash, or "" if it has none."""
    address = (config(root).get("html") or {}).get("baseurl")
    return f"{address.rstrip('/')}/" if address else ""


def left_out(root: Path) -> LeftOut:
    """Return what has been dropped from the book."""
    toc = root / "_toc.yml"
    return _left_out(root, toc.read_text(encoding="utf-8") if toc.is_file() else "")


@cache
def _left_out(root: Path, toc: str) -> LeftOut:
    listed = set(re.findall(r"^[^#\n]*(?:file|root): *chapters/([\w-]+)", toc, re.MULTILINE))
    paths = [path for path in root.glob("chapters/*.md") if toc and path.stem not in listed]
    found = (label for path in paths for label in _LABEL.findall(path.read_text(encoding="utf-8")))
    return LeftOut(frozenset(path.stem for path in paths), frozenset(map("".join, found)))


def titled(text: str, root: Path) -> str:
    """Give a text the book's own title."""
    return text.replace(TITLE, str(config(root).get("title", TITLE)))


def _as_section(card: Path) -> str:
    """Lower a card's headings, and drop its links to other files of the repository."""
    text = re.sub(r"^(?=#+ )", "#", card.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return re.sub(r"\[([^\[\]]*)\]\((?!https://)[^()]*\)", r"\1", text)


def adapted(text: str, root: Path) -> str:
    """Return a page's source with the book's title, and with no link to what is left out.

    A page with code and no front matter gets the usual one. A section that has the comment
    ``% verdicts of PAGE`` goes if that page or its chapter does.
    ``% card of NAME`` becomes that data card,
    and a ``# show`` line becomes the definitions that it names.
    """
    text = definitions.expanded(text)
    text = _CARD.sub(lambda m: _as_section(root / "data" / f"{m[1]}.md"), text)
    if not text.startswith("---") and CODE_CELL.search(text):
        text = _FRONT_MATTER + text
    gone = left_out(root)
    if gone.pages:
        text = _LINK.sub(
            lambda m: m[1] if m[2] in gone.pages or m[3] in gone.labels else m[0], text
        )
        text = re.sub(r"\{eq\}`(.+?)`", lambda m: ABSENT if m[1] in gone.labels else m[0], text)
        for section in _SECTION.findall(text):
            if any(map(gone.has_verdicts_of, _VERDICTS.findall(section))):
                text = text.replace(section, "")
    return titled(_VERDICTS.sub("", text), root)
