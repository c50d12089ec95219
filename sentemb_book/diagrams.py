"""Diagrams: SVG files that name their colours, and so take them from the page.

A file has only shapes, text, and the classes of ``static/diagram.css``. The arrowheads and the
``$v_w$`` in its labels are filled in here.
"""

import re
from importlib.metadata import distribution
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, tostring

import resvg_py

from . import colours

_NAMESPACE = "http://www.w3.org/2000/svg"
_SHIFTS = {"_": 4, "^": -6}  # pixels down
_MATHS = re.compile(r"([_^])(?:\{([^}]*)\}|(.))|([^_^]+)")
_LETTERS = re.compile(
    r"((?<![A-Za-z])[A-Za-z]{1,2}(?![A-Za-z])[\u0300-\u036f]*|[α-ω][\u0300-\u036f]*)"
)
# matplotlib's fonts are on every machine. They are wider than the site's, so are set smaller.
_FONTS = "matplotlib/mpl-data/fonts/ttf"
_FITTED = ".diagram { font-size: 12.8px; }"
_ZOOM = 2.3  # which gives the labels as many pixels as a plot's


def is_diagram(path: Path) -> bool:
    """Say whether a page's picture is a diagram, and not some other image."""
    return path.parent.name == "diagrams" and path.suffix == ".svg" and path.is_file()


def svg(path: Path, alt: str = "") -> str:
    """Return a diagram as markup that can stand in a page."""
    try:
        root = fromstring(path.read_bytes())
    except ParseError as error:
        raise ValueError(f"{path} is not well-formed SVG: {error}") from error
    if "viewBox" not in root.attrib:
        raise ValueError(f'{path} needs a size, such as viewBox="0 0 360 200".')
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{_NAMESPACE}}}")
    for text in list(root.iter("text")):
        _set_maths(text)
    for role in sorted(_point_arrows(root, "ink", path.stem)):
        root.append(_arrowhead(role, path.stem))
    *_, width, height = root.attrib["viewBox"].split()
    root.attrib |= {"xmlns": _NAMESPACE, "width": width, "height": height}
    root.attrib |= {"class": "diagram mathjax_ignore", "role": "img", "aria-label": alt}
    return tostring(root, encoding="unicode")


def png(path: Path) -> bytes:
    """Return a diagram as a picture, in the light theme."""
    roles = "".join(f".{role} {{ color: {colour}; }}" for role, colour in colours.light().items())
    ink = f".diagram {{ color: {colours.light()['ink']}; }}"
    classes = (colours.STATIC / "diagram.css").read_text(encoding="utf-8")
    picture = resvg_py.svg_to_bytes(
        svg(path),
        background=colours.light()["paper"],
        zoom=_ZOOM,
        style_sheet=classes + roles + ink + _FITTED,
        skip_system_fonts=True,
        font_dirs=[str(distribution("matplotlib").locate_file(_FONTS))],
    )
    return bytes(picture)


def _point_arrows(element: Element, role: str, name: str) -> set[str]:
    """Give each arrow a head of its own colour, and return the colours that need one."""
    classes = element.get("class", "").split()
    role = next((word for word in classes if word in colours.light()), role)
    needed = set()
    if "arrow" in classes:
        element.set("marker-end", f"url(#{name}-head-{role})")
        needed.add(role)
    return needed.union(*(_point_arrows(child, role, name) for child in element))


def _arrowhead(role: str, name: str) -> Element:
    size = {"markerUnits": "userSpaceOnUse", "markerWidth": "9", "markerHeight": "8"}
    place = {"refX": "7", "refY": "4", "orient": "auto"}
    marker = Element("marker", {"id": f"{name}-head-{role}", **size, **place})
    SubElement(marker, "path", {"class": f"solid {role}", "d": "M0 0L9 4L0 8Z"})
    return marker


def _set_maths(text: Element) -> None:
    """Turn what stands between dollar signs into italic letters, subscripts and superscripts."""
    if "$" not in (text.text or ""):
        return
    parts, text.text = (text.text or "").split("$"), None
    level = 0
    for number, part in enumerate(parts):
        is_maths = number % 2 == 1
        runs = _MATHS.findall(part) if is_maths else [("", "", "", part)]
        for sign, group, single, plain in runs:
            if not (content := group or single or plain):
                continue
            shift = _SHIFTS.get(sign, 0)
            span = SubElement(text, "tspan", dy=str(shift - level))
            level = shift
            if is_maths:
                span.set("class", "maths")
                _set_letters(SubElement(span, "tspan", {"class": "index" if sign else ""}), content)
            else:
                span.text = content


def _set_letters(span: Element, content: str) -> None:
    """Slant one or two letters, but not a longer word such as tanh."""
    span.text, *rest = _LETTERS.split(content)
    for letters, after in zip(rest[::2], rest[1::2], strict=True):
        slanted = SubElement(span, "tspan", {"class": "letter"})
        slanted.text, slanted.tail = letters, after
