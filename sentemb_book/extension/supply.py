"""Hand Jupyter Book each page as a notebook that has its outputs, so that it runs nothing."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config

from ..build import data_files, in_browser, results
from ..build.output import RECORD
from ..export import notebooks
from ..export.plain import Rewriter
from ..pages import Page, pages
from . import illustrations

_NOTICES = {
    "waiting": "This page's results are on the way. Its text and code are all here, and its plots, "
    "tables and numbers will appear once the build has run it. Reload the page then.",
    "skipped": "This page has not been run, so it has its text and code but no plots, tables or "
    "numbers. To get them, run: python3 run.py build {name}",
    "failed": "This page's code failed, so it has its text and code but no plots, tables or "
    "numbers. The build's output names the cell and the cause.",
}


def _configure(app: Sphinx, config: Config) -> None:
    config.nb_execution_mode = "off"
    config.nb_custom_formats = {".md": ["nbformat.reads", {"as_version": 4}]}  # see _supply
    # Read the listed pages, and search for no others: the output folder may be among the sources.
    config.include_patterns = [f"{page.document}.md" for page in pages(Path(app.srcdir))]
    config.external_toc_exclude_missing = False


def _begin(app: Sphinx, env: Any, documents: list[str]) -> None:
    if env.sentemb_afresh:
        env.sentemb_files, env.sentemb_used = {}, set()
    if env.sentemb_afresh and app.builder.format == "html":
        data_files.clear(Path(app.outdir))
        Path(app.outdir, RECORD).unlink(missing_ok=True)  # plain jupyter-book would leave it untrue


def _supply(app: Sphinx, document: str, source: list[str]) -> None:
    """Replace a page's source by its notebook, and move the outputs' data into the site."""
    env: Any = app.env
    page = Page(Path(env.doc2path(document)))
    has_run = page.runs and page.name not in (app.config.sentemb_lacking or {})
    notebook = results.executed(page) if has_run else page.notebook()
    if page.runs:
        notebook.metadata.setdefault("language_info", {"name": "python"})
    env.sentemb_files[document] = _take_files(Path(app.outdir), notebook)
    source[0] = json.dumps(notebook)


def _take_files(site: Path, notebook: NotebookNode) -> set[Path]:
    """Return the files' paths within the site."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for take in (data_files.take, illustrations.take_panels, in_browser.take_fixtures):
            take(folder, notebook)
        files = {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}
        for file in files:
            (site / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder / file, site / file)
    return files


def _drop_unused(app: Sphinx, env: Any) -> None:
    """Pictures and data are named by their content, so old ones would pile up."""
    images = {Path("_images", name) for _, name in env.images.values()}
    used = images.union(*env.sentemb_files.values())
    for file in env.sentemb_used - used:
        Path(app.outdir, file).unlink(missing_ok=True)
    env.sentemb_used = used


def _add_notice(app: Sphinx, doctree: nodes.document) -> None:
    """Say under the title why a page has no outputs."""
    name, title = Path(app.env.docname).name, doctree.next_node(nodes.title)
    if title is not None and (why := (app.config.sentemb_lacking or {}).get(name)):
        text = nodes.paragraph(text=_NOTICES[why].format(name=name))
        title.parent.insert(1, nodes.note("", text, classes=["no-results"]))


def _publish(app: Sphinx, doctree: nodes.document, document: str) -> None:
    """Write the notebook that a page links to."""
    env: Any = app.env
    page, site = Page(Path(env.doc2path(document))), Path(app.outdir)
    if app.builder.format != "html" or not page.exported:
        return
    exported = {p: env.sentemb_marks[p.document] for p in pages(page.root) if p.exported}
    text = Rewriter(exported, page.root / "chapters" / "references.bib").rewrite(page)
    content = nbformat.writes(notebooks.to_notebook(text, page.root))
    (site / "notebooks").mkdir(parents=True, exist_ok=True)
    (site / "notebooks" / f"{page.name}.ipynb").write_bytes(content.encode())
    data_files.write(site, f"notebooks/{page.name}.ipynb", json.dumps(content))


def setup(app: Sphinx) -> None:
    """Register the hooks."""
    app.connect("config-inited", _configure)
    app.connect("env-before-read-docs", _begin)
    app.connect("source-read", _supply)
    app.connect("doctree-read", _add_notice)
    app.connect("env-updated", _drop_unused)
    app.connect("doctree-resolved", _publish)
