"""`sentemb course`: what students get, and what a second run keeps."""

import ast
import importlib
import io
import re
import shutil
import zipfile

import nbformat
import numpy as np
import pytest
from classroom import cell
from nbgrader.utils import is_solution

from sentemb_book import wheel
from sentemb_book.build import equation_table
from sentemb_book.cli import main
from sentemb_book.course.guide import handouts, website
from sentemb_book.course.labs.authoring import instructor_notebook, lab_sources
from sentemb_book.course.labs.lab import is_test
from sentemb_book.course.marking.scoring import questions
from sentemb_book.course.slides import decks
from sentemb_book.pages import ROOT
from sentemb_lib import datasets

HIDDEN = r"(?s)BEGIN (?:SOLUTION|HIDDEN TESTS)(.*?)### END"


@pytest.fixture
def course(kit, tmp_path):
    return shutil.copytree(kit, tmp_path / "my course")


def write(course, *options):
    return main(["course", "--out", str(course), "--only", "labs", *options])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_students_get_no_solution_hidden_test_rubric_or_seed(kit, labs):
    files = contents(kit / "students")
    assert {path.name for path in files} == {"README.md", wheel.NAME, *(f"{n}.ipynb" for n in labs)}
    with zipfile.ZipFile(io.BytesIO(files.pop(kit / "students" / wheel.NAME))) as archive:
        inside = {name: archive.read(name) for name in archive.namelist()}
    assert "sentemb_lib/sif/model.py" in inside
    assert not any(name.startswith("sentemb_book/_book/course") for name in inside)
    for name in [name for name in inside if name.endswith(".npz")]:  # numbers, with an index
        with np.load(io.BytesIO(inside.pop(name))) as record:
            assert all(record[key].dtype.kind in "biuf" for key in record if key != "checksum")
            inside[f"{name} index"] = record["index"].tobytes()
    packed = b"".join(inside.values()).decode()  # which would fail for an archive inside it
    everything = b"".join(files.values()).decode()
    assert (kit / "instructor/seed.txt").read_text(
        encoding="utf-8"
    ).strip() not in everything + packed
    assert not re.search("BEGIN |MARK SCHEME|PRIVATE_SEED|0x[0-9a-f]{16}", everything)
    for name, lab in labs.items():
        given = nbformat.read(kit / "students" / f"{name}.ipynb", 4)
        shown = "\n".join(cell.source for cell in given.cells)
        secrets = []
        for original in lab.master.cells:
            secrets += re.findall(HIDDEN, original.source)
            if is_solution(original) and original.cell_type == "markdown":
                secrets.append(original.source)
        lines = [line.strip() for text in secrets for line in text.splitlines()]
        lines = [line for line in lines if len(line) > 30]
        assert len(secrets) == 2 * sum(map(is_test, lab.master.cells)) + 2 and len(lines) > 30
        assert [line for line in lines if line in shown] == []
        # A line or two of a solution is common NumPy, but no block of one is in the wheel.
        for text in secrets:
            own = [line.strip() for line in text.splitlines() if len(line.strip()) > 30]
            assert 2 * sum(line in packed for line in own) <= len(own)
        assert "install_library()" in given.cells[0].source
        assert cell(given, "student-id").source == 'STUDENT_ID = ""'
        assert not any(cell.get("outputs") for cell in given.cells)


def test_each_lab_is_worth_what_its_headings_say(labs):
    assert len(labs) == 5
    for lab in labs.values():
        text = "\n".join(cell.source for cell in lab.release.cells if cell.cell_type == "markdown")
        stated = [int(marks) for marks in re.findall(r"(?m)^## .*\((\d+) marks", text)]
        assert stated == [question.out_of for question in questions(lab)]
        assert sum(stated) == 20
        assert sum(q.out_of for q in questions(lab) if not q.written) == 14
        assert [q.title for q in questions(lab) if q.own_sample] == [
            "Question 2: read your results"
        ]
        assert not re.search(r":::|\{(eq|cite|ref)|<!--|\+\+\+", text)


def test_a_core_takes_about_an_hour_and_ends_in_a_picture_and_its_question(labs):
    for lab in labs.values():
        text = "\n".join(cell.source for cell in lab.release.cells if cell.cell_type == "markdown")
        *core, extension, _ = re.findall(r"(?m)^## (.*)", text)
        minutes = [int(re.search(r"(\d+) minutes\)$", heading)[1]) for heading in core]
        assert 55 <= sum(minutes) <= 65
        assert re.fullmatch(r"Extension: .* \(2 marks, 20 minutes\)", extension)
        picture = cell(lab.release, "picture")
        assert re.search(r"figures\.(projection|attention_heatmap)\(", picture.source)
        question = lab.release.cells[lab.release.cells.index(picture) + 1].source
        assert question.startswith(f"## {core[-1]}") and "picture" in question


def test_labs_import_only_public_names(labs):
    api = (ROOT / "chapters" / "api.md").read_text(encoding="utf-8")
    public = set(re.findall(r":: (sentemb_lib[\w.]*)", api))
    for module in re.findall(r"automodule:: (\S+)", api):
        names = getattr(importlib.import_module(module), "__all__", [])
        public |= {f"{module}.{name}" for name in names}
    for row in equation_table.rows():
        module = row.file.removesuffix(".py").replace("/", ".")
        public.add(f"sentemb_lib.{module}.{row.function}")
    code = [c.source for lab in labs.values() for c in lab.master.cells if c.cell_type == "code"]
    used = {
        f"{node.module}.{name.name}"
        for node in ast.walk(ast.parse("\n".join(code)))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("sentemb")
        for name in node.names
    }
    assert used and used <= public


def test_the_seed_decides_the_hidden_data_and_every_sample():
    def drawn(seed):
        notebook, tools = instructor_notebook(lab_sources()[0], seed), {}
        exec(cell(notebook, "tools").source, tools)
        samples = [tools["own_rng"](name).random() for name in ["s1", " S1", "s2"]]
        return samples, {cell.source for cell in notebook.cells if is_test(cell)}

    (samples, tests), (other_samples, other_tests) = drawn("one"), drawn("two")
    assert drawn("one") == (samples, tests)
    assert samples[0] == samples[1] != samples[2]
    assert set(samples).isdisjoint(other_samples) and tests.isdisjoint(other_tests)


def test_a_second_run_keeps_every_edit_and_passes_on_only_the_visible_ones(course, capsys):
    path = course / "instructor/labs/lab1-sif.ipynb"
    master = nbformat.read(path, 4)
    master.cells[1].source += "\n\nDue on Friday."
    test = cell(master, "sif-share-test")
    test.source = test.source.replace("### END HIDDEN", "assert private_test\n### END HIDDEN")
    test.outputs = [nbformat.v4.new_output("stream", text="private_output")]
    nbformat.write(master, path)
    (course / "students/README.md").write_text("Hand in at the office.", encoding="utf-8")
    (course / "instructor/marks").mkdir()
    (course / "instructor/marks/written.csv").write_text("key,mark\n", encoding="utf-8")
    before = contents(course)

    assert write(course) == 0
    changed = {path.name for path, content in contents(course).items() if before[path] != content}
    assert changed == {"lab1-sif.ipynb", ".handed-out.json"} and before[path] == path.read_bytes()
    given = (course / "students/lab1-sif.ipynb").read_text(encoding="utf-8")
    assert "Due on Friday." in given and "private_" not in given
    assert "Kept your edited" in capsys.readouterr().out


def test_another_seed_is_refused(course, capsys):
    before = contents(course)
    assert write(course, "--seed", "a different phrase") == 1
    assert "already has another seed" in capsys.readouterr().err
    assert contents(course) == before


def test_a_broken_edit_is_named_and_reaches_no_student(course, capsys):
    path = course / "instructor/labs/lab2-paragraph.ipynb"
    path.write_bytes(path.read_bytes().replace(b"### END HIDDEN TESTS", b"", 1))
    before = contents(course)
    assert write(course) == 1
    assert re.search("lab2-paragraph.ipynb .* No end hidden tests", capsys.readouterr().err)
    assert contents(course) == before


def test_the_slides_come_last_so_a_missing_pandoc_costs_nothing_else(
    kit, tmp_path, monkeypatch, capsys
):
    calls = []

    def no_pandoc(folder):
        calls.append(folder)
        raise OSError("pandoc is missing")

    monkeypatch.setattr(website, "write", calls.append)
    monkeypatch.setattr(handouts, "write", calls.append)
    monkeypatch.setattr(decks, "write", no_pandoc)
    assert main(["course", "--out", str(tmp_path)]) == 1
    assert "pandoc" in capsys.readouterr().err
    assert calls == [tmp_path / "website", tmp_path, tmp_path / "instructor" / "slides"]
    assert len(list((tmp_path / "students").glob("*.ipynb"))) == 5
    assert re.fullmatch(r"[0-9a-f]{32}\n", (tmp_path / "instructor/seed.txt").read_text("utf-8"))


def test_a_whole_course_fetches_the_labs_data_even_if_no_page_has_to_run(tmp_path, monkeypatch):
    fetched = []
    monkeypatch.setattr(datasets, "fetch", lambda *names: fetched.append(names))
    for part in (handouts, decks, website):
        monkeypatch.setattr(part, "write", lambda folder: None)
    assert main(["course", "--out", str(tmp_path)]) == 0
    assert fetched == [()]  # with no names, it fetches everything
