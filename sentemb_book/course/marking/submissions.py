"""Find the notebooks in a download, and say which lab it is for."""

import hashlib
import io
import lzma
import re
import time
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any

from ..labs.lab import Lab
from .handed_in import Cell, printable, read_cells, typed_id, with_lab
from .marks import Result
from .senders import Origin, origins, sign

MOST_BYTES = 50 * 2**20
_LITTER = re.compile(r"\..*|__MACOSX|__pycache__|site-packages|Thumbs\.db|desktop\.ini", re.I)
_UNREADABLE = (EOFError, OSError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


@dataclass
class Submission:
    """One file. It has ``cells`` if it is a lab's notebook."""

    result: Result
    modified: float = 0
    cells: list[Cell] = field(default_factory=list)
    user: str = ""  # whom it names, if it is one of Blackboard's receipts


def find_submissions(
    source: Path, labs: Sequence[Lab], wanted: Sequence[str] = ()
) -> list[Submission]:
    """Return the attempts at the ``wanted`` labs, or else at the download's lab, oldest first."""
    if not source.exists():
        raise FileNotFoundError(f"There is no folder or file {source}.")
    found: list[Submission] = []
    for path in sorted(source.rglob("*")) if source.is_dir() else [source.resolve()]:
        parts = path.relative_to(source).parts if source.is_dir() else (source.name,)
        if any(map(_LITTER.fullmatch, parts)):
            continue
        if path.is_file() and not path.is_symlink():
            found += _read(parts, partial(path.open, "rb"), path.stat().st_mtime, labs)
        elif not any(path.glob("*")):  # an empty folder is reported too
            found.append(Submission(Result("", "", "", printable("/".join(parts)))))
    if not any(one.cells or one.result.problems for one in found):
        raise ValueError(f"{source} holds no notebook. Submissions are .ipynb files, or zips.")
    results, owners = [one.result for one in found], defaultdict(list)
    for result in results:
        result.folder = str(source.resolve())
    for one, origin in zip(found, origins(results, {s.user for s in found}), strict=True):
        owner = origin.prefix if origin.platform in ("id", "name") else origin[:4]
        if owner != "index":  # Brightspace's index.html
            owners[owner].append((one, origin))
    handed_in = [{one.result.lab for one, _ in own} - {""} for own in owners.values()]
    wanted = wanted or [_collected(source, labs, [own for own in handed_in if own])]
    chosen = [one for own in owners.values() for one in _to_mark(own, wanted)]
    return sorted(chosen, key=lambda one: (one.modified, one.result.file))


def _read(
    parts: tuple[str, ...], opener: Callable[[], Any], modified: float, labs: Sequence[Lab]
) -> Iterator[Submission]:
    """Yield a file, or the files inside it. Zips are read in memory, and never unpacked."""
    result, name = Result("", "", "", printable("/".join(parts))), parts[-1].lower()
    one = Submission(result, modified)
    try:
        with opener() as stream:
            if name.endswith(".zip"):
                yield from _members(parts, stream, labs)
                return
            if ".ipynb" in name and name.endswith((".ipynb", ".json", ".txt")):  # as browsers save
                content = _all(stream)
                lab, one.cells = with_lab(read_cells(content), labs)
                result.lab, result.student_id = lab.name, typed_id(one.cells)
                result.digest = hashlib.sha256(content).hexdigest()
            elif re.search(r"_attempt_[\d-]+\.txt$", name):
                one.user = stream.readline(999).decode(errors="replace").rpartition("(")[2]
                one.user = one.user.rstrip(")\r\n")
    except ValueError as error:
        result.problems.append(str(error))
    except _UNREADABLE as error:
        result.problems.append(
            f"The file cannot be opened, or is corrupt ({type(error).__name__})."
        )
    yield one


def _members(
    parts: tuple[str, ...], stream: IO[bytes], labs: Sequence[Lab]
) -> Iterator[Submission]:
    if (depth := sum(part.lower().endswith(".zip") for part in parts)) > 3:
        raise ValueError("Its zips are nested too deeply.")
    with zipfile.ZipFile(stream if depth == 1 else io.BytesIO(_all(stream))) as archive:
        if not archive.infolist():
            raise ValueError("The zip is empty.")
        for member in archive.infolist():
            inner = tuple(part for part in re.split(r"[/\\]", member.filename) if part.strip("."))
            if inner and not member.is_dir() and not any(map(_LITTER.fullmatch, inner)):
                modified = time.mktime((*member.date_time, 0, 0, -1))
                yield from _read(parts + inner, partial(archive.open, member), modified, labs)


def _all(stream: IO[bytes]) -> bytes:
    if len(content := stream.read(MOST_BYTES + 1)) > MOST_BYTES:
        raise ValueError(f"The file is over {MOST_BYTES // 2**20} MB. Clear its outputs.")
    return content


def _collected(source: Path, labs: Sequence[Lab], handed_in: list[set[str]]) -> str:
    """Return the lab that the download is named after, or that half its senders handed in alone."""
    alone = Counter(min(own) for own in handed_in if len(own) == 1)
    names = {name for name, senders in alone.items() if 2 * senders >= len(handed_in)}
    for number in re.findall(r"(?i)(?<![a-z])lab[\W_]*0?(\d+)", source.name):
        names |= {lab.name for lab in labs if lab.name.startswith(f"lab{number}-")}
    if len(names) != 1:
        options = " or ".join(sorted(names.union(*handed_in)) or [lab.name for lab in labs])
        raise ValueError(f"Which lab is {source} for? Add --lab with {options}, or with several.")
    return names.pop()


def _to_mark(own: list[tuple[Submission, Origin]], wanted: Sequence[str]) -> list[Submission]:
    """Return one owner's notebooks for the wanted labs, or else one file that says why not."""
    for one, origin in own:
        if one.result.lab not in wanted:
            if one.cells:
                one.result.problems.append(f"It is {one.result.lab}, and not {wanted[0]}.")
            one.result.lab, one.result.digest, one.cells = wanted[0], "", []
        sign(one.result, origin)
    notebooks = [one for one, _ in own if one.cells]
    left = [one for one, _ in own if one.result.problems]
    notes = [f"Left {Path(x.result.file).name}. {x.result.problems[0]}" for x in left[:3]]
    for one in notebooks:
        one.result.flags += notes
    if notebooks or left:
        return notebooks or left[:1]
    first, _ = own[0]
    first.result.problems.append("No notebook was handed in.")
    return [first]
