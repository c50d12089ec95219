"""The final tasks' pictures, as HTML, since the page's Python has no matplotlib."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import numpy as np


def card(parts: Iterable[str]) -> str:
    """Put some pictures together. They take the page's own colours, light or dark."""
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="overflow-wrap:anywhere">'
        f"{''.join(parts)}</div>"
    )


def heading(text: str) -> str:
    """Say what the next picture shows."""
    return f'<div style="margin-top:.7em;font-weight:600">{escape(text)}</div>'


def shaded(words: Sequence[str], values: Any, label: str = "") -> str:
    """Draw words over their values. The largest is bluest, and a negative one is orange."""
    values = np.asarray(values, float)
    top = np.abs(values[np.isfinite(values)]).max(initial=1e-12)
    spans = (
        '<span style="display:inline-block;text-align:center;line-height:1.25;padding:.1em .3em;'
        f'margin:.1em 0;border-radius:.2em;background:{_tint(value / top)}">{escape(word)}'
        f'<small style="display:block">{value:.2f}</small></span>'
        for word, value in zip(words, values, strict=True)
    )
    title = f'<b style="display:block;font-size:.85em">{escape(label)}</b>' if label else ""
    return f'<div style="margin:.2em 0">{title}{" ".join(spans)}</div>'


def bars(labels: Sequence[str], values: Any, top: float) -> str:
    """Draw a labelled bar for each value. One of ``top`` fills the width."""
    rows = []
    for label, value in zip(labels, np.asarray(values, float), strict=True):
        width = min(100 * abs(np.nan_to_num(value / top)), 100)
        fill = f"linear-gradient(90deg,{_tint(np.sign(value))} {width:.0f}%,#8882 0)"
        rows.append(
            f'<div style="display:flex;justify-content:space-between;gap:1em;margin:.2em 0;'
            f'padding:.1em .4em;background:{fill}"><span>{escape(label)}</span>'
            f'<b style="white-space:nowrap">{value:.2f}</b></div>'
        )
    return "".join(rows)


def _tint(share: float) -> str:
    """Return a colour that is faint enough for both dark and light text to be read on it."""
    opacity = 0.55 * min(abs(np.nan_to_num(share)), 1)
    return f"rgba({'213,94,0' if share < 0 else '0,114,230'},{opacity:.2f})"
