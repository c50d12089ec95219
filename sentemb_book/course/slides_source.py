"""Read a lecture's text, and fill in its timings and this run's verdicts.

``course/slides/README.md`` describes the format.
"""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from sentemb_lib.experiments.claims import Claim

from ..build import results
from ..pages import ROOT

SOURCES = ROOT / "course" / "slides"
PAPERS = {
    "sif": "SIF",
    "paragraph": "Paragraph Vector",
    "paraphrastic": "Paraphrastic embeddings",
    "attention": "Structured self-attention",
}

_SLIDE = re.compile(r"#{1,2} ([^\n]+) \{minutes=(\d+)\}\n(.*?)^::: notes\n(.+)^:::\s*", re.S | re.M)
_FIGURE = re.compile(r"^!\[\]\(([\w-]+)\)(?:\{strip=(\d)/(\d)\})?$", re.M)
_EQUATION = re.compile(r"^\$\$(.+?)\$\$$", re.S | re.M)
_CLAIMS = re.compile(r"\{\{claims (\w+) (\d)/(\d)\}\}")


@dataclass(frozen=True)
class Slide:
    """One slide. Of its figure it shows horizontal strip ``strip[0]`` out of ``strip[1]``."""

    title: str
    minutes: int
    body: str
    notes: str
    figure: str | None
    strip: tuple[int, int]

    @property
    def equations(self) -> list[str]:
        return _EQUATION.findall(self.body)


def lectures() -> list[Path]:
    """Return the lectures' sources, in order."""
    return sorted(SOURCES.glob("[0-9]*.md"))


def read(path: Path) -> list[Slide]:
    """Split a lecture into its slides."""
    slides = []
    for text in re.split(r"^(?=## )", path.read_text(encoding="utf-8-sig"), flags=re.M):
        match = _SLIDE.fullmatch(text)
        if not match:
            heading = text.partition("\n")[0]
            raise ValueError(
                f"In {path}, the slide '{heading}' needs {{minutes=N}} after its title, "
                "and a '::: notes' block at its end."
            )
        title, minutes, body, notes = match.groups()
        figure = _FIGURE.search(body)
        name, index, count = figure.groups("1") if figure else (None, "1", "1")
        body = _FIGURE.sub("", body, count=1).strip()
        if not body:
            raise ValueError(f"In {path}, the slide '{title}' needs some text under its title.")
        slides.append(Slide(title, int(minutes), body, notes, name, (int(index), int(count))))
    return slides


def for_pandoc(slides: list[Slide]) -> str:
    """Return the slides as pandoc's Markdown, without their figures."""
    parts, clock = [], 0
    for slide in slides:
        body = _tally() if slide.body == "{{tally}}" else slide.body
        notes = slide.notes
        if match := _CLAIMS.fullmatch(body):
            claims = _claims(match[1])
            size = -(-len(claims) // int(match[3]))
            claims = claims[(int(match[2]) - 1) * size :][:size]
            body, notes = _table(claims), _surprises(claims) + notes
        timing = f"**{slide.minutes} min,** from minute {clock} to {clock + slide.minutes}."
        parts.append(f"## {slide.title}\n\n{body}\n\n::: notes\n{timing}\n\n{notes}\n:::\n")
        clock += slide.minutes
    return "\n".join(parts)


def _claims(chapter: str) -> list[Claim]:
    if not (claims := results.verdicts(chapter)):
        raise ValueError(f"The slides show the verdicts of '{chapter}', but its pages save none.")
    return claims


def _row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |\n"


def _literal(text: str) -> str:
    return re.sub(r"([\\`*_|$<>\[\]^~])", r"\\\1", text)


def _table(claims: list[Claim]) -> str:
    table = _row("The claim", "The paper", "This run, with 95% interval", "Verdict")
    table += _row(*["---"] * 4)
    for claim in claims:
        interval = str(claim.interval).replace(" ", "\N{NO-BREAK SPACE}")
        rule = f"Needs: {claim.rule}.".replace(" ", "\N{NO-BREAK SPACE}")
        statement, paper, measure = (
            _literal(text[:1].upper() + text[1:].rstrip(","))
            for text in (claim.statement, claim.paper, claim.measure)
        )
        measured = f"{measure}: **{_literal(interval)}**. {rule}"
        table += _row(statement, paper, measured, f"**{claim.verdict}**")
    return table


def _surprises(claims: list[Claim]) -> str:
    return "".join(
        f"**Check before teaching.** These notes assume the verdict “{claim.expected}”, but this "
        f"run gave “{claim.verdict}”, for: {_literal(claim.statement)}\n\n"
        for claim in claims
        if claim.surprising
    )


def _tally() -> str:
    table = _row("Claims about", "Hold", "Fail", "Inconclusive at this scale")
    table += _row("---", *[":-:"] * 3)
    for chapter, title in PAPERS.items():
        count = Counter(claim.verdict for claim in _claims(chapter))
        table += _row(title, count["holds"], count["fails"], count["inconclusive"])
    return table
