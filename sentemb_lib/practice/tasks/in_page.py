"""The Python end of a practice page: a request in JSON, and a report in JSON."""

import base64
import json
import linecache
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from .checking import Outcome, Report, attempt, check, run_final_task
from .fixtures import thaw
from .task import TaskSet, task_set

_fixture: dict[str, Any] = {}


def load_fixture(part: str) -> None:
    """Take one part of the fixture in base64, or the site's vocabulary in JSON."""
    if not part.startswith("{"):
        _fixture.update(thaw(base64.b64decode(part)))
        return
    words = json.loads(part)
    scales = np.array(words["table"]["scales"], np.float32)[:, None]
    levels = np.frombuffer(base64.b64decode(words["table"]["bytes"]), np.int8)
    _fixture.update(units=words["units"], table=levels.reshape(len(scales), -1) * scales)


def answer(request: str) -> str:
    """Check the last task that has ``code``, or run the final task on all of it and a ``text``."""
    asked = json.loads(request)
    chapter, code = task_set(asked["chapter"]), asked["code"]
    report = _run_all(chapter, code, asked["text"]) if "text" in asked else _check(chapter, code)
    return json.dumps(asdict(report))


def _check(chapter: TaskSet, code: Mapping[str, str]) -> Report:
    """Lend the reader's earlier helpers, but the book's earlier tasks: one slip fails one task."""
    order = list(chapter.tasks)
    name = max(code, key=order.index)
    known: dict[str, Any] = {}
    notes = []
    for earlier in order[: order.index(name)]:
        known, outcome = _define(earlier, code.get(earlier, ""), known)
        known = known | {earlier: chapter.tasks[earlier].solution}
        if outcome.error:
            notes.append(f"The code for {earlier} has an error, so its helpers may be missing.")
    names, outcome = _define(name, code[name], known)
    if outcome.error:
        report = _undefined(name, outcome)
    else:
        report = check(chapter.tasks[name], names.get(name))
        report = replace(report, printed=outcome.printed + report.printed)
    if report.passed or report.unanswered:
        return report
    return replace(report, message="\n\n".join([report.message, *notes]))


def _run_all(chapter: TaskSet, code: Mapping[str, str], text: str) -> Report:
    names: dict[str, Any] = {}
    functions: dict[str, Any] = {}
    for name in chapter.tasks:
        names, outcome = _define(name, code[name], names | functions)
        if outcome.error:
            return _undefined(name, outcome)
        functions[name] = names.get(name)
    return run_final_task(chapter, functions, _fixture, text)


def _undefined(name: str, outcome: Outcome) -> Report:
    return Report(False, f"Not yet. In the code for {name}:\n{outcome.trouble}", outcome.printed)


def _define(name: str, code: str, earlier: dict[str, Any]) -> tuple[dict[str, Any], Outcome]:
    """Run one editor's code, in such a way that a traceback can quote its lines."""
    code, file = code.replace("\N{NO-BREAK SPACE}", " "), f"your {name}"  # a phone may type those
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
    names = {"__name__": "__main__", "np": np, **earlier}
    names.pop(name, None)  # the task's own function must be in its own editor
    return names, attempt(lambda: exec(compile(code, file, "exec"), names))
