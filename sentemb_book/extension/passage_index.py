"""List each page's passages and the glossary's entries, for the site's search and its previews.

A page's list is written along with the page, and no other page holds a copy. So an edit leaves
nothing stale. ``static/passages.js`` reads the lists.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from ..build import data_files
from ..pages import Page, pages

_GLOSSARY = "chapters/glossary"
_KINDS = {
    nodes.title: "heading",
    nodes.paragraph: "prose",
    nodes.term: "prose",
    nodes.caption: "caption",
    nodes.math_block: "equation",
    nodes.literal_block: "code",
    addnodes.desc_signature: "code",
}
# Contents, notices, printed output, and whatever gives an answer away.
_LEFT_OUT = {"toctree-wrapper", "no-results", "no-python", "output", "choice", "hint", "solution"}
_FOLDED = {"tag_hide-input", "tag_hide-cell"}
_IMPORT = re.compile(r"^\s*(from \S+ )?import (\([^)]*\)|.*)", re.MULTILINE)


def _write_page(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if app.builder.name != "html":
        return
    site = Path(app.outdir)
    page = {"title": app.env.titles[docname].astext(), "passages": _passages(doctree)}
    data_files.write(site, f"passages/{docname}", json.dumps(page))
    if docname == _GLOSSARY:
        data_files.write(site, "glossary", json.dumps(list(_entries(doctree))))


def _passages(doctree: nodes.document) -> list[dict[str, Any]]:
    """Give each passage an id. Its ``ids`` begin with that, and go on with all that lead to it."""
    found: list[dict[str, Any]] = []
    leading: list[str] = []
    for node in doctree.findall(nodes.Element):
        leading += node["ids"]
        kind = _KINDS.get(type(node))
        if not (kind and _is_listed(node) and (text := _passage_text(node))):
            continue
        # Titles and captions are written without their ids.
        place = node.parent if isinstance(node, nodes.title | nodes.caption) else node
        place["ids"] = place["ids"] or [f"passage-{len(found)}"]
        ids = list(dict.fromkeys([*place["ids"], *leading]))
        bold = [strong.astext() for strong in node.findall(nodes.strong)]
        found.append({"ids": ids, "kind": kind, "text": text, "bold": bold})
        leading = []
    return found


def _is_listed(node: nodes.Element) -> bool:
    """Leave out folded code too, and a question, which stands just above its choices."""
    classes, above = set(), node
    while above is not None:
        classes |= set(above["classes"])
        above = above.parent
    if isinstance(node, nodes.math_block):  # an equation anywhere can be referred to
        return bool(node.get("label"))
    if isinstance(node, nodes.literal_block) and classes & _FOLDED:
        return False
    after = node.next_node(nodes.Element, descend=False, siblings=True)
    return not (classes & _LEFT_OUT or (after is not None and "choice" in after["classes"]))


def _passage_text(node: nodes.Element) -> str:
    if isinstance(node, nodes.math_block):
        return node.astext()
    if isinstance(node, nodes.literal_block):
        return " ".join(_IMPORT.sub("", node.astext()).split())
    return " ".join(_text(node).split())


def _text(node: nodes.Node) -> str:
    if isinstance(node, nodes.raw):
        return ""
    if isinstance(node, nodes.math):
        return rf"\({node.astext()}\)"
    return node.astext() if isinstance(node, nodes.Text) else "".join(map(_text, node.children))


def _entries(glossary: nodes.document) -> Iterator[dict[str, str]]:
    """Yield each meaning of each term. It ends with "See" and a link to where it is taught."""
    for item in glossary.findall(nodes.definition_list_item):
        term = next(item.findall(nodes.term))
        for meaning in item.findall(nodes.paragraph):
            text = " ".join(_text(meaning).split())
            links = [link.get("refuri") for link in meaning.findall(nodes.reference)]
            target = (links and links[-1]) or f"glossary.html#{term['ids'][0]}"
            definition = text.rpartition(" See ")[0] or text
            yield {"term": term.astext(), "text": definition, "target": f"chapters/{target}"}


def _rank(page: Page) -> int:
    """Search lists the lessons, then practice and retests, the appendices, and last the rest."""
    if page.for_instructors or page.name == "api":
        return 3
    if page.kind != "lesson":
        return 1
    return 0 if page.number else 2


def _write_contents(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    ranks = {page.document: _rank(page) for page in pages(Path(app.srcdir))}
    data_files.write(Path(app.outdir), "pages", json.dumps(ranks))
    if _GLOSSARY not in ranks:
        data_files.write(Path(app.outdir), "glossary", "[]")


def _keep_from_sphinx(app: Sphinx, doctree: nodes.document) -> None:
    """Sphinx's own index is not used, and the theme would load it with every page."""
    app.env.metadata[app.env.docname]["nosearch"] = True


def setup(app: Sphinx) -> None:
    """Register the hooks."""
    app.connect("doctree-read", _keep_from_sphinx)
    app.connect("doctree-resolved", _write_page)
    app.connect("build-finished", _write_contents)
