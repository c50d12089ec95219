"""A model that a reader tunes on private texts does not carry them."""

import pytest

from sentemb_book.pages import code_cells, pages, read_notebook

pytestmark = pytest.mark.book


def test_the_saved_model_quotes_no_training_text(real_home, tmp_path):
    (page,) = (page for page in pages() if page.name == "finetuning-library")
    rows = [f"secretquestion{i},secretanswer{i}" for i in range(40)]
    (tmp_path / "mine.csv").write_text("\n".join(["query,answer", *rows]), encoding="utf-8")
    names = {}
    for cell in code_cells(read_notebook(page.text)):
        code = cell.source.replace("path = None", f"path = {str(tmp_path / 'mine.csv')!r}")
        exec(code.replace("figures.use_theme()", ""), names)
        if "tuned" in names:
            break
    assert names["train"]["query"].str.startswith("secret").all()
    names["tuned"].save(str(tmp_path / "model"))
    assert (tmp_path / "model" / "README.md").is_file()
    for path in (tmp_path / "model").rglob("*.*"):
        assert b"secretque" not in path.read_bytes() and b"secretans" not in path.read_bytes(), path
