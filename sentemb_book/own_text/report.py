"""A comparison as one HTML page that needs nothing else. Every text in it is escaped."""

from collections.abc import Iterator
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from sentemb_lib import figures
from sentemb_lib.comparison import Comparison
from sentemb_lib.figures.live import embedding_map, scripts
from sentemb_lib.figures.live.figure import excerpt, picture
from sentemb_lib.geometry import unit_rows

from ..templates import template


def report(result: Comparison, name: str) -> str:
    """Return the whole page."""
    plt.switch_backend("agg")
    figures.use_theme()
    data = result.data
    rows = [row for split in ("test", "dev", "train") for row in result.splits[split]][:600]
    texts = [data.texts[row] for row in rows]
    groups = [data.labels[row] for row in rows] if data.labels else None
    embeddings = result.embeddings(texts)
    ranked = sorted(embeddings, key=lambda k: -result.scores[k].estimate if result.scores else 0)
    return template("report.html").render(
        name=name,
        result=result,
        texts=texts,
        scripts=scripts,
        plot=_plot(result) if result.scores else None,
        map=embedding_map(texts, {key: embeddings[key] for key in ranked}, groups),
        neighbours=[(excerpt(texts[i], 300), _nearest(i, texts, embeddings)) for i in range(3)],
        heatmaps=_heatmaps(result) if "self-attention" in result.models else None,
    )


def _plot(result: Comparison) -> str:
    ax = figures.interval_plot(result.scores, "score on the test texts")
    return picture(ax, "Each encoder's score with its interval, as in the table above.")


def _nearest(
    i: int, texts: list[str], embeddings: dict[str, np.ndarray]
) -> Iterator[tuple[str, float, str]]:
    for name, X in embeddings.items():
        units = unit_rows(X)
        cosines = units @ units[i]
        cosines[i] = -np.inf
        yield name, cosines.max(), excerpt(texts[cosines.argmax()], 300)


def _heatmaps(result: Comparison) -> Iterator[Any]:
    model, data = result.models["self-attention"], result.data
    texts, labels = (result.part(column, "test") for column in (data.texts, data.labels))
    guesses = model.predict(texts)
    right = guesses == np.array(labels)
    for i in [*np.flatnonzero(right)[:4], *np.flatnonzero(~right)[:4]]:
        tokens, A = model.attention(texts[i])
        verdict = f"Right, {labels[i]}:" if right[i] else f"Said {guesses[i]}, but is {labels[i]}:"
        yield figures.token_heatmap(tokens[:200], A.mean(axis=0)[:200], [verdict])
