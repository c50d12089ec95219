"""The chapters' sources, and the notebooks that are made from them."""

import re
import shutil
import subprocess
import sys

import nbformat
import pytest

from sentemb_book import cli
from sentemb_book.pages import pages, read_notebook
from sentemb_lib import __version__
from sentemb_lib.practice.tasks.task import task_set


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebooks")
    assert cli.main(["notebooks", str(folder)]) == 0
    return folder


def prose(path):
    """Return a notebook's Markdown, with the hints and answers that its outputs hold."""
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    texts = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "\n".join(texts + [output.data.get("text/markdown", "") for output in outputs])


@pytest.mark.parametrize("page", [page for page in pages() if page.runs], ids=lambda p: p.name)
def test_every_figure_has_a_caption_and_alt_text(page):
    cells = [cell for cell in read_notebook(page.text).cells if cell.cell_type == "code"]
    draws = r"plt\.show\(\)|figures\.control\("
    drawn = [cell for cell in cells if re.search(draws, cell.source, re.S)]
    if page.number and page.kind == "lesson":
        assert drawn or "{figure} diagrams/" in page.text
    for cell in drawn:
        assert len(cell.metadata["mystnb"]["image"]["alt"]) > 40
        assert len(cell.metadata["mystnb"]["figure"]["caption"]) > 20


def test_the_cells_pass_ruff(exported):
    rules = ["--isolated", "--no-cache", "--select", "E4,E7,E9,F", "--ignore", "E402"]
    # Solutions are shown and not run, and each answer cell imports NumPy so as to stand alone.
    rules += ["--per-file-ignores", "*-practice.ipynb:F401,*-practice.ipynb:F811"]
    command = [sys.executable, "-m", "ruff", "check", *rules, str(exported)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == 0, result.stdout


def test_notebooks_hold_no_myst_and_no_broken_link(exported):
    for path in exported.iterdir():
        text = prose(path)
        assert not re.findall(r":::|```\{|\{(?:eq|cite:?\w?)\}`|\$\$ \(|\)=\n|\.md[)#]", text), path
        for name, heading in re.findall(r"\]\(([\w-]+\.ipynb)#?([^)]*)\)", text):
            assert f"# {heading.replace('-', ' ')}" in prose(exported / name).replace("-", " ")


def test_notebooks_keep_numbers_citations_and_folded_solutions(exported):
    text = "\n".join(prose(path) for path in exported.glob("sif*.ipynb"))
    assert r"\tag{2.1}" in text and "Arora et al. (2017)" in text
    assert text.count("<summary>Solution") == text.count("### Exercise") >= 5
    assert text.count("<summary>Hint<") == text.count("### Exercise")
    assert "<summary>(c) 0.2</summary>\n\n**Right.** By (2." in text
    assert "**Figure.** The weight falls" in text


@pytest.mark.parametrize("page", [p for p in pages() if p.kind == "practice"], ids=lambda p: p.name)
def test_a_practice_notebook_has_places_to_answer_and_no_cell_gives_one_away(exported, page):
    cells = nbformat.read(exported / f"{page.name}.ipynb", as_version=4).cells
    sources = [cell.source for cell in cells]
    assert not re.search(r"<summary>|\*\*Right\.|press \*\*Check", "\n".join(sources))
    assert sum("Your answer" in source for source in sources) == page.text.count(":::{exercise}")
    for name, task in task_set(page.chapter).tasks.items():
        answer = sources.index(task.stub.strip())
        assert sources[answer + 1].endswith(f'check("{page.chapter}.{name}", {name})')
        assert task.source() in cells[answer + 2].outputs[0].data["text/markdown"]


@pytest.mark.parametrize("page", [page for page in pages() if page.exported], ids=lambda p: p.name)
def test_diagrams_and_colours_are_there_before_the_notebook_is_run(exported, page):
    text = prose(exported / f"{page.name}.ipynb")
    assert text.count('src="data:image/png;base64,iVBOR') == page.text.count("} diagrams/")
    assert text.count(r"\textcolor{#") == page.text.count(r"\class{")


def test_a_readers_edits_are_never_overwritten(exported, tmp_path):
    shutil.copytree(exported, tmp_path, dirs_exist_ok=True)
    (tmp_path / "foundations.ipynb").unlink()
    (tmp_path / "sif.ipynb").write_text("mine", encoding="utf-8")
    assert cli.main(["notebooks", str(tmp_path)]) == 0
    assert (tmp_path / "sif.ipynb").read_text(encoding="utf-8") == "mine"
    assert (tmp_path / "foundations.ipynb").is_file()


def test_older_copies_are_named_with_a_way_to_fresh_ones(exported, tmp_path, capsys):
    folder = shutil.copytree(exported, tmp_path / "my notebooks")
    assert cli.main(["notebooks", str(folder)]) == 0
    assert "older edition" not in capsys.readouterr().out
    for name, stamp in [("sif", None), ("search", "0.2.9"), ("modern", "0.10.0")]:
        notebook = nbformat.read(folder / f"{name}.ipynb", 4)
        del notebook.metadata["sentemb"]
        if stamp:
            notebook.metadata["sentemb"] = {"edition": stamp}
        nbformat.write(notebook, folder / f"{name}.ipynb")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert cli.main(["notebooks", str(folder)]) == 0
    said = capsys.readouterr().out
    assert re.search(r"older edition.*: sif, search\.$", said, re.M)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    fresh = folder / f"edition-{__version__}"
    assert f'notebooks "{fresh}"' in said
