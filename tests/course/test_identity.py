"""Who is who, and which lab, over several runs of the marker, and what is then uploaded."""

import os
import random
import zipfile

import pytest
from classroom import attempt, edit, hand_in, rows, tiny_course, worksheet, zipped

from sentemb_book.cli import main
from sentemb_book.course.marking import runs
from sentemb_book.course.marking.class_list import read_class
from sentemb_book.course.marking.execution import Outcome

MOODLE = "{}_{}_assignsubmission_file/work.ipynb".format
BRIGHTSPACE = "{}-9 - Al Li - May 1, 2026 900 AM/a.ipynb".format
BLACKBOARD = "{}_attempt_2026-01-31-10-00-00_a.ipynb".format


class Office:
    """A course of three labs, in which all code passes."""

    def __init__(self, folder):
        self.folder, self.out, self.batches = folder, folder / "marks", 0
        self.labs = {n: tiny_course(folder / "c", n) for n in (1, 2, 4)}

    def notebook(self, n, typed, work="# mine"):
        return attempt(self.labs[n], typed, {f"size{n}".rstrip("1"): work})

    def mark(self, files, *options, status=0):
        """Mark a download of {path: (lab, typed id), or bytes}."""
        self.batches += 1
        self.last = self.folder / f"batch{self.batches}"
        for path, what in files.items():
            if isinstance(what, bytes):
                (self.last / path).parent.mkdir(parents=True, exist_ok=True)
                (self.last / path).write_bytes(what)
            else:
                hand_in(self.last / path, self.notebook(*what, f"# {path}"))
        self.again(*options, status=status)

    def again(self, *options, status=0):
        course = ["--course", str(self.folder / "c"), "--out", str(self.out)]
        assert main(["mark", str(self.last), *course, *options]) == status

    def listing(self, text):
        (self.folder / "class.csv").write_text(text, encoding="utf-8")
        return "--class-list", str(self.folder / "class.csv")

    def students(self):
        """Return each student's files."""
        found = {}
        for row in rows(self.out / "marks.csv"):
            found.setdefault(row["student"], []).append(row["file"])
        return sorted(found.values())

    def held(self):
        return sorted(row["file"] for row in rows(self.out / "marks.csv") if row["held"])

    def uploaded(self):
        """Return all that is in any upload, as text."""
        texts = []
        for path in self.out.glob("upload/*.zip"):
            with zipfile.ZipFile(path) as archive:
                texts += [f"{name} {archive.read(name).decode()}" for name in archive.namelist()]
        return " ".join(texts + [p.read_text("utf-8") for p in self.out.glob("upload/*.csv")])

    def grades(self, name, who="Identifier", grade="Grade"):
        return {row[who]: row[grade] for row in rows(self.out / "upload" / name)}


@pytest.fixture
def office(tmp_path, monkeypatch):
    monkeypatch.setattr(runs.Runs, "run", lambda _, lab, steps: [Outcome()] * len(steps))
    return Office(tmp_path)


@pytest.mark.parametrize(
    ("first", "second", "same", "held"),
    [
        ((MOODLE("A Student", 101), 1, "s1"), (MOODLE("A Student", 103), 1, "s3"), False, 2),
        ((MOODLE("A Student", 101), 1, "s1"), (MOODLE("A Student", 207), 4, "s1"), False, 2),
        ((MOODLE("A Student", 101), 1, "s2"), ("s2-lab1-tiny.ipynb", 1, "s2"), False, 1),
        (("s2-lab1-tiny.ipynb", 1, "s2"), ("submitted/S2/lab4/a.ipynb", 4, "s2"), True, 0),
        (("s2-lab1-tiny.ipynb", 1, "s2"), ("lab4 (3).ipynb", 4, "s2"), False, 1),
        (("s2-lab1-tiny.ipynb", 1, "s2"), ("s3/s2-lab1-tiny.ipynb", 1, "s2"), False, 1),
        (("leeann_12_5_a.ipynb", 1, "s1"), ("leeann_LATE_12_9_a.ipynb", 4, ""), True, 0),
        (("leeann_12_5_a.ipynb", 1, "s1"), ("royann_12_9_a.ipynb", 4, ""), True, 0),
        (("leeann_12_5_a.ipynb", 1, "s1"), ("leeann_13_9_a.ipynb", 4, "s1"), False, 0),
        (("lee_2026_03_a.ipynb", 1, "s1"), ("roy_2026_04_a.ipynb", 1, "s2"), False, 2),
        (("शर्माराम_12_5_a.ipynb", 1, "s1"), ("शर्माराम_12_9_b.ipynb", 4, ""), True, 0),
        (("2023lial_12_5_a.ipynb", 1, "s1"), ("2023lial_12_9_b.ipynb", 4, ""), True, 0),
        ((BLACKBOARD("Lab 1_s1"), 1, ""), (BLACKBOARD("Lab 4_s1"), 4, ""), True, 0),
        ((BLACKBOARD("NLP_Week_3_s1"), 1, "s1"), (BLACKBOARD("NLP_Week_5_s1"), 4, "S1"), True, 0),
        ((BLACKBOARD("Lab_12_li"), 1, "12_li"), (BLACKBOARD("Lab_13_li"), 1, "13_li"), False, 0),
        ((BLACKBOARD("Lab_12_li"), 1, ""), (BLACKBOARD("Lab_13_li"), 1, ""), False, 2),
        ((BRIGHTSPACE(1), 1, ""), (BRIGHTSPACE(2), 1, ""), False, 0),
        ((BRIGHTSPACE(1), 1, ""), (BRIGHTSPACE(1), 4, ""), True, 0),
        (("Al Li/a.ipynb", 1, "s1"), ("Al Li/b.ipynb", 4, "s1"), True, 2),
        (("Al Li/a.ipynb", 1, "s1"), ("Al Li/b.ipynb", 1, "s2"), False, 2),
        (("Al Li/a.ipynb", 1, ""), ("Al Li/b.ipynb", 1, ""), False, 2),
    ],
)  # fmt: skip
def test_two_runs(office, first, second, same, held):
    office.mark({first[0]: first[1:]})
    [before] = rows(office.out / "marks.csv")
    office.mark({second[0]: second[1:]})
    apart = sorted([[first[0]], [second[0]]])
    assert office.students() == ([[first[0], second[0]]] if same else apart)
    assert len(office.held()) == held
    after = next(row for row in rows(office.out / "marks.csv") if row["file"] == first[0])
    assert after["student"] == before["student"]
    assert ("out of 9" in office.uploaded()) == (held < 2)


@pytest.mark.parametrize("evidence", ["receipts", "class list"])
def test_blackboards_titles_and_usernames_may_hold_underscores(office, evidence):
    users = ["12_smith", "13_smith", "smith_j"]
    options = office.listing("\n".join(["username", *users])) if evidence == "class list" else ()
    for n, title in [(1, "NLP_Week_3"), (4, "NLP_Week_5")]:
        files = {BLACKBOARD(f"{title}_{user}"): (n, "") for user in users}
        for user in users if evidence == "receipts" else []:
            receipt = f"Name: Al (Alan) Smith ({user})\r\nAssignment: {title}\r\n".encode()
            files[BLACKBOARD(f"{title}_{user}").replace("_a.ipynb", ".txt")] = receipt
        office.mark(files, *options)
    book = [(r["student"], r["total"]) for r in rows(office.out / "gradebook.csv")]
    assert (book, office.held()) == ([(user, "10") for user in users], [])


@pytest.mark.parametrize("order", [1, -1])
def test_an_anonymous_resubmission_replaces_the_first_whichever_is_marked_first(office, order):
    for name in ["anon_aB3kx_5001_a.ipynb", "LATE_anon_aB3kx_5002_a.ipynb"][::order]:
        office.mark({name: (1, "")})
    assert office.students() == [office.held()] == [["LATE_anon_aB3kx_5002_a.ipynb"]]


def test_anonymous_work_takes_its_name_and_keeps_its_marks_when_names_are_shown(office):
    notebook = zipped({"a.ipynb": attempt(office.labs[1], "s1", why="Because.")})
    office.mark({"anon_aB3kx_5001_a.zip": notebook})
    edit(office.out / "written.csv", lambda row: {"mark": "4"})
    office.mark({"leeann_12_5001_a.zip": notebook})
    assert office.students() == [["leeann_12_5001_a.zip/a.ipynb"]]
    assert office.grades("lab1-tiny-canvas.csv", "ID", "lab1-tiny")["12"] == "100%"


@pytest.mark.parametrize(
    ("older", "newer", "known"),
    [
        ("Jan 31, 2026 1159 PM", "Feb 1, 2026 1201 AM", True),
        ("Sep 4, 2026 112 AM", "Sep 4, 2026 1100 AM", True),
        ("5 March 2026 930", "5 March 2026 1812", True),
        ("9 March 2026 9_30 pm", "10 March 2026 8_00 am", True),
        ("2026-03-09 18.12", "2026-03-10 09.30", True),
        ("9 mars 2026 18h12", "10 mars 2026 9h30", False),
        ("09-03-2026 1812", "03-04-2026 0930", False),
        ("2026年3月9日 1812", "2026年3月10日 930", False),
    ],
)
def test_brightspaces_newer_attempt_is_marked_or_else_the_instructor_is_asked(
    office, older, newer, known
):
    old, new = (f"7-9 - Al Li - {date}/a.ipynb" for date in (older, newer))
    office.mark({new: (1, "s1"), old: (1, "s1"), "index.html": b"<html>"})
    [row] = rows(office.out / "marks.csv")
    assert (row["file"], row["held"]) == (new, "") if known else "Delete the other" in row["held"]
    assert bool(office.uploaded()) == known
    (office.last / old).unlink()
    office.again()
    assert (office.students(), office.held()) == ([[new]], [])


def test_of_two_versions_in_one_folder_the_newer_is_marked_and_held_and_a_blank_is_not(office):
    office.mark({"s1/b.ipynb": (1, "s1"), "s1/a.ipynb": (1, "s1")})
    hand_in(office.last / "s1" / "c.ipynb", attempt(office.labs[1], "s1", {}))
    for day, name in enumerate("bac", 1):
        os.utime(office.last / "s1" / f"{name}.ipynb", (86400 * day, 86400 * day))
    office.again()
    assert office.students() == [office.held()] == [["s1/a.ipynb"]]


@pytest.mark.parametrize("layout", [MOODLE("Al Li", 21)[:-10], "lial_7_90_", "s1/"])
def test_a_zip_of_a_whole_folder_counts_only_for_the_lab_that_was_collected(office, layout):
    office.mark({layout.replace("21", "11") + "a.ipynb": (1, "s1")})
    [before] = rows(office.out / "marks.csv")
    folder = {"students/lab1.ipynb": office.notebook(1, "s1", "# changed since")}
    folder |= {"students/lab2.ipynb": office.notebook(2, "s1"), "students/README.md": "Read me."}
    folder |= {"students/lab4.ipynb": office.labs[4].release, "students/sif.ipynb": {"cells": []}}
    office.mark({f"{layout}all.zip": zipped(folder), "s2-lab2.ipynb": (2, "s2")})
    first, *second = sorted(rows(office.out / "marks.csv"), key=lambda row: row["lab"])
    assert first == before and [row["lab"] for row in second] == ["lab2-tiny"] * 2
    assert "lab4" not in office.uploaded()


def test_a_download_whose_lab_is_unclear_is_refused_until_the_instructor_names_it(office, capsys):
    files = {f"s{n}/lab{lab}.ipynb": (lab, f"s{n}") for n in (1, 2) for lab in (1, 2)}
    office.mark(files | {"s3/lab1.ipynb": (1, "s3")}, status=1)
    assert "--lab with lab1-tiny or lab2-tiny" in capsys.readouterr().err
    office.again("--lab", "3", status=1)
    assert "There is no lab '3'" in capsys.readouterr().err and not office.out.exists()
    office.again("--lab", "2")
    marks = [(r["student"], r["lab"], r["unmarked"]) for r in rows(office.out / "marks.csv")]
    assert marks == [("s1", "lab2-tiny", "0"), ("s2", "lab2-tiny", "0"), ("s3", "lab2-tiny", "3")]
    office.again("--lab", "lab1", "lab2-tiny")
    assert len(rows(office.out / "marks.csv")) == 5


def test_the_name_of_a_download_can_say_its_lab_but_not_overrule_its_notebooks(office):
    office.last = office.folder / "NLP-Lab 2-1234.zip"
    office.last.write_bytes(zipped({"s1/a.ipynb": office.notebook(1, "s1")}))
    office.again(status=1)
    office.last.write_bytes(zipped({f"s1/{n}.ipynb": office.notebook(n, "s1") for n in (1, 2)}))
    office.again()
    assert office.students() == [["NLP-Lab 2-1234.zip/s1/2.ipynb"]]


def test_moodles_worksheets_join_labs_with_no_typed_id(office, tmp_path):
    for n, (a, b) in [(1, (11, 12)), (4, (42, 41))]:
        people = {a: ("Al Li", "a@class.test"), b: ("Al Li", "b@class.test")}
        sheet = worksheet(tmp_path / f"Grades-{n}.csv", people)
        office.mark({MOODLE("Al Li", t): (n, "") for t in people}, "--class-list", sheet)
    assert office.students() == [[MOODLE("Al Li", t) for t in two] for two in [(11, 42), (12, 41)]]
    assert [*office.grades("lab1-tiny-moodle.csv")] == ["Participant 11", "Participant 12"]
    assert [*office.grades("lab4-tiny-moodle.csv")] == ["Participant 42", "Participant 41"]


@pytest.mark.parametrize("lists", ["none", "class list", "worksheet"])
def test_a_moodle_groups_number_is_never_uploaded(office, tmp_path, capsys, lists):
    people = {77: ("Al Li", "a@class.test"), 13: ("Bo O'Neil", "b@class.test")}
    options = {
        "none": (),
        "class list": office.listing("email,name\na@class.test,Al Li\nb@class.test,Bo O'Neil"),
        "worksheet": ("--class-list", worksheet(tmp_path / "Grades.csv", people)),
    }[lists]
    group = MOODLE("Group A", 77)
    office.mark({group: (1, "a@class.test"), MOODLE("Bo ONeil", 13): (1, "b@class.test")}, *options)
    assert group in office.held() and group in capsys.readouterr().out
    assert "77" not in office.uploaded()
    assert ("Bo ONeil_13_assignsubmission_file/" in office.uploaded()) == (lists != "none")
    edit(office.out / "matches.csv", lambda r: {"decision": "b@class.test" * ("77" in r["sender"])})
    (office.last / MOODLE("Bo ONeil", 13)).unlink()
    office.again()
    assert "Participant 77" not in office.uploaded()
    assert not any("77" in " ".join(names(path)) for path in office.out.glob("upload/*moodle*.zip"))


def names(path):
    with zipfile.ZipFile(path) as archive:
        return archive.namelist()


@pytest.mark.parametrize("blind", [False, True])
def test_moodle_gets_its_own_worksheet_back_in_its_language_and_to_its_maximum(office, blind):
    head = "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Änderbar;Geändert"
    lines = [head] + [f"Teilnehmer/in{n};Al {n};{n}@class.test;Neu;;100,00;Ja;-" for n in (11, 12)]
    if blind:
        lines = [";".join(line.split(";")[:1] + line.split(";")[3:] + ["-"]) for line in lines]
    name = "Teilnehmerin" if blind else "Al 12"
    office.mark({MOODLE(name, 12): (1, "s1")}, *office.listing("\n".join(lines)))
    [row] = rows(office.out / "upload" / "lab1-tiny-moodle.csv")
    assert (row["ID"], row["Bewertung"], row["Geändert"]) == ("Teilnehmer/in12", "55.56", "-")
    assert [*row] == lines[0].split(";")
    assert names(office.out / "upload" / "lab1-tiny-moodle-feedback.zip") == [
        f"{name}_12_assignsubmission_file/feedback.html"
    ]


def test_work_by_mail_joins_the_worksheet_and_marks_with_no_worksheet_are_reported(office, capsys):
    files = {MOODLE("Al Li", 11): (1, "s1"), "s2-lab1.ipynb": (1, "s2")}
    listed = "id,name,email\ns1,Al Li,a@class.test\ns2,Bo Li,b@class.test"
    office.mark(files, *office.listing(listed))
    assert "lab1-tiny are in no upload" in capsys.readouterr().out
    people = {11: ("Al Li", "a@class.test"), 12: ("Bo Li", "b@class.test")}
    office.again("--class-list", worksheet(office.folder / "Grades.csv", people, "18"))
    assert office.grades("lab1-tiny-moodle.csv") == {"Participant 11": "10", "Participant 12": "10"}
    assert "in no upload" not in capsys.readouterr().out


@pytest.mark.parametrize(
    "path",
    [
        "leeann_12_link.html",
        "leeann_LATE_12_text.html",
        "leeann_12_90_lab1.pdf",
        "leeann_12_90_lab1.ipynb",
    ],
)
def test_what_is_no_notebook_gets_no_zero_until_the_instructor_gives_one(office, path):
    office.mark({path: b"<html>", "royal_13_91_a.ipynb": (1, "s2")})
    assert [*office.grades("lab1-tiny-canvas.csv", "ID", "lab1-tiny")] == ["", "13"]
    assert {row["key"].split("/")[2] for row in rows(office.out / "written.csv")} == {"leeann_12"}
    edit(office.out / "written.csv", lambda row: {"mark": "0"})
    office.again()
    grades = office.grades("lab1-tiny-canvas.csv", "ID", "lab1-tiny")
    assert grades["12"] == "0%" and float(grades["13"][:-1]) == pytest.approx(100 * 5 / 9)


def test_a_typed_id_needs_the_name_to_agree_and_a_decision_must_name_somebody(office):
    files = {"Al Li/a.ipynb": (1, "s1"), "Cy Li/a.ipynb": (1, "s2"), "lab 1.ipynb": (1, "")}
    office.mark(files, *office.listing('id,name\ns1,"Li, Al"\ns2,Bo Li\ns3,Cy Li\n1,Di Li'))
    assert office.held() == ["Cy Li/a.ipynb", "lab 1.ipynb"]
    said = {"Cy Li/a.ipynb": "S3", "lab 1.ipynb": "s33"}
    edit(office.out / "matches.csv", lambda row: {"decision": said.get(row["file"], "")})
    office.again()
    assert office.held() == ["lab 1.ipynb"]
    assert {r["id"]: r["total"] for r in rows(office.out / "gradebook.csv")}["s3"] == "5"


@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_typed_each_number_in_an_upload_has_its_own_folders_mark(office, seed):
    rng, files, written = random.Random(seed), {}, {}
    people = {n: (rng.choice(["Al Li", "Bo Li"]), f"s{n}@class.test") for n in range(10, 18)}
    for n, (name, _) in people.items():
        typed = rng.choice(["", *(address for _, address in people.values())])
        path = MOODLE(rng.choice([name, name, "Group A"]), n)
        written[path] = rng.randrange(5)
        notebook = attempt(office.labs[1], typed, why=str(written[path]))
        files[path.replace("work.ipynb", "a.zip")] = zipped({"work.ipynb": notebook})
    office.mark(files, "--class-list", worksheet(office.folder / "Grades.csv", people))
    edit(office.out / "written.csv", lambda r: {"mark": r["answer"] if "/why/" in r["key"] else 3})
    office.again()
    own = {path: mark for path, mark in written.items() if "Group" not in path}
    wanted = {f"Participant {path.split('_')[1]}": str(5 + mark) for path, mark in own.items()}
    assert office.grades("lab1-tiny-moodle.csv") == wanted


def test_canvass_gradebook_is_a_class_list_and_a_list_of_names_is_not(tmp_path):
    sheet = tmp_path / "list.csv"
    head = "Student;ID;SIS User ID;SIS Login ID;Section\n    Points Possible;;;;\n"
    sheet.write_text(f"{head}Lee, Ann;12;007;alee;A\n", encoding="utf-16")
    [ann] = read_class([sheet]).people
    assert (ann.id, ann.ids) == ("007", {"007", "alee", "canvas:12"})
    for text, cause in [
        ("name\nAl Li\n", "a column of ids"),
        ("id,name\n", "no students"),
        ("```\nid,name\n---,---\n```\n", "no students"),
        ("id,name\n1,A\n1,B\n", "two students"),
    ]:
        sheet.write_text(text, encoding="utf-8")
        with pytest.raises(ValueError, match=cause):
            read_class([sheet])


def test_a_list_that_contradicts_the_others_is_not_kept(office, capsys):
    office.mark({"s1.ipynb": (1, "s1")}, *office.listing("id,email\ns1,a@class.test"))
    (office.folder / "more.csv").write_text("id,email\ns2,a@class.test", encoding="utf-8")
    office.again("--class-list", str(office.folder / "more.csv"), status=1)
    assert "two students" in capsys.readouterr().err
    office.again()


def test_numbered_names_beside_a_constant_column_do_not_make_a_list_a_worksheet(tmp_path):
    lines = ["Student,ID,SIS User ID,SIS Login ID,Section,Lab 1,Points,Score"]
    lines += [f"Student {n},{700 + n},s{n},,A,,20.00,0.00" for n in (1, 2)]
    (tmp_path / "list.csv").write_text("\n".join(lines), encoding="utf-8")
    roll = read_class([tmp_path / "list.csv"])
    assert (roll.worksheets, [person.id for person in roll.people]) == ([], ["s1", "s2"])
