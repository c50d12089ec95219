"""The labs in a release's course folder still run. ``--book --all-notebooks`` runs them."""

import ast
import inspect
import json
import zipfile

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from releases import COURSES, resolve, uses


def labs(course):
    """Return the code cells of the instructor's notebooks, with their solutions and tests."""
    with zipfile.ZipFile(course) as archive:
        paths = zipfile.Path(archive, "course/instructor/labs/").iterdir()
        found = {path.stem: json.loads(path.read_bytes())["cells"] for path in paths}
    return {
        name: ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        for name, cells in found.items()
        if name != "own-lab"
    }


LABS = {f"{c.parent.name}-{c.stem}-{n}": cells for c in COURSES for n, cells in labs(c).items()}
pytestmark = pytest.mark.parametrize("cells", LABS.values(), ids=LABS)


def test_every_name_is_there_and_every_call_fits(cells):
    for name, call in uses(cells):
        found = resolve(name)
        if call is None:
            continue
        placed = [None for argument in call.args if not isinstance(argument, ast.Starred)]
        named = {keyword.arg: None for keyword in call.keywords if keyword.arg}
        unpacks = len(placed) + len(named) < len(call.args) + len(call.keywords)
        signature = inspect.signature(found)
        try:
            (signature.bind_partial if unpacks else signature.bind)(*placed, **named)
        except TypeError as error:
            pytest.fail(f"{ast.unparse(call)}: {error}")


@pytest.mark.book
@pytest.mark.all_notebooks
def test_it_runs_from_top_to_bottom(cells, tmp_path, scratch_home):
    notebook = new_notebook(cells=[new_code_cell(source) for source in cells])
    client = NotebookClient(notebook, timeout=1800, resources={"metadata": {"path": tmp_path}})
    client.comm_open_handlers.clear()  # with them, nbclient can miss the reply to a widget's cell
    client.execute()
