"""Choose and clean the corpus texts that a page shows. Nothing that is scored goes through here.

The filter is a list of words, so it errs on the side of leaving out, and it cannot judge tone.
"""

import html
import re
from collections.abc import Iterable

_UNFIT = re.compile(
    # Sex.
    r"sex|porn|erotic|\bnud(e|ist|it)|naked|topless|\brap(e|ing|ist)|boob|breast|nipple|\btit(s|t)"
    r"|whore|slut|prostitut|hooker|brothel|stripper|masturb|orgas|\borg(y|ies)\b|penis|vagina"
    r"|\bpubic|testic|\bsperm\b|\bsemen\b|virginity"
    r"|genital|\bhorny|incest|molest|pa?edoph|pervert|sodom|fetish|bondage|\bcocks?\b|\bt ?& ?a\b"
    # Swearing, spelled out or starred.
    r"|fuck|shit|\bcrap|\b(dumb|jack|bad|kick)?ass(es|ed|holes?)?\b|\barse(s|holes?)?\b|bitch|piss"
    r"|\bdicks?(head)?\b|\bcunt|\btwat|\bwank|bastard|damn|\bsuck|\bturds?\b|\w\*+\w|\w\*\*|\*\*\w"
    # Slurs.
    r"|retard|\bnigg[ae]|\bnegro|\bfag|\bdykes?\b|\bhomos?\b|\btrann(y|ies)|\bjaps?\b|\bspastic"
    # Self-harm and graphic violence.
    r"|suicid|tortur|mutilat|behead|decapitat|dismember|disembowel|castrat",
    re.IGNORECASE,
)
_TAG = re.compile(r"</?(br|p|i|b|u|em|hr|spoiler)\b[^<>]*>", re.IGNORECASE)
# The corpora hold Windows-1252's dashes, dots and quotation marks as control characters.
_CONTROLS = {c: bytes([c]).decode("cp1252", "ignore") for c in range(0x80, 0xA0)}


def is_fit(text: str) -> bool:
    """Say whether a text is free of sexual words, swearing, slurs and graphic violence."""
    return not _UNFIT.search(text)


def tidy(text: str) -> str:
    """Return a text without its leftover HTML, control characters and doubled spaces."""
    text = _TAG.sub(" ", html.unescape(text)).translate(_CONTROLS)
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())


def fit_rows(texts: Iterable[str], most: int | None = None) -> list[int]:
    """Return the places of the first ``most`` texts that are fit to show."""
    rows: list[int] = []
    for row, text in enumerate(texts):
        if len(rows) == most:
            break
        if is_fit(text):
            rows.append(row)
    return rows
