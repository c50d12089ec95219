"""A live figure: its data beside a static fallback, which a script replaces where it can run."""

import json
from collections.abc import Iterable
from html import escape
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from numpy.typing import ArrayLike

from ...vectors import WordVectors
from ...vectors.shipping import packed, vocabulary
from ..picture import encoded
from ..plots import group_colours, map_size, scatter_groups
from .scripts import notebook_script, stylesheet


class LiveFigure:
    """The module ``js/<name>.js``, its ``data``, and the HTML to show where it cannot run."""

    def __init__(self, name: str, data: dict[str, Any], fallback: str) -> None:
        self.name, self.data, self.fallback = name, data, fallback

    def html(self) -> str:
        """Return the markup that ``scripts.site_script`` brings to life."""
        text = json.dumps(self.data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
        return (
            f'<div class="live tex2jax_ignore mathjax_ignore" data-figure="{self.name}">'
            f'<script type="application/json">{text}</script>'
            f'<div class="live-fallback">{self.fallback}</div></div>'
        )

    def _ipython_display_(self) -> None:
        # It brings its own code and needs no kernel, so it survives a save.
        markup = (
            f'{self.html()}<p class="live-dormant">Run this cell to bring the figure to life.'
            f"</p><style>{stylesheet()}</style><script>{notebook_script(self.name)}</script>"
        )
        display({"text/html": markup}, raw=True)


def lexicon(
    vectors: WordVectors, words: Iterable[str], tuned: WordVectors | None = None, gain: float = 1
) -> dict[str, Any]:
    """Return what a page needs to find a model's input for any word, as ``js/reading.js`` does."""
    own = tuned and {"words": list(tuned.words), "table": packed(tuned.matrix)}
    return {"vocabulary": vocabulary(vectors, words), "tuned": own, "gain": float(gain)}


def picture(ax: Any, alt: str) -> str:
    """Close a plot, and return it as an image with a description under it."""
    source = "data:image/png;base64," + encoded(ax.figure, "png", 130)
    plt.close(ax.figure)
    return f'<img src="{source}" alt="{escape(alt)}">{paragraph(alt)}'


def paragraph(text: str) -> str:
    """Return text as an HTML paragraph."""
    return f"<p>{escape(text)}</p>"


def grouped(groups: ArrayLike) -> dict[str, Any]:
    """Return the groups' "names" and "colours", each item's number, and the "legend"."""
    items = [str(group) for group in np.asarray(groups).tolist()]
    colours = group_colours(sorted(set(items)))
    numbers = {name: i for i, name in enumerate(colours)}
    return {
        "names": list(colours),
        "colours": list(colours.values()),
        "groups": [numbers[item] for item in items],
        "legend": list(colours.items()),
    }


def scatter(points: ArrayLike, groups: dict[str, Any], size: float = 14) -> Any:
    """Draw the static form of a map whose ``groups`` came from :func:`grouped`."""
    names = groups["names"]
    ax = plt.subplots(figsize=map_size(len(names)), layout="constrained")[1]
    shown = [names[number] for number in groups["groups"]]
    return scatter_groups(points, shown, dict(groups["legend"]), ax, "below", size)


def excerpt(text: str, length: int) -> str:
    """Shorten a text, and show that it was shortened."""
    return text if len(text) <= length else text[:length] + "…"
