from itertools import combinations

import matplotlib.pyplot as plt
import pytest

from sentemb_lib import figures
from sentemb_lib.experiments import Interval
from sentemb_lib.sif import sif_weight


@pytest.fixture(autouse=True)
def offscreen():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def test_tokens_stay_text():
    html = figures.token_heatmap(["<b>", "$x$"], [[1, 0.5]], labels=["<i>"]).data
    assert "&lt;b&gt;" in html and "&lt;i&gt;" in html and "mathjax_ignore" in html
    assert "167,0.65)" in html and "167,0.33)" in html
    with pytest.raises(ValueError, match="n tokens"):
        figures.token_heatmap(["a"], [1, 2])


def test_labels_are_not_parsed_as_mathematics():
    label = r"$\nonsense{$"
    for ax in (
        figures.heatmap([[0.5]], [label], [label], plt.subplots()[1]),
        figures.interval_plot({label: Interval(1, 0, 2)}, "x"),
    ):
        ax.figure.canvas.draw()
        assert "nonsense" in ax.get_yticklabels()[0].get_text()


def test_labels_of_crowded_points_do_not_overlap():
    ax = plt.subplots()[1]
    figures.label_points(ax, [[0.5, 0.5], [0.51, 0.5], [0.5, 0.51]], ["first", "second", "third"])
    boxes = [text.get_window_extent() for text in ax.texts if text.get_text()]
    assert len(boxes) == 3 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_the_source_shown_is_the_real_one():
    assert "return a / (a + p)" in figures.show_source(sif_weight).data


def test_check_close_says_how_two_results_differ_and_never_raises(capsys):
    for mine in ([1, 2], [1, 2.5], [1, float("nan")], [1]):
        figures.check_close("the sums", mine, [1, 2 + 1e-7])
    said = [line for line in capsys.readouterr().out.splitlines() if "the sums" in line]
    assert [line.split(":")[0] for line in said] == ["Agrees", "Differs", "Differs", "Differs"]
    assert "0.5" in said[1] and "(1,), not (2,)" in said[3]
