"""Figures made of text: shaded tokens, and the library's own source."""

import inspect
import textwrap
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
from IPython.display import HTML, Markdown
from numpy.typing import ArrayLike

_FULL = 0.65  # the opacity of the strongest shade, on which dark and light text can both be read


def show_source(*objects: Any) -> Markdown:
    """Display the real source of some functions or classes."""
    items = [getattr(item, "py_func", item) for item in objects]
    text = "\n\n".join(textwrap.dedent(inspect.getsource(item)) for item in items)
    return Markdown(f"````python\n{text}````")


def token_heatmap(
    tokens: Sequence[str],
    weights: ArrayLike,
    labels: Sequence[str] | None = None,
    vmax: float | None = None,
) -> HTML:
    """Display a text with each token shaded by its weight. Markup in a token stays text.

    Args:
        tokens: The n tokens.
        weights: Non-negative weights of shape (n,), or (r, n) to draw the text r times.
        labels: A heading for each of the r rows.
        vmax: The weight that gets the strongest shade. By default, the largest one.
    """
    rows = np.atleast_2d(np.asarray(weights, float))
    if isinstance(tokens, str) or rows.ndim != 2 or rows.shape[1] != len(tokens):
        raise ValueError(f"Pass a list of n tokens, and weights (n,) or (r, n), not {rows.shape}.")
    if not (np.isfinite(rows) & (rows >= 0)).all():
        raise ValueError("weights must be finite and not negative.")
    if labels is not None and len(labels) != len(rows):
        raise ValueError(f"Pass one label for each of the {len(rows)} rows, not {len(labels)}.")
    top = vmax or rows.max(initial=0) or 1
    lines = []
    for number, row in enumerate(rows):
        shades = _FULL * np.minimum(row / top, 1)
        spans = [
            f'<span title="{weight:.3f}" style="padding:.1em .15em;border-radius:.2em;'
            f'background:rgba(204,121,167,{shade:.2f})">{escape(token)}</span>'
            for token, weight, shade in zip(tokens, row, shades, strict=True)
        ]
        heading = f"<b>{escape(labels[number])}</b> " if labels else ""
        lines.append(f'<div style="margin:.3em 0">{heading}{" ".join(spans)}</div>')
    return HTML(
        '<div class="tokens tex2jax_ignore mathjax_ignore" style="line-height:1.9;'
        f'padding:.3em .6em;overflow-wrap:anywhere">{"".join(lines)}</div>'
    )
