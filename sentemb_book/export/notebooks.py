"""Give a reader their own copies of the chapters, as notebooks, and open them in JupyterLab."""

import base64
import json
import signal
import subprocess
import sys
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from packaging.version import Version

from sentemb_lib import __version__
from sentemb_lib.files.atomic import write_text

from ..pages import ROOT, pages, read_notebook
from .first_cell import first_cell
from .plain import Rewriter, marks

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_HOW_TO_RUN = (
    "*Choose **Run ▸ Run All Cells** to see the results, the plots and the live figures. "
    "Code that only draws or reports is collapsed: click it to read it.*"
)


def to_notebook(text: str, root: Path = ROOT) -> NotebookNode:
    """Split rewritten text into cells. Hidden code is collapsed."""
    cells = []
    for folded, group in groupby(read_notebook(text).cells, lambda c: c.metadata.get("folded")):
        if folded:
            cells.append(_folded("\n\n".join(cell.source for cell in group)))
        else:
            cells += [_plain(cell) for cell in group]
    if any(cell.cell_type == "code" for cell in cells):
        install = new_code_cell(first_cell(root), metadata={"jupyter": {"source_hidden": True}})
        cells = [install, new_markdown_cell(_HOW_TO_RUN), *cells]
    metadata = {"kernelspec": _KERNEL, "sentemb": {"edition": __version__}}
    return new_notebook(cells=cells, metadata=metadata)


def _plain(cell: NotebookNode) -> NotebookNode:
    if cell.cell_type == "markdown":
        return new_markdown_cell(cell.source)
    hidden = {"hide-input", "remove-input"} & set(cell.metadata.get("tags", []))
    metadata = {"jupyter": {"source_hidden": True}} if hidden else {}
    return new_code_cell(cell.source, metadata=metadata)


def _folded(text: str) -> NotebookNode:
    """Hold hints and answers in a cell's output. A double click would open a Markdown cell."""
    source = (
        "# Open the lines below when you want them. They are encoded here, to spoil nothing.\n"
        "from sentemb_lib.practice import folded\n\n"
        f'folded("{base64.b64encode(text.encode()).decode()}")'
    )
    shown = new_output("display_data", {"text/markdown": text})
    return new_code_cell(source, metadata={"jupyter": {"source_hidden": True}}, outputs=[shown])


def rewriter_for(root: Path) -> Rewriter:
    """Return a rewriter that knows all of a book's exported pages."""
    exported = {page: marks(page.text) for page in pages(root) if page.exported}
    return Rewriter(exported, root / "chapters" / "references.bib")


def export(folder: Path) -> None:
    """Write each page that the folder lacks. A notebook that is already there is never touched."""
    rewriter, folder, kept = rewriter_for(ROOT), folder.expanduser(), []
    for page in (page for page in pages() if page.exported):
        path = folder / f"{page.name}.ipynb"
        if path.exists():
            kept.append(path)
            continue
        notebook = to_notebook(rewriter.rewrite(page))
        write_text(path, nbformat.writes(notebook))
        print(f"Wrote {path}")
    if kept:
        print(f"Kept your copies in {folder}. Delete or rename one to get it afresh.")
    if older := [path.stem for path in kept if _is_older(path)]:
        command = "python3 run.py" if (ROOT / "run.py").is_file() else "sentemb"
        fresh = folder / f"edition-{__version__}"
        print(
            f"These are from an older edition than {__version__}, and may not run with it: "
            f"{', '.join(older)}.\nTo get fresh ones beside them, in a folder of their own, run:\n"
            f'    {command} notebooks "{fresh}"'
        )


def _is_older(path: Path) -> bool:
    """Editions before 0.3.0 left no number. A file that is not a notebook is from none."""
    try:
        stamp = json.loads(path.read_bytes())["metadata"].get("sentemb", {})
        return Version(stamp.get("edition", "0")) < Version(__version__)
    except (AttributeError, KeyError, OSError, TypeError, ValueError):
        return False


def open_lab(folder: Path, options: Sequence[str]) -> int:
    """Export the notebooks, and run JupyterLab on them until the reader stops it."""
    export(folder)
    command = [sys.executable, "-m", "jupyterlab", "--LabApp.default_url=/lab/tree/index.ipynb"]
    with subprocess.Popen([*command, *options], cwd=folder.expanduser()) as lab:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # JupyterLab asks before it shuts down
        return lab.wait()
