"""A comparison as one HTML page that needs nothing else. Every text in it is escaped."""

from collections.abc import Iterable, Sequence
from html import escape

import matplotlib.pyplot as plt
import numpy as np

from sentemb_lib import figures
from sentemb_lib.experiments.comparison import Comparison
from sentemb_lib.figures.live import embedding_map, scripts
from sentemb_lib.figures.live.figure import excerpt, paragraph, picture
from sentemb_lib.geometry import unit_rows

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #24292f; background: #fff; margin: 0 }
main { max-width: 48em; margin: auto; padding: 1em; overflow-wrap: anywhere }
img { max-width: 100% }
table { border-collapse: collapse; margin: 1em 0 }
th, td { text-align: left; vertical-align: top; padding: .3em .8em .3em 0 }
tr + tr { border-top: 1px solid #d8dde3 }
th, td:first-child { overflow-wrap: normal }
.warning { background: #fdf0e6; border-left: 4px solid #d55e00; padding: .5em .8em }
"""


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["".join(f"<th>{escape(name)}</th>" for name in head)]
    lines += ["".join(f"<td>{escape(str(cell))}</td>" for cell in row) for row in rows]
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def _scores(result: Comparison) -> list[str]:
    if not result.scores:
        return [paragraph("There are too few held-out texts to score.")]
    sizes = ", ".join(f"{len(rows):,} {split}" for split, rows in result.splits.items())
    rows = [
        [name, score, format(result.gains[name], "+.1f") if name in result.gains else ""]
        for name, score in result.scores.items()
    ]
    ax = figures.interval_plot(result.scores, "score on the test texts")
    return [
        paragraph(f"The measure is {result.measure}. The split is {sizes}."),
        _table(["Encoder", "Score", "Minus TF-IDF's"], rows),
        paragraph(
            "Brackets hold 95% intervals over the test texts. If a difference's interval includes "
            "zero, these data cannot tell the two apart. Each encoder was trained once, with no "
            "tuning, so the luck of its seed is not covered."
        ),
        picture(ax, "Each encoder's score with its interval, as in the table above."),
    ]


def _neighbours(texts: list[str], embeddings: dict[str, np.ndarray]) -> list[str]:
    parts = [
        paragraph("Three texts at random, each with its nearest neighbour on the map's texts.")
    ]
    units = {name: unit_rows(X) for name, X in embeddings.items()}
    for i in range(3):
        rows = []
        for name, X in units.items():
            cosines = X @ X[i]
            cosines[i] = -np.inf
            rows.append([name, f"{cosines.max():.2f}", excerpt(texts[cosines.argmax()], 300)])
        parts += [f"<p><b>{escape(excerpt(texts[i], 300))}</b></p>"]
        parts += [_table(["Encoder", "Cosine", "Nearest text"], rows)]
    return parts


def _heatmaps(result: Comparison) -> list[str]:
    model, data = result.models["self-attention"], result.data
    texts, labels = (result.part(column, "test") for column in (data.texts, data.labels))
    guesses = model.predict(texts)
    right = guesses == np.array(labels)
    parts = [
        paragraph(
            "The mean attention of the hops, on the first test texts that the model got right and "
            "wrong. It reads 200 words at most. Shades are stretched, so small differences look "
            "large, and attention shows where the model looked but not why it decided."
        )
    ]
    for i in [*np.flatnonzero(right)[:4], *np.flatnonzero(~right)[:4]]:
        tokens, A = model.attention(texts[i])
        verdict = f"Right, {labels[i]}:" if right[i] else f"Said {guesses[i]}, but is {labels[i]}:"
        parts.append(str(figures.token_heatmap(tokens, A.mean(axis=0), [verdict]).data))
    return parts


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
    about_map = (
        f"{len(texts):,} texts, held-out ones first. Point at one to read it. A t-SNE map distorts "
        "distances, so trust the list of neighbours over the picture."
    )
    sections = {
        "How the file was read": list(map(paragraph, data.notes)),
        "Scores": _scores(result),
        "Map": [
            paragraph(about_map),
            embedding_map(texts, {key: embeddings[key] for key in ranked}, groups).html(),
        ],
        "Neighbours": _neighbours(texts, embeddings),
        "Attention": _heatmaps(result) if "self-attention" in result.models else [],
    }
    title = f"Sentence encoders on {escape(name)}"
    body = [f'<p class="warning">{escape(warning)}</p>' for warning in result.warnings]
    body += [f"<h2>{heading}</h2>{''.join(parts)}" for heading, parts in sections.items() if parts]
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{title}</title><style>{_STYLE}{scripts.stylesheet()}</style>"
        f"<script>{scripts.site_script()}</script></head>"
        f"<body><main><h1>{title}</h1>{''.join(body)}</main></body></html>\n"
    )
