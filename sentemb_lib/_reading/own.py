"""Read a reader's own texts, with their labels or scored partners if there are any."""

import os
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from . import columns, tables
from .tables import Rows


@dataclass(frozen=True, repr=False)
class Collection:
    """Some ``texts``, perhaps with ``labels``, or with ``partners`` and the pairs' ``scores``.

    ``notes`` say how a file was read: which columns were chosen, and what was passed over.
    """

    texts: list[str]
    labels: list[str] | None = None
    partners: list[str] | None = None
    scores: list[float] | None = None
    notes: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"Collection({len(self.texts):,} texts)"


def read_texts(
    path: str | os.PathLike[str],
    text_column: str | None = None,
    label_column: str | None = None,
    pair_column: str | None = None,
    score_column: str | None = None,
    *,
    header: bool = True,
    sheet: str | None = None,
    encoding: str | None = None,
    texts_only: bool = False,
) -> Collection:
    """Read plain text (one text on each line), CSV, TSV, JSON Lines, xlsx, or a folder of .txt.

    Args:
        path: The file or folder, of at most 256 MB. A folder's subfolders are labels.
        text_column: A column's name, or its number from 1. By default a usual name such as
            "text" is looked for, and failing that the column with the most words is taken.
        label_column: Likewise, but with no fallback. "" means that there are no labels.
        pair_column: The column of each pair's second text.
        score_column: The column of each pair's similarity.
        header: Whether a table has a row of column names.
        sheet: The sheet of a workbook.
        encoding: By default UTF-8, UTF-16 with a byte-order mark, or else Windows-1252.
        texts_only: Look for no other column.
    """
    source, notes = Path(path).expanduser(), list[str]()
    if not source.exists():
        raise FileNotFoundError(f"There is no file or folder {source}.")
    asked = {"text": text_column, "pair": pair_column, "score": score_column, "label": label_column}
    asked = {"text": text_column} if texts_only else {r: n for r, n in asked.items() if n != ""}
    if source.is_dir():
        return _folder(source, encoding, "label" in asked)
    tables.check_size(source, source.stat().st_size)
    suffix = source.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        return _table(tables.workbook(source, sheet), header, asked, notes)
    text = tables.decoded(source, encoding, notes)
    if suffix in (".jsonl", ".ndjson", ".json"):
        return _table(tables.json_lines(text), True, asked, notes)
    names = text.lstrip()[:1000].partition("\n")[0].split("\t")  # Excel saves tables as .txt too
    tabbed = len(names) > 1 and set(map(columns.key, names)) & set(columns.NAMES["text"])
    if suffix in (".csv", ".tsv", ".tab") or tabbed or any(asked.values()):
        return _table(
            tables.delimited(text, "," if suffix == ".csv" else "\t"), header, asked, notes
        )
    notes.append("Each line is one text.")
    return Collection(
        [_clean(line) for _, [line] in _not_blank(tables.lines(text), notes)], notes=notes
    )


def _clean(cell: str) -> str:
    cell = cell.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").decode()
    return unicodedata.normalize("NFC", cell).strip()


def _listed(lines: list[int]) -> str:
    return f"{len(lines):,}, first at line {lines[0]}"


def _not_blank(rows: Rows, notes: list[str]) -> Rows:
    kept = [row for row in rows if "".join(row[1]).strip()]
    if not kept:
        raise ValueError("The file holds no text.")
    if len(kept) < len(rows):
        blank = [line for line, cells in rows if not "".join(cells).strip()]
        notes.append(f"Blank rows are not texts, and were passed over: {_listed(blank)}.")
    return kept


def _table(rows: Rows, header: bool, asked: dict[str, str | None], notes: list[str]) -> Collection:
    rows = _not_blank(rows, notes)
    names = [str(i + 1) for i in range(tables.usual_width(rows))]
    if header:
        keyed = rows[0][0] == 0  # JSON's keys come as line 0
        place = 0 if keyed else columns.find_header(rows, asked.get("text"))
        if place:
            notes.append(f"The header is line {rows[place][0]}. What is above it was passed over.")
        names, rows = [_clean(name) for name in rows[place][1]], rows[place + 1 :]
        if repeats := {line for line, cells in rows if list(map(_clean, cells)) == names}:
            notes.append(f"Repeats of the header were passed over: {_listed(sorted(repeats))}.")
            rows = [row for row in rows if row[0] not in repeats]
    if not rows:
        raise ValueError("The file has a header but no rows.")
    chosen = columns.choose(names, rows, asked)
    needed = max(i + 1 for i, name in enumerate(names) if name or i in chosen.values())
    for line, cells in rows:
        if len(cells) < needed or "".join(cells[max(needed, len(names)) :]).strip():
            raise ValueError(
                f"Line {line} has {len(cells)} cells, but the table has {len(names)} columns. Put "
                "quotation marks round a text that holds a separator or a line break."
            )
    said = ", ".join(f"{role} = {names[i] or i + 1!r}" for role, i in chosen.items())
    unused = ", ".join(repr(n) for i, n in enumerate(names) if n and i not in chosen.values())
    notes.append(f"Columns: {said}." + (f" Not used: {unused}." if unused else ""))

    found = {role: [(line, _clean(cells[i])) for line, cells in rows] for role, i in chosen.items()}
    for role, entries in found.items():
        if empty := [line for line, cell in entries if not cell]:
            if len(found) > 1:
                raise ValueError(
                    f"Rows have no {role}: {_listed(empty)}. Fill them in or delete them."
                )
            notes.append(f"Rows with an empty text were kept, as zeros: {_listed(empty)}.")
    values = {role: [cell for _, cell in entries] for role, entries in found.items()}
    labels = _one_spelling(values["label"], notes) if "label" in values else None
    scores = columns.numbers(found["score"]) if "score" in found else None
    return Collection(values["text"], labels, values.get("pair"), scores, notes)


def _one_spelling(labels: list[str], notes: list[str]) -> list[str]:
    """Merge labels that differ only in case, under their commonest spelling."""
    spellings: dict[str, str] = {}
    for label, _ in Counter(labels).most_common():
        if (usual := spellings.setdefault(label.casefold(), label)) != label:
            notes.append(f"The label {label!r} was read as {usual!r}.")
    return [spellings[label.casefold()] for label in labels]


def _folder(folder: Path, encoding: str | None, with_labels: bool) -> Collection:
    found = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    visible = [path for path in found if not any(part.startswith(".") for part in path.parts)]
    files = [path for path in visible if path.suffix.lower() in (".txt", ".md")]
    if not files:
        raise ValueError(f"{folder} holds no .txt or .md files.")
    tables.check_size(folder, sum((folder / path).stat().st_size for path in files))
    notes = [f"Each file is one text, in order of name, from {files[0]} to {files[-1]}."]
    if others := sorted(set(visible) - set(files)):
        notes.append(
            f"Files that are not .txt or .md were passed over: {len(others)}, such as {others[0]}."
        )
    texts = [_clean(tables.decoded(folder / path, encoding, notes)) for path in files]
    if not (with_labels and all(len(path.parts) > 1 for path in files)):
        return Collection(texts, notes=notes)
    notes.append("The subfolders' names are the labels.")
    return Collection(texts, [_clean(path.parts[0]) for path in files], notes=notes)
