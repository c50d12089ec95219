"""Put each diagram into its page, and a cell's several plots into one figure."""

import base64
import hashlib
from html import escape
from pathlib import Path

from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import new_output
from sphinx.application import Sphinx

from .. import diagrams
from ..pages import code_cells


def take_panels(site: Path, notebook: NotebookNode) -> None:
    """Make one output of a cell's plots, which then share a row, or stack on a phone."""
    for cell in code_cells(notebook):
        plots = [output for output in cell.outputs if "image/png" in output.get("data", {})]
        about = cell.metadata.get("mystnb", {})
        if len(plots) < 2 or "figure" not in about:
            continue
        alt = escape(about.get("image", {}).get("alt", ""))
        images = "".join(_panel(site, plot) for plot in plots)
        html = f'<div class="panels" role="img" aria-label="{alt}">{images}</div>'
        cell.outputs[cell.outputs.index(plots[0])] = new_output("display_data", {"text/html": html})
        cell.outputs = [output for output in cell.outputs if output not in plots]


def _panel(site: Path, plot: NotebookNode) -> str:
    content = base64.b64decode(plot.data["image/png"])
    path = f"_images/{hashlib.sha256(content).hexdigest()}.png"
    (site / path).parent.mkdir(parents=True, exist_ok=True)
    (site / path).write_bytes(content)
    width = plot.metadata.get("image/png", {}).get("width", 350)  # only a retina plot has one
    return f'<img src="../{path}" alt="" width="{width}" style="--width:{width}px">'


def _inline_diagrams(app: Sphinx, doctree: nodes.document) -> None:
    """An SVG in an ``img`` could not see the page's colours or fonts."""
    for image in list(doctree.findall(nodes.image)):
        path = Path(app.env.relfn2path(image["uri"])[1])
        if diagrams.is_diagram(path):
            markup = diagrams.svg(path, image.get("alt", ""))
            image.replace_self(nodes.raw("", markup, format="html"))


def setup(app: Sphinx) -> None:
    """Register the hook."""
    app.connect("doctree-read", _inline_diagrams, priority=400)  # before Sphinx collects images
