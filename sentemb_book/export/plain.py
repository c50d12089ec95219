"""Rewrite the book's MyST Markdown as the plain Markdown that any Jupyter can show."""

import base64
import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from html import escape
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from markdown_it.token import Token
from pybtex.backends.plaintext import Backend
from pybtex.database import Entry, parse_string
from pybtex.richtext import Text

from .. import colours, diagrams, markdown, tasks
from ..pages import Page

#: Starts a cell that a notebook must not show until its reader asks.
_FOLDED = '\n+++ {"folded": true}\n\n'
_ANSWERS = {
    "code": "```{code-cell}\n# Your answer\n```\n",
    "words": "+++\n\n*Your answer: double-click here to write it.*\n",
}
#: Jupyter leaves no gap under a dropdown, so the next question would join the last answer.
_DETAILS = '<details style="margin-bottom: 1em">'
_EXERCISES = ("exercise", "exercise-start")
# A summary is HTML, in which Jupyter reads maths but no Markdown.
_SUMMARY = markdown.parser()
_SUMMARY.add_render_rule("math_inline", lambda _, ts, i, *rest: f"${escape(ts[i].content)}$")
_LINK = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]\((?P<href>[\w./-]+\.md(?:#[\w-]+)?|#[\w-]+)\)"
_ROLE = r"\{\{?(?P<role>eq|cite:[tp])\}\}?(?P<content>`[^`]+`)"
#: A link or a role in the text of a cell that computes a paragraph.
IN_CODE = re.compile(f"{_LINK}|{_ROLE}")
#: Its kind, which is "label", "equation", "heading" or "exercise", and its name or title.
Mark = tuple[str, str]


def marks(text: str) -> list[Mark]:
    """Return what a page numbers and what can be linked to. A label follows its own heading."""
    found: list[Mark] = []
    tokens, labels = list(markdown.walk(text)), []
    for i, token in enumerate(tokens):
        if token.type == "myst_target":
            labels.append(token.content)
            continue
        if token.type == "heading_open":
            found.append(("heading", tokens[i + 1].content))
        elif token.type == "math_block_label":
            found.append(("equation", token.info))
        elif box := markdown.directive(token):
            labels += filter(None, [box.options.get("label"), markdown.figure(box).get("name")])
            if box.name in _EXERCISES:
                found.append(("exercise", box.title))
        found += [("label", label) for label in labels]
        labels = []
    return found


class Rewriter:
    """Knows every number, link target and citation in the exported pages."""

    def __init__(self, exported: Mapping[Page, list[Mark]], bibliography: Path) -> None:
        self.entries = _entries(bibliography.read_text(encoding="utf-8"))
        self.equations: dict[str, str] = {}
        self.targets: dict[str, tuple[str, str]] = {}  # each label's page and heading
        self.exercises: dict[str, list[str]] = {}  # each page's headings for them, in order
        self._counts: Counter[tuple[int | None, str]] = Counter()
        for page, found in exported.items():
            self._index(page, found)

    def _number(self, page: Page, kind: str) -> str:
        """Count on through a chapter's pages, or through all unnumbered ones, as Sphinx does."""
        self._counts[page.number, kind] += 1
        return f"{page.number or ''}.{self._counts[page.number, kind]}".lstrip(".")

    def _index(self, page: Page, found: list[Mark]) -> None:
        """Send a label to the heading that it stands on, or else to the last one above it."""
        self.exercises[page.name], heading = [], ""
        for kind, name in found:
            if kind == "heading":
                heading = name
            elif kind == "exercise":
                heading = f"Exercise {self._number(page, kind)}: {name}".rstrip(": ")
                self.exercises[page.name].append(heading)
            else:
                self.targets[name] = page.name, heading
            if kind == "equation":
                self.equations[name] = self._number(page, kind)

    def rewrite(self, page: Page) -> str:
        """Return the page with only its code cells left as directives."""
        self._headings = iter(self.exercises[page.name])
        self._cited: set[str] = set()
        self._folds = page.kind == "practice"
        self._folder = page.path.parent
        self._depth = 0  # of boxes and solutions, inside which code is only shown
        text = markdown.rewrite(page.text, self._block)
        if references := sorted(_reference(self.entries[key]) for key in self._cited):
            text += "\n## References\n\n" + "\n".join(references) + "\n"
        return colours.written_out(text)

    def _block(self, token: Token, source: str) -> str | None:
        match token.type:
            case "inline":
                return self._inline(source.removeprefix(": "))  # which begins a definition
            case "myst_target":
                return ""
            case "math_block_label":
                return f"$$\n{token.content.strip()}\n\\tag{{{self.equations[token.info]}}}\n$$"
            case "dt_open":  # Jupyter has no definition lists. Two spaces break the line.
                return f"**{self._inline(source.strip())}**  "
        found = markdown.directive(token)
        if found and found.name == "code-cell":
            if "site-only" in _tags(found):
                return ""
            caption = self._inline(markdown.figure(found).get("caption", "")).strip()
            caption = caption and f"\n\n**Figure.** {caption}\n"
            if self._depth:
                return f"{token.markup}python\n{found.body}\n{token.markup}{caption}"
            code = IN_CODE.sub(self._in_code, source) if "Markdown(" in source else source
            if caption:
                return f"{code}{caption}\n+++"
            return None if code == source else code
        if found and found.name in ("task", "climb"):
            written = tasks.for_notebook(found.name, found.title, found.body)
            return markdown.rewrite(written, self._block)
        if found and found.name == "container" and "site-only" in found.title.split():
            return ""
        if found and found.name == "container":
            return markdown.rewrite(found.body, self._block)
        is_picture = found is not None and found.name in ("figure", "image")
        if found and is_picture and diagrams.is_diagram(self._folder / found.title):
            return self._diagram(found)
        if not found or found.is_code:
            return None
        was_outside = not self._depth
        text = self._box(found)
        if self._folds and found.name.startswith(("dropdown", "solution")):
            if was_outside:
                text = _FOLDED + text
            if not self._depth:
                text += "\n+++\n"
        return text

    def _diagram(self, figure: markdown.Directive) -> str:
        """Return a cell that holds its own picture, so that a notebook is one file."""
        picture = base64.b64encode(diagrams.png(self._folder / figure.title)).decode()
        source, alt = f"data:image/png;base64,{picture}", escape(figure.options.get("alt", ""))
        shown = f'<img alt="{alt}" width="420" src="{source}">'
        if figure.body:
            shown += f"\n\n**Figure.** {self._inline(figure.body)}"
        return shown if self._depth else f"+++\n\n{shown}\n\n+++"

    def _in_code(self, found: re.Match[str]) -> str:
        """Rewrite a link or a role inside a Python string, which may be an f-string."""
        if found["role"]:
            return self._inline(f"{{{found['role']}}}{found['content']}")
        words, place = found[0][1:].rpartition("](")[0], self._place(found["href"])
        return f"[{words}]({quote(place, safe='#')})" if place else f"{words} on the site"

    def _box(self, box: markdown.Directive) -> str:
        title = next(self._headings) if box.name in _EXERCISES else box.title
        title = self._inline(title)
        self._depth += 1
        body = markdown.rewrite(box.body, self._block).strip()
        self._depth += {"solution-start": 0, "solution-end": -2}.get(box.name, -1)
        match box.name:
            case "exercise" | "exercise-start":
                kind = "code" if body.startswith(("*Code", "*Experiment")) else "words"
                return f"+++\n\n### {title}\n\n{body}\n\n{_ANSWERS[kind]}"
            case "exercise-end":
                return ""
            case "solution-start":
                return f"{_DETAILS}\n<summary>Solution</summary>\n"
            case "solution-end":
                return "</details>\n"
            case "solution" | "dropdown":
                summary = _SUMMARY.renderInline(title) if box.name == "dropdown" else "Solution"
                return f"{_DETAILS}\n<summary>{summary}</summary>\n\n{body}\n\n</details>\n"
        lines = [f"**{title or box.name.capitalize()}**", "", *body.splitlines()]
        return "".join(f"> {line}\n" if line else ">\n" for line in lines)

    def _inline(self, text: str) -> str:
        return "".join(self._span(token, source) for token, source in markdown.spans(text))

    def _span(self, token: Token, source: str) -> str:
        if token.type == "link_open":
            return self._link(str(token.attrs["href"]), source)
        role = token.meta.get("name")
        # A role with an unknown label or key stays as it is written, and Sphinx warns of it.
        if role == "eq" and token.content in self.equations:
            return f"({self.equations[token.content]})"
        keys = [key.strip() for key in token.content.split(",")]
        if role not in ("cite:t", "cite:p") or not all(key in self.entries for key in keys):
            return source
        self._cited.update(keys)
        names = [(_authors(self.entries[k]), self.entries[k].fields["year"]) for k in keys]
        if role == "cite:t":
            return " and ".join(f"{authors} ({year})" for authors, year in names)
        return f"({'; '.join(f'{authors}, {year}' for authors, year in names)})"

    def _link(self, href: str, source: str) -> str:
        address = urlsplit(href)
        if address.scheme or (address.path and not address.path.endswith(".md")):
            return source
        words, place = self._inline(source[1:].rpartition("](")[0]), self._place(href)
        return f"[{words}]({place})" if place else f"{words} on the book's site"

    def _place(self, href: str) -> str | None:
        """Return where a link leads among the notebooks, or None if only the site has it."""
        address = urlsplit(href)
        if target := self.targets.get(unquote(address.fragment)):
            name, heading = target
            return f"{name}.ipynb#{_anchor(heading)}" if heading else f"{name}.ipynb"
        name = PurePosixPath(address.path).stem
        return f"{name}.ipynb" if name in self.exercises else None


@cache
def _entries(bibliography: str) -> Mapping[str, Entry]:
    return parse_string(bibliography, "bibtex").entries


def _tags(cell: markdown.Directive) -> list[str]:
    return list(cell.options.get("tags", []))


def _anchor(heading: str) -> str:
    """Name a heading as Jupyter does: by the words that it shows, joined with hyphens."""
    parts = markdown.parse(f"# {heading}")[1].children or []
    words = "".join(f"${t.content}$" if t.type == "math_inline" else t.content for t in parts)
    return words.replace(" ", "-")


def _plain(latex: str) -> str:
    return str(Text.from_latex(latex).render(Backend()))  # render_as scans every package


def _authors(entry: Entry) -> str:
    names = [_plain(" ".join(person.last_names)) for person in entry.persons["author"]]
    return " and ".join(names) if len(names) <= 2 else f"{names[0]} et al."


def _reference(entry: Entry) -> str:
    fields = entry.fields
    venue = fields.get("booktitle") or fields.get("journal")  # software has neither
    title = _plain(fields["title"])
    linked = f"[{title}]({fields['url']})" if "url" in fields else title
    line = f"- {_authors(entry)} ({fields['year']}). {linked}."
    return f"{line} *{_plain(venue)}*." if venue else line
