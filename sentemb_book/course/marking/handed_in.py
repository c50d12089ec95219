"""Read a student's notebook, however damaged, and find which lab it is."""

import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from nbgrader.utils import is_solution

from ..labs.lab import STUDENT_ID, TOOLS, Lab, cell_name
from .added_code import bound

_UNPRINTABLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_IMAGE = re.compile(  # a file's name may hold brackets, as "Screenshot (3).png" does
    r"""!\[[^\n]{0,300}?\]\((<[^>]*>|(?:[^()"]|\([^()]*\))+?)(?: "[^"]*")?\)"""
    r"""|<img[^>]*?src="([^"]+)"[^>]*>"""
)
_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
_ID = re.compile(r"""^STUDENT_ID\s*=\s*(["']?)(.*?)\1[ \t;]*(#.*)?$""", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    """A cell as it was handed in: its ``name`` in the lab, if any, and its ``checksum`` there."""

    name: str
    kind: str
    source: str
    checksum: str = ""
    pictures: tuple[str, ...] = ()  # as data URLs


def printable(text: str) -> str:
    """Drop colour codes, and the characters that would corrupt a page or a spreadsheet."""
    return _UNPRINTABLE.sub("", text)


def read_cells(content: bytes) -> list[Cell]:
    """Return a notebook's cells. Nothing else in it is trusted, or need be valid."""

    def table(value: Any) -> dict[str, Any]:
        return value if isinstance(value, dict) else {}

    try:
        cells = []
        for cell in json.loads(content)["cells"]:
            grading = table(table(cell.get("metadata")).get("nbgrader"))
            name = str(grading.get("grade_id") or cell.get("id") or "")
            source = printable("".join(cell.get("source") or ""))
            kind, pictures = cell.get("cell_type"), list[str]()
            if kind != "code":
                source, pictures = _pictures(source, table(cell.get("attachments")))
            cells.append(Cell(name, kind, source, grading.get("checksum", ""), tuple(pictures)))
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise ValueError("The file is corrupt, or is not a Jupyter notebook.") from None
    return cells


def _pictures(source: str, attachments: dict[str, Any]) -> tuple[str, list[str]]:
    """Take out the pictures that Jupyter attached, or that Colab wrote into the text."""
    found = []

    def take(match: re.Match[str]) -> str:
        address = (match[1] or match[2]).strip("<>")
        name = address.removeprefix("attachment:")
        bundle = attachments.get(name) or attachments.get(unquote(name)) or {}
        urls = [f"data:{kind};base64,{''.join(data)}" for kind, data in dict(bundle).items()]
        safe = [
            url for url in map("".join, map(str.split, [address, *urls])) if _PICTURE.fullmatch(url)
        ]
        found.extend(safe[:1])
        return f"[picture {zlib.crc32(safe[0].encode()):08x}]" if safe else match[0]

    return _IMAGE.sub(take, source), found


def typed_id(cells: Sequence[Cell]) -> str:
    """Return the id that the student typed, without running anything."""
    code = [cell for cell in cells if cell.kind == "code"]
    for cell in sorted(code, key=lambda cell: cell.name != STUDENT_ID):  # its own cell counts first
        if typed := [match[2] for match in _ID.finditer(cell.source) if match[2].strip()]:
            return " ".join(typed[-1].split())[:80]
    return ""


def id_key(student_id: str) -> str:
    """Return the form in which two ids are compared. Equal forms draw the same sample."""
    return "".join(student_id.split()).casefold()


def with_lab(cells: list[Cell], labs: Sequence[Lab]) -> tuple[Lab, list[Cell]]:
    """Return the lab whose answers these are, whatever the file is called, and its named cells."""
    best = max(labs, key=lambda lab: _answers(cells, lab))
    if _answers(cells, best):
        return best, cells
    best, named = max(
        ((lab, _named(cells, lab)) for lab in labs), key=lambda x: _answers(x[1], x[0])
    )
    tasks = sum(is_solution(cell) and cell.cell_type == "code" for cell in best.release.cells) - 1
    # A chapter's notebook may share a function's name with a lab, but not most of them.
    has_tools = any(cell.name == TOOLS for cell in named)
    if not (found := _answers(named, best)) or (2 * found <= tasks and not has_tools):
        raise ValueError("The notebook has no answer cell from any lab. Was it made from scratch?")
    return best, named


def _answers(cells: Sequence[Cell], lab: Lab) -> int:
    answers = {cell_name(cell) for cell in lab.release.cells if is_solution(cell)}
    return len(answers & {cell.name for cell in cells} - {STUDENT_ID})


def _named(cells: Sequence[Cell], lab: Lab) -> list[Cell]:
    """Name a cell by its text, by what it defines, or for a written answer, by its question."""
    originals, named = lab.release.cells, list[Cell]()
    given = {c.source.strip(): cell_name(c) for c in originals if not is_solution(c)}
    answers = [cell for cell in originals if is_solution(cell) and cell.cell_type == "code"]
    tasks = {function: cell_name(cell) for cell in answers for function in bound(cell.source)}
    after = {
        cell_name(question): cell_name(cell)
        for question, cell in zip(originals, originals[1:], strict=False)
        if is_solution(cell) and cell.cell_type == "markdown"
    }
    for cell in cells:
        name = given.get(cell.source.strip(), "")
        if not name and cell.kind == "code":
            name = min((tasks[n] for n in bound(cell.source) & tasks.keys()), default="")
        elif not name and named:
            name = after.get(named[-1].name, "")
        named.append(replace(cell, name=name))
    return named
