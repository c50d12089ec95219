"""Read each file's sender from its path, which is not copied with a classmate's notebook.

Moodle's and Canvas's forms were checked against their source code, and the other two were not.
"""

import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

import regex  # whose letters, like Canvas's, include combining marks
from dateutil import parser

from .handed_in import id_key
from .marks import Result

_FORMS = {
    # Moodle's number belongs to one assignment, and may be a group's.
    "moodle": r"(?P<name>.+?)_(?P<ticket>\d+)_assignsubmission_[a-z]+_?",
    # This "user" still starts with the assignment's title.
    "blackboard": r"(?P<user>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})",
    "canvas-anonymous": r"(?:LATE_)?anon_(?P<ticket>[A-Za-z0-9]{5})_(?:LATE_)?(?:(?P<time>\d+)_)?",
    "canvas": r"(?P<name>\d*[^\W\d_\p{Lu}][^\W\p{Lu}]*?)_(?:LATE_|late_)?(?P<user>\d+)_"
    r"(?:(?P<time>\d+)_|(?:link|text)\.html)",
    "brightspace": r"(?P<user>\d+)-\d+ - (?P<name>.+?) - (?P<date>.+?(?:[AP]M|(?= - )|$))",
}
_DATE = r"(?i)(\d{4}-\d\d-\d\d|.*[a-z]{3}.*\d{4}),? (\d\d?)\D?(\d\d)\s*([AP]M|)"


class Origin(NamedTuple):
    """A ``user`` is the same in every assignment, and a ``ticket`` is not.

    A later attempt has a larger ``order``, which is 0 if it is unknown. The platform takes
    feedback back under ``prefix``. ``path`` is the file's, from the part that the platform named.
    """

    platform: str
    name: str
    user: str = ""
    ticket: str = ""
    order: float = 0
    prefix: str = ""
    path: str = ""


def origin(parts: Sequence[str], start: int = 0) -> Origin | None:
    """Read the first part of a path that has a platform's form.

    Canvas's is loose enough to fit by chance, so it counts only for a file, from ``start`` on.
    """
    for depth, part in enumerate(parts):
        for form, pattern in _FORMS.items():
            match = regex.match(pattern, part)
            if match and (form != "canvas" or (depth >= start and "." in part)):
                found = dict.fromkeys(["name", "user", "ticket", "time", "date"], "")
                found |= match.groupdict("")
                who, path = (found["name"], found["user"], found["ticket"]), "/".join(parts[depth:])
                prefix = f"{match[0]}/" if path.startswith(f"{match[0]}/") else match[0]
                return Origin(form.partition("-")[0], *who, _order(found), prefix, path)
    return None


def _order(found: dict[str, str]) -> float:
    """A date counts only if its month is certain: named in English, or written after the year."""
    if date := regex.fullmatch(_DATE, found["date"]):
        with suppress(OverflowError, ValueError):
            return parser.parse(date.expand(r"\1 \2:\3 \4")).timestamp()
    return float(found["time"].replace("-", "") or 0)


def origins(files: Sequence[Result], users: Collection[str] = ()) -> list[Origin]:
    """Return the origin of each file in a download. Blackboard's receipts name the ``users``."""
    notebooks = [r for r in files if r.digest]
    wrapper: Sequence[str] = []  # the folders around a whole class's work, which name nobody
    copies = {(r.lab, id_key(r.student_id) or r.file) for r in notebooks}
    if len(copies) > len({r.lab for r in notebooks}):
        wrapper = commonprefix([r.file.split("/")[:-1] for r in notebooks])
    found = []
    for r in files:
        parts = unicodedata.normalize("NFC", r.file).split("/")
        start = len(commonprefix([list(wrapper), r.file.split("/")]))
        one = origin(parts, start) or _plain(r, parts[start:])
        is_titled = one.platform == "blackboard"
        found.append(_without_title(one, users, r.student_id) if is_titled else one)
    return found


def _plain(r: Result, parts: list[str]) -> Origin:
    """The first part of a plain path is the sender's. It gives an id if it has the typed one."""
    while len(parts) > 1 and parts[0] in (Path(r.folder).name, "submitted"):  # as in nbgrader
        parts = parts[1:]
    label, path = regex.sub(r"(?i)\.(ipynb.*|zip|pdf|html)$", "", parts[0]), "/".join(parts)
    if has_id(label, r.student_id):
        return Origin("id", "", r.student_id, prefix=label, path=path)
    name = label if len(parts) > 1 or not r.student_id else ""
    return Origin("name", name, prefix=label, path=path)


def has_id(label: str, id_: str) -> bool:
    """Say whether a name has an id as a word. A very short number, as in "lab 2", is no id."""
    word = rf"(?i)(?<![^\W_]){regex.escape(id_)}(?![^\W_])"
    return label == id_ or (not regex.fullmatch(r"\d?\d?", id_) and bool(regex.search(word, label)))


def _without_title(origin: Origin, users: Collection[str], typed: str) -> Origin:
    """Find the username in "title_username", where both may hold underscores."""
    tails = [origin.user[match.end() :] for match in regex.finditer("_", origin.user)]
    sure = [t for t in tails if t in users] or [t for t in tails if id_key(t) == id_key(typed)]
    user = tails[0] if len(tails) == 1 else next(iter(sure), "")
    if not user or user.lower().startswith("anonymous"):
        return Origin("name", origin.user, "", "", origin.order, origin.user, origin.user)
    return origin._replace(user=user)


def sign(r: Result, origin: Origin) -> None:
    """Record a file's origin in its result, which must have its lab."""
    r.name, r.path, r.order = " ".join(origin.name.split()), origin.path, origin.order
    r.shown = r.name or origin.user or "anonymous"
    if origin.ticket:
        r.sender = f"{origin.platform}:{r.lab}:{origin.ticket}"
    elif origin.user:
        r.account = f"{origin.platform}:{id_key(origin.user)}"
        r.sender = f"{r.account}:{id_key(r.name)}".rstrip(":")
    else:  # a name alone never makes two files one student's
        r.shown = r.name or r.student_id
        r.sender = f"name:{origin.prefix.casefold()}:{id_key(r.student_id) or Path(r.folder).name}"
    if origin.platform == "canvas" and origin.user:
        r.shown = f"{r.name}_{origin.user}"
