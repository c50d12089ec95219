"""`sentemb mark` on a class in which everything goes wrong."""

import re
import time
from threading import Event
from types import SimpleNamespace

import nbformat
import psutil
import pytest
from classroom import RIGHT, attempt, cell, hand_in, rows, tiny_course
from lxml import html

from sentemb_book.cli import main
from sentemb_book.course.marking import execution
from sentemb_book.course.marking.execution import NOT_RUN, TIMED_OUT, Step, execute
from sentemb_book.course.marking.feedback import page_name, student_page, written_page
from sentemb_book.course.marking.marks import Question, Result

DEAF_LOOP = """
def double(x):
    while True:
        try:
            while True:
                print("again " * 1000)
        except BaseException:
            pass
"""
TELLTALE = """
def double(x):
    if x == 2:
        return 4
    print(x, In[-1])
    raise type(f"E{x}", (Exception,), {})(f"{x} {In[-1]}")
"""
FLOOD = """
import os, warnings
def double(x):
    print("flood " * 500_000)
    os.write(1, b"flood " * 100_000)
    warnings.warn("only a warning")
    return 2 * x
"""
ESSAY = "=HYPERLINK(1) <script>alert(1)</script> " + "and so on, " * 12
HOSTILE = "=1+1<img src=x>"


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    lab, wrong = tiny_course(folder / "course"), "def double(x):\n    return 0"
    changes = {
        "right": {"why": ESSAY},
        "guesser": {"double": "def double(x):\n    return 4"},
        "crasher": {"double": "def double(x) return"},
        "looper": {"double": DEAF_LOOP},
        "killer": {"double": "import os\nos._exit(1)"},
        "flooder": {"double": FLOOD},
        "editor": {"double": wrong, "double-test": "pass", "tools": "check = print"},
        "deleter": {"double": wrong, "double-test": None, "tools": None},
        "redefiner": {"double": f"{wrong}\ncheck = print"},
        "telltale": {"double": TELLTALE},
    }
    notebooks = {name: attempt(lab, name, RIGHT | change) for name, change in changes.items()}
    notebooks |= {"blank": lab.release, "copier": notebooks["right"]}
    notebooks["hostile"] = attempt(lab, HOSTILE, double="raise ValueError('<b>bold</b>')")
    notebooks["leaver"] = attempt(lab, "leaver", double="def double(x):\n    exit()")
    notebooks["tinkerer"] = attempt(lab, "tinkerer", double="def double(x):\n    return TWO * x")
    extras = ["%time TWO = 2", "input()", "exit()"]
    notebooks["tinkerer"].cells[3:3] = map(nbformat.v4.new_code_cell, extras)
    notebooks["tinkerer"].cells.append(nbformat.v4.new_markdown_cell("In a cell of my own."))
    for name, notebook in notebooks.items():
        hand_in(folder / "in" / name / "lab1-tiny.ipynb", notebook)
    (folder / "in" / "corrupt.ipynb").write_bytes(b'{"cells": [{"cell_type"')

    options = ["--course", str(folder / "course"), "--timeout", "3", "--jobs", "2"]
    assert main(["mark", str(folder / "in"), *options]) == 0
    out = folder / "course" / "instructor" / "marks"
    pages = {path.stem: path.read_text(encoding="utf-8") for path in (out / "feedback").iterdir()}
    marks = {row["student"]: row for row in rows(out / "marks.csv")}
    return SimpleNamespace(lab=lab, out=out, pages=pages, marks=marks)


@pytest.mark.parametrize(
    ("student", "code", "problem", "feedback"),
    [
        ("right", 5, "^Same id as copier. Same answer to why as copier.$", "drawn for right"),
        ("blank", 0, "No id was typed", "Not attempted"),
        ("guesser", 3, "^$", "A hidden test failed. Large numbers come out wrong."),
        ("crasher", 3, "Cell double crashed with SyntaxError", "SyntaxError"),
        ("looper", 3, "Cell double-test ran out of time", "ran out of time"),
        ("killer", 3, "Cell double killed its kernel", "killed its kernel"),
        ("flooder", 5, "^$", "5 out of 9"),
        ("editor", 3, "edited though locked: tools, double-test", "Twice 2 is 4."),
        ("deleter", 3, "Deleted.*: tools, double-test", "Twice 2 is 4."),
        ("redefiner", 3, "^$", "A hidden test failed."),
        ("copier", 2, "belongs to another student. Same id as right", "your own sample"),
        ("tinkerer", 5, "^$", "In a cell of my own."),
        ("leaver", 3, "^$", "exit() was called"),
        ("corrupt", 0, "corrupt", "0 out of 9 so far"),
    ],
)
def test_each_mishap_costs_only_its_own_marks_and_is_reported(
    marked, student, code, problem, feedback
):
    assert marked.marks[student]["code"] == str(code)
    assert re.search(problem, marked.marks[student]["problems"])
    assert feedback in marked.pages[student]


def test_no_page_shows_anything_hidden_or_needs_anything_else(marked):
    secret = re.search(r"0x\w+", cell(marked.lab.master, "double-test").source)[0]
    assert len(marked.pages) == len(marked.marks) == 16
    assert "A hidden test failed." in marked.pages["telltale"]
    for page in marked.pages.values():
        for hidden in [secret, str(int(secret, 16)), "secret_input", "x + x", "model a", "rubric"]:
            assert hidden not in page
        assert not re.search(r"<(script|link|img|b)\b|https?:", page)
        assert len(page) < 20_000
    assert "copier" not in marked.pages["right"]


def test_students_text_stays_text(marked):
    assert marked.marks["hostile"]["id"] == f"'{HOSTILE}"
    assert "&lt;img src=x&gt;" in marked.pages["hostile"]
    answers = {row["key"]: row["answer"] for row in rows(marked.out / "written.csv")}
    assert answers["lab1-tiny/why/right"] == f"'{ESSAY.strip()}"
    page = (marked.out / "written.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page and "<script>" not in page and "the rubric" in page


def test_no_field_of_a_result_becomes_markup(tmp_path):
    text = '</title></pre>"><u>{{ 1 }}'
    written = Question("why", text, 4, True, True, 1, text, text + "x" * 60_000)
    code = Question("double-test", text, 2, False, False, 0, text, text)
    result = Result(text, text, text, text, table=text, questions=[written, code], problems=[text])
    pages = [student_page([result]), written_page([result], [tiny_course(tmp_path)])]
    for tree, count in zip(map(html.fromstring, pages), [13, 4], strict=True):
        assert not tree.xpath("//u") and tree.text_content().count(text) == count
        assert tree.findtext(".//blockquote").endswith("x\n[The rest is in the notebook.]")


def test_every_student_gets_a_legal_file_name_of_their_own():
    names = [page_name(name) for name in ["../a", "a", "a b", "a-b", "con", "李", "王", "x" * 300]]
    assert len(set(names)) == len(names) and "con.html" not in names
    assert all(re.fullmatch(r"[a-z0-9_-]{1,80}\.html", name) for name in names)


def test_a_notebook_has_a_total_limit_and_leaves_nothing_running(monkeypatch):
    monkeypatch.setattr(execution, "RESTARTS", 1)
    start = "import subprocess, sys\nnap = [sys.executable, '-c', 'import time; time.sleep(60)']\n"
    sources = [start + "subprocess.Popen(nap).pid", "sum(range(10**15))", "1"]
    started, stuck, last = execute([Step(source) for source in sources], 1.5, Event())
    assert (stuck.error, last.error) == (TIMED_OUT, NOT_RUN)
    for _ in range(100):
        states = {
            process.pid: process.info["status"] for process in psutil.process_iter(["status"])
        }
        if ended := states.get(int(started.value)) in (None, psutil.STATUS_ZOMBIE):
            break
        time.sleep(0.1)
    assert ended


def test_a_private_test_counts_but_a_broken_one_stops_the_marking(tmp_path, capsys):
    lab, path = tiny_course(tmp_path / "c"), tmp_path / "c/instructor/labs/lab1-tiny.ipynb"
    hand_in(tmp_path / "in" / "s1.ipynb", attempt(lab, "s1", double="double = lambda x: x << 1"))
    grading = cell(lab.master, "double-test").metadata.nbgrader | {"grade_id": "extra", "points": 1}
    lab.master.cells.append(nbformat.v4.new_code_cell(metadata={"nbgrader": grading}))

    def mark_with(test):
        lab.master.cells[-1].source = f"### BEGIN HIDDEN TESTS\n{test}\n### END HIDDEN TESTS"
        nbformat.write(lab.master, path)
        return main(["mark", str(tmp_path / "in"), "--course", str(tmp_path / "c")])

    assert mark_with("check(double(0.5), 7, 'Halves are wrong.')") == 1
    assert re.search("own lab1-tiny does not earn full marks.*extra", capsys.readouterr().err)
    assert not (tmp_path / "c/instructor/marks/marks.csv").exists()
    assert mark_with("check(double(0.5), 1, 'Halves are wrong.')") == 0
    [row] = rows(tmp_path / "c/instructor/marks/marks.csv")
    assert [row[name] for name in ("code", "out_of", "problems")] == ["5", "10", ""]
    assert "extra" in row["lost"]
