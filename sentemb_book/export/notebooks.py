"""Give a reader their own copies of the chapters, as notebooks, and open them in JupyterLab."""

import base64
import json
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from packaging.version import Version

from sentemb_lib import __version__
from sentemb_lib._support.atomic import write_text

from ..pages import ROOT, Page, code_cells, pages, read_notebook
from .diagrams import Sketchbook
from .first_cell import first_cell
from .plain import Rewriter

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_HOW_TO_RUN = (
    "*Choose **Run ▸ Run All Cells** to see the results, the plots and the live figures. "
    "Code that only draws or reports is collapsed: click it to read it.*"
)
#: Turns a diagram's code and alt text into its outputs.
Artist = Callable[[str, str], list[NotebookNode]]


def to_notebook(text: str, draw: Artist | None = None, root: Path = ROOT) -> NotebookNode:
    """Split rewritten text into cells. Hidden code is collapsed, and diagrams are drawn."""
    cells, draw = [], draw or Sketchbook().draw
    for folded, group in groupby(read_notebook(text).cells, lambda c: c.metadata.get("folded")):
        if folded:
            cells.append(_folded("\n\n".join(cell.source for cell in group)))
        else:
            cells += [_plain(cell, draw) for cell in group]
    if any(cell.cell_type == "code" for cell in cells):
        install = new_code_cell(first_cell(root), metadata={"jupyter": {"source_hidden": True}})
        cells = [install, new_markdown_cell(_HOW_TO_RUN), *cells]
    metadata = {"kernelspec": _KERNEL, "sentemb": {"edition": __version__}}
    return new_notebook(cells=cells, metadata=metadata)


def _plain(cell: NotebookNode, draw: Artist) -> NotebookNode:
    if cell.cell_type == "markdown":
        return new_markdown_cell(cell.source)
    tags, figure = set(cell.metadata.get("tags", [])), cell.metadata.get("mystnb", {})
    hidden = {"hide-input", "remove-input"} & tags
    metadata = {"jupyter": {"source_hidden": True}} if hidden else {}
    alt = figure.get("image", {}).get("alt", "")
    outputs = draw(cell.source, alt) if "diagram" in tags else []
    return new_code_cell(cell.source, metadata=metadata, outputs=outputs)


def _folded(text: str) -> NotebookNode:
    """Hold hints and answers in a cell's output. A double click would open a Markdown cell."""
    source = (
        "# Open the lines below when you want them. They are encoded here, to spoil nothing.\n"
        "from sentemb_lib.practice import folded\n\n"
        f'folded("{base64.b64encode(text.encode()).decode()}")'
    )
    shown = new_output("display_data", {"text/markdown": text})
    return new_code_cell(source, metadata={"jupyter": {"source_hidden": True}}, outputs=[shown])


def _rewriter(root: Path) -> Rewriter:
    exported = [page for page in pages(root) if page.exported]
    return Rewriter(exported, root / "chapters" / "references.bib")


def publish(folder: Path, root: Path, executed: dict[Page, NotebookNode]) -> list[Path]:
    """Write the site's copies of some pages, with the diagrams that the build has drawn so far."""
    rewriter, paths = _rewriter(root), []
    for page in filter(lambda page: page.exported, executed):
        notebook = to_notebook(rewriter.rewrite(page), _copier(executed[page]), root)
        paths.append(folder / f"{page.name}.ipynb")
        write_text(paths[-1], nbformat.writes(notebook))
    return paths


def _copier(executed: NotebookNode) -> Artist:
    drawn = {cell.source: cell.outputs for cell in code_cells(executed)}
    return lambda code, alt: drawn.get(code, [])


def export(folder: Path) -> None:
    """Write each page that the folder lacks. A notebook that is already there is never touched."""
    rewriter, folder, kept = _rewriter(ROOT), folder.expanduser(), []
    for page in (page for page in pages() if page.exported):
        path = folder / f"{page.name}.ipynb"
        if path.exists():
            kept.append(path)
            continue
        write_text(path, nbformat.writes(to_notebook(rewriter.rewrite(page))))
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
