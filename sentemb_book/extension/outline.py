"""Give every page the scripts that keep a reader's progress, and the outline that they count."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from sphinx.application import Sphinx

from ..build import data_files
from ..pages import pages

_SIDE_TRIPS = "Background"  # the part whose pages are read out of order


def _outline(root: Path, titles: Mapping[str, str]) -> list[dict[str, Any]]:
    """Describe, in reading order, each page that a reader can finish. Titles are by document."""
    parts = yaml.safe_load((root / "_toc.yml").read_text(encoding="utf-8"))["parts"]
    background = set()
    for part in parts:
        if part.get("caption") == _SIDE_TRIPS:
            background = {Path(entry["file"]).name for entry in part["chapters"]}
    found = []
    for page in pages(root):
        entry: dict[str, Any] = {"name": page.name, "address": page.address}
        if tasks := re.findall(r"^[:`]{3,}\{task\} +(\S+)", page.text, re.MULTILINE):
            entry["tasks"] = tasks
        elif not (page.number and page.kind == "lesson"):
            continue
        entry["title"] = titles[page.document]
        entry["background"] = (page.parent or page.name) in background
        found.append(entry)
    return found


def _write_outline(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    titles = {document: title.astext() for document, title in app.env.titles.items()}
    data_files.write(Path(app.outdir), "outline", json.dumps(_outline(Path(app.srcdir), titles)))


def _add_store(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Load the store ahead of the theme's inline script, which reads local storage.

    If a page from ``file://`` does that before it has waited for any file, Chromium now and then
    gives it an empty storage, and silently drops all that the page writes there.
    """
    address = context["pathto"]("_static/progress-store.js", resource=True)
    context["metatags"] = context.get("metatags", "") + f'<script src="{address}"></script>'


def setup(app: Sphinx) -> None:
    """Register the files and the hooks."""
    app.add_css_file("progress.css", priority=900)
    for name in ("progress-file.js", "progress.js"):
        app.add_js_file(name)
    app.connect("html-page-context", _add_store)
    app.connect("build-finished", _write_outline)
