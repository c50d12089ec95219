"""A text with each word shaded by the weight that a model gives it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from .picture import new_figure
from .theme import COLOURS

_SIZE, _HEADING = 12, 10  # points
_LETTER = 0.602 * _SIZE / 72  # the width of a letter of DejaVu Sans Mono, in inches
_LINE = 0.25  # inches
_SHADE = "#D99BBD"  # a tint of a weight's colour, on which the words can be read in both themes


def attention_heatmap(
    model: Any,
    text: str,
    *,
    rows: Sequence[str] | None = None,
    vmax: float | None = None,
    width: float = 4.8,
) -> Figure:
    """Draw a text with each word shaded by its weight: once for each hop, and once for their mean.

    Args:
        model: A fitted ``SelfAttentive`` or ``SIF``, or a function that takes a text and returns
            its n tokens and their weights, of shape (n,) or (r, n).
        text: The text to read.
        rows: A heading for each of the r rows of weights. With these, no mean is added.
        vmax: The weight that gets the full shade. By default, each row's largest.
        width: The figure's width in inches. Its height follows the text.
    """
    tokens, weights = _read(model, text)
    if rows is None and len(weights) > 1:
        rows = [f"hop {i + 1}" for i in range(len(weights))] + ["mean of the hops"]
        weights = np.vstack([weights, weights.mean(axis=0)])
    rows = ["weights"] if rows is None else rows
    if isinstance(rows, str) or len(rows) != len(weights):
        raise ValueError(f"Pass a list of {len(weights)} headings as rows, not {rows!r}.")

    columns = int(width / _LETTER) - 2
    lines, places = _wrapped(tokens, columns)
    block = len(lines) + 1.5  # a heading, the lines, and a gap
    figure = new_figure(width, _LINE * block * len(rows), layout="none")
    ax = figure.add_axes((0, 0, 1, 1))
    ax.set(xlim=(-1, width / _LETTER - 1), ylim=(block * len(rows) - 0.7, -0.7))
    ax.set_axis_off()
    look: dict[str, Any] = {"va": "center_baseline", "color": COLOURS["ink"], "parse_math": False}
    boxes, shades = [], []
    for number, (heading, row) in enumerate(zip(rows, weights, strict=True)):
        top, full = number * block, vmax or row.max() or 1
        ax.text(0, top, heading, weight="bold", size=_HEADING, **look)
        ax.text(columns, top, f"full shade: {full:.2g}", ha="right", size=_HEADING, **look)
        for i, line in enumerate(lines, 1):
            ax.text(0, top + i, line, family="DejaVu Sans Mono", size=_SIZE, **look)
        for (line_number, first, last), weight in zip(places, row, strict=True):
            left, right, y = first - 0.35, last + 0.35, top + 1 + line_number
            boxes.append([(left, y - 0.46), (right, y - 0.46), (right, y + 0.46), (left, y + 0.46)])
            shades.append(to_rgba(_SHADE, min(weight / full, 1)))
    ax.add_collection(PolyCollection(boxes, facecolors=shades, linewidths=0), autolim=False)
    return figure


def _read(model: Any, text: str) -> tuple[list[str], np.ndarray]:
    """Return the tokens, and the weights as (r, n)."""
    if not isinstance(text, str):
        raise TypeError(f"Pass one text as a string, not a {type(text).__name__}.")
    read = getattr(model, "attention", None) or getattr(model, "token_weights", model)
    if not callable(read):
        raise TypeError(
            f"A {type(model).__name__} gives its words no weights. Pass a fitted SelfAttentive "
            "or SIF, or a function that returns a text's tokens and their weights."
        )
    tokens, found = read(text)
    weights = np.atleast_2d(np.asarray(found.detach().cpu() if hasattr(found, "detach") else found))
    if not len(tokens):
        raise ValueError("The text has no words to shade.")
    if weights.ndim != 2 or weights.shape[1] != len(tokens):
        raise ValueError(f"{len(tokens)} tokens need a weight each, not shape {weights.shape}.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("The weights must be finite and not negative.")
    return list(map(str, tokens)), weights.astype(float)


def _wrapped(tokens: list[str], columns: int) -> tuple[list[str], list[tuple[int, int, int]]]:
    """Return the lines of text, and each token's line with the columns where it starts and ends."""
    lines, places = [""], []
    for token in tokens:
        word = token if len(token) <= columns else token[: columns - 1] + "…"
        if len(lines[-1]) + len(word) > columns:
            lines.append("")
        places.append((len(lines) - 1, len(lines[-1]), len(lines[-1]) + len(word)))
        lines[-1] += word + " "
    return lines, places
