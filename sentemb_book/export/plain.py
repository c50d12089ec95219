"""Rewrite the book's MyST Markdown as the plain Markdown that any Jupyter can show."""

import re
from collections.abc import Sequence
from html import escape
from itertools import count
from pathlib import Path

from pybtex.database import Entry, parse_file
from pybtex.richtext import Text

from ..pages import Page

_EQUATION_END = re.compile(r"^\$\$ \(([\w-]+)\)$", re.MULTILINE)
_TARGET = re.compile(r"^\(([\w-]+)\)=\n(#+ (.+))$", re.MULTILINE)
_DIRECTIVE = re.compile(r"^:::\{(\w+)\} ?([^\n]*)\n(?::[^\n]+\n)*(.*?)^:::$", re.M | re.S)
_CODE_SOLUTION = re.compile(
    r"^```\{solution-start\}[^`]*```\n(.*?)^```\{solution-end\}\n```$", re.M | re.S
)
_LINK = re.compile(r"\[([^\[\]]+)\]\((?:([\w./-]+)\.md)?(?:#([\w-]+))?\)")


class Rewriter:
    """Knows every equation number, link target and citation in the exported pages."""

    def __init__(self, exported: Sequence[Page], bibliography: Path) -> None:
        self.names = {page.name for page in exported}
        self.entries = parse_file(str(bibliography), encoding="utf-8").entries
        self.equations: dict[str, str] = {}
        self.targets: dict[str, str] = {}
        for page in exported:
            for number, label in enumerate(_EQUATION_END.findall(page.text), 1):
                self.equations[label] = f"{page.number}.{number}" if page.number else str(number)
            for label, _, heading in _TARGET.findall(page.text):
                self.targets[label] = f"{page.name}.ipynb#{heading.replace(' ', '-')}"

    def rewrite(self, page: Page) -> str:
        """Return the page with only its code cells left as directives."""
        exercises = count(1)
        cited: set[str] = set()

        def directive(match: re.Match[str]) -> str:
            kind, title, body = match[1], match[2], match[3].strip()
            if kind == "solution":
                return _folded(body)
            if kind == "dropdown":  # a summary is HTML, in which Markdown is not read
                return _folded(body, re.sub(r"\*(.+?)\*", r"<i>\1</i>", escape(title, False)))
            if kind == "exercise":
                return f"### Exercise {page.number}.{next(exercises)}: {title}\n\n{body}"
            lines = [f"**{title or kind.capitalize()}**", "", *body.splitlines()]
            return "\n".join(f"> {line}".rstrip() for line in lines)

        def citation(match: re.Match[str]) -> str:
            keys = match[2].split(",")
            cited.update(keys)
            names = [(_authors(self.entries[k]), self.entries[k].fields["year"]) for k in keys]
            if match[1] == "t":
                return " and ".join(f"{authors} ({year})" for authors, year in names)
            return f"({'; '.join(f'{authors}, {year}' for authors, year in names)})"

        text = _CODE_SOLUTION.sub(
            lambda m: _folded(m[1].replace("{code-cell}", "python")), page.text
        )
        text = _DIRECTIVE.sub(directive, text)
        text = _TARGET.sub(r"\2", text)
        text = _LINK.sub(self._link, text)
        text = _EQUATION_END.sub(lambda m: f"\\tag{{{self.equations[m[1]]}}}\n$$", text)
        text = re.sub(r"\{eq\}`([\w-]+)`", lambda m: f"({self.equations[m[1]]})", text)
        text = re.sub(r"\{cite:([tp])\}`([\w,]+)`", citation, text)
        if cited:
            references = sorted(_reference(self.entries[key]) for key in cited)
            text += "\n## References\n\n" + "\n".join(references) + "\n"
        return text

    def _link(self, match: re.Match[str]) -> str:
        words, name, label = match.groups()
        if label:
            return f"[{words}]({self.targets[label]})"
        return f"[{words}]({name}.ipynb)" if name in self.names else f"{words} on the book's site"


def _folded(body: str, summary: str = "Solution") -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{body.strip()}\n\n</details>"


def _plain(latex: str) -> str:
    return str(Text.from_latex(latex).render_as("text"))


def _authors(entry: Entry) -> str:
    names = [_plain(" ".join(person.last_names)) for person in entry.persons["author"]]
    return " and ".join(names) if len(names) <= 2 else f"{names[0]} et al."


def _reference(entry: Entry) -> str:
    fields = entry.fields
    venue = _plain(fields.get("booktitle") or fields["journal"])
    return f"- {_authors(entry)} ({fields['year']}). {_plain(fields['title'])}. *{venue}*."
