"""A control: a function that draws, and the values that a reader can give its arguments."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from html import escape
from numbers import Real
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.figure import Figure

from .picture import encoded

#: The position of each argument's value among its options.
Setting = tuple[int, ...]
_RUN_AGAIN = "To get the controls back, choose <b>Run ▸ Run All Cells</b>."
# Widgets die with their kernel, so an ordinary output stands behind them. Each hides the other.
_ONE_OR_THE_OTHER = (
    ".jp-OutputArea:has(.sentemb-widgets) .sentemb-still, #output-area .sentemb-still, "  # Colab's
    ".jp-OutputArea:has(.sentemb-still):not(:has(.sentemb-widgets)) "
    "> :has(.jupyter-widgets) {display: none}"
)


@dataclass(frozen=True)
class Argument:
    """One argument's ``name``, its ``label``, its ``values`` and the ``texts`` that name them."""

    name: str
    label: str
    texts: list[str]
    values: list[Any]
    start: int

    @property
    def is_slider(self) -> bool:
        """Numbers have an order, and so get a slider."""
        return all(isinstance(value, Real) and not isinstance(value, bool) for value in self.values)


@dataclass(frozen=True)
class Control:
    """What :func:`control` returns. A notebook displays it as ipywidgets over a picture."""

    draw: Callable[..., Any]
    arguments: list[Argument]
    alt: str

    @property
    def start(self) -> Setting:
        """The setting that is shown first."""
        return tuple(argument.start for argument in self.arguments)

    def parts(self, setting: Setting) -> list[Any]:
        """Call ``draw``, and return the figures and texts that it made."""
        chosen = zip(self.arguments, setting, strict=True)
        before = set(plt.get_fignums())
        try:
            made = self.draw(**{argument.name: argument.values[i] for argument, i in chosen})
        finally:
            for number in set(plt.get_fignums()) - before:
                plt.close(number)
        if made is None:
            raise TypeError(f"{self.draw.__name__} must return its figure, but returned nothing.")
        return list(made) if isinstance(made, list | tuple) else [made]

    def html(self, parts: list[Any], setting: Setting, source: Callable[[Figure], str]) -> str:
        """Return the parts as HTML. ``source`` gives the address of a figure's image."""
        chosen = zip(self.arguments, setting, strict=True)
        alt = f"{self.alt} Shown at {', '.join(f'{a.label}: {a.texts[i]}' for a, i in chosen)}."
        pieces = []
        for part in parts:
            if isinstance(part, Figure):
                width, height = (round(100 * inches) for inches in part.get_size_inches())
                pieces.append(
                    f'<img src="{source(part)}" alt="{escape(alt.strip())}" width="{width}" '
                    f'height="{height}" style="--width:{width}px;max-width:100%;height:auto;'
                    'vertical-align:top">'
                )
            elif hasattr(part, "_repr_html_"):
                pieces.append(f"<div>{part._repr_html_()}</div>")
            else:
                pieces.append(f'<p style="white-space:pre-wrap">{escape(str(part))}</p>')
        return "".join(pieces)

    def _ipython_display_(self) -> None:
        first = self.html(self.parts(self.start), self.start, _png)
        inputs, picture = [_widget(argument) for argument in self.arguments], widgets.HTML(first)

        def redraw(_: object) -> None:
            setting = tuple(widget.index for widget in inputs)
            try:
                picture.value = self.html(self.parts(setting), setting, _png)
            except (Exception, KeyboardInterrupt) as error:  # a widget's traceback is never shown
                picture.value = f"<pre>{escape(f'{type(error).__name__}: {error}')}</pre>"

        for widget in inputs:
            widget.observe(redraw, "index")
        show_widgets(widgets.VBox([*inputs, picture]), still=first)


def control(
    draw: Callable[..., Any],
    *,
    labels: Mapping[str, str] | None = None,
    alt: str = "",
    **options: Iterable[Any],
) -> Control:
    """Give a function's arguments sliders or menus, and show what it draws at each setting.

    In a notebook every move calls ``draw`` again, so it follows your edits. For the website, the
    build draws every setting beforehand.

    Args:
        draw: Returns a matplotlib figure, a text, a table, or a list of these. Its arguments'
            defaults are the first setting.
        labels: The words to show beside an argument, in place of its name.
        alt: What the picture shows, for a reader who cannot see it.
        options: For one or two arguments, a list of values, or a dict from a name to each value.
    """
    if not 1 <= len(options) <= 2:
        raise ValueError(f"Give the values of one or two arguments, not {len(options)}.")
    parameters, arguments = inspect.signature(draw).parameters, []
    for name, given in options.items():
        if name not in parameters:
            raise TypeError(f"{draw.__name__} has no argument {name!r}.")
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise TypeError(f"Give {name} a list of values, not {given!r}.")
        values = list(given.values() if isinstance(given, Mapping) else given)
        texts = [_text(key) for key in (given if isinstance(given, Mapping) else values)]
        if len(values) < 2:
            raise ValueError(f"Give {name} at least two values.")
        label = (labels or {}).get(name, name.replace("_", " "))
        start = _position(parameters[name], values)
        arguments.append(Argument(name, label, texts, values, start))
    return Control(draw, arguments, alt)


def show_widgets(box: widgets.Box, still: str = "") -> None:
    """Display widgets, and some HTML that takes their place when the notebook is opened again."""
    box.add_class("sentemb-widgets")
    view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
    display({"application/vnd.jupyter.widget-view+json": view}, raw=True)
    behind = f'<div class="sentemb-still">{still}<p>{_RUN_AGAIN}</p></div>'
    display({"text/html": f"{behind}<style>{_ONE_OR_THE_OTHER}</style>"}, raw=True)


def _position(parameter: inspect.Parameter, values: list[Any]) -> int:
    """Return where an argument's default is among its values, or 0 if it has none."""
    default = parameter.default
    if default is parameter.empty:
        return 0
    for i, value in enumerate(values):
        is_plain = isinstance(value, Real | str | tuple)
        if value is default or (is_plain and _text(value) == _text(default)):
            return i
    raise ValueError(f"The default of {parameter.name}, {default!r}, is not among its values.")


def _text(value: Any) -> str:
    if isinstance(value, Real) and not isinstance(value, bool):
        return f"{float(value):g}".replace("-", "\N{MINUS SIGN}")
    return str(value)


def _widget(argument: Argument) -> Any:
    kind = widgets.SelectionSlider if argument.is_slider else widgets.Dropdown
    return kind(
        options=[(text, i) for i, text in enumerate(argument.texts)],
        value=argument.start,
        description=argument.label,
        style={"description_width": "initial"},
        layout={"width": "36em", "max_width": "95%"},
    )


def _png(figure: Figure) -> str:
    return "data:image/png;base64," + encoded(figure, "png", 150)
