"""The two calls for a reader's own report: an attention heatmap, and a projection."""

import io
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from scipy.spatial.distance import pdist
from scipy.stats import special_ortho_group

from sentemb_lib import SIF, Average, WordVectors
from sentemb_lib.figures import aligned, attention_heatmap, projection, scatter_groups

rng = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_each_hop_and_their_mean_are_shaded_by_their_weights():
    A = np.array([[0.8, 0.2, 0.0], [0.0, 0.4, 0.6]])
    figure = attention_heatmap(lambda text: (text.split(), A), "not $bad$ \\frac", vmax=1)
    (ax,) = figure.axes
    assert ax.collections[0].get_facecolor()[:, 3] == pytest.approx([*A.ravel(), 0.4, 0.3, 0.3])
    assert [text.get_text() for text in ax.texts][::3] == ["hop 1", "hop 2", "mean of the hops"]
    figure.savefig(io.BytesIO(), format="pdf")


@pytest.mark.parametrize("dpi", [72, 100, 200])
def test_the_shade_stays_behind_its_word_to_the_end_of_a_line(dpi):
    tokens = ["."] * 21 + ["WWW"]
    figure = attention_heatmap(lambda text: (tokens, np.eye(22)[-1]), "")
    figure.set_dpi(dpi)
    figure.draw(renderer := FigureCanvasAgg(figure).get_renderer())
    (ax,) = figure.axes
    (left, top), _, (right, bottom) = ax.transData.transform(
        ax.collections[0].get_paths()[-1].vertices[:3]
    )
    pixels = np.asarray(renderer.buffer_rgba())[::-1][int(bottom) : int(top), :, 2]
    ink = np.flatnonzero((pixels < 150).any(axis=0))
    assert right - 0.07 * dpi < ink.max() < right and left < right


def test_a_fitted_model_is_read_and_one_with_no_weights_is_refused():
    vectors = WordVectors(["the", "cat"], np.eye(2))
    model = SIF(vectors, n_components=0, counts={"the": 999, "cat": 1}).fit(["the cat"])
    shades = attention_heatmap(model, "The cat", vmax=1).axes[0].collections[0].get_facecolor()
    assert shades[:, 3] == pytest.approx([0.001, 0.5])
    with pytest.raises(TypeError, match="gives its words no weights"):
        attention_heatmap(Average(vectors), "the cat")
    with pytest.raises(ValueError, match="no words"):
        attention_heatmap(model, "...")


def test_a_projection_of_a_flat_cloud_keeps_its_distances():
    flat = rng.normal(size=(30, 2)) @ special_ortho_group.rvs(9, random_state=0)[:2]
    drawn = projection(flat, np.arange(30) % 2).axes[0].collections[0].get_offsets()
    assert np.sort(pdist(drawn)) == pytest.approx(np.sort(pdist(flat)))


def test_snapshots_that_only_turn_do_not_move():
    X = rng.normal(size=(40, 6)) * [5, 3, 1, 1, 1, 1]
    turned = [X @ special_ortho_group.rvs(6, random_state=seed) for seed in range(6)]
    points, (xs, ys) = aligned(turned)
    assert all(np.allclose(snapshot, points[0]) for snapshot in points)
    assert xs[0] < points[0][:, 0].min() and points[0][:, 1].max() < ys[1]


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("count", [2, 8, 12, 77])
@pytest.mark.parametrize("call", ["projection", "scatter_groups"])
def test_every_label_is_named_in_full_beside_the_plot(count, call):
    plt.close("all")
    groups = np.arange(4 * count) % count
    points = 20 * rng.normal(size=(count, 2))[groups] + rng.normal(size=(len(groups), 2))
    labels = [f"card payment fee $ {group}" for group in groups]
    if call == "projection":
        figure = projection(points, labels)
    else:
        figure = scatter_groups(points, labels).figure
    figure.draw_without_rendering()
    (ax,) = figure.axes
    legend = ax.get_legend() or figure.legends[0]
    assert len({text.get_text() for text in legend.get_texts()}) == count
    box = legend.get_window_extent()
    assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max)
    if count > 8:
        assert not box.overlaps(ax.bbox) and ax.bbox.height > 0.45 * figure.bbox.height
        numbers = [text.get_window_extent() for text in ax.texts if text.get_text()]
        assert len(numbers) == count
        assert not any(a.overlaps(b) for a, b in combinations(numbers, 2))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.ones(5),), "at least 2 rows"),
        ((np.full((3, 3), np.nan),), "NaN"),
        ((np.eye(3), ["a"]), "3 embeddings, but 1 labels"),
    ],
)
def test_bad_embeddings_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        projection(*arguments)


def test_a_text_is_written_where_it_hides_few_points():
    cloud = rng.uniform(size=(400, 2))
    cloud[0] = 0.02, 0.5
    figure = projection(cloud, texts={0: "a fine film"}, limits=((-1, 1), (0, 1)))
    (ax,) = figure.axes
    assert ax.texts[0].get_window_extent().count_contains(ax.transData.transform(cloud)) <= 2
