"""From a lab's MyST source to the instructor's notebook, in nbgrader's format.

A cell's options give its part: ``answer: ID`` for the student's code, ``test: ID`` with
``points`` for its checks, and ``written: ID`` with ``points`` for a written answer. Any other
cell is locked, and ``given: ID`` names it. In a test, ``PRIVATE_SEED`` becomes a number. A comment
that names a file in ``parts`` becomes that file's text.
"""

import hashlib
import hmac
import re
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ... import edition
from ...export.first_cell import first_cell
from ...pages import ROOT, read_notebook
from .lab import KERNEL, TOOLS

FOLDER = ROOT / "course" / "labs"


def part(name: str) -> str:
    """Return one of the texts that all the labs share."""
    return edition.titled((FOLDER / "parts" / name).read_text(encoding="utf-8"), ROOT)


def lab_sources() -> list[Path]:
    """Return the labs' source files, in order. "lab1-sif" goes if the chapter "sif" does."""
    if not FOLDER.is_dir():
        raise FileNotFoundError("This is the students' copy of the book, which has no course kit.")
    gone = edition.left_out(ROOT).pages
    return [
        path for path in sorted(FOLDER.glob("lab*.md")) if path.stem.partition("-")[2] not in gone
    ]


def instructor_notebook(source: Path, seed: str) -> NotebookNode:
    """Return a lab with its solutions, its hidden tests, and the numbers that the seed decides."""
    # Students see the class key. Stretching the seed makes it slow to guess from that key.
    secret = hashlib.pbkdf2_hmac("sha256", seed.encode(), b"sentemb labs", 200_000)

    def derived(purpose: str) -> str:
        return hmac.new(secret, purpose.encode(), "sha256").hexdigest()[:16]

    text = source.read_text(encoding="utf-8")
    text = re.sub(r"<!-- (\S+\.md) -->", lambda comment: part(comment[1]), text)
    cells, install = [], {"given": "install", "jupyter": {"source_hidden": True}}
    first = new_code_cell(first_cell(ROOT), metadata=install)
    for number, cell in enumerate([first, *read_notebook(text).cells]):
        options = dict(cell.metadata)
        role = next((r for r in ("answer", "test", "written", "given") if r in options), "given")
        name = options.pop(role, f"{source.stem}-{number}")
        grading = {
            "schema_version": 3,
            "grade_id": name,
            "grade": role in ("test", "written"),
            "solution": role in ("answer", "written"),
            "locked": role in ("test", "given"),
        }
        if grading["grade"]:
            grading["points"] = options.pop("points")
        content = cell.source
        if name == TOOLS:
            content = part("tools.py").replace("set by sentemb course", derived("class")).strip()
        if role == "test":
            content = content.replace("PRIVATE_SEED", f"0x{derived(f'test {name}')}")
        new_cell = new_code_cell if cell.cell_type == "code" else new_markdown_cell
        cells.append(new_cell(content, id=name, metadata=options | {"nbgrader": grading}))
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
