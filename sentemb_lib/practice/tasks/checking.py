"""Run a reader's functions, and say in words what happened. Nothing that they raise escapes."""

import copy
import io
import traceback
from collections.abc import Callable, Mapping
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from .fixtures import UnreadableTextError
from .task import Case, Function, Task, TaskSet

_SHOWN, _FLOOD = 4000, 2_000_000  # characters of output
_MOST_LINES = 6
_NOT_THE_READERS = (str(Path(__file__).parent), str(Path(np.__file__).parent), "<string>")


@dataclass(frozen=True)
class Report:
    """Whether all went well, in words too, with what the code printed and any picture in HTML."""

    passed: bool
    message: str
    printed: str = ""
    picture: str = ""
    unanswered: bool = False

    def __str__(self) -> str:
        return self.message + (f"\n\nYour code printed:\n{self.printed}" if self.printed else "")


class _Flood(BaseException):  # so that a reader's "except Exception" lets it through
    pass


class _Printer(io.StringIO):
    total = 0

    def write(self, text: str) -> int:
        super().write(text[: max(_SHOWN - self.total, 0)])
        self.total += len(text) + 10  # so that a flood of empty lines ends soon too
        if self.total > _FLOOD:
            raise _Flood
        return len(text)


@dataclass(frozen=True)
class Outcome:
    """What a call returned or raised, and what it printed."""

    value: Any
    error: BaseException | None
    printed: str

    @property
    def trouble(self) -> str:
        """The error in words, under the reader's own lines."""
        error = self.error
        if isinstance(error, _Flood):
            return "Your code was stopped, since it printed too much. Is there an endless loop?"
        if isinstance(error, KeyboardInterrupt):
            return "Interrupted."
        if isinstance(error, SyntaxError):
            line = (error.text or "").strip()
            return f"Line {error.lineno}: {line}\n{type(error).__name__}: {error.msg}"
        frames = traceback.extract_tb(error.__traceback__ if error else None)
        own = [f for f in frames if not f.filename.startswith(_NOT_THE_READERS) and f.line]
        places = dict.fromkeys(f"Line {f.lineno}, in {f.name}: {f.line}" for f in own)
        lines = [*places, f"{type(error).__name__}: {str(error)[:500]}"]
        if isinstance(error, ImportError):
            lines.append("Only NumPy and the standard library are needed.")
        return "\n".join(lines)


def attempt(work: Callable[[], Any]) -> Outcome:
    """Call a function, keeping the start of what it prints."""
    printer, value, error = _Printer(), None, None
    try:
        with redirect_stdout(printer), redirect_stderr(printer), np.errstate(all="ignore"):
            value = work()
    except BaseException as raised:  # exit() and an interrupt are answered in words too
        error = raised
    printed = printer.getvalue()
    if printer.total > _SHOWN:
        printed += "\n[and more]"
    return Outcome(value, error, printed)


def _call(function: Function, case: Case) -> tuple[Outcome, Case]:
    given = copy.deepcopy(case)
    return attempt(lambda: _real(function(*given))), given


def _real(value: Any) -> Any:
    """Drop an imaginary part of zero, which ``np.linalg.eig`` gives even to a real answer."""
    if type(value) in (tuple, list):
        return type(value)(map(_real, value))
    if _is_complex(value) and np.allclose(value.imag, 0):
        return value.real
    return value


def _is_complex(value: Any) -> bool:
    return isinstance(value, complex | np.number | np.ndarray) and np.iscomplexobj(value)


def _real_only(name: str, function: Function) -> Function:
    """Wrap a reader's function, so that no score or picture is made of complex numbers."""

    def call(*arguments: Any, **options: Any) -> Any:
        value = _real(function(*arguments, **options))
        if _is_complex(value):
            raise ValueError(f"{name} returned complex numbers.")
        return value

    return call


def check(task: Task, function: Any) -> Report:
    """Compare a function with the solution on each case, and describe the first that differs."""
    if not callable(function):
        return Report(False, f"Not yet. Define a function called {task.name}.", unanswered=True)
    printed = []
    for case in task.cases():
        (yours, after), right = _call(function, case), _call(task.solution, case)[0].value
        printed.append(yours.printed)
        if yours.value is ... or (yours.value is None and not yours.error):
            empty = f"Not yet. {task.name} returns nothing. Give your answer after `return`."
            return Report(False, empty, yours.printed, unanswered=True)
        if isinstance(yours.error, _Flood | KeyboardInterrupt):
            return Report(False, yours.trouble, yours.printed)
        pairs = list(zip(task.arguments, case, after, strict=True))
        if yours.error:
            why = [yours.trouble]
        elif not _same(yours.value, right, task.up_to_sign):
            why = [_shown("yours", yours.value), _shown("right", right)]
            if _shape(yours.value) != _shape(right):
                why.insert(0, f"Yours is {_shape(yours.value)}, but it should be {_shape(right)}.")
        elif changed := [name for name, old, new in pairs if not _same(new, old)]:
            why = [f"The answer is right, but your code changed {changed[0]}. Work on a copy."]
        else:
            continue
        plainly = "Your code raised an error." if yours.error else "Here is a case that goes wrong."
        opening = "Not yet. " + (_advice(task, case, yours) or plainly)
        inputs = [_shown(name, value) for name, value, _ in pairs]
        lines = [opening, "", *why, "", "The inputs were:", *inputs]
        return Report(False, "\n".join(lines), yours.printed)
    return Report(True, f"Right. {task.name} passes all {len(printed)} cases.", printed[0])


def _advice(task: Task, case: Case, yours: Outcome) -> str:
    """Name the usual mistake, if there is one, that behaves on this case as the reader's did."""
    right = _call(task.solution, case)[0].value
    for mistake in task.mistakes:
        theirs = _call(task.with_mistake(mistake), case)[0]
        if theirs.error or yours.error:
            if repr(theirs.error) == repr(yours.error):
                return mistake.advice
        elif _same(yours.value, theirs.value, task.up_to_sign) and not _same(theirs.value, right):
            return mistake.advice
    return ""


def _same(yours: Any, right: Any, up_to_sign: bool = False) -> bool:
    if isinstance(right, dict):
        return yours.keys() == right.keys() and all(_same(yours[k], right[k]) for k in right)
    if isinstance(right, tuple | list):
        several = isinstance(yours, tuple | list | np.ndarray) and np.iterable(yours)
        return several and len(yours) == len(right) and all(map(_same, yours, right))
    if isinstance(right, str | set):
        return bool(yours == right)
    try:
        a, b = np.asarray(yours, complex), np.asarray(right, float)
    except (TypeError, ValueError, OverflowError):
        return False
    signs = [1, -1] if up_to_sign else [1]
    return a.shape == b.shape and any(np.allclose(a, s * b, 1e-4, 1e-6, True) for s in signs)


def _shape(value: Any) -> str:
    if isinstance(value, tuple):
        return f"a tuple of {len(value)}"
    if isinstance(value, np.ndarray) and value.ndim:
        return f"an array of shape {value.shape}"
    return "one number" if isinstance(value, int | float | np.number) else type(value).__name__


def _shown(name: str, value: Any) -> str:
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return "\n".join(_shown(f'{name}["{key}"]', part) for key, part in value.items())
    if isinstance(value, tuple) and 0 < len(value) < 5:
        return "\n".join(_shown(f"{name}[{i}]", part) for i, part in enumerate(value))
    if isinstance(value, np.ndarray):
        options: Any = {"precision": 4, "suppress_small": True, "threshold": 60, "separator": ", "}
        return f"{name} = {np.array2string(value, prefix=f'{name} = ', **options)}"
    text = f"{value:.6g}" if isinstance(value, float | np.number) else repr(value)
    return f"{name} = {text[:300]}"


def run_final_task(
    chapter: TaskSet, functions: Mapping[str, Any], fixture: dict[str, Any], text: str
) -> Report:
    """Run whatever the reader has written, right or not, on the real data in the fixture."""
    score, draw = chapter.score, chapter.draw
    if score is None or draw is None:
        raise ValueError("This chapter has no final task.")
    different = []
    for name, task in chapter.tasks.items():
        report = check(task, functions.get(name))
        if report.unanswered:
            return Report(
                False, f"Not yet. Write {name} first, since this runs your own functions."
            )
        if not report.passed:
            different.append(name)
    lines = [line for line in text.splitlines() if line.strip()]
    if not 1 <= len(lines) <= _MOST_LINES:
        return Report(False, f"Type from 1 to {_MOST_LINES} sentences, one on each line.")
    yours = SimpleNamespace(**{name: _real_only(name, functions[name]) for name in chapter.tasks})
    outcome = attempt(lambda: (draw(yours, fixture, lines), score(yours, fixture)))
    if isinstance(outcome.error, UnreadableTextError):
        return Report(False, str(outcome.error))
    picture, said = outcome.value or ("", [outcome.trouble])
    if different:
        said = [
            *said,
            f"These differ from the book's, as their checks show: {', '.join(different)}.",
        ]
    return Report(not (outcome.error or different), "\n".join(said), outcome.printed, picture)
