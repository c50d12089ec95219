"""The Sphinx extension that ``_config.yml`` loads, so ``jupyter-book build`` gets it too."""

import re
import shutil
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.statemachine import StringList
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective

from .. import edition, wheel
from ..build import equation_table, in_browser, runtime
from . import illustrations, lesson_line, outdated, outline, passage_index, supply


class _EquationTable(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        table, lines = nodes.Element(), equation_table.markdown(Path(self.env.srcdir))
        self.state.nested_parse(StringList(lines), self.content_offset, table)
        return table.children


def _configure(app: Sphinx, config: Config) -> None:
    # The themes add to a list that outlives the build, and a change to it rewrites every page.
    config.templates_path = list(dict.fromkeys(config.templates_path))
    config.html_scaled_image_link = False
    config.bibtex_tooltips = False  # static/previews.js shows the reference
    config.mathjax_path = "maths.js"
    config.html_static_path = [*config.html_static_path, str(Path(__file__).parents[1] / "static")]


def _equation_left_out(app: Sphinx, env: Any, node: nodes.Element, text: nodes.Element) -> Any:
    """The library's docstrings cite equations whose chapter an instructor may have dropped."""
    gone = node["reftarget"] in edition.left_out(Path(app.srcdir)).labels
    return nodes.inline(text=edition.ABSENT) if gone else None


def _drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """The theme adds thebe's scripts to every page, where they throw errors. We use none."""
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename} {script.attributes.get('body', '')}".lower()
    ]


def _link_footer(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Make the footer's links to pages work at any depth. One to a dropped page becomes words."""

    def link(found: re.Match[str]) -> str:
        name, words = found.groups()
        if name not in app.env.found_docs:
            return words
        return f'<a href="{context["pathto"](name)}">{words}</a>'

    footer = context.get("theme_extra_footer", "")
    context["theme_extra_footer"] = re.sub(r'<a href="([\w/-]+)\.html">(.*?)</a>', link, footer)


def _copy_typesetting(site: Path) -> None:
    for name, path in runtime.typesetting().items():
        if path.name != runtime.WHOLE_MATHJAX:
            (site / "_static" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, site / "_static" / name)


def _write_shared_files(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    site = Path(app.outdir)
    (site / "notebooks").mkdir(exist_ok=True)
    (site / "notebooks" / wheel.NAME).write_bytes(wheel.wheel(Path(app.srcdir)))
    if app.env.sentemb_afresh:  # type: ignore[attr-defined]
        from sentemb_lib.figures.live import scripts  # slow, and a build after an edit needs none

        (site / "_static" / "live.js").write_text(scripts.site_script(), encoding="utf-8")
        (site / "_static" / "live.css").write_text(scripts.stylesheet(), encoding="utf-8")
        _copy_typesetting(site)


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the hooks."""
    for part in (outdated, supply, illustrations, in_browser, outline, passage_index):
        part.setup(app)
    app.add_directive("equation-table", _EquationTable)
    app.connect("config-inited", _configure)
    app.connect("missing-reference", _equation_left_out)
    app.connect("html-page-context", _drop_thebe, priority=900)
    app.connect("html-page-context", _link_footer)
    app.connect("doctree-resolved", lesson_line.add)
    app.connect("build-finished", _write_shared_files)
    for name in (
        "fonts.css",
        "colours.css",
        "diagram.css",
        "book.css",
        "maths.css",
        "passages.css",
        "look.css",
        "lesson.css",
        "landing.css",
        "live.css",
        "controls.css",
    ):
        app.add_css_file(name, priority=900)
    for name in ("book.js", "live.js", "controls.js", "passages.js", "finding.js", "previews.js"):
        app.add_js_file(name)
    return {"parallel_read_safe": False}
