"""What marking found for one student and one lab, and the record that keeps it between runs."""

import json
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Question:
    """One graded cell. Its ``mark`` is None while it waits for a person."""

    name: str
    title: str
    out_of: float
    written: bool
    own_sample: bool
    mark: float | None = 0
    message: str = ""
    answer: str = ""
    pictures: list[str] = field(default_factory=list)


@dataclass
class Result:
    """A marked submission. ``table`` is what the student's experiment printed."""

    student: str
    lab: str
    student_id: str
    file: str
    folder: str = ""
    digest: str = ""
    table: str = ""
    #: What the experiment drew, as PNG files in base64. None if the lab has no picture.
    figures: list[str] | None = None
    questions: list[Question] = field(default_factory=list)
    #: The student sees the problems. The flags name classmates, and are for the instructor.
    problems: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    #: What the student wrote outside any answer, and its pictures.
    unplaced: str = ""
    pictures: list[str] = field(default_factory=list)
    #: What the path says. An ``account`` is an id that lasts from lab to lab.
    sender: str = ""
    account: str = ""
    name: str = ""
    shown: str = ""
    path: str = ""
    order: float = 0
    #: The class list's id for the student, and why the file is taken for theirs.
    person: str = ""
    basis: str = ""
    #: Questions for the instructor: whose file this is, and whether it is the one to mark.
    doubt: str = ""
    query: str = ""
    #: The digests of the older files that this one replaced.
    replaces: list[str] = field(default_factory=list)

    def earned(self, written: bool | None = None) -> float:
        """Return the marks so far: all of them, or those of one kind."""
        return sum(q.mark or 0 for q in self.questions if written in (None, q.written))

    @property
    def platform(self) -> str:
        """Such as "moodle", or for a plain path, "id" or "name"."""
        return self.sender.partition(":")[0]

    @property
    def participant(self) -> str:
        """The number in a Moodle path, in the form that a class list keeps it."""
        return f"moodle:{self.sender.rpartition(':')[2]}" if self.platform == "moodle" else ""

    @property
    def out_of(self) -> float:
        return sum(question.out_of for question in self.questions)

    @property
    def unmarked(self) -> int:
        return sum(question.mark is None for question in self.questions)

    @property
    def held(self) -> str:
        """What the instructor must settle before this is in any upload, besides its marks."""
        return f"{self.doubt} {self.query}".strip()


def load_results(path: Path) -> list[Result]:
    """Return the results of earlier runs."""
    if not path.exists():
        return []
    try:
        entries = json.loads(path.read_bytes())
        for entry in entries:
            entry["questions"] = [Question(**question) for question in entry["questions"]]
            entry.pop("borrowed", None)  # which version 0.1.0 kept
        return [Result(**entry) for entry in entries]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise ValueError(
            f"{path} is damaged. Delete it, and mark each folder again. Written marks are safe."
        ) from None


def standing(earlier: list[Result], new: list[Result], decisions: dict[str, str]) -> list[Result]:
    """Drop the earlier results that were read again. The same path keeps its row and decision."""
    senders, kept = {result.sender for result in new}, []
    for old in earlier:
        again = [r for r in new if (r.lab, r.digest) == (old.lab, old.digest)]
        if same := next((r for r in again if r.file == old.file), None):
            same.student, same.basis, same.replaces = old.student, old.basis, old.replaces
            if old.sender in decisions:  # its path may now be read differently
                decisions.setdefault(same.sender, decisions[old.sender])
            continue
        reread = any(r.folder == old.folder and old.lab in ("", r.lab) for r in new)
        renamed = again and old.sender not in senders and (reread or old.shown == "anonymous")
        if not (renamed if old.digest else reread):
            kept.append(old)
    return kept


def merged(earlier: list[Result], new: list[Result]) -> list[Result]:
    """Keep one result for each student and lab, so that late work and later labs join one table."""
    kept: dict[tuple[str, str], Result] = {}
    for result in [*earlier, *new]:
        old = kept.get(place := (result.student, result.lab or result.file), result)
        work = [[question.answer for question in r.questions] for r in (result, old)]
        if any(work[0]) != any(work[1]):  # a blank file replaces nothing
            is_older = any(work[1])
        elif result.sender == old.sender and result.order and old.order not in (0, result.order):
            is_older = result.order < old.order
        elif old in new and work[0] != work[1]:
            result.query = f"Is this the file to mark, or {old.file}? Delete the other."
            kept[place] = result
            continue
        else:  # marking an old download again must not undo a later one
            is_older = old in new or (result.digest in old.replaces and result.folder != old.folder)
        kept[place] = winner = old if is_older else result
        replaced = {*result.replaces, *old.replaces, result.digest, old.digest}
        winner.replaces = sorted(replaced - {winner.digest, ""})
    return sorted(kept.values(), key=lambda r: (r.student.casefold(), r.lab))
