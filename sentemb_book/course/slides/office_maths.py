"""Put an equation in a shape of its own: editable in PowerPoint, and a picture elsewhere."""

import functools
import io
from typing import Any

from lxml import etree
from pptx.oxml.ns import qn
from pptx.util import Pt

from ..maths import Drawing, draw
from .master import Box, text_box

CHOICES = "http://schemas.openxmlformats.org/markup-compatibility/2006"
OFFICE = "http://schemas.microsoft.com/office/drawing/2010/main"
MATHS = "http://schemas.openxmlformats.org/officeDocument/2006/math"

#: PowerPoint sets equations in Cambria Math, which is wider than the picture's font.
_ALLOWANCE = 1.12
_DRAWN = 32  # the size at which pictures are drawn, before they are scaled


def is_equation(paragraph: Any) -> bool:
    """Say whether a paragraph, as XML, holds one of Office's equations."""
    return paragraph.find(f"{{{OFFICE}}}m") is not None


@functools.lru_cache(maxsize=32)
def _drawing(tex: str) -> Drawing:
    return draw(tex.replace(r"\frac", r"\dfrac"), _DRAWN, "png")


def extent(tex: str, size: int) -> tuple[float, float]:
    """Return the width and height that an equation needs, in either of its forms."""
    drawing = _drawing(tex)
    return drawing.width * size / _DRAWN * _ALLOWANCE, drawing.height * size / _DRAWN + 10


def add(slide: Any, paragraph: Any, tex: str, size: int, box: Box) -> None:
    """Add the equation that pandoc made from ``tex``, at the left of ``box``."""
    left, top, _, height = box
    native = text_box(slide, box, paragraph)
    native.text_frame.margin_left = native.text_frame.margin_right = 0
    level = etree.SubElement(native.element.txBody.find(qn("a:lstStyle")), qn("a:lvl1pPr"))
    etree.SubElement(level, qn("a:defRPr"), sz=str(100 * size))
    for alignment in paragraph.iter(f"{{{MATHS}}}jc"):
        alignment.set(f"{{{MATHS}}}val", "left")
    for run in paragraph.iter(f"{{{MATHS}}}r"):
        font = etree.Element(qn("a:rPr"), sz=str(100 * size))
        etree.SubElement(font, qn("a:latin"), typeface="Cambria Math")
        run.find(f"{{{MATHS}}}t").addprevious(font)

    drawing = _drawing(tex)
    across, down = drawing.width * size / _DRAWN, drawing.height * size / _DRAWN
    corner = (left, top + (height - down) / 2, across, down)
    picture = slide.shapes.add_picture(io.BytesIO(drawing.data), *map(Pt, corner))
    for shape in (native, picture):
        shape.element.xpath(".//p:cNvPr")[0].attrib.update({"name": "Equation", "descr": tex})

    # The standard lets `Requires` use any prefix for Office's namespace. Given the usual one,
    # "a14", LibreOffice passes over the picture, and may then show nothing at all.
    either = etree.SubElement(
        slide.element.cSld.spTree, f"{{{CHOICES}}}AlternateContent", nsmap={"mc": CHOICES}
    )
    choice = etree.SubElement(either, f"{{{CHOICES}}}Choice", Requires="eq", nsmap={"eq": OFFICE})
    choice.append(native.element)
    etree.SubElement(either, f"{{{CHOICES}}}Fallback").append(picture.element)
