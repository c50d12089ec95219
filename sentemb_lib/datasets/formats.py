"""Parsers for the corpora's published formats: STS Benchmark, SICK, aclImdb, PPDB and METEOR."""

import codecs
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from .._support.compressed import open_bytes
from .records import split_by_hash, text_hash

Pair = tuple[str, str]
_LETTERS_ONLY = re.compile(r"[a-z]+( [a-z]+)*")
_QUOTED = re.compile(r'"([^"]|"")*"')


def read_lines(path: Path) -> Iterator[str]:
    """Yield the lines of a UTF-8 file, compressed or not, without their line endings."""
    with open_bytes(path) as stream:
        if stream.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            raise ValueError(f"{path} is UTF-16 text. Save it as UTF-8.")
        # bytes.splitlines knows \r and \n only. str's would also split inside some sentences.
        lines = (line for chunk in stream for line in chunk.splitlines())
        for number, line in enumerate(lines, 1):
            try:
                yield line.decode("utf-8-sig" if number == 1 else "utf-8")
            except UnicodeDecodeError:
                raise ValueError(f"{path}: line {number} is not UTF-8. Save it as UTF-8.") from None


def scored_pairs(lines: Iterable[str], source: object) -> list[tuple[str, str, float]]:
    """Parse STS Benchmark rows, or rows under a header such as SICK's."""
    columns = (5, 6, 4)  # left, right, score
    rows: list[tuple[str, str, float]] = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        fields = line.split("\t")
        if not rows and (named := _named_columns(fields)):
            columns = named
            continue
        if len(fields) <= max(columns):
            raise ValueError(
                f"{source}: line {number} has {len(fields)} tab-separated fields, but an STS "
                f"Benchmark or SICK row needs {max(columns) + 1}."
            )
        left, right, score = (fields[column] for column in columns)
        try:
            value = float(score)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise ValueError(f"{source}: line {number} has {score!r} where a score should be.")
        if not (left.strip() and right.strip()):
            raise ValueError(f"{source}: line {number} has a score but lacks a sentence.")
        rows.append((left, right, value))
    if not rows:
        raise ValueError(f"{source} holds no sentence pairs.")
    return _without_spreadsheet_quotes(rows)


def _without_spreadsheet_quotes(rows: list[tuple[str, str, float]]) -> list[tuple[str, str, float]]:
    """Undo "a ""b"" c", but only if the whole file is quoted so. The published files are not."""
    quoted = [text for row in rows for text in row[:2] if '"' in text]
    resaved = len(quoted) == 2 * len(rows) or any('""' in text for text in quoted)
    if not (resaved and all(map(_QUOTED.fullmatch, quoted))):
        return rows
    plain = {text: text[1:-1].replace('""', '"') for text in quoted}
    return [(plain.get(left, left), plain.get(right, right), score) for left, right, score in rows]


def _named_columns(fields: list[str]) -> tuple[int, int, int] | None:
    names = [field.strip().lower() for field in fields]
    for left, right, score in [
        ("sentence_a", "sentence_b", "relatedness_score"),
        ("sentence1", "sentence2", "score"),
    ]:
        if {left, right, score} <= set(names):
            return names.index(left), names.index(right), names.index(score)
    return None


def scored_pairs_file(path: Path, split: str) -> list[tuple[str, str, float]]:
    """Read one file, or a split of the STS Benchmark's folder or of the full SICK.txt."""
    if path.is_dir():
        path = path / f"sts-{split}.csv"
    lines = list(read_lines(path))
    if lines and lines[0].rstrip().lower().endswith("semeval_set"):  # all three splits in one file
        others = tuple({"TRAIN", "TRIAL", "TEST"} - {split.replace("dev", "trial").upper()})
        lines = ["" if line.rstrip().endswith(others) else line for line in lines]
    return scored_pairs(lines, path)


def split_reviews(rows: Iterable[tuple[str, int]]) -> dict[str, list[tuple[str, int]]]:
    """Split reviews by the hash of the raw text, then turn HTML line breaks into spaces."""
    splits = split_by_hash(rows, key=lambda row: row[0])
    return {split: _without_markup(part) for split, part in splits.items()}


def acl_imdb(folder: Path, split: str) -> list[tuple[str, int]]:
    """Read the original IMDB folder. It has no dev split, so a tenth of train is used."""
    rows: list[tuple[str, int]] = []
    for label, name in enumerate(["neg", "pos"]):
        part = folder / ("test" if split == "test" else "train") / name
        files = sorted(part.glob("[!.]*.txt"))
        if not files:
            raise FileNotFoundError(f"{part} has no .txt files. Pass the unpacked aclImdb folder.")
        rows += [("\n".join(read_lines(file)), label) for file in files]
    if split != "test":
        rows = [row for row in rows if (text_hash(row[0]) % 10 == 1) == (split == "dev")]
    return _without_markup(sorted(rows, key=lambda row: text_hash(row[0])))


def _without_markup(rows: list[tuple[str, int]]) -> list[tuple[str, int]]:
    return [(text.replace("<br />", " "), label) for text, label in rows]


def meteor_pairs(lines: Iterable[bytes], least: float = 0.1) -> Iterator[Pair]:
    """Yield METEOR's letters-only pairs with p ≥ ``least``. A record is three lines."""
    stream = iter(lines)
    for p, first, second in zip(stream, stream, stream, strict=True):
        if float(p) >= least:
            left, right = first.decode().strip(), second.decode().strip()
            if _LETTERS_ONLY.fullmatch(left) and _LETTERS_ONLY.fullmatch(right):
                yield left, right


def ppdb_pairs(path: Path) -> Iterator[Pair]:
    """Yield the pairs of a PPDB file: "[NP] ||| phrase ||| paraphrase ||| features ..."."""
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        fields = [field.strip() for field in line.split("|||")]
        if len(fields) < 3 or not (fields[1] and fields[2]):
            raise ValueError(f"{path}: line {number} is not '[TAG] ||| phrase ||| paraphrase'.")
        if re.search(r"\[\S+,\d\]", fields[1]):
            raise ValueError(
                f"{path}: line {number} is a syntactic rule with a gap, not a pair of phrases. "
                "Use PPDB's lexical or phrasal pack."
            )
        yield fields[1], fields[2]


def split_pairs(pairs: Iterable[Pair]) -> dict[str, list[Pair]]:
    """Split distinct, unordered pairs by the hash of the sorted pair."""
    ordered = ((min(pair), max(pair)) for pair in pairs if pair[0] != pair[1])
    return split_by_hash(ordered, key="\t".join)
