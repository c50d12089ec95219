"""Name each file's sender by its path, which a student cannot copy from a classmate's notebook."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence

from ..labs.lab import Lab
from .handed_in import Submission, id_key, printable

_PLATFORMS = [
    re.compile(r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_"),  # Moodle
    re.compile(r".*_(?P<name>[^_]+)_attempt_\d{4}-"),  # Blackboard
    re.compile(r"(?P<name>[^\W\d_]+)(?:_(?:LATE|late))?(?P<user>_\d+)_\d+_"),  # Canvas
    re.compile(r"\d+-\d+ - (?P<name>.+?) - "),  # Brightspace
]
_FILLER = r"\(\d+\)|copy of|copy\d*|final|notebooks?|submissions?|submitted|students|labs|v\d"
_SUFFIX = re.compile(r"\.(ipynb.*|zip|pdf|html|py|txt|docx)$", re.IGNORECASE)


def name_senders(found: Sequence[Submission], labs: Sequence[Lab], wrapped: bool) -> None:
    """Set each ``student``, and guess a missing ``lab``. ``wrapped`` means inside one zip."""
    filler = _words("|".join([*map(_lab_pattern, labs), _FILLER]))

    def tidy(part: str) -> str:
        return filler.sub("", _SUFFIX.sub("", part)).strip(" _-.,")

    groups = _groups(found, tidy)
    if wrapped:
        groups |= {one.parts[:1] for one in found if len(one.parts) > 1}
    for one, name in zip(found, _platform_names(found), strict=True):
        if not name:
            own = [tidy(p) for i, p in enumerate(one.parts, 1) if one.parts[:i] not in groups]
            name = next(filter(None, own), "")
            if not name or (one.student_id and _words(re.escape(one.student_id)).search(name)):
                name = one.student_id or (one.file if one.cells or one.problems else "")
        one.student = " ".join(unicodedata.normalize("NFC", printable(name)).split())
        if one.lab is None:
            one.lab = next((x for x in labs if _words(_lab_pattern(x)).search(one.file)), None)


def _groups(found: Sequence[Submission], tidy: Callable[[str], str]) -> set[tuple[str, ...]]:
    """Return the folders that hold a group's work, and are not named after one person.

    Such a folder has one lab under several ids. Or it has all the notebooks, in several folders.
    """
    notebooks = [one for one in found if one.cells]
    groups = set()
    inside = defaultdict(list)
    for one in notebooks:
        for depth in range(1, len(one.parts)):
            inside[one.parts[:depth]].append(one)
    for folder, members in inside.items():
        ids = {(m.lab.name, id_key(m.student_id)) for m in members if m.lab and m.student_id}
        several_ids = len(ids) > len({lab for lab, _ in ids})
        folders = {tidy(m.parts[len(folder)]) for m in members if len(m.parts) > len(folder) + 1}
        wrapper = len(members) == len(notebooks) and len(folders - {""}) > 1
        if (several_ids or wrapper) and id_key(tidy(folder[-1])) not in {key for _, key in ids}:
            groups.add(folder)
    return groups


def _platform_names(found: Sequence[Submission]) -> list[str]:
    """Return the name that a learning platform put into each path, or an empty string."""
    fields = []
    for one in found:
        matches = (form.match(part) for part in one.parts for form in _PLATFORMS)
        fields.append(next((match.groupdict() for match in matches if match), {}))
    # Moodle's number changes with each assignment, so namesakes are told apart by their ids.
    numbers, ids = defaultdict(set), {}
    for one, own in zip(found, fields, strict=True):
        if one.lab and "number" in own:
            numbers[own["name"], one.lab.name].add(own["number"])
            ids[own["number"]] = one.student_id
    namesakes = {name for (name, _), several in numbers.items() if len(several) > 1}
    return [
        f"{own['name']} ({ids.get(own['number']) or own['number']})"
        if "number" in own and own["name"] in namesakes
        else own.get("name", "") + own.get("user", "")
        for own in fields
    ]


def _lab_pattern(lab: Lab) -> str:
    """Match "lab1-sif", "Lab 1", "lab_01_SIF" and so on."""
    first, *rest = (re.escape(word) for word in re.split(r"[\W_]+", lab.name))
    first = re.sub(r"(?<=\D)(?=\d)", r"[\\W_]*0?", first)
    return first + "".join(rf"(?:[\W_]*{word})?" for word in rest)


def _words(pattern: str) -> re.Pattern[str]:
    """Match whole words, where an underscore parts words too."""
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", re.IGNORECASE)
