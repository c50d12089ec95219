"""Plots that several chapters draw. Labels are taken as plain text, never as mathematics."""

from collections.abc import Mapping, Sequence
from itertools import cycle, product
from typing import Any, Literal

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from ..experiments.intervals import Interval
from .theme import COLOURS, PALETTE, WIDEST

#: Up to this many groups can be told apart by their colours.
FEW_GROUPS = len(PALETTE)
_COST_OF_GAP = 0.15  # a label moves 20 points further off to uncover 3 dots


def _plain(labels: Sequence[str]) -> list[str]:
    return [str(label).replace("$", r"\$") for label in labels]


def interval_plot(
    intervals: Mapping[str, Interval],
    xlabel: str,
    colours: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw one row per name: a dot for the estimate and a bar for its interval."""
    ax = ax or plt.subplots(figsize=(WIDEST, 0.9 + 0.42 * len(intervals)))[1]
    shades = cycle(colours or [COLOURS["method"]])
    for row, (interval, colour) in enumerate(zip(intervals.values(), shades, strict=False)):
        ax.plot([interval.low, interval.high], [row, row], color=colour, solid_capstyle="butt")
        ax.plot(interval.estimate, row, "o", color=colour)
        text = f"{interval.estimate:.1f}".replace("-", "\N{MINUS SIGN}")
        place = (interval.estimate, row)
        ax.annotate(text, place, (0, 5), textcoords="offset points", ha="center", fontsize=10)
    ax.set_yticks(range(len(intervals)), _plain(list(intervals)))
    ax.set(xlabel=xlabel, ylim=(len(intervals) - 0.5, -0.8))
    ax.grid(False, axis="y")
    return ax


def heatmap(
    matrix: ArrayLike,
    rows: Sequence[str],
    columns: Sequence[str],
    ax: Axes | None = None,
    **options: Any,
) -> Axes:
    """Draw a labelled matrix, by default on a cosine's scale. Options go to seaborn."""
    defaults = {"cmap": "RdBu", "vmin": -1, "vmax": 1, "linewidths": 0.5, "annot_kws": {"size": 10}}
    axes: Axes = sns.heatmap(
        np.asarray(matrix),
        xticklabels=_plain(columns),
        yticklabels=_plain(rows),
        ax=ax,
        **defaults | options,
    )
    axes.tick_params(axis="y", rotation=0)
    return axes


def group_colours(names: Sequence[str]) -> dict[str, str]:
    """Return a colour for each group. Beyond the palette's eight, twenty colours take turns."""
    if set(names) == {"positive", "negative"}:
        return {name: COLOURS[name] for name in names}
    many = sns.color_palette("husl", 10).as_hex() + sns.husl_palette(10, 0.06, 0.9, 0.42).as_hex()
    return dict(zip(names, cycle(PALETTE if len(names) <= FEW_GROUPS else many)))


def scatter_groups(
    points: ArrayLike,
    groups: ArrayLike,
    colours: Mapping[str, str] | None = None,
    ax: Axes | None = None,
    legend: bool | Literal["below"] = True,
    size: float = 14,
) -> Axes:
    """Draw 2-d points with a colour and a marker for each group, and no group on top.

    More than eight groups are numbered where their points gather, and named in a key below.
    """
    xy, names = np.asarray(points), np.array(_plain(np.asarray(groups).tolist()))
    colours = colours or group_colours(list(dict.fromkeys(map(str, np.asarray(groups).tolist()))))
    order = _plain(list(colours))
    if ax is None and len(order) > FEW_GROUPS and not plt.get_fignums():
        ax = plt.subplots(figsize=map_size(len(order)), layout="constrained")[1]
    mixed = np.random.default_rng(0).permutation(len(xy))
    axes: Axes = sns.scatterplot(
        x=xy[mixed, 0],
        y=xy[mixed, 1],
        hue=names[mixed],
        style=names[mixed],
        hue_order=order,
        style_order=order,
        palette=dict(zip(order, colours.values(), strict=True)),
        markers=dict(zip(order, cycle("oXsPD^v"))),
        s=size,
        linewidth=0,
        alpha=0.75,
        legend=bool(legend),
        ax=ax,
    )
    scale = (45 / size) ** 0.5
    if legend and len(order) > FEW_GROUPS:
        _legend_below(axes, [f"{i}  {name}" for i, name in enumerate(order, 1)], scale, size=9)
        present = {str(i): xy[names == name] for i, name in enumerate(order, 1) if name in names}
        middles = [_middle(members) for members in present.values()]
        label_points(axes, middles, list(present), size=9, over=xy[:0])  # each stays on its group
    elif legend == "below":  # under the whole figure, for panels that share it
        _legend_below(axes, order, scale, size=10.5)
    elif legend:
        sns.move_legend(axes, "best", markerscale=scale, frameon=True)
    return axes


def map_size(groups: int) -> tuple[float, float]:
    """Return the inches that a map needs for so many groups, with its legend or its key."""
    if groups <= FEW_GROUPS:
        return WIDEST, 4.2
    width = min(5 + groups / 16, 10)
    return width, 0.8 * width + 0.18 * groups / 3


def _legend_below(ax: Axes, names: list[str], marker_scale: float, size: float) -> None:
    """Move a legend under the figure, in as many columns as its longest name allows."""
    figure: Any = ax.figure
    handles = ax.get_legend_handles_labels()[0]
    ax.legend().remove()
    names = [name if len(name) <= 44 else name[:43].rstrip("\\") + "…" for name in names]
    column = (0.6 * max(map(len, names)) + 3) * size / 72  # inches
    figure.legend(
        handles[-len(names) :],
        names,
        loc="outside lower center" if figure.get_layout_engine() else "lower center",
        ncols=int(np.clip(figure.get_figwidth() // column, 1, len(names))),
        markerscale=marker_scale,
        fontsize=size,
        frameon=False,
        labelspacing=0.3,
        handletextpad=0.1,
        columnspacing=0.6,
    )


def _middle(points: np.ndarray) -> np.ndarray:
    """Return the point nearest to the median. A split group's mean may be in empty space."""
    return points[np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin()]


def label_points(
    ax: Axes,
    points: ArrayLike,
    labels: Sequence[str],
    size: float = 10.5,
    over: np.ndarray | None = None,
) -> None:
    """Write each label at the nearest free spot beside its point. Call it last.

    ``over`` holds the plot's other points. A label then has a pale box behind it, and moves a
    little further off if that hides fewer of them.
    """
    figure: Any = ax.figure
    figure.draw_without_rendering()
    xy = np.asarray(points, float)
    dots = ax.transData.transform(np.empty((0, 2)) if over is None else over)
    taken = [Bbox.from_bounds(x - 4, y - 4, 8, 8) for x, y in ax.transData.transform(xy)]
    drawn = [line for line in ax.lines if np.size(line.get_xydata())]  # a legend's lines are empty
    lines = [line.get_transform().transform_path(line.get_path()) for line in drawn]
    frame = ax.get_window_extent()
    sides = [(1, 1), (1, -1), (-1, 1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1)]

    def place(text: Any, gap: int, side: tuple[int, int]) -> Bbox:
        dx, dy = side
        text.set(position=(gap * dx, gap * dy), ha=["center", "left", "right"][dx])
        text.set(va=["center", "bottom", "top"][dy])
        return text.get_window_extent()

    for point, label in zip(xy, _plain(labels), strict=True):
        text = ax.annotate(label, tuple(point), (4, 4), textcoords="offset points", fontsize=size)
        text.set_in_layout(False)
        if over is not None:
            text.set_bbox({"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 0.8})
        best, least = (4, sides[0]), np.inf
        for gap, side in product((4, 10, 18, 28, 42, 60, 80), sides):
            if gap * _COST_OF_GAP >= least:
                break
            box = place(text, gap, side)
            inside = frame.contains(*box.min) and frame.contains(*box.max)
            crossed = any(line.intersects_bbox(box, filled=False) for line in lines)
            if inside and not crossed and not box.count_overlaps(taken):
                cost = box.count_contains(dots) + gap * _COST_OF_GAP
                if cost < least:
                    best, least = (gap, side), cost
        taken.append(place(text, *best))
        if best[0] > 4:
            line = {"arrowstyle": "-", "color": COLOURS["baseline"], "linewidth": 0.7}
            ax.annotate("", tuple(point), text.xyann, textcoords="offset points", arrowprops=line)
