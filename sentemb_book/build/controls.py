"""In a build's kernel: draw every setting of a control, so that the site needs no kernel.

The first picture is in the page. The others are in a file of data, which ``static/controls.js``
loads after the text.
"""

import hashlib
import json
from html import escape
from itertools import product
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sentemb_lib.figures.controls import Argument, Control

_DOTS = 160  # to an inch


def start() -> None:
    """Have this kernel display each control as the site shows it, and leave out the panels."""
    from IPython import get_ipython
    from IPython.display import display

    def show(control: "Control") -> None:
        data, files = for_site(control)
        display(data, metadata={"files": files}, raw=True)

    formatter = get_ipython().display_formatter.ipython_display_formatter
    formatter.for_type_by_name("sentemb_lib.figures.controls", "Control", show)
    formatter.for_type_by_name("sentemb_lib.figures.live.panel", "Panel", lambda panel: None)


def for_site(control: "Control") -> tuple[dict[str, str], dict[str, str]]:
    """Return a control's output, with its first figure for the slides, and its file of JSON."""
    from matplotlib.figure import Figure

    from sentemb_lib.figures.picture import encoded

    def webp(figure: Figure) -> str:
        return "data:image/webp;base64," + encoded(figure, "webp", _DOTS, quality=72, method=2)

    data, pictures = {}, {}
    for setting in product(*(range(len(argument.values)) for argument in control.arguments)):
        parts, key = control.parts(setting), "-".join(map(str, setting))
        pictures[key] = control.html(parts, setting, webp)
        if setting == control.start:
            first = pictures[key]
            if figures := [part for part in parts if isinstance(part, Figure)]:
                data["image/png"] = encoded(figures[0], "png", 200)

    text = json.dumps(pictures)
    name = "control-" + hashlib.sha256(text.encode()).hexdigest()[:16]
    inputs = "".join(_input(argument, f"{name}-{argument.name}") for argument in control.arguments)
    data["text/html"] = (
        f'<div class="control tex2jax_ignore mathjax_ignore" data-pictures="{name}">'
        f'<div class="control-inputs">{inputs}</div>'
        f'<div class="control-picture">{first}</div></div>'
    )
    return data, {name: text}


def _input(argument: "Argument", group: str) -> str:
    """Return a slider or a row of buttons. Either one's value is a position among the options."""
    label, texts = escape(argument.label), [escape(text) for text in argument.texts]
    if argument.is_slider:
        return (
            f'<label class="control-input"><span>{label}</span><input type="range" '
            f'max="{len(texts) - 1}" value="{argument.start}" autocomplete="off" '
            f'data-texts="{escape(json.dumps(argument.texts))}">'
            f'<span class="control-value" aria-hidden="true">{texts[argument.start]}</span></label>'
        )
    buttons = "".join(
        f'<label><input type="radio" name="{group}" value="{i}" autocomplete="off"'
        f"{' checked' if i == argument.start else ''}>{text}</label>"
        for i, text in enumerate(texts)
    )
    return (
        f'<div class="control-input" role="radiogroup" aria-label="{label}">'
        f"<span>{label}</span>{buttons}</div>"
    )
