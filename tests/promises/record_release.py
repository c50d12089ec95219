"""Record what a release offers, so that the tests beside this file hold every later one to it.

In a clean checkout of the release, run

    python tests/promises/record_release.py

and commit the new folder, which is named after ``sentemb_lib.__version__``. The tests find it by
themselves. A record is never edited or made again: when a test fails, it is the code that must
change. Naming parts, as in ``record_release.py names``, writes only those.
"""

import contextlib
import csv
import io
import json
import os
import pickle
import re
import sys
import tempfile
import textwrap
import zipfile
from pathlib import Path
from unittest import mock

import nbformat
import releases
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from releases import ROOT, describe, members, resolve

import sentemb_lib
from sentemb_book.cli import main

#: Names that the docs' examples reach, though they do not spell them out.
ALSO = [
    "sentemb_book.cli:main",
    "sentemb_book.results:Figure",
    "sentemb_lib:__version__",
]
SEED = "a seed that is kept from release to release"
_FENCE = r"(?ms)^( *)```(?:\{code-cell\}|python)[^\n]*\n(.*?)^\1```"
_OPTIONS = r"\A(---\n(?s:.*?)\n---\n|(:.*\n)+)"


def write_json(path, entries):
    """Write a line for each entry, which keeps the file short and easy to search."""
    lines = [f"{json.dumps(key)}: {json.dumps(entries[key])}" for key in sorted(entries)]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def write_zip(path, files):
    """A zip keeps every byte, which git's handling of line ends would not."""
    with zipfile.ZipFile(path, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED, 9)


def run(*arguments):
    with contextlib.redirect_stdout(io.StringIO()):
        assert main([str(argument) for argument in arguments]) == 0


def names(out, scratch):
    wanted = set(ALSO)
    api = (ROOT / "chapters" / "api.md").read_text(encoding="utf-8")
    for kind, name in re.findall(r"\.\. auto(\w+):: ([\w.]+)", api):
        wanted.add(name if kind == "module" else ":".join(name.rsplit(".", 1)))
    for module in {name.partition(":")[0] for name in wanted}:
        wanted |= {f"{module}:{name}" for name in getattr(resolve(module), "__all__", [])}
    manuals = [*ROOT.glob("docs/*.md"), *ROOT.glob("course/*.md")]
    for path in [ROOT / "README.md", ROOT / "chapters" / "api.md", *manuals]:
        blocks = re.findall(_FENCE, path.read_text(encoding="utf-8"))
        cells = [re.sub(_OPTIONS, "", textwrap.dedent(code)) for _, code in blocks]
        wanted |= {name for name, _ in releases.uses(cells)}
    found = {name: describe(resolve(name)) for name in sorted(wanted)}
    for name in [name for name in found if found[name]["is"] == "class"]:
        found |= {f"{name}#{member}": about for member, about in members(resolve(name)).items()}
    write_json(out / "names.json", found)
    with mock.patch.dict(os.environ, SENTEMB_HOME=str(scratch)):
        objects = releases.toy_objects()
    write_json(out / "attributes.json", {k: releases.attributes(v) for k, v in objects.items()})


def pickles(out, scratch):
    models, files = releases.toy_encoders(), {}
    # Only a saved model offers a table with word pieces, short of a download.
    models["SIF with pieces"] = sentemb_lib.load(ROOT / "tests" / "saved" / "v1" / "sif")
    for name, model in models.items():
        files[f"{name}.json"] = json.dumps(model.encode(releases.TEXTS).tolist())
        files[f"{name}.pickle"] = pickle.dumps(model, 4)  # after use, as a reader's would be
    write_zip(out / "pickles.zip", files)


def commands(out, scratch):
    write_json(out / "commands.json", releases.commands())


def own_lab():
    """Return a lab of the instructor's own, which needs no data and runs in an instant."""

    def cell(name, source, points=None, solution=False, new=new_code_cell):
        grading = {"schema_version": 3, "grade_id": name, "grade": bool(points)}
        grading |= {"solution": solution, "locked": not solution}
        grading |= {"points": points} if points else {}
        return new(source, id=name, metadata={"nbgrader": grading})

    def task(name, value):
        code = f"def {name}(x):\n    ### BEGIN SOLUTION\n    return {value}\n    ### END SOLUTION"
        test = f"x = 7\n### BEGIN HIDDEN TESTS\nassert {name}(x) == {value}\n### END HIDDEN TESTS"
        return [
            cell(f"{name}-task", f"## Task: {name} (2 marks)", new=new_markdown_cell),
            cell(name, code, solution=True),
            cell(f"{name}-test", test, 2),
        ]

    cells = [
        cell("student-id", 'STUDENT_ID = "instructor"', solution=True),
        *task("double", "2 * x"),
        *task("square", "x * x"),
        cell("why-task", "## Question: why? (4 marks)", new=new_markdown_cell),
        cell("why", "The model answer.", 4, True, new_markdown_cell),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def course(out, scratch):
    """Teach a term: edit a lab, add one, mark both, and enter marks by hand."""
    folder = scratch / "course"
    labs, marks = folder / "instructor" / "labs", folder / "instructor" / "marks"
    run("course", "--out", folder, "--only", "labs", "--seed", SEED)
    first = nbformat.read(labs / "lab1-sif.ipynb", 4)
    opening = next(cell for cell in first.cells if cell.cell_type == "markdown")
    opening.source += "\n\nDue on Friday."
    test = next(cell for cell in first.cells if cell.id == "sif-share-test")
    private = 'check(a_for_share(np.full(4, 0.25), 0.5), 0.25, "Four equal words come out wrong.")'
    test.source = test.source.replace("### END HIDDEN", f"{private}\n### END HIDDEN")
    nbformat.write(first, labs / "lab1-sif.ipynb")
    nbformat.write(own_lab(), labs / "own-lab.ipynb")
    run("course", "--out", folder, "--only", "labs")
    (folder / "students" / "README.md").write_text("Hand in at the office.\n", encoding="utf-8")
    (folder / "instructor" / "notes.txt").write_text("Book a larger room.\n", encoding="utf-8")

    for lab, week in {"lab1-sif": "week1", "own-lab": "week2"}.items():
        answers = {c.id: c.source for c in nbformat.read(labs / f"{lab}.ipynb", 4).cells}
        answers |= {"student-id": 'STUDENT_ID = "a1"', "square": "def square(x):\n    return x"}
        notebook = nbformat.read(folder / "students" / f"{lab}.ipynb", 4)
        for cell in (cell for cell in notebook.cells if cell.metadata.nbgrader.solution):
            code = re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", answers[cell.id])
            cell.source = code if cell.cell_type == "code" else f"My answer to {cell.id}, “so”."
        (scratch / week / "Student A").mkdir(parents=True)
        nbformat.write(notebook, scratch / week / "Student A" / f"{lab}.ipynb")
        run("mark", scratch / week, "--course", folder, "--jobs", 1)

    rows = {row["key"]: row | {"Moderated": ""} for row in releases.sheet(marks / "written.csv")}
    rows["lab1-sif/sif-theory/Student A"] |= {"mark": "2.5", "comment": "A naïve last step."}
    rows["own-lab/why/Student A"] |= {"mark": "3", "comment": "Good, but brief.", "Moderated": "y"}
    overruled = {"key": "own-lab/square-test/Student A", "mark": "1", "comment": "Half right."}
    with (marks / "written.csv").open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows["own-lab/why/Student A"]))
        writer.writeheader()
        writer.writerows([*rows.values(), overruled])
    run("mark", scratch / "week2", "--course", folder, "--jobs", 1)

    (marks / "written.html").unlink()  # it holds all of MathJax, and every run writes it afresh
    next((folder / "students").glob("*.whl")).unlink()  # and this is the whole library
    here = json.dumps(str(scratch.resolve()))[1:-1].encode()
    files = {p.relative_to(scratch).as_posix(): p for p in scratch.rglob("*") if p.is_file()}
    write_zip(out / "course.zip", {k: p.read_bytes().replace(here, b"") for k, p in files.items()})


if __name__ == "__main__":
    parts = {f.__name__: f for f in (names, pickles, commands, course)}
    release = releases.HERE / f"v{sentemb_lib.__version__}"
    if release.exists() and not sys.argv[1:]:
        sys.exit(f"{release} is already recorded. Set the new version first.")
    release.mkdir(exist_ok=True)
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as temporary:
            parts[part](release, Path(temporary))
        print(f"Recorded the {part}")
