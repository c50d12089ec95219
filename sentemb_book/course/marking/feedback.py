"""Each student's feedback page, and the page from which written answers are marked.

nbgrader's own pages show the hidden tests, and load scripts from the network. These need
nothing else, and escape every text.
"""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterator, Sequence

from nbgrader.utils import is_solution

from ...build import runtime
from ...templates import template
from ..labs.lab import Lab, cell_name
from .marks import Question, Result
from .scoring import questions
from .sheets import key


def page_name(student: str) -> str:
    """Return a file name that is this student's alone, and is legal on every system."""
    slug = re.sub(r"[^a-z0-9_]+", "-", student.lower()).strip("-")[:60]
    if slug != student.lower() or re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", slug):
        slug = f"{slug or 'student'}-{hashlib.sha256(student.encode()).hexdigest()[:8]}"
    return f"{slug}.html"


def student_page(results: Sequence[Result]) -> str:
    """Return the feedback on all of one student's labs."""
    return template("feedback.html").render(results=results)


def student_text(result: Result) -> str:
    """Return the feedback on one lab as plain text."""
    lines = [f"{result.lab}: {result.earned():g} out of {result.out_of:g}", *result.problems]
    for q in result.questions:
        lines += ["", f"{q.title}: {q.mark or 0:g} / {q.out_of:g}", *filter(None, [q.message])]
    return "\n".join([*lines, "", result.table]).strip()


def written_page(results: Sequence[Result], labs: Sequence[Lab]) -> str:
    """Return each written question with its rubric, and then everybody's answer to it."""
    return template("written.html").render(
        questions=[asked for lab in labs for asked in _with_rubrics(lab)],
        answers=[(r, q) for r in results for q in r.questions if q.written or q.mark is None],
        mathjax=_mathjax(),
        key=key,
        b64encode=b64encode,
    )


def _mathjax() -> bytes:
    """Return MathJax as one script. At 2 MB, it is only for the marker, who can do without."""
    try:
        paths = {path.name: path for path in runtime.typesetting().values()}
    except OSError as error:
        print(f"{error}\nUntil then, written.html shows formulas as TeX. All else will work.")
        return b""
    parts = [runtime.WHOLE_MATHJAX, "assistive-mml.js"]  # the second is for screen readers
    return b"\n".join(paths[name].read_bytes() for name in parts if name in paths)


def _with_rubrics(lab: Lab) -> Iterator[tuple[str, Question, str, str]]:
    cells = {cell_name(cell): i for i, cell in enumerate(lab.master.cells)}
    for asked in questions(lab):
        before, cell = (lab.master.cells[cells[asked.name] + i] for i in (-1, 0))
        prompt = before.source if is_solution(cell) else ""  # a task is its own question
        model = re.sub(r"=+ BEGIN MARK SCHEME =+", "Rubric:", cell.source)
        model = re.sub(r"=+ END MARK SCHEME =+", "", model)
        yield lab.name, asked, re.split(r"(?m)^#+ .*", prompt)[-1].strip(), model.strip()
