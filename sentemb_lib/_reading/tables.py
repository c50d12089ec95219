"""From a user's file to rows of cells, each with its line number. Every cell stays a string."""

import codecs
import csv
import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

Rows = list[tuple[int, list[str]]]
MOST_BYTES = 256 * 2**20
_MARKS = {codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_BREAK = re.compile(r"\r\n|\r|\n")  # str.splitlines would also split inside some sentences


def check_size(path: Path, size: int) -> None:
    """Refuse an input that is too large, before any of it is read."""
    if size > MOST_BYTES:
        raise ValueError(
            f"{path} holds {size / 2**20:,.0f} MB, and the limit is {MOST_BYTES // 2**20} MB. "
            "Split it into smaller parts."
        )


def decoded(path: Path, encoding: str | None, notes: list[str]) -> str:
    """Read UTF-8, or UTF-16 with its byte-order mark, or failing those Windows-1252."""
    raw = path.read_bytes()
    try:
        text = raw.decode(encoding or _MARKS.get(raw[:2], "utf-8"))
    except LookupError:
        raise ValueError(f"{encoding!r} is not the name of an encoding, such as utf-8.") from None
    except UnicodeError as error:
        # A file that has UTF-8 accents as well is damaged, and would be garbled all through.
        if encoding or raw[:2] in _MARKS or not raw.decode(errors="ignore").isascii():
            raise ValueError(f"{path} cannot be decoded ({error}). Save it as UTF-8.") from None
        text = raw.decode("cp1252", errors="replace")
        notes.append(f"{path.name} is not UTF-8, so it was read as Windows-1252. See --encoding.")
    if "\0" in text:
        raise ValueError(
            f"{path} is not plain text. Save it as UTF-8 text, CSV or xlsx, or if it is UTF-16 "
            "with no byte-order mark, pass --encoding utf-16-le."
        )
    return text.lstrip("\ufeff").removesuffix("\x1a")


def lines(text: str) -> Rows:
    """Return each line as a row of one cell."""
    return [(n, [line]) for n, line in enumerate(_BREAK.split(text.rstrip("\r\n")), 1)]


def usual_width(rows: Rows) -> int:
    """Return the commonest number of cells among the first rows that are not blank."""
    widths = Counter(len(cells) for _, cells in rows[:200] if "".join(cells).strip())
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _parsed(text: str, delimiter: str, quoted: bool = True) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MOST_BYTES)
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        quoting=quoting,  # type: ignore[arg-type]
        skipinitialspace=quoted,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"Line {line} has a quotation mark that is not closed properly ({error}). Inside a "
            'quoted cell, write " as "".'
        ) from None


def delimited(text: str, default: str) -> Rows:
    """Split on commas, semicolons, tabs or bars: whichever gives the steadiest number of cells."""
    if hint := re.match(r'"?sep=(.)"?[\r\n]', text):  # Excel's own convention
        return list(_parsed(text, hint[1]))[1:]

    def steadiness(delimiter: str) -> float:
        rows: Rows = []
        with suppress(ValueError):  # the sample may end inside a quoted cell
            rows.extend(_parsed(text[:100_000], delimiter, quoted=delimiter != "\t"))
        rows = [row for row in rows[:200] if "".join(row[1]).strip()]
        width = usual_width(rows)
        steady = [len(cells) == width for _, cells in rows]
        # A lone name above the first such row means one column, whose texts hold this character.
        first = steady.index(True) if steady else 0
        prose = first > 0 and max(len(cell.split()) for cell in rows[first][1]) > 2
        return 0 if width < 2 or prose else sum(steady)

    delimiter = max(dict.fromkeys([default, "\t", ";", ",", "|"]), key=steadiness)
    if delimiter != "\t":
        return list(_parsed(text, delimiter))
    # Many TSV files quote nothing, so a text may simply begin with a quotation mark.
    bare = list(_parsed(text, "\t", quoted=False))
    cells = (cell for _, row in bare for cell in row if cell.startswith('"'))
    if all(re.fullmatch(r'"([^"]|"")*"', cell) for cell in cells):
        return list(_parsed(text, "\t"))
    width = usual_width(bare)
    even = all(len(row) == width or not "".join(row).strip() for _, row in bare)
    return bare if even and width > 1 else list(_parsed(text, "\t"))


def json_lines(text: str) -> Rows:
    """Return a header made of the objects' keys, and then a row for each object."""
    records = []
    for number, [line] in lines(text):
        if line.strip():
            try:
                record = json.loads(line, parse_int=str, parse_float=str, parse_constant=str)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict | str):
                raise ValueError(f'Line {number} is not one JSON object, such as {{"text": "hi"}}.')
            records.append((number, record if isinstance(record, dict) else {"text": record}))
    names = list(dict.fromkeys(key for _, record in records for key in record))
    return [(0, names), *((n, [_cell(record.get(key)) for key in names]) for n, record in records)]


def workbook(path: Path, sheet: str | None) -> Rows:
    """Return the rows of a sheet. A workbook with several in use needs one to be named."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as stream:
            tables = {}
            for page in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
                page.reset_dimensions()  # some programs record the wrong size
                tables[page.title] = [list(map(_cell, row)) for row in page.values]
    except (zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise ValueError(f"{path} is not an xlsx workbook that can be read ({error}).") from None
    used = [name for name, rows in tables.items() if any(map(any, rows))]
    if sheet not in tables and (sheet is not None or len(used) > 1):
        raise ValueError(f"{path} has the sheets {', '.join(used)}. Choose one with --sheet.")
    rows = tables[sheet or used[0]] if used else []
    width = max(map(len, rows), default=0)
    return [(n, row + [""] * (width - len(row))) for n, row in enumerate(rows, 1)]


def _cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
