"""Read a lecture's text, and fill in its listings, its timings and the retests' verdicts.

``course/slides/README.md`` describes the format.
"""

import re
import textwrap
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from sentemb_lib.experiments.claims import VERDICTS, Claim

from ... import definitions, edition, markdown, retests
from ...pages import ROOT

SOURCES = ROOT / "course" / "slides"
PAPERS = {
    "sif": "SIF",
    "paragraph": "Paragraph Vector",
    "paraphrastic": "Paraphrastic embeddings",
    "attention": "Structured self-attention",
    "comparison": "The comparison",
    "modern": "Later methods",
}
_CHAPTERS = {
    "1-foundations": ["foundations"],
    "2-sif": ["sif"],
    "3-paragraph-vector": ["paragraph"],
    "4-paraphrastic": ["paraphrastic"],
    "5-self-attention": ["attention"],
    "6-comparison-and-today": ["comparison", "modern"],
    "7-finetuning-and-search": ["finetuning", "search"],
}

_TITLE = re.compile(r"#{1,2} (.+) \{minutes=(\d+)( steps)?(?: live=(\S+))?\}")
_FIGURE = re.compile(r"!\[\]\(([\w-]+)\)")
_CODE = re.compile(r"\{\{code ([a-z_.]+)\.(\w+)(?:\.(\w+))?\}\}")
_DOCSTRING = re.compile(r'^ +r?""".*?"""\n+', re.MULTILINE | re.DOTALL)
_CLAIMS = re.compile(r"\{\{claims (\w+) (\d)/(\d)\}\}")
_TALLY = re.compile(r"\{\{tally((?: \w+)*)\}\}")


@dataclass(frozen=True)
class Slide:
    """One slide. ``live`` is the place in the book that it links to.

    A derivation has ``steps``, and each of its copies has the last few equations ``hidden``.
    """

    title: str
    minutes: int
    body: str
    notes: str
    figure: str | None
    live: str | None
    steps: bool
    hidden: int = 0

    @property
    def equations(self) -> list[str]:
        return [t.content.strip() for t in markdown.parse(self.body) if t.type == "math_block"]


def lectures() -> list[Path]:
    """Return the lectures' sources, in order. One goes if all of its chapters do."""
    gone, paths = edition.left_out(ROOT).pages, sorted(SOURCES.glob("[0-9]*.md"))
    return [path for path in paths if not {*_CHAPTERS.get(path.stem, [path.stem])} <= gone]


def read(path: Path) -> list[Slide]:
    """Split a lecture into its slides, less those that show something which is left out."""
    text = edition.titled(path.read_text(encoding="utf-8-sig"), ROOT)
    lines, tokens = text.split("\n"), markdown.parse(text)
    starts = [t.map[0] for t in tokens[1:] if t.map and (t.markup, t.level) == ("##", 0)]
    slides = [_slide(lines[a:b], path) for a, b in pairwise([0, *starts, len(lines)])]
    gone = edition.left_out(ROOT)
    return [
        slide
        for slide in slides
        if slide.figure not in gone.labels
        and not ((claims := _CLAIMS.fullmatch(slide.body)) and gone.has_verdicts_of(claims[1]))
    ]


def _slide(lines: list[str], path: Path) -> Slide:
    match, tokens = _TITLE.fullmatch(lines[0]), markdown.parse("\n".join(lines))
    if not (match and (notes := tokens[-1]).map and notes.info.strip() == "notes"):
        raise ValueError(
            f"In {path}, the slide '{lines[0]}' needs {{minutes=N}} after its title, "
            "and a '::: notes' block at its end."
        )
    name = None
    for n in (n for t in tokens if t.type == "inline" and t.map for n in range(*t.map)):
        if figure := _FIGURE.fullmatch(lines[n]):
            lines[n], name = "", figure[1]
        elif code := _CODE.fullmatch(lines[n]):
            lines[n] = f"```python\n{_listing(*code.groups())}\n```"
    if not (body := "\n".join(lines[1 : notes.map[0]]).strip()):
        raise ValueError(f"In {path}, the slide '{match[1]}' needs some text under its title.")
    return Slide(match[1], int(match[2]), body, notes.content, name, match[4], bool(match[3]))


def _listing(module: str, name: str, method: str | None) -> str:
    """Return the library's source of a function, a class or one method, without docstrings."""
    source = _DOCSTRING.sub("", definitions.source(module, name))
    if method is None:
        return source
    if not (found := re.search(rf"^    def {method}\(.*?(?=\n\n    [@d]|\Z)", source, re.M | re.S)):
        raise ValueError(f"{module}.{name} has no method called {method}.")
    return textwrap.dedent(found[0])


def in_steps(slides: list[Slide]) -> list[Slide]:
    """Repeat each derivation's slide, with one more of its equations in view each time."""
    shown = []
    for slide in slides:
        if slide.steps:
            shown += [replace(slide, hidden=n) for n in range(len(slide.equations) - 1, 0, -1)]
        shown.append(slide)
    return shown


def for_pandoc(slides: list[Slide]) -> str:
    """Return the slides as pandoc's Markdown, without their figures."""
    parts, clock = [], 0
    tested = [name for name in PAPERS if not edition.left_out(ROOT).has_verdicts_of(name)]
    for slide in slides:
        body, notes = slide.body, slide.notes
        if match := _TALLY.fullmatch(body):
            body = _tally([name for name in match[1].split() or tested if name in tested])
        elif match := _CLAIMS.fullmatch(body):
            claims = _claims(match[1])
            size = -(-len(claims) // int(match[3]))
            claims = claims[(int(match[2]) - 1) * size :][:size]
            body, notes = _table(claims), _surprises(claims) + notes
        timing = f"**{slide.minutes} min,** from minute {clock} to {clock + slide.minutes}."
        parts.append(f"## {slide.title}\n\n{body}\n\n::: notes\n{timing}\n\n{notes}\n:::\n")
        if not slide.hidden:
            clock += slide.minutes
    return "\n".join(parts)


def _claims(chapter: str) -> list[Claim]:
    if chapter not in retests.chapters():
        raise ValueError(f"The slides show the verdicts of '{chapter}', which has no retest.")
    return list(retests.claims(chapter))


def _row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |\n"


def _literal(text: str) -> str:
    return re.sub(r"([\\`*_|$<>\[\]^~])", r"\\\1", text)


def _table(claims: list[Claim]) -> str:
    table = _row("The claim", "The paper", "Our retest, with 95% interval", "Verdict")
    table += _row(*["---"] * 4)
    for claim in claims:
        interval = str(claim.interval).replace(" ", "\N{NO-BREAK SPACE}")
        statement, paper, measure = (
            _literal(text[:1].upper() + text[1:].rstrip(","))
            for text in (claim.statement, claim.paper, claim.measure)
        )
        measured = f"{measure}: **{_literal(interval)}**"
        table += _row(statement, paper, measured, f"**{claim.finding}.** {claim.reading}")
    return table


def _surprises(claims: list[Claim]) -> str:
    return "".join(
        f"**Check before teaching.** These notes assume the verdict “{claim.expected}”, but the "
        f"retest gave “{claim.verdict}”, for: {_literal(claim.statement)}\n\n"
        for claim in claims
        if claim.surprising
    )


def _tally(chapters: list[str]) -> str:
    table = _row("Claims about", *(words.capitalize() for words, _ in VERDICTS.values()))
    table += _row("---", *[":-:"] * len(VERDICTS))
    for chapter in chapters:
        count = Counter(claim.verdict for claim in _claims(chapter))
        table += _row(PAPERS.get(chapter, chapter), *(count[verdict] for verdict in VERDICTS))
    return table
