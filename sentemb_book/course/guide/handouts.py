"""Write the guide and the handouts, as HTML files that need no script, font or network."""

import base64
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from markdown_it.token import Token

from sentemb_lib.figures.theme import COLOURS
from sentemb_lib.files.atomic import write_text

from ... import edition, markdown
from ...pages import ROOT
from ...templates import template
from .. import links
from ..maths import draw

SOURCES = ROOT / "course"
HANDOUTS = ("syllabus", "prerequisites", "projects")
GUIDE = ("guide", *HANDOUTS, "marking")
_BOXES = {"admonition", "caution", "danger", "important", "note", "tip", "warning"}
_PARTS: Any = template("guide-parts.html").module


def write(out: Path) -> None:
    """Write each page that ``out`` does not have yet. A page that exists is left alone."""
    for folder, names in {"instructor": GUIDE, "students": HANDOUTS}.items():
        for name in names:
            path = out / folder / f"{name}.html"
            if path.exists():
                print(f"Kept {path}")
                continue
            text = edition.adapted((SOURCES / f"{name}.md").read_text(encoding="utf-8-sig"), ROOT)
            write_text(path, page(text, names, answers=folder == "instructor", course=out))
            print(f"Wrote {path}")


def page(text: str, neighbours: Collection[str], answers: bool, course: Path | None = None) -> str:
    """Return MyST Markdown as a whole HTML page.

    Links are kept within the page, to the web, and to ``neighbours``, the names of the pages in
    the same folder. The book's own pages are found on the published site, or else in the
    ``course`` folder's website. With neither, they are only named.
    """
    own = {f"#{token.content}" for token in markdown.walk(text) if token.type == "myst_target"}
    env = {"neighbours": neighbours, "own": own, "answers": answers, "course": course}
    body = _PARSER.render(text, env)
    if not (title := re.search(r"<h1>(.*?)</h1>", body)):
        raise ValueError("A page of the guide must start with a title, such as '# Syllabus'.")
    book = edition.titled(edition.TITLE, ROOT)
    return template("guide.html").render(book=book, title=title[1], body=body, colours=COLOURS)


def _render(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    token = tokens[index]
    if token.type == "myst_role":
        name = token.meta["name"]
        raise ValueError(f"The guide's pages cannot use {{{name}}}. Use plain Markdown.")
    if token.type == "myst_target":
        return str(_PARTS.target(token.content))
    if token.type.startswith("math"):
        drawing = draw(token.content, 14, "svg")
        svg = base64.b64encode(drawing.data).decode()
        return str(_PARTS.maths(token.content.strip(), drawing.depth, svg, token.block))
    if not (box := markdown.directive(token)):
        return str(_PARTS.code(token.content))
    if box.name not in _BOXES:
        raise ValueError(f"The guide's pages cannot use {{{box.name}}}. Use an admonition.")
    if box.title == "Answer" and not env["answers"]:
        return ""
    title = _PARSER.renderInline(box.title or box.name.capitalize(), env)
    folded = "dropdown" in box.options.get("class", "")
    return str(_PARTS.box(title, _PARSER.render(box.body, env), folded))


def _in_the_book(target: str, course: Path | None) -> str | None:
    if not (found := links.find(target, ROOT)):
        return None
    book_page, place = found
    if site := edition.site(ROOT):
        return site + place
    is_here = course and (course / "website" / book_page.address).is_file()
    return f"../website/{place}" if is_here else None


def _link(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    address = str(tokens[index].attrs["href"])
    if (name := address.partition("#")[0].removesuffix(".md")) in env["neighbours"]:
        tokens[index].attrs["href"] = f"{name}.html"
    elif address in env["own"] or address.startswith(("https://", "http://")):
        pass
    elif in_the_book := _in_the_book(address, env["course"]):
        tokens[index].attrs["href"] = in_the_book
    else:
        for token in (tokens[index], next(t for t in tokens[index:] if t.type == "link_close")):
            token.tag, token.attrs = "cite", {}
    return str(renderer.renderToken(tokens, index, options, env))


_PARSER = markdown.parser(html=False)
_PARSER.add_render_rule("link_open", _link)
for _kind in ("fence", "colon_fence", "myst_role", "myst_target", *markdown.MATHS):
    _PARSER.add_render_rule(_kind, _render)
