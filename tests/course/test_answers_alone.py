"""A mark depends on the answers alone, and work in the wrong place is shown to the instructor."""

import base64
import io
import random
from threading import Event

import nbformat
import pytest
from bs4 import BeautifulSoup
from classroom import RIGHT, attempt, cell, edit, hand_in, rows, tiny_course
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell
from PIL import Image

from sentemb_book.cli import main
from sentemb_book.course.labs.lab import read_labs
from sentemb_book.course.marking.execution import TIMED_OUT, Step, execute
from sentemb_book.course.marking.handed_in import read_cells, typed_id, with_lab
from sentemb_book.course.marking.rebuilding import Rebuilt

SCRATCH = [
    "double = None",
    "def size(text):\n    return 0",
    "del check",
    "len = 3",
    "x = 1 / 0",
    "STUDENT_ID = 'somebody else'",
    "check.__code__ = (lambda: 0).__code__",
    "import builtins\nbuiltins.len = None",
    "%reset -f",
    "while True:\n    pass",
    "exit()",
    "this is not Python",
]


@pytest.fixture
def lab(tmp_path):
    return tiny_course(tmp_path / "c")


@pytest.fixture
def mark(tmp_path):
    def mark(*options, **notebooks):
        for name, notebook in notebooks.items():
            hand_in(tmp_path / "in" / f"{name}.ipynb", notebook)
        assert main(["mark", str(tmp_path / "in"), "--course", str(tmp_path / "c"), *options]) == 0
        return {row["student"]: row for row in rows(mark.out / "marks.csv")}

    mark.out = tmp_path / "c" / "instructor" / "marks"
    return mark


def add(notebook, after, *cells):
    place = notebook.cells.index(cell(notebook, after)) + 1
    notebook.cells[place:place] = [new_code_cell(c) if isinstance(c, str) else c for c in cells]
    return notebook


def code_that_runs(notebook, lab):
    _, cells = with_lab(read_cells(nbformat.writes(notebook).encode()), [lab])
    return [one.source for one in Rebuilt(cells, lab, typed_id(cells)).code]


@pytest.mark.parametrize("seed", range(20))
def test_no_scratch_cell_is_run_wherever_it_is(lab, seed):
    rng, notebook = random.Random(seed), attempt(lab, "s1")
    clean = code_that_runs(notebook, lab)
    for source in rng.sample(SCRATCH, 4):
        notebook.cells.insert(rng.randint(0, len(notebook.cells)), new_code_cell(source))
    assert code_that_runs(notebook, lab) == clean


def test_what_an_answer_needs_is_run_and_nothing_beside_it(lab, mark):
    def helped(name, body, after, *cells):
        return add(attempt(lab, name, double=f"def double(x):\n    return {body}"), after, *cells)

    notebooks = {
        "mixed": helped("mixed", "math.prod([x, 2])", "tools", "import math\ncheck = 0\nexit()"),
        "chain": helped("chain", "twice(x)", "tools", "N = 2", "def twice(y):\n    return N * y"),
        "table": helped("table", "T[0] * x", "tools", "T = []\nfor n in [2]:\n    T.append(n)"),
        "below": helped("below", "twice(x)", "why", "twice = lambda y: 2 * y", "twice = None"),
        "reused": add(helped("reused", "N * x", "tools", "N = 2"), "double", "N = 'x'"),
        "star": helped("star", "mul(2, x)", "tools", "from operator import *"),
        "moved": add(attempt(lab, "moved", {"size": RIGHT["size"]}), "why", RIGHT["double"]),
        # Its helper has the name of one of the hidden test's variables.
        "clash": helped("clash", "secret_input * x", "tools", "secret_input = 2"),
        # The later answer takes the name of the earlier one's helper.
        "later": helped("later", "N * x", "tools", "N = 2"),
        "copied": attempt(lab, "copied"),
    }
    cell(notebooks["later"], "size").source += "\nN = 3"
    duplicate = cell(notebooks["copied"], "double") | {"source": "double = None", "id": "copy"}
    notebooks["copied"].cells.append(duplicate)
    found = {name: (row["code"], row["problems"]) for name, row in mark(**notebooks).items()}
    assert found == dict.fromkeys(notebooks, ("5", ""))


def test_work_outside_its_cell_is_shown_and_waits_for_a_mark(lab, mark):
    path, closing = mark.out.parent / "labs" / "lab1-tiny.ipynb", new_markdown_cell("Hand it in.")
    lab.master.cells.append(closing)
    nbformat.write(lab.master, path)
    [lab] = read_labs(path.parents[2])
    notebooks = {name: attempt(lab, name) for name in ["asked", "last", "raw", "comment", "blank"]}
    notebooks["asked"].cells[-3].source += " Words of asked."
    notebooks["last"].cells.append(new_markdown_cell("Words of last."))
    notebooks["raw"].cells.insert(0, new_raw_cell("Words of raw."))
    cell(notebooks["comment"], "results").source += "\n# Words of comment."
    notebooks["second"] = attempt(lab, "second", double="def double(x):\n    return 0")
    add(notebooks["second"], "double", "def double(x):\n    return 2 * x  # Words of second.")
    notebooks["text"] = attempt(lab, "text", {"size": RIGHT["size"]})
    add(notebooks["text"], "tools", new_markdown_cell(f"Words of text.\n{RIGHT['double']}"))
    marks = mark(**notebooks)
    page = (mark.out / "written.html").read_text(encoding="utf-8")
    waiting = {row["key"]: row["answer"] for row in rows(mark.out / "written.csv")}
    assert marks.pop("blank")["unmarked"] == "0"
    for name in marks:
        assert f"Words of {name}." in page
        assert f"Words of {name}." in waiting[f"lab1-tiny/why/{name}"]
    assert {"lab1-tiny/double-test/second", "lab1-tiny/double-test/text"} <= waiting.keys()
    assert "another version" in marks["second"]["problems"]
    assert b"last.html" not in (mark.out / "upload/lab1-tiny-other-feedback.zip").read_bytes()


def test_an_nbgrader_task_is_marked_by_hand(lab, mark):
    grading = {"schema_version": 3, "grade_id": "style", "points": 2, "task": True}
    grading |= {"grade": False, "solution": False, "locked": True}
    text = "## Be tidy\n=== BEGIN MARK SCHEME ===\nThe secret of tidiness.\n=== END MARK SCHEME ==="
    lab.master.cells.append(new_markdown_cell(text, metadata={"nbgrader": grading}))
    nbformat.write(lab.master, mark.out.parent / "labs" / "lab1-tiny.ipynb")
    [revised] = read_labs(mark.out.parents[1])
    after = add(attempt(revised, "after"), "style", new_markdown_cell("I was tidy."))
    marks = mark(before=attempt(lab, "before"), after=after)
    assert [(row["out_of"], row["unmarked"]) for row in marks.values()] == [("11", "1")] * 2
    page = (mark.out / "written.html").read_text(encoding="utf-8")
    assert "I was tidy." in page and "The secret of tidiness." in page
    edit(mark.out / "written.csv", lambda row: {"mark": "1.5"})
    assert [row["total"] for row in mark().values()] == ["6.5"] * 2
    assert "secret of" not in (mark.out / "feedback" / "after.html").read_text(encoding="utf-8")


DRAWING = """
from sentemb_lib.figures.picture import new_figure
figure = new_figure(double(1), 1, "none")
print("a caption")
figure
"""


def test_a_students_own_picture_is_beside_their_answer_and_its_failure_costs_nothing(
    lab, mark, tmp_path
):
    grading = cell(lab.master, "results").metadata.nbgrader | {"grade_id": "picture"}
    picture = new_code_cell(DRAWING, id="picture", metadata={"nbgrader": grading})
    lab.master.cells.insert(-2, picture)
    nbformat.write(lab.master, tmp_path / "c/instructor/labs/lab1-tiny.ipynb")
    [lab] = read_labs(tmp_path / "c")
    at_one = {"wide": "3", "broken": "1 / 0", "dying": "os._exit(1)"}  # only the picture asks
    code = "import os\ndef double(x):\n    return {} if x == 1 else 2 * x"
    answers = {name: code.format(value) for name, value in at_one.items()}
    marks = mark(**{n: attempt(lab, n, double=a, why=f"I am {n}.") for n, a in answers.items()})
    assert [row["code"] for row in marks.values()] == ["5"] * 3

    page = BeautifulSoup((mark.out / "written.html").read_bytes(), "html.parser")
    sections = {section.blockquote.text: section for section in page.select("section")}
    [image] = sections["I am wide."].select("img")
    png = base64.b64decode(image["src"].removeprefix("data:image/png;base64,"))
    assert Image.open(io.BytesIO(png)).size == (300, 100)
    assert "a caption" in sections["I am wide."].text
    assert image["src"] in (mark.out / "feedback" / "wide.html").read_text(encoding="utf-8")
    for name in ["broken", "dying"]:
        assert "drew no picture" in sections[f"I am {name}."].text


def test_students_code_sees_none_of_the_instructors_environment(lab, mark, monkeypatch, tmp_path):
    for name in ["SOME_TOKEN", "HF_TOKEN", "USER", "HOME"]:
        monkeypatch.setenv(name, str(tmp_path / "private"))
    nosy = "import os\nraise ValueError(os.path.expanduser('~'), dict(os.environ))"
    mark(s1=attempt(lab, "s1", double=nosy))
    assert "MPLBACKEND" in (mark.out / "feedback" / "s1.html").read_text(encoding="utf-8")
    files = [path for path in mark.out.rglob("*") if path.is_file()]
    assert not [path for path in files if b"private&#39;" in path.read_bytes()]
    assert not [path for path in files if b"private'" in path.read_bytes()]


@pytest.mark.parametrize("trouble", ["sum(range(10**15))", "os._exit(1)", "raise MemoryError"])
def test_a_run_that_the_machine_may_have_spoiled_is_run_again(lab, mark, tmp_path, trouble):
    (busy := tmp_path / "busy").touch()
    answer = f"import os\nif os.path.exists({str(busy)!r}):\n    {trouble}\n{RIGHT['double']}"
    assert mark("--timeout", "2", s1=attempt(lab, "s1", double=answer))["s1"]["code"] == "3"
    busy.unlink()
    assert mark("--timeout", "2")["s1"]["code"] == "5"


def test_waiting_for_the_processor_does_not_count_but_waiting_for_ever_is_stopped():
    steps = [Step("import time; time.sleep(1.5)"), Step("time.sleep(600)")]
    assert [outcome.error for outcome in execute(steps, 1, Event())] == ["", TIMED_OUT]
