"""Give a reader their own copies of the chapters, as notebooks, and open them in JupyterLab."""

import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from sentemb_lib._support.atomic import write_text

from ..pages import ROOT, Page, pages, read_notebook
from .diagrams import Sketchbook
from .plain import Rewriter

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_HOW_TO_RUN = (
    "*Choose **Run ▸ Run All Cells** to see the results, the plots and the live figures. "
    "Code that only draws or reports is collapsed: click it to read it.*"
)


def to_notebook(text: str) -> NotebookNode:
    """Split rewritten text into cells. Hidden code is collapsed."""
    cells, sketchbook = [], Sketchbook()
    for cell in read_notebook(text).cells:
        if cell.cell_type == "markdown":
            cells.append(new_markdown_cell(cell.source))
            continue
        tags, figure = set(cell.metadata.get("tags", [])), cell.metadata.get("mystnb", {})
        hidden = {"hide-input", "remove-input"} & tags
        metadata = {"jupyter": {"source_hidden": True}} if hidden else {}
        alt = figure.get("image", {}).get("alt", "")
        outputs = sketchbook.draw(cell.source, alt) if "diagram" in tags else []
        cells.append(new_code_cell(cell.source, metadata=metadata, outputs=outputs))
    if any(cell.cell_type == "code" for cell in cells):
        cells.insert(0, new_markdown_cell(_HOW_TO_RUN))
    return new_notebook(cells=cells, metadata={"kernelspec": _KERNEL})


def _writers(root: Path) -> dict[str, Callable[[], str]]:
    """Return, for each notebook's file name, a function that makes its content."""
    exported = [page for page in pages(root) if page.exported]
    rewriter = Rewriter(exported, root / "chapters" / "references.bib")

    def content(page: Page) -> str:
        return str(nbformat.writes(to_notebook(rewriter.rewrite(page))))

    return {f"{page.name}.ipynb": partial(content, page) for page in exported}


def publish(folder: Path, root: Path) -> None:
    """Write the site's own copies, which every build replaces."""
    for name, content in _writers(root).items():
        write_text(folder / name, content())


def export(folder: Path) -> None:
    """Write each page that the folder lacks. A notebook that is already there is never touched."""
    folder = folder.expanduser()
    for name, content in _writers(ROOT).items():
        path = folder / name
        if path.exists():
            print(f"Kept your {path}. Delete or rename it to get a fresh copy.")
            continue
        write_text(path, content())
        print(f"Wrote {path}")


def open_lab(folder: Path, options: Sequence[str]) -> int:
    """Export the notebooks, and run JupyterLab on them until the reader stops it."""
    export(folder)
    command = [sys.executable, "-m", "jupyterlab", "--LabApp.default_url=/lab/tree/index.ipynb"]
    with subprocess.Popen([*command, *options], cwd=folder.expanduser()) as lab:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # JupyterLab asks before it shuts down
        return lab.wait()
