"""Whose notebook is whose, in the layouts that instructors are given."""

import json
import re

import pytest
from classroom import attempt, cell, hand_in, tiny_course, zipped

from sentemb_book.course.marking import submissions
from sentemb_book.course.marking.handed_in import read_cells, typed_id
from sentemb_book.course.marking.rebuilding import Rebuilt
from sentemb_book.course.marking.submissions import find_submissions


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    return tiny_course(tmp_path_factory.mktemp("course"))


def results(source, lab):
    return [one.result for one in find_submissions(source, [lab])]


@pytest.mark.parametrize(
    ("layout", "name"),
    [
        ("{id}.ipynb", "{id}"),
        ("{name}-lab1-tiny.ipynb", "{id}"),
        ("Lab 1_{id} (2).ipynb", "{id}"),
        ("{name} {id} my answers.ipynb.txt", "{id}"),
        ("lab1-tiny-Copy{n}.ipynb", "{id}"),
        ("{name}/anything.ipynb", "{name}"),
        ("submitted/{name}/lab1-tiny/lab1-tiny.ipynb", "{name}"),
        ("Tuesday group/{name}/lab1.ipynb", "{name}"),
        ("{name} Ní Mhurchú_123{n}_assignsubmission_file_/lab1.ipynb", "{name} Ní Mhurchú"),
        ("Same Name_123{n}_assignsubmission_file/lab1.ipynb", "Same Name"),
        ("{name}_LATE_4{n}_9876_lab1-tiny.ipynb", "{name}_4{n}"),
        ("Week 1_{name}_attempt_2026-01-31-10-00-00_work.ipynb", "{name}"),
        ("12{n}-456 - {name} - Jan 31, 2026 1000 AM - lab1.ipynb", "{name}"),
    ],
)
@pytest.mark.parametrize("as_zip", [False, True])
def test_layouts(lab, tmp_path, layout, name, as_zip):
    people = [{"name": "ada", "id": "s01", "n": 1}, {"name": "bo", "id": "s02", "n": 2}]
    files = {layout.format(**who): attempt(lab, who["id"]) for who in people}
    files |= {f"{junk}/x.ipynb": lab.release for junk in (".ipynb_checkpoints", "__MACOSX")}
    source = tmp_path / ("CS_101_2026_work.zip" if as_zip else "download")
    if as_zip:
        source.write_bytes(zipped({path: json.dumps(content) for path, content in files.items()}))
    else:
        for path, content in files.items():
            hand_in(source / path, content)
    found = [(r.student_id, r.shown, r.problems) for r in results(source, lab)]
    assert sorted(found) == [(who["id"], name.format(**who), []) for who in people]


def test_what_cannot_be_marked_is_reported(lab, tmp_path, monkeypatch):
    monkeypatch.setattr(submissions, "MOST_BYTES", 50_000)
    good = json.dumps(attempt(lab, ""))
    files = {
        "zipper.zip": (zipped({"../../work/lab1.ipynb": good}), None),
        "windows.ipynb": (good.encode("utf-16"), None),
        "empty.ipynb": (b"", "corrupt"),
        "list.ipynb": (b'{"cells": [1, null]}', "corrupt"),
        "deep.ipynb": (b"[" * 40_000, "corrupt"),
        "torn.zip": (zipped({"lab1.ipynb": good})[:200], "corrupt"),
        "huge.zip": (zipped({"lab1.ipynb": " " * 60_000}), "is over"),
        "chapter.ipynb": (b'{"cells": []}', "no answer cell from any lab"),
        "printer.pdf": (b"%PDF", "No notebook"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "absent").mkdir()
    found = {result.shown: result for result in results(tmp_path, lab)}
    assert found.pop("absent").problems == ["No notebook was handed in."]
    assert len(found) == len(files)
    for name, (_, problem) in files.items():
        one = found[name.split(".")[0]]
        assert problem in one.problems[0] if problem else one.digest and not one.problems


def test_students_with_no_id_stay_apart_and_a_stray_notebook_is_only_mentioned(lab, tmp_path):
    for name in ["ada", "bo"]:
        hand_in(tmp_path / "week one" / name / "lab1.ipynb", attempt(lab, ""))
    hand_in(tmp_path / "week one" / "bo" / "notes.ipynb", {"cells": []})
    ada, bo = sorted(results(tmp_path, lab), key=lambda result: result.shown)
    assert (ada.shown, ada.flags, bo.shown) == ("ada", [], "bo")
    assert bo.digest and "notes.ipynb" in bo.flags[0]


def test_a_folder_with_no_notebook_is_an_error(lab, tmp_path):
    with pytest.raises(ValueError, match="holds no notebook"):
        find_submissions(tmp_path, [lab])
    with pytest.raises(FileNotFoundError, match="no folder or file"):
        find_submissions(tmp_path / "missing", [lab])


def test_an_editor_that_drops_metadata_or_an_older_handout_is_no_offence(lab):
    stripped, older = attempt(lab, "s1"), attempt(lab, "s1")
    for one in stripped.cells:
        one.metadata = {}
    for notebook, revision in [(stripped, ""), (older, "check(size(''), 0, 'Empty.')")]:
        revised = type(lab)(lab.name, lab.master, attempt(lab, "", {}))
        cell(revised.release, "size-test").source += revision
        rebuilt = Rebuilt(read_cells(json.dumps(notebook).encode()), revised, "s1")
        assert rebuilt.problems == [] and rebuilt.answers["size"][0].source == "size = len"


@pytest.mark.parametrize(
    "line", ["STUDENT_ID='007'", 'STUDENT_ID = " 007 "  # me', "STUDENT_ID = 007"]
)
def test_the_id_is_read_however_it_is_typed(lab, line):
    notebook = attempt(lab, "", {"student-id": line})
    assert typed_id(read_cells(json.dumps(notebook).encode())) == "007"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("![Screenshot (3).png](attachment:Screenshot (3).png)", "Screenshot (3).png"),
        ("![Screenshot (3).png](attachment:Screenshot%20(3).png)", "Screenshot (3).png"),
        ("![a](attachment:Screenshot%20%283%29.png)", "Screenshot (3).png"),
        ('![scan [2].png](<attachment:scan [2] :).png> "Mine")', "scan [2] :).png"),
        ("![größe.png](attachment:größe.png)", "größe.png"),
        ('<img src="attachment:a (1).png" width=300>', "a (1).png"),
        ("![a](data:image/png;base64,QUJD)", "unused"),
    ],
)
def test_a_picture_is_found_whatever_it_is_called(text, name):
    pasted = {"cell_type": "markdown", "source": f"See [1] (below): {text} (done)"}
    pasted["attachments"] = {name: {"image/png": "QUJD"}}
    [found] = read_cells(json.dumps({"cells": [pasted]}).encode())
    assert found.pictures == ("data:image/png;base64,QUJD",)
    assert re.fullmatch(r"See \[1\] \(below\): \[picture \w+\] \(done\)", found.source)
