"""Mark one notebook, and word its feedback so that nothing hidden gets into it.

The student's cells and the visible checks all run first. Only then do the hidden tests enter
the process, and nothing that it prints or raises from then on is shown.
"""

import ast
import builtins
import re
from collections.abc import Callable, Sequence

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from ... import syntax
from ..labs.lab import PICTURE, RESULTS, STUDENT_ID, TOOLS, Lab, cell_name, is_test, is_written
from .added_code import statements
from .execution import DIED, NOT_RUN, TIMED_OUT, Outcome, Step
from .handed_in import Cell, printable
from .marks import Question, Result
from .rebuilding import Rebuilt

_CARRIED = "This is right, once the earlier tasks that it needs are. You are not charged twice."
_STOPPED = {
    TIMED_OUT: "ran out of time, and was stopped",
    DIED: "killed its kernel",
    NOT_RUN: "was not run, because the notebook had used up its restarts",
}


def questions(lab: Lab) -> list[Question]:
    """Return the lab's graded cells, with no marks. Each takes the heading above it as a title."""
    found, title, own_sample, is_drawn = [], "", False, False
    for cell in lab.master.cells:
        name = cell_name(cell)
        if cell.cell_type == "code":
            is_drawn |= name == PICTURE
            own_sample |= name not in (STUDENT_ID, TOOLS) and "STUDENT_ID" in cell.source
        elif not is_solution(cell) and (headings := re.findall(r"(?m)^#+ (.+)", cell.source)):
            title = re.sub(r"\$| \(\d.*\)$", "", headings[-1])
        if is_test(cell) or is_written(cell):
            out_of = float(cell.metadata.nbgrader.points)
            is_extension = is_drawn and is_test(cell)  # its checks have data of their own
            is_own = own_sample and not is_extension
            found.append(Question(name, title or name, out_of, is_written(cell), is_own))
    return found


def score(
    result: Result, cells: Sequence[Cell], lab: Lab, run: Callable[[list[Step]], list[Outcome]]
) -> None:
    """Fill in a result's questions, its table, its figures and its problems."""
    rebuilt = Rebuilt(cells, lab, result.student_id or result.shown)
    tests = {cell_name(cell): cell for cell in lab.master.cells if is_test(cell)}
    place = {cell.name: i for i, cell in enumerate(rebuilt.code)}
    seen, hidden = _outcomes(rebuilt.code, tests, run)
    failed: dict[str, str] = {}  # the instructor's code for each task that has failed

    result.problems += rebuilt.problems + _mishaps(rebuilt.code, seen, tests)
    shown = [seen[place[name]] for name in (RESULTS, PICTURE) if name in place]
    result.table = printable("".join(outcome.printed for outcome in shown))
    if PICTURE in place:
        result.figures = seen[place[PICTURE]].figures
    result.unplaced, result.pictures = _joined(rebuilt.unplaced)
    result.questions = questions(lab)
    by_name, answer = {question.name: question for question in result.questions}, ""
    for cell in lab.master.cells:
        name = cell_name(cell)
        answer = name if is_solution(cell) else answer
        if (question := by_name.get(name)) is None:
            continue
        parts = rebuilt.answers.get(name if question.written else answer, [])
        question.answer, question.pictures = _joined(parts)
        if question.written:
            waits = question.answer or result.unplaced or not is_solution(cell)
            question.mark = None if waits else 0
            question.message = "" if question.answer else "Nothing is in this answer's place."
            continue
        question.mark = _grade(question.out_of, hidden[name])
        if hidden[name].error and question.answer and failed.keys() - {answer}:
            # With the solutions in the process, nothing that it says may be shown.
            lent = []
            for one in rebuilt.code:  # a solution runs just after the answer, and so replaces it
                lent.append(one)
                if one.name in failed and one.name != answer:
                    lent.append(Cell("", "code", failed[one.name]))
            if not (again := _outcomes(lent, tests, run)[1][name]).error:
                question.mark, question.message = _grade(question.out_of, again), _CARRIED
                continue
        if hidden[name].error and answer not in ("", STUDENT_ID):
            failed[answer] = next(c.source for c in lab.master.cells if cell_name(c) == answer)
        if hidden[name].error and answer in rebuilt.contested:
            question.mark = None
            result.flags.append(f"{name} fails, but an added cell has another version of its code.")
        if (visible := seen[place[name]]).error:
            # If the answer's own cell failed, the check's error is only a symptom.
            cause = seen[place[answer]] if answer in place else visible
            question.message = _explained(cause if cause.error else visible)
        elif hidden[name].error:
            question.message = _hint(hidden[name], cell.source)
            if hidden[name].error in _STOPPED:
                result.problems.append(f"The hidden test {name} {_STOPPED[hidden[name].error]}.")


def _joined(cells: Sequence[Cell]) -> tuple[str, list[str]]:
    texts = filter(None, (cell.source.strip() for cell in cells))
    return "\n\n".join(texts), [picture for cell in cells for picture in cell.pictures]


def _outcomes(
    code: Sequence[Cell], tests: dict[str, NotebookNode], run: Callable[[list[Step]], list[Outcome]]
) -> tuple[list[Outcome], dict[str, Outcome]]:
    """Return what became of each cell, and then of each hidden test.

    A hidden test starts from the names that its visible checks saw, and from fresh tools.
    """
    steps = [Step(cell.source, keep=cell.name, draws=cell.name == PICTURE) for cell in code]
    tools = "".join(cell.source for cell in code if cell.name == TOOLS)
    checks = {cell.name: i for i, cell in enumerate(code) if cell.name in tests}
    for name, i in checks.items():
        steps += [Step(tools, resume=name), Step(tests[name].source, needs=i)]
    outcomes = run(steps)
    return outcomes[: len(code)], dict(zip(checks, outcomes[len(code) + 1 :: 2], strict=True))


def _grade(most: float, outcome: Outcome) -> float:
    """As in nbgrader, a test that ends in a number gives that much partial credit."""
    if outcome.error:
        return 0
    return outcome.value if outcome.value is not None and 0 <= outcome.value <= most else most


def _explained(outcome: Outcome) -> str:
    if outcome.error in _STOPPED:
        return f"This {_STOPPED[outcome.error]}."
    if outcome.error == "NotImplementedError":
        return "Not attempted, or it needs an earlier task that was not."
    start = "" if outcome.error == "AssertionError" and outcome.message else f"{outcome.error}: "
    return printable(start + outcome.message)


def _hint(outcome: Outcome, source: str) -> str:
    """Say why a hidden test failed, in no words but the test's own sentences."""
    if outcome.error in _STOPPED:
        return f"A hidden test {_STOPPED[outcome.error]}."
    nodes = [node for one in statements(source) for node in ast.walk(syntax.parse(one.source))]
    texts = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    hints = [text for text in texts if " " in text and text.endswith((".", "?", "!"))]
    if hints := [text for text in dict.fromkeys(hints) if text in outcome.message]:
        return f"A hidden test failed. {' '.join(hints[:2])}"
    if outcome.error != "AssertionError" and outcome.error in vars(builtins):
        return f"A hidden test failed, with {outcome.error}."
    return "A hidden test failed."


def _mishaps(
    code: Sequence[Cell], outcomes: Sequence[Outcome], tests: dict[str, NotebookNode]
) -> list[str]:
    """Report loops, deaths, and the first crash outside a check."""
    found, crashed = [], False
    for cell, outcome in zip(code, outcomes, strict=True):
        where = f"Cell {cell.name}" if cell.name else "An added cell"
        if outcome.error in _STOPPED:
            found.append(f"{where} {_STOPPED[outcome.error]}.")
            if outcome.error == NOT_RUN:
                break
        elif outcome.error and cell.name not in tests:
            # Later errors may only follow from the first, or from a task that was left blank.
            if not crashed and outcome.error != "NotImplementedError":
                reason = printable(f"{outcome.error}: {outcome.message}").partition("\n")[0]
                found.append(f"{where} crashed with {reason[:200].rstrip(' :.')}.")
            crashed = True
    return list(dict.fromkeys(found))
