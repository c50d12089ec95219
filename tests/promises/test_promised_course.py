"""A course folder from a release keeps its seed, its notebooks, and every mark and entry.

In each ``course.zip`` the instructor has edited the first lab and added one of their own. Student
A handed in the first in ``week1`` and the other in ``week2``. Both are marked, with comments, an
overruled test, a column of the instructor's, and one answer that still waits.

Of version 0.1.0, commit 54be739 made ``course.zip``, and 421f75b ``course-with-five-labs.zip``.
"""

import re
import shutil
import zipfile

import nbformat
import pytest
from bs4 import BeautifulSoup
from releases import COURSES, HERE, sheet

from sentemb_book.cli import main

MARKS = "course/instructor/marks"


@pytest.fixture(params=COURSES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def term(request, tmp_path):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path / "term")
    return tmp_path / "term"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def cells(path):
    return [(cell.id, cell.source) for cell in nbformat.read(path, 4).cells]


def write(term, *options):
    return main(["course", "--out", str(term / "course"), "--only", "labs", *options])


def mark(term, week):
    return main(["mark", str(term / week), "--course", str(term / "course")])


def words(path):
    return " ".join(BeautifulSoup(path.read_bytes(), "html.parser").body.get_text(" ").split())


def check_that_marking_again_changes_nothing(term, week):
    marks = term / MARKS
    before = {name: sheet(marks / name) for name in ("marks.csv", "written.csv")}
    [page] = (marks / "feedback").iterdir()
    assert mark(term, week) == 0
    for name, old in before.items():  # a later release may add columns
        assert [{key: row.get(key) for key in old[0]} for row in sheet(marks / name)] == old
    assert [row["total"] for row in before["marks.csv"]] == ["16.5", "6"]
    assert list((marks / "feedback").iterdir()) == [page]
    feedback, written = words(page), words(marks / "written.html")
    for row in before["written.csv"]:
        for column in ("comment", "answer", "results"):
            assert " ".join(row[column].split()) in feedback, (row["key"], column)
    assert "My answer to sif-findings" in written
    assert "drew no picture" not in feedback + written  # these labs never asked for one


def test_writing_the_course_again_keeps_all_that_is_the_instructors(term):
    before = contents(term / "course")
    handed_out = {path: cells(path) for path in (term / "course" / "students").glob("*.ipynb")}
    assert write(term) == 0
    after = contents(term / "course")
    ours = r"README\.md|instructor/\.handed-out\.json|students/.*\.ipynb"
    changed = [name for name in before if after.get(name) != before[name]]
    assert [name for name in changed if not re.fullmatch(ours, name)] == []
    assert {path: cells(path) for path in handed_out} == handed_out


def test_an_edit_still_reaches_the_students_copy(term):
    """So the release's record of what it handed out is still understood."""
    path = term / "course/instructor/labs/lab1-sif.ipynb"
    path.write_bytes(path.read_bytes().replace(b"Due on Friday.", b"Due on Monday."))
    assert write(term) == 0
    assert b"Due on Monday." in (term / "course/students/lab1-sif.ipynb").read_bytes()


def test_the_seed_stands_and_draws_the_same_samples(term, capsys):
    seed = (term / "course/instructor/seed.txt").read_text(encoding="utf-8").strip()
    assert write(term, "--seed", "some other private phrase") == 1
    assert "seed" in capsys.readouterr().err

    path = term / "course/instructor/labs/lab2-paragraph.ipynb"
    key = re.compile(r'CLASS_KEY = \\"(\w+)')
    [released] = key.findall(path.read_text(encoding="utf-8"))
    path.unlink()
    assert write(term, "--seed", seed) == 0
    assert key.findall(path.read_text(encoding="utf-8")) == [released]


def test_marking_again_keeps_every_mark_and_entry(term):
    """The first week's work is not read again, so its marks must come from the stored results."""
    check_that_marking_again_changes_nothing(term, "week2")


def test_a_new_mark_joins_the_old_ones(term):
    path = term / MARKS / "written.csv"
    waiting = b'"lab1-sif/sif-findings/Student A","3",""'
    path.write_bytes(path.read_bytes().replace(waiting, waiting[:-2] + b"2"))
    assert mark(term, "week2") == 0
    totals = [(row["total"], row["unmarked"]) for row in sheet(term / MARKS / "marks.csv")]
    assert totals == [("18.5", "0"), ("6", "0")]


@pytest.mark.book
def test_a_released_lab_runs_again_to_the_same_marks(term, scratch_home):
    before = sheet(term / MARKS / "marks.csv")
    shutil.rmtree(term / MARKS / ".state" / "runs")
    assert mark(term, "week1") == 0
    assert [{k: row[k] for k in before[0]} for row in sheet(term / MARKS / "marks.csv")] == before


@pytest.mark.book
def test_a_lab_that_has_since_been_replaced_is_still_marked_as_it_was_set(term, scratch_home):
    """The last lab of each release: writing the course again must not put today's in its place."""
    name = max(path.name for path in (term / "course/instructor/labs").glob("lab*.ipynb"))
    answers = dict(cells(term / "course/instructor/labs" / name))
    notebook = nbformat.read(term / "course/students" / name, 4)
    for cell in notebook.cells:
        if cell.metadata.nbgrader.solution and cell.cell_type == "code":
            cell.source = answers[cell.id]
    (term / "week3" / "Student B").mkdir(parents=True)
    nbformat.write(notebook, term / "week3" / "Student B" / name)
    before = sheet(term / MARKS / "marks.csv")
    assert write(term) == 0 and mark(term, "week3") == 0
    *kept, new = sheet(term / MARKS / "marks.csv")
    assert [{key: row[key] for key in before[0]} for row in kept] == before
    assert (new["student"], new["code"], new["problems"]) == ("Student B", "14", "")


@pytest.fixture
def listed(tmp_path):
    """A course that commit 421f75b marked, with a class list, a worksheet and a decision.

    Each week's zip has work from Moodle and from Canvas. One folder is a group's, and one is blind.
    """
    with zipfile.ZipFile(HERE / "v0.1.0" / "course-with-class-lists.zip") as archive:
        archive.extractall(tmp_path / "term")
    return tmp_path / "term"


@pytest.mark.parametrize("weeks", [["week1.zip"], ["week2.zip", "week1.zip", "week2.zip"]])
def test_a_course_with_class_lists_keeps_its_rows_marks_and_decisions(listed, weeks, capsys):
    marks = listed / MARKS
    before = {name: sheet(marks / name) for name in ("marks.csv", "written.csv", "gradebook.csv")}
    for week in weeks:
        assert mark(listed, week) == 0
    assert "Warning" not in capsys.readouterr().err
    for name, old in before.items():
        columns = [column for column in old[0] if column != "notes"]
        now = [[row[column] for column in columns] for row in sheet(marks / name)]
        assert now == [[row[column] for column in columns] for row in old]
    assert [row["mark"] for row in before["written.csv"] if not row["mark"]] == []

    held = [row["file"].split("/")[1] for row in sheet(marks / "marks.csv") if row["held"]]
    assert held == ["Group A_77_assignsubmission_file", "Participant_201_assignsubmission_file"]
    grades = {r["Identifier"]: r["Grade"] for r in sheet(marks / "upload/lab1-tiny-moodle.csv")}
    assert grades == {"Participant 101": "8.5", "Participant 102": "6"}
    assert not list(marks.glob("upload/lab2-tiny-moodle*"))  # outdated, so they cannot be sent
