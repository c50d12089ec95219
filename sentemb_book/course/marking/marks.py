"""What marking found for one student and one lab, and the record that keeps it between runs."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from sentemb_lib._support.atomic import write_text


@dataclass
class Question:
    """One graded cell. Its ``mark`` is None while a written answer waits for a person."""

    name: str
    title: str
    out_of: float
    written: bool
    own_sample: bool
    mark: float | None = 0
    message: str = ""
    answer: str = ""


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
    questions: list[Question] = field(default_factory=list)
    #: The student sees the problems. The flags name classmates, and are for the instructor.
    problems: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    def earned(self, written: bool | None = None) -> float:
        """Return the marks so far: all of them, or those of one kind."""
        return sum(q.mark or 0 for q in self.questions if written in (None, q.written))

    @property
    def out_of(self) -> float:
        return sum(question.out_of for question in self.questions)

    @property
    def unmarked(self) -> int:
        return sum(question.mark is None for question in self.questions)


def load_results(path: Path) -> list[Result]:
    """Return the results of earlier runs."""
    if not path.exists():
        return []
    try:
        return [
            Result(**entry | {"questions": [Question(**q) for q in entry["questions"]]})
            for entry in json.loads(path.read_bytes())
        ]
    except (KeyError, TypeError, ValueError):
        raise ValueError(
            f"{path} is damaged. Delete it, and mark each folder again. Written marks are safe."
        ) from None


def save_results(path: Path, results: list[Result]) -> None:
    """Record the results for later runs."""
    write_text(path, json.dumps([asdict(result) for result in results]))


def merged(earlier: list[Result], new: list[Result]) -> list[Result]:
    """Add this run to the earlier ones, so that late work and later labs join one table."""
    spelling = {result.student.casefold(): result.student for result in earlier}
    for result in new:
        result.student = spelling.setdefault(result.student.casefold(), result.student)
    replaced = {(result.student, result.lab) for result in new}
    folders, digests = {result.folder for result in new}, {result.digest for result in new}

    def stands(old: Result) -> bool:
        # In a folder that was read again, a file may have been renamed, repaired or removed.
        moved = old.folder in folders and (not old.digest or old.digest in digests)
        return (old.student, old.lab) not in replaced and not (
            moved and (old.digest or not old.lab)
        )

    return sorted([*filter(stands, earlier), *new], key=lambda r: (r.student.casefold(), r.lab))
