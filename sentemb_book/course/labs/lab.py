"""A lab as the instructor keeps it, and the students' copy that nbgrader makes of it."""

import copy
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.nbgraderformat.common import SchemaMismatchError, ValidationError
from nbgrader.utils import is_grade, is_solution, is_task

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
#: The cells of the student's id, the checking functions, and the experiment's table and picture.
STUDENT_ID, TOOLS, RESULTS, PICTURE = "student-id", "tools", "results", "picture"


@dataclass(frozen=True)
class Lab:
    """A lab's ``name``, the instructor's ``master`` notebook, and the students' ``release``."""

    name: str
    master: NotebookNode
    release: NotebookNode


def cell_name(cell: NotebookNode) -> str:
    """Return a cell's nbgrader id, or failing that its own."""
    return str(cell.metadata.get("nbgrader", {}).get("grade_id") or cell.get("id", ""))


def is_test(cell: NotebookNode) -> bool:
    """Say whether a cell is marked by running it."""
    return is_grade(cell) and not is_solution(cell)


def is_written(cell: NotebookNode) -> bool:
    """Say whether a person marks a cell: it is a written answer, or one of nbgrader's tasks."""
    return is_task(cell) or (is_grade(cell) and is_solution(cell))


def release(master: NotebookNode) -> NotebookNode:
    """Return the students' copy: no solution, hidden test, rubric or output."""
    notebook = copy.deepcopy(master)
    notebook.metadata = nbformat.from_dict({"kernelspec": KERNEL})  # widgets keep outputs here
    for step in (
        preprocessors.CheckCellMetadata,
        preprocessors.LockCells,
        preprocessors.ClearSolutions,
        preprocessors.ClearOutput,
        preprocessors.ClearHiddenTests,
        preprocessors.ClearMarkScheme,
    ):
        notebook, _ = step().preprocess(notebook, {})
    # A test that is hidden from top to bottom leaves no trace, so it can be added at any time.
    notebook.cells = [cell for cell in notebook.cells if cell.source.strip() or not is_test(cell)]
    for cell in notebook.cells:
        if is_solution(cell):
            cell.pop("attachments", None)
        if cell_name(cell) == STUDENT_ID:
            cell.source = 'STUDENT_ID = ""'
    return preprocessors.ComputeChecksums().preprocess(notebook, {})[0]


def read_labs(course: Path) -> list[Lab]:
    """Return the labs of a course folder, with the instructor's edits."""
    folder = course / "instructor" / "labs"
    paths = [path for path in sorted(folder.glob("*.ipynb")) if not path.name.startswith(".")]
    if not paths:
        raise FileNotFoundError(
            f"There are no labs in {folder}. Pass the folder that `sentemb course --out` wrote."
        )
    labs, owners = [], {}
    for path in paths:
        try:
            master = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
            labs.append(Lab(path.stem, master, release(master)))
        except (
            AttributeError,
            RuntimeError,
            SchemaMismatchError,
            ValidationError,
            ValueError,
        ) as error:
            reason = str(error).partition("\n")[0]
            raise ValueError(f"{path} is not a lab that nbgrader can read: {reason}") from None
        owners[path] = {cell_name(cell) for cell in master.cells if is_grade(cell)}
        for other in paths[: len(owners) - 1]:
            if owners[other] & owners[path]:  # submissions are matched to labs by these ids
                raise ValueError(
                    f"{other} and {path.name} share questions. Keep backups in another folder."
                )
    return labs
