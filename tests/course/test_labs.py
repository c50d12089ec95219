"""The five labs, marked on the real data."""

import re

import pytest
from classroom import attempt, hand_in, rows, solutions
from nbformat.v4 import new_code_cell

from sentemb_book.cli import main

pytestmark = pytest.mark.book

# For each lab: a task, a typical mistake in it, its cost in marks, and what the feedback says.
MISTAKES = {
    "lab1-sif": [
        ("sif-shares", "along**2", "abs(along)", 3, "Square the singular"),
        ("sif-encode", "shares(X_fit,", "shares(X,", 3, "the shares from B_fit"),
    ],
    "lab2-paragraph": [
        ("pv-negatives", "k * lengths", "lengths", 3, "draws k negatives"),
        ("pv-descend", "slope(Y)", "slope(D)", 2, "gradient at y"),
    ],
    "lab3-paraphrastic": [
        ("pp-step", "r * h_c", "h_c", 4, "does not use the reset gate"),
        ("pp-train", "optimiser.zero_grad()", "", 4, "old gradients"),
    ],
    "lab4-attention": [
        ("sa-penalty", "dim=2))", "dim=2)).sqrt()", 3, "The penalty is its square"),
        ("sa-attend", ".masked_fill(~mask[:, None, :], -torch.inf)", "", 3, "padding gets weight"),
    ],
    "lab5-search": [
        ("se-loss", "-torch.inf", "0", 3, "Mask with -inf"),
        ("se-hybrid", "centred / np.where(spread > 0, spread, 1)", "centred", 3, "Divide by the"),
    ],
}


@pytest.mark.parametrize("name", MISTAKES)
def test_the_solution_earns_all_a_blank_none_and_a_mistake_only_its_own_task(
    name, kit, labs, real_home, tmp_path
):
    assert main(["fetch"]) == 0
    lab, folder, out = labs[name], tmp_path / "handed in", tmp_path / "marks"
    right = solutions(lab)
    scribbled = attempt(lab, "right", right)
    for place in range(len(scribbled.cells), 0, -1):
        scribbled.cells.insert(place, new_code_cell('texts = figures = np = sum = ["x"]'))
    hand_in(folder / "right.ipynb", scribbled)
    hand_in(folder / "blank.ipynb", lab.release)
    *core, extension = right
    hand_in(folder / "core.ipynb", attempt(lab, "core", {task: right[task] for task in core}))
    for task, old, new, _, _ in MISTAKES[name]:
        assert old in right[task]
        wrong = right | {task: right[task].replace(old, new)}
        hand_in(folder / f"{task}.ipynb", attempt(lab, task, wrong))
    options = ["--course", str(kit), "--out", str(out), "--jobs", "2", "--timeout", "120"]
    assert main(["mark", str(folder), *options]) == 0

    def page(student):
        return (out / "feedback" / f"{student}.html").read_text(encoding="utf-8")

    marks = {row["student"]: row for row in rows(out / "marks.csv")}
    assert (marks["right"]["code"], marks["right"]["problems"]) == ("14", "")
    assert (marks["core"]["code"], marks["core"]["problems"]) == ("12", "")
    assert f"{extension}-test" in marks["core"]["lost"]
    assert "data:image/png" in page("right") and "data:image/png" in page("core")
    assert "drew no picture" in page("blank") and "crashed" not in page("blank")
    assert (marks["blank"]["total"], marks["blank"]["unmarked"]) == ("0", "0")
    assert re.search(r"What your experiment printed.*\d \[", page("right"), re.DOTALL)
    for task, _, _, cost, hint in MISTAKES[name]:
        assert [lost for lost in marks[task]["lost"].split() if "-test" in lost] == [f"{task}-test"]
        assert marks[task]["code"] == str(14 - cost)
        assert hint in page(task)
    words = re.sub(r"<img [^>]*>", "", "".join(map(page, marks)))
    assert not re.search(r"some_|wanted|0x\w{16}", words)
