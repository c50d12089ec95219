"""Boxes and arrows that code lays out, such as a tree that changes with its data."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import to_rgb

from .theme import COLOURS, WIDEST


class Diagram:
    """A canvas of ``width`` by ``height`` units, as wide as the book's other figures."""

    def __init__(self, width: float, height: float) -> None:
        self.ax = plt.subplots(figsize=(WIDEST, WIDEST * height / width))[1]
        self.ax.set(xlim=(0, width), ylim=(0, height))
        self.ax.set_axis_off()
        self._boxes: dict[str, Any] = {}

    def box(
        self, name: str, x: float, y: float, text: str, role: str = "baseline", shape: str = "round"
    ) -> None:
        """Draw text in a "round" or "circle" box, in the colour of a role."""
        colour = COLOURS[role]
        tint = 0.85 + 0.15 * np.array(to_rgb(colour))
        pad = 0.4 if shape == "round" else 0.2
        frame = {"boxstyle": f"{shape},pad={pad}", "fc": tint, "ec": colour, "linewidth": 1.4}
        self._boxes[name] = self.text(x, y, text, bbox=frame)

    def text(self, x: float, y: float, text: str, **options: Any) -> Any:
        """Write centred text. Options go to matplotlib."""
        style: dict[str, Any] = {
            "ha": "center",
            "va": "center",
            "color": COLOURS["ink"],
            "size": 11,
        }
        return self.ax.text(x, y, text, **style | options)

    def arrow(
        self, start: str, end: str, label: str = "", bend: float = 0, role: str = "ink", **line: Any
    ) -> None:
        """Join two boxes. ``bend`` curves the arrow, to its right if positive."""
        a, b = self._boxes[start], self._boxes[end]
        style = {
            "arrowstyle": "-|>",
            "color": COLOURS[role],
            "patchA": a.get_bbox_patch(),
            "patchB": b.get_bbox_patch(),
            "connectionstyle": f"arc3,rad={bend}",
            "linewidth": 1.2,
        }
        self.ax.annotate("", b.get_position(), a.get_position(), arrowprops=style | line, zorder=4)
        if label:
            self.ax.figure.canvas.draw()  # so that the boxes have their sizes
            ends = [self._edge(a, b), self._edge(b, a)]
            backing = {"boxstyle": "square,pad=0.1", "fc": "white", "ec": "none"}
            x, y = np.mean(ends, axis=0)
            self.text(x, y, label, bbox=backing, zorder=5, size=10.5)

    def _edge(self, box: Any, other: Any) -> np.ndarray:
        """Return the point where the line towards another box leaves this one."""
        frame = box.get_bbox_patch().get_window_extent().transformed(self.ax.transData.inverted())
        centre = np.array(box.get_position())
        step = np.array(other.get_position()) - centre
        return np.asarray(centre + step / np.max(np.abs(step) / (frame.size / 2)))
