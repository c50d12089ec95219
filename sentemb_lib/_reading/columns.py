"""Find a table's header, and decide which of its columns hold the texts, labels and scores."""

import math
import re
import unicodedata
from collections.abc import Mapping

from .tables import Rows

_SIDES = [(f"{stem}1", f"{stem}2") for stem in ("sentence", "text", "question", "phrase")]
_SIDES += [("sentencea", "sentenceb"), ("texta", "textb"), ("left", "right")]
#: The headings that are recognised for each role, best first.
NAMES = {
    "text": ["text", "texts", "sentence", "review", "comment", "message", "body", "content"]
    + ["tweet", "document", "description", "question"]
    + [left for left, _ in _SIDES],
    "pair": [right for _, right in _SIDES],
    "score": ["score", "similarity", "relatednessscore", "relatedness", "label"],
    "label": ["label", "labels", "class", "category", "sentiment", "topic", "intent", "target"],
}


def key(name: str) -> str:
    """Reduce a heading to its letters and digits, so that "Sentence 1" matches "sentence_1"."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def find_header(rows: Rows, text_column: str | None) -> int:
    """Return the header's place among rows that are not blank. A title may stand above it."""
    named = text_column and not text_column.isdecimal()
    wanted = {key(text_column or "")} if named else set(NAMES["text"])
    top = [cells for _, cells in rows[:30]]
    full = max(map(_filled, top))
    place = next(i for i, cells in enumerate(top) if _filled(cells) >= min(2, full))
    known = wanted.union(*NAMES.values()) if not named else wanted
    for i, cells in enumerate(top):
        if known & set(map(key, cells)) and _filled(cells) >= min(2, full):
            return i
    for i, cells in enumerate(top[:place]):  # one column, whose texts hold separators
        if wanted & set(map(key, cells)):
            return i
    if any(len(cell.split()) > 3 or cell.strip().isdigit() for cell in top[place]):
        raise ValueError(
            f"Line {rows[place][0]} looks like data, and not like column names. Add a header such "
            "as text,label. Or pass --no-header, and choose the columns by their numbers."
        )
    return place


def choose(header: list[str], body: Rows, asked: Mapping[str, str | None]) -> dict[str, int]:
    """Return the column of each role that the table has. ``asked`` holds the user's choices."""
    keys, chosen = [key(name) for name in header], dict[str, int]()

    def take(role: str, names: list[str]) -> None:
        for name in names:
            places = [i for i, k in enumerate(keys) if k == name and i not in chosen.values()]
            if len(places) > 1:
                raise ValueError(
                    f"Several columns are called {header[places[0]]!r}. Rename one, or pass its "
                    f"number as --{role}-column."
                )
            if places:
                chosen[role] = places[0]
                return

    for role, name in asked.items():
        if name:
            take(role, [key(name)])
            if role not in chosen and name.isdecimal() and 0 < int(name) <= len(header):
                chosen[role] = int(name) - 1
            if role not in chosen:
                listed = ", ".join(repr(heading) for heading in header if heading)
                raise ValueError(f"There is no free column {name!r}. The columns are {listed}.")
    if "text" not in chosen:
        take("text", NAMES["text"])
    if "text" not in chosen:  # the column with the most words
        free = [i for i in range(len(header)) if i not in chosen.values()] or [0]
        words = [sum(len(cells[i].split()) for _, cells in body if i < len(cells)) for i in free]
        chosen["text"] = free[words.index(max(words))]
    if "pair" in asked and not {"pair", "label"} & set(chosen):
        take("pair", [dict(_SIDES).get(keys[chosen["text"]], "no such key")])
    role = "score" if "pair" in chosen else "label"
    if role in asked and role not in chosen:
        take(role, NAMES[role])
    if ("pair" in chosen) != ("score" in chosen):
        raise ValueError(
            "Pairs need both a second text and a score: --pair-column, --score-column."
        )
    if {"pair", "label"} <= set(chosen):
        raise ValueError("Pass either --label-column, or --pair-column with --score-column.")
    return chosen


def numbers(cells: list[tuple[int, str]]) -> list[float]:
    """Read scores that have a decimal point or a decimal comma, unless that is ambiguous."""
    commas = [(line, cell) for line, cell in cells if "," in cell]
    grouped = all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for _, cell in commas)
    if commas and (grouped or any("." in cell for _, cell in cells)):
        raise ValueError(
            f"Line {commas[0][0]} has the score {commas[0][1]!r}, whose comma could mark decimals "
            "or thousands. Write all the scores with a decimal point."
        )
    values = []
    for line, cell in cells:
        try:
            values.append(float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")))
        except ValueError:
            values.append(math.nan)
        if not math.isfinite(values[-1]):
            raise ValueError(f"Line {line} has {cell!r:.40} where a score should be.")
    return values
