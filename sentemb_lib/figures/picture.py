"""A figure for functions that return one, and a figure as text."""

import base64
import io
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure


class _ShownOnce(Figure):
    """A notebook shows a cell's last value, and then every open figure. This is not shown twice."""

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        plt.close(self)
        return {}

    def draw(self, renderer: Any) -> None:
        # Hinting rounds each letter to whole pixels, which moves a word off the shade behind it.
        with plt.rc_context({"text.hinting": "no_hinting"}):
            super().draw(renderer)


def new_figure(width: float, height: float, layout: str) -> Figure:
    """Return an open figure of a size in inches, which ``plt.show`` and ``savefig`` both serve."""
    return plt.figure(figsize=(width, height), layout=layout, FigureClass=_ShownOnce)


def encoded(figure: Figure, kind: str, dpi: int, **for_pillow: Any) -> str:
    """Return a finished figure as a "png" or a "webp", in base64."""
    stream = io.BytesIO()
    with plt.rc_context({"figure.constrained_layout.use": False}):
        figure.savefig(stream, format=kind, dpi=dpi, pil_kwargs=for_pillow)
        figure.set_layout_engine(None)  # laying out is half of the work, and once is enough
    return base64.b64encode(stream.getvalue()).decode()
