"""A paper's claim, the experiment that retests it, and a verdict computed from the interval."""

import json
import warnings
from dataclasses import asdict, dataclass
from html import escape
from pathlib import Path

from .._support.atomic import write_text
from .._support.checks import check_choice, check_number
from .._support.home import home, run_folder
from .intervals import Interval

_VERDICTS = {"holds": "holds", "fails": "fails", "inconclusive": "inconclusive at this scale"}
_COLOURS = {"holds": "#007a5a", "fails": "#b34700", "inconclusive": "#636b74"}


@dataclass(frozen=True)
class Claim:
    """One retested claim. In a notebook it displays as a card.

    Attributes:
        statement: The paper's claim, paraphrased.
        interval: What this run measured.
        measure: What that interval is an interval of.
        paper: The paper's own evidence.
        expected: The verdict that the chapter's prose assumes. For a near thing that differs
            from one machine to another, give both, as in ``"holds or inconclusive"``.
        threshold: A claim of difference says that the measure is above this.
        margin: A claim of sameness says that the measure is within ± this instead.
    """

    statement: str
    interval: Interval
    measure: str
    paper: str
    expected: str
    threshold: float = 0.0
    margin: float | None = None

    def __post_init__(self) -> None:
        for verdict in str(self.expected).split(" or "):
            check_choice("expected", verdict, _VERDICTS)
        if self.margin is not None:
            check_number("margin", self.margin)
            if self.threshold:
                raise ValueError("Give a claim a threshold or a margin, not both.")
        if self.interval.seeds == 2:
            raise ValueError("A claim about random training needs at least 3 seeds, not 2.")

    @property
    def verdict(self) -> str:
        """ "holds" or "fails" if the whole interval says so, and otherwise "inconclusive"."""
        low, high = self.interval.low, self.interval.high
        if self.margin is None:
            holds, fails = low > self.threshold, high <= self.threshold
        else:
            holds = -self.margin <= low and high <= self.margin
            fails = low > self.margin or high < -self.margin
        return "holds" if holds else "fails" if fails else "inconclusive"

    @property
    def surprising(self) -> bool:
        """Whether the verdict is one that the prose did not allow for."""
        return self.verdict not in self.expected.split(" or ")

    @property
    def rule(self) -> str:
        """Where the whole interval must lie for the claim to hold."""
        return f"above {self.threshold:g}" if self.margin is None else f"within ±{self.margin:g}"

    def _badge(self) -> str:
        return (
            f'<span style="background:{_COLOURS[self.verdict]};color:#fff;padding:.1em .6em;'
            f'border-radius:1em;display:inline-block">{_VERDICTS[self.verdict]}</span>'
        )

    def __repr__(self) -> str:
        return f"{self.statement} {self.interval}: {_VERDICTS[self.verdict]}"

    def _repr_html_(self) -> str:
        seeds = f", {self.interval.seeds} seeds" if self.interval.seeds > 1 else ""
        lines = [
            f"<b>{escape(self.statement)}</b> {self._badge()}",
            f"<i>The paper:</i> {escape(self.paper)}",
            f"<i>This run:</i> {escape(self.measure)} is <b>{self.interval}</b> (95% interval"
            f"{seeds}). The claim needs it {self.rule}.",
        ]
        if self.surprising:
            lines.append(f"<b>The text was written for “{self.expected}”.</b>")
        return (
            f'<div class="claim" data-verdict="{self.verdict}" data-expected="{self.expected}" '
            f'style="border-left:4px solid {_COLOURS[self.verdict]};padding:.4em .9em;'
            f'margin:.5em 0;line-height:1.7">{"<br>".join(lines)}</div>'
        )


class Claims:
    """The claims of one chapter. In a notebook it displays as a table of verdicts.

    Args:
        chapter: A short name, which is also the name of the JSON file.
    """

    def __init__(self, chapter: str) -> None:
        if not chapter.replace("-", "_").isidentifier():
            raise ValueError(f"chapter must be a plain name such as 'sif', not {chapter!r}.")
        self.chapter = chapter
        self._claims: dict[str, Claim] = {}

    def check(
        self,
        statement: str,
        interval: Interval,
        *,
        measure: str,
        paper: str,
        expected: str,
        threshold: float = 0.0,
        margin: float | None = None,
    ) -> Claim:
        """Record and return a :class:`Claim`. Warn if its verdict is not the expected one."""
        claim = Claim(statement, interval, measure, paper, expected, threshold, margin)
        self._claims[statement] = claim  # running a cell again replaces its claim
        if claim.surprising:
            warnings.warn(f"The text assumes '{expected}', but: {claim!r}", stacklevel=2)
        return claim

    def save(self) -> "Claims":
        """Keep the claims for :func:`saved_claims`, and return self to display.

        A notebook writes ``claims/<chapter>.json`` under ``SENTEMB_HOME``. The site and the slides
        never read that: a build keeps each page's claims with that page's results.
        """
        rows = [asdict(claim) | {"verdict": claim.verdict} for claim in self._claims.values()]
        try:
            write_text(_file(self.chapter), json.dumps(rows, indent=1))
        except OSError as error:  # a classroom may share one read-only cache
            warnings.warn(f"The claims were not saved: {error}", stacklevel=2)
        return self

    def __repr__(self) -> str:
        return "\n".join(map(repr, self._claims.values()))

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr><td style="text-align:left">{escape(claim.statement)}</td>'
            f'<td style="white-space:nowrap">{claim.interval}</td>'
            f"<td>{claim.rule}</td><td>{claim._badge()}</td></tr>"
            for claim in self._claims.values()
        )
        head = (
            '<th style="text-align:left">Claim</th><th>Measured</th><th>Needs</th><th>Verdict</th>'
        )
        return (
            f'<table class="dataframe"><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table>'
        )


def saved_claims(chapter: str) -> list[Claim] | None:
    """Return the claims of a chapter's latest run, or None if it has not run."""
    try:
        return parse_claims(_file(chapter).read_text(encoding="utf-8"))
    except (FileNotFoundError, AttributeError, KeyError, TypeError, ValueError):
        return None


def parse_claims(text: str) -> list[Claim]:
    """Read what :meth:`Claims.save` wrote."""
    rows = json.loads(text)
    for row in rows:
        row["interval"] = Interval(**row["interval"])
        del row["verdict"]  # a claim works that out
    return [Claim(**row) for row in rows]


def _file(chapter: str) -> Path:
    return (run_folder() or home()) / "claims" / f"{chapter}.json"
