"""A lab that runs in an instant, and ways to hand it in."""

import copy
import csv
import io
import json
import re
import zipfile

import nbformat

from sentemb_book.course.labs.authoring import instructor_notebook
from sentemb_book.course.labs.lab import cell_name, read_labs

SOURCE = """---
file_format: mystnb
kernelspec: {name: python3, display_name: Python 3, language: python}
---

```{code-cell}
:answer: student-id
STUDENT_ID = "instructor"
```

```{code-cell}
:given: tools
```

## Task 1: double (2 marks)

```{code-cell}
:answer: double
def double(x):
    ### BEGIN SOLUTION
    return x + x
    ### END SOLUTION
```

```{code-cell}
:test: double-test
:points: 2
check(double(2), 4, "Twice 2 is 4.")
### BEGIN HIDDEN TESTS
secret_input = PRIVATE_SEED
check(double(secret_input), secret_input << 1, "Large numbers come out wrong.")
### END HIDDEN TESTS
```

## Task 2: your own (3 marks)

```{code-cell}
:answer: size
def size(text):
    ### BEGIN SOLUTION
    return len(text)
    ### END SOLUTION
```

```{code-cell}
:test: size-test
:points: 3
check(size(STUDENT_ID), len(STUDENT_ID), "That is not its length.")
```

```{code-cell}
:given: results
print("drawn for", STUDENT_ID)
```

## Question 1: why? (4 marks)

+++ {"written": "why", "points": 4}

Because of the model answer.

=== BEGIN MARK SCHEME ===
4 marks: the rubric's words.
=== END MARK SCHEME ===
"""
TOOLS = "def check(got, want, problem):\n    assert got == want, problem"
RIGHT = {"double": "def double(x):\n    return 2 * x", "size": "size = len"}


def numbered(n):
    return re.sub(r'(: "?)(double|size|why)\b', rf"\1\g<2>{n if n > 1 else ''}", SOURCE)


def tiny_course(folder, n=1):
    """Add a tiny lab to a course, and return it. After the first, its cells' names end in n."""
    labs = folder / "instructor" / "labs"
    labs.mkdir(parents=True, exist_ok=True)
    (folder / f"lab{n}-tiny.md").write_text(numbered(n), encoding="utf-8")
    master = instructor_notebook(folder / f"lab{n}-tiny.md", "a seed for the tests")
    cell(master, "tools").source = TOOLS  # the real ones import NumPy, which takes a while
    nbformat.write(master, labs / f"lab{n}-tiny.ipynb")
    return read_labs(folder)[-1]


def cell(notebook, name):
    [found] = [cell for cell in notebook.cells if cell_name(cell) == name]
    return found


def attempt(lab, student_id, answers=RIGHT, **more):
    """Return the students' notebook with some cells replaced, or with None deleted."""
    notebook = copy.deepcopy(lab.release)
    cell(notebook, "student-id").source = f'STUDENT_ID = "{student_id}"'
    for name, source in (answers | more).items():
        target = cell(notebook, name.replace("_", "-"))
        if source is None:
            notebook.cells.remove(target)
        else:
            target.source = source
    return notebook


def solutions(lab):
    """Return the instructor's code, as a student would have typed it."""
    return {
        cell_name(cell): re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", cell.source)
        for cell in lab.master.cells
        if "BEGIN SOLUTION" in cell.source
    }


def hand_in(path, notebook):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), encoding="utf-8")


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        delimiter = ";" if ";" in stream.readline() else ","
        stream.seek(0)
        return list(csv.DictReader(stream, delimiter=delimiter))


def zipped(members):
    """Return a zip of bytes, texts and notebooks."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data if isinstance(data, bytes | str) else json.dumps(data))
    return content.getvalue()


def worksheet(path, people, most="9.00"):
    """Write Moodle's grading worksheet for {number: (name, address)}. With no name, it is blind."""
    blind = not any(name for name, _ in people.values())
    head = ["Identifier", *([] if blind else ["Full name", "Email address"]), "Status", "Grade"]
    head += ["Maximum grade", "Grade can be changed", "Last modified (submission)"]
    table = [[*head, "Last modified (grade)", "Feedback comments"]]
    for number, who in people.items():
        rest = ["Submitted for grading", "", most, "Yes", "Monday, 2 March 2026, 9:00 AM", "-", ""]
        table.append([f"Participant {number}", *([] if blind else who), *rest])
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream).writerows(table)
    return str(path)


def edit(path, change):
    """Change a sheet's rows, and save it as a spreadsheet in Germany would."""
    table = [row | change(row) for row in rows(path)]
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.DictWriter(stream, list(table[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(table)
