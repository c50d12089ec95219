"""Put Python in the practice pages: their editors, the runtime, and the fixtures.

A page that was opened from a file cannot fetch its neighbours, but it can load a script. So each
binary file travels as base64 in a script of its own, which the page loads when it is asked to.
"""

import base64
import io
import json
import shutil
import zipfile
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.statemachine import StringList
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from sentemb_lib import practice

from .. import tasks
from ..pages import code_cells, pages
from . import runtime

#: The files in ``static/practice`` that a page with tasks runs, in order.
SCRIPTS = ["worker.js", "python.js", "editor.js", "draft.js", "result.js", "page.js"]
_EDITOR = ["codemirror.js", "python.js", "codemirror.css"]
_MISSING = (
    "This copy of the book was built without Pyodide, which runs Python in the page, so Check will "
    "not work here. The page's notebook has the same tasks. To mend it, build again with a network."
)
_LICENCES = """Python in the page is Pyodide (MPL-2.0; source at https://github.com/pyodide/pyodide),
with CPython (PSF licence) and NumPy (BSD-3-Clause; its notices are inside its wheel).
The editor is CodeMirror, under this licence:

"""


class _TaskDirective(SphinxDirective):
    required_arguments, has_content = 1, True

    def run(self) -> list[nodes.Node]:
        text = tasks.for_site(self.name, self.arguments[0], "\n".join(self.content))
        box = nodes.Element()
        if not self.env.temp_data.get("has_tasks") and not self.config.sentemb_runtime:
            box += nodes.warning("", nodes.paragraph(text=_MISSING), classes=["no-python"])
        self.env.temp_data["has_tasks"] = True
        self.state.nested_parse(StringList(text.splitlines()), self.content_offset, box)
        return box.children


def wanted(root: Path) -> dict[str, Path]:
    """Return the runtime's files, if any page has a task and they can be had."""
    return runtime.files_or_notice() if any("{task}" in p.source for p in pages(root)) else {}


def _configure(app: Sphinx, config: Any) -> None:
    if config.sentemb_runtime is None:  # under plain ``jupyter-book build``
        config.sentemb_runtime = wanted(Path(app.srcdir))


def take_fixtures(site: Path, notebook: NotebookNode) -> None:
    """Move the data that ``practice.pack`` displayed from a page's outputs into the site."""
    for cell in code_cells(notebook):
        for output in [o for o in cell.outputs if "fixtures" in o.get("metadata", {})]:
            cell.outputs.remove(output)
            for name, encoded in output.metadata.fixtures.items():
                _write(site, name, encoded)


def _write(site: Path, name: str, encoded: str) -> None:
    path = site / "_static" / "python" / f"{name}.js"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'sentembFiles[{json.dumps(name)}] = "{encoded}";\n', encoding="utf-8")


def _copy_runtime(app: Sphinx, error: Exception | None) -> None:
    files, site = dict(app.config.sentemb_runtime), Path(app.outdir)
    if error or not files or app.builder.format != "html" or not app.env.sentemb_afresh:  # type: ignore[attr-defined]
        return
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path in sorted(Path(practice.__file__).parent.glob("tasks/*.py")):
            archive.write(path, f"tasks/{path.name}")
    _write(site, "tasks.zip", base64.b64encode(packed.getvalue()).decode())
    folder = site / "_static" / "python"
    licences = _LICENCES + files.pop("LICENSE").read_text(encoding="utf-8")
    (folder / "LICENCES.txt").write_text(licences, encoding="utf-8")
    for name, path in files.items():
        if name in _EDITOR:
            shutil.copyfile(path, folder / name)
        else:
            _write(site, name, base64.b64encode(path.read_bytes()).decode())


def _add_scripts(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    if 'data-task="' in context.get("body", ""):
        editor = [f"python/{name}" for name in _EDITOR if app.config.sentemb_runtime]
        for name in [*editor, *(f"practice/{script}" for script in SCRIPTS)]:
            if name.endswith(".css"):
                app.add_css_file(name)
            else:
                app.add_js_file(name, loading_method="defer")
        app.add_css_file("practice/page.css", priority=900)


def setup(app: Sphinx) -> None:
    """Register the directives and the hooks."""
    app.add_config_value("sentemb_runtime", None, "", (dict, type(None)))
    for name in ("task", "climb"):
        app.add_directive(name, _TaskDirective)
    app.connect("config-inited", _configure)
    app.connect("html-page-context", _add_scripts)
    app.connect("build-finished", _copy_runtime)
