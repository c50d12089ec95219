"""A made-up class of 30 goes from hand-out to gradebook, by the commands that the guide gives."""

import base64
import re
import shlex
import shutil
import zipfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from types import SimpleNamespace

import nbformat
import pytest
from classroom import RIGHT, SOURCE, TOOLS, attempt, cell, edit, numbered, rows, worksheet, zipped

from sentemb_book.cli import main
from sentemb_book.course.labs import authoring
from sentemb_book.course.labs.lab import Lab
from sentemb_book.pages import ROOT

GUIDE = (ROOT / "course" / "marking.md").read_text(encoding="utf-8")
COMMANDS = [shlex.split(line)[1:] for line in re.findall(r"(?m)^sentemb (?:course|mark) .*", GUIDE)]
NAMES = {n: f"Student {chr(64 + n) if n < 27 else 'Z' * (n - 25)}" for n in range(1, 31)}
NAMES |= {1: "Sam Lee", 2: "Sam Lee", 3: "=Zoë Ní Mhurchú", 21: "Kim Roy", 22: "Kim Roy"}
PHOTO = base64.b64encode(b"a photograph").decode()
WRONG = "def double(x):\n    return 0"
# In the second lab, the second task needs the first.
SECOND = numbered(2).replace("size(STUDENT_ID), len(", "double(size(STUDENT_ID)), 2 * len(")


def sent(lab, n, typed=None, **cells):
    """Return student n's notebook. Each writes an answer of their own."""
    mark = "2" * (lab.name == "lab2-next")
    answers = RIGHT | {"why": f"Because of {n}."} | cells
    answers = {name + mark: source for name, source in answers.items()}
    return attempt(lab, f"s{n:02}" if typed is None else typed, answers)


def moodle(n, ticket, name=None):
    return f"{name or NAMES[n]}_{ticket}_assignsubmission_file/work.ipynb"


def canvas(n, file, late=""):
    return f"{''.join(NAMES[n].lower().split()[::-1])}_{late}{700 + n}_{file}_work.ipynb"


def run(command, **changes):
    with redirect_stdout(said := StringIO()), redirect_stderr(said):
        assert main([changes.get(word, word) for word in command]) == 0, said.getvalue()
    return said.getvalue()


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    """Students 1 to 20 use Moodle, which is blind in lab 2, and the rest use Canvas."""
    folder, (write, mark, mark_with_list) = tmp_path_factory.mktemp("term"), COMMANDS[:3]
    sources = shutil.copytree(authoring.FOLDER / "parts", folder / "sources" / "parts").parent
    (sources / "parts" / "tools.py").write_text(TOOLS, encoding="utf-8")
    (sources / "lab1-tiny.md").write_text(SOURCE, encoding="utf-8")
    (sources / "lab2-next.md").write_text(SECOND, encoding="utf-8")
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setattr(authoring, "FOLDER", sources)
        run(write)
        one, two = (
            Lab(name, None, nbformat.read(folder / "my-course" / "students" / f"{name}.ipynb", 4))
            for name in ("lab1-tiny", "lab2-next")
        )
        first = {moodle(n, 100 + n): sent(one, n) for n in range(1, 20) if n != 2}
        first |= {canvas(n, 5000 + n): sent(one, n, double=WRONG) for n in range(21, 31)}
        for c in first[moodle(4, 104)].cells:
            c.metadata = {}
            del c["id"]
        pip = f"%pip install nothing\n!python -c \"open({str(folder / 'ran')!r}, 'w')\"".replace(
            "\\\\", "/"
        )
        first[moodle(5, 105)].cells.insert(2, nbformat.v4.new_code_cell(pip))
        cell(first[moodle(6, 106)], "why").update(
            source="![proof](attachment:proof.png)", attachments={"proof.png": {"image/png": PHOTO}}
        )
        first[moodle(7, 107)] = sent(one, 7, typed="")
        (folder / "first.zip").write_bytes(zipped(first))
        said = [run(mark, submissions="first.zip")]
        out = folder / "my-course" / "instructor" / "marks"
        edit(out / "written.csv", lambda row: {"mark": "3,5", "comment": "Good."})

        late = {
            moodle(2, 102): sent(one, 2, double=WRONG),
            canvas(23, 6000, "LATE_"): sent(one, 23),
        }
        (folder / "late.zip").write_bytes(zipped(late))
        said += [run(mark, submissions="late.zip"), run(mark, submissions="first.zip")]

        second = {moodle(n, 300 - n, "Participant"): sent(two, n) for n in range(1, 20) if n != 8}
        second[moodle(9, 291, "Participant")] = sent(two, 9, double="raise NotImplementedError()")
        second[moodle(11, 289, "Participant")] = sent(two, 10)  # copied, id and all
        second["s08-lab2-next.ipynb"] = sent(two, 8)  # by e-mail
        second |= {f"anon_aB3{n}_70{n}_work.ipynb": sent(two, n, double=WRONG) for n in (21, 22)}
        second["LATE_anon_aB321_8000_work.ipynb"] = sent(two, 21)
        (folder / "second.zip").write_bytes(zipped(second))
        listed = "".join(f"s{n:02},{NAMES[n]},{n}@class.test\n" for n in NAMES)
        (folder / "class.csv").write_text(f"ID number,Full name,Email\n{listed}", encoding="utf-8")
        for name, base, step in [("Grades-1.csv", 100, 1), ("Grades-2.csv", 300, -1)]:
            people = {base + step * n: (NAMES[n], f"{n}@class.test") for n in range(1, 21)}
            mark_with_list.append(worksheet(folder / name, people))
        said += [run(mark_with_list, submissions="second.zip")]
        doubts = {r["sender"]: r["doubt"] for r in rows(out / "matches.csv") if r["doubt"]}

        edit(out / "matches.csv", lambda row: {"decision": row["typed_id"] if row["doubt"] else ""})
        edit(out / "written.csv", lambda r: {"mark": r["mark"] or (0 if "test" in r["key"] else 2)})
        edit(out / "written.csv", lambda row: {"recheck": ""})
        edit(out / "gradebook.csv", lambda row: {"notes": "Mine."})
        said += [run(mark, submissions="second.zip")]
    book = {row["id"]: row for row in rows(out / "gradebook.csv")}
    return SimpleNamespace(folder=folder, out=out, said=said, doubts=doubts, book=book)


def test_the_gradebook_has_each_student_once_with_their_own_marks(term):
    wanted = {n: ["8.5", "7"] for n in range(1, 20)} | {n: ["6.5", ""] for n in range(21, 31)}
    wanted |= {2: ["5", "7"], 20: ["", ""], 21: ["6.5", "7"], 22: ["6.5", "5"], 23: ["8.5", ""]}
    wanted |= {9: ["8.5", "5"]}  # a blank first task costs its own two marks, and no more
    wanted |= {11: ["8.5", "4"]}  # nothing for the task that was done on a classmate's sample
    assert len(rows(term.out / "gradebook.csv")) == 30
    found = {int(id_[1:]): [row["lab1-tiny"], row["lab2-next"]] for id_, row in term.book.items()}
    assert found == wanted
    assert term.book["s03"]["name"] == "'=Zoë Ní Mhurchú"


def test_doubts_are_listed_and_not_merged_until_they_are_settled(term):
    assert term.doubts.keys() == {"canvas:lab2-next:aB321", "canvas:lab2-next:aB322"}
    assert "grading worksheet" in term.said[0] and "held back" in term.said[3]
    assert not any(row["doubt"] for row in rows(term.out / "matches.csv"))
    problems = {row["file"]: row["problems"] for row in rows(term.out / "marks.csv")}
    assert "Same id as" in problems[f"second.zip/{moodle(11, 289, 'Participant')}"]


def test_every_change_is_announced_and_no_entry_is_lost(term):
    assert re.findall("Warning: .*", term.said[1]) == [
        f"Warning: lab1-tiny of wstudent_723: late.zip/{canvas(23, 6000, 'LATE_')} replaces "
        f"first.zip/{canvas(23, 5023)}. Its code earns 5, where the other's earned 3."
    ]
    assert "Warning" not in term.said[2]  # the old download undid nothing
    assert "now belongs to" in term.said[4] and "matches no submission" not in term.said[4]
    assert "replaces" in (term.out / "changes.txt").read_text(encoding="utf-8")
    assert "Mine." in (term.out / "gradebook-kept-1.csv").read_text(encoding="utf-8")


def test_nothing_is_installed_and_a_photograph_shows(term):
    assert not (term.folder / "ran").exists()
    [page] = (term.out / "feedback").glob("student-f-*")
    for path in (page, term.out / "written.html"):
        assert f'<img src="data:image/png;base64,{PHOTO}"' in path.read_text(encoding="utf-8")


def test_moodle_gets_a_worksheet_and_feedback_in_its_own_folders(term):
    sheet = rows(term.out / "upload" / "lab2-next-moodle.csv")
    assert {"Identifier", "Grade", "Last modified (grade)"} <= sheet[0].keys()
    grades = {row["Identifier"]: row["Grade"] for row in sheet}
    assert (len(grades), grades["Participant 291"], grades["Participant 299"]) == (19, "5", "7")
    with zipfile.ZipFile(term.out / "upload" / "lab1-tiny-moodle-feedback.zip") as archive:
        assert len(archive.namelist()) == 19
        page = archive.read("Sam Lee_102_assignsubmission_file/feedback.html").decode()
    assert "5 out of 9" in page and "Because of 2." in page and "lab2" not in page


def test_canvas_gets_its_columns_and_feedback_under_each_files_name(term):
    points, *sheet = rows(term.out / "upload" / "lab1-tiny-canvas.csv")
    assert [*points] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "lab1-tiny"]
    assert (points["Student"], points["lab1-tiny"]) == ("Points Possible", "9")
    assert {row["ID"]: row["lab1-tiny"] for row in sheet}["723"] == "94.444444%" and len(
        sheet
    ) == 10
    with zipfile.ZipFile(term.out / "upload" / "lab2-next-canvas-feedback.zip") as archive:
        notebook = nbformat.reads(archive.read("LATE_anon_aB321_8000_work.ipynb").decode(), 4)
    assert notebook.cells[0].source.startswith("lab2-next: 7 out of 9")
