"""Say whose each result is: by the instructor's decision, the class list, or a platform's own id.

Where none of those settles it, the result gets a ``doubt``, which keeps it out of every upload.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from .class_list import Class, Person, same_name
from .handed_in import id_key
from .marks import Result
from .senders import has_id

_LONG_ANSWER = 100  # shorter ones can coincide honestly
_DECIDED, _NAMED = "your decision", "the name and the typed id, on the class list"


def identify(results: Sequence[Result], roll: Class, decisions: Mapping[str, str]) -> None:
    """Set each result's ``student``, ``person``, ``basis`` and ``doubt``. The oldest come first."""
    for r in results:
        if r.basis == _DECIDED or r.sender in decisions:
            r.student = ""
        person, r.basis = _match(r, roll)
        r.person = person.id if person else ""
        r.doubt = "" if r.basis else _question(r, roll)
    for r in [r for r in results if any(_clash(r, other) for other in results)]:
        r.person, r.basis, r.doubt = "", "", "Another file for this lab has the same student's id."
    rows: dict[str, str] = {}  # a row keeps its name, since the written marks are filed under it
    undecided = [r for r in results if r.sender not in decisions]
    for r in sorted(undecided, key=lambda r: (not r.student, bool(r.doubt))):
        key = r.person or (r.account if r.basis else "") or r.sender
        if r.person and any(o.student == r.student and o.person not in ("", key) for o in results):
            r.student = ""
        r.student = rows[key] = rows.get(key) or r.student or _new_name(r, results)
    for r in (r for r in results if r.sender in decisions):
        _decide(r, decisions[r.sender], results, roll)


def _match(r: Result, roll: Class) -> tuple[Person | None, str]:
    """Return the person on the class list, if any, and what settles whose the file is, if any."""
    on_worksheet = any(sheet.lists(r) for sheet in roll.worksheets)
    ids = [r.participant] if on_worksheet else [r.account]
    if r.platform in ("id", "blackboard"):  # these are ids that a class list has
        ids = [r.account.partition(":")[2]]
    elif r.platform == "name":
        for label in r.path.split("/"):
            inside = [alias for alias in roll.by_id if has_id(label, alias)]
            ids += [max(inside, key=len)] if inside else []
    if person := next(filter(None, map(roll.by_id.get, ids)), None):
        return person, "the class list"
    person = roll.by_id.get(id_key(r.student_id))
    has_another = person and r.platform == "canvas" and "canvasid" in person.cells
    if person and not has_another and same_name(r.name, person.name):
        return person, _NAMED
    if on_worksheet or (r.account and r.platform != "id"):
        return None, "the platform's id"
    return None, "the id in its path" if r.account and not roll.people else ""


def _question(r: Result, roll: Class) -> str:
    if r.platform == "moodle":
        return "No grading worksheet gives this name this number. It may be a group's."
    return f"The path has no id that is {'on the class list' if roll.people else 'typed inside'}."


def _clash(r: Result, other: Result) -> bool:
    """Say whether another sender, in the same lab, has as good a claim to be the same student."""
    same_account = bool(r.account) and r.account == other.account
    same_person = r.basis == _NAMED and r.person == other.person
    return r.lab == other.lab and r.sender != other.sender and (same_account or same_person)


def _new_name(r: Result, results: Sequence[Result]) -> str:
    taken = {other.student.casefold() for other in results}
    name, number = r.person or r.shown, r.sender.rpartition(":")[2]
    namesakes = {other.sender for other in results if (other.shown, other.lab) == (name, r.lab)}
    if len(namesakes) > 1 and not (r.person or r.account):
        taken.add(name.casefold())
    names = [name, f"{name} ({number})", f"{name} ({r.sender})"]
    return next(name for name in names if name.casefold() not in taken)


def _decide(r: Result, said: str, results: Sequence[Result], roll: Class) -> None:
    """Follow a decision, which is an id on the class list, a row's name, or the id typed in one."""
    named = [other for other in results if other.student]
    if person := roll.by_id.get(id_key(said)):
        rows = [other for other in named if other.person == person.id]
    else:
        rows = [other for other in named if other.student.casefold() == said.casefold()]
        rows = rows or [o for o in named if not o.doubt and id_key(o.student_id) == id_key(said)]
    r.person = person.id if person else next((other.person for other in rows if other.person), "")
    r.student, r.basis, r.doubt = rows[0].student if rows else r.person or said, _DECIDED, ""
    if roll.people and not (person or rows):
        r.doubt = f"Your decision, {said}, is not on the class list."


def flag_copies(results: Sequence[Result]) -> None:
    """Flag what students share. A person marks whatever was done on a classmate's sample."""
    sharers = defaultdict(list)
    for result in results:
        if key := id_key(result.student_id):
            sharers["id", result.lab, key].append(result)
        owners = [o for o in results if o.basis and key in (id_key(o.student), id_key(o.person))]
        rivals = [o for o in owners if o.lab == result.lab or (o.person and result.person)]
        if key and any(rival.student != result.student for rival in rivals):
            result.problems.append("The id in this notebook belongs to another student.")
            for question in (question for question in result.questions if question.own_sample):
                question.mark, question.message = None, "This must be done on your own sample."
        for question in result.questions:
            if question.written and len(text := id_key(question.answer)) >= _LONG_ANSWER:
                sharers[f"answer to {question.name}", result.lab, text].append(result)
    for (what, _, _), several in sharers.items():
        for result in several:
            if others := sorted({other.student for other in several} - {result.student}):
                more = f" and {len(others) - 3} more" if len(others) > 3 else ""
                result.flags.append(f"Same {what} as {', '.join(others[:3])}{more}.")
