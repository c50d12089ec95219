"""Give a deck's master the book's look, so that slides added by hand get it too."""

import copy
from typing import Any

from lxml import etree
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml.ns import qn
from pptx.util import Pt

from sentemb_lib.figures.theme import COLOURS, PALETTE

#: All lengths are in points. A box is (left, top, width, height).
Box = tuple[float, float, float, float]
WIDTH, HEIGHT = 960, 540
TITLE: Box = (40, 16, 880, 60)
BODY: Box = (40, 92, 880, 410)
TEXT_SIZE = 28

_FONT = "Arial"  # every system has it, or a font with the same widths


def place(shape: Any, box: Box) -> None:
    """Move and resize a shape."""
    shape.left, shape.top, shape.width, shape.height = map(Pt, box)


def text_box(slide: Any, box: Box, paragraph: Any) -> Any:
    """Move a paragraph, as XML, to the middle of a new shape of a fixed size."""
    shape = slide.shapes.add_textbox(*map(Pt, box))
    frame, body = shape.text_frame, shape.element.txBody
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    frame.vertical_anchor = MSO_ANCHOR.MIDDLE
    body.replace(body.find(qn("a:p")), paragraph)
    return shape


def dress(deck: Any) -> None:
    """Set the size, colours, fonts and margins of a deck that has pandoc's default master."""
    master = deck.slide_master
    across, down = Pt(WIDTH) / deck.slide_width, Pt(HEIGHT) / deck.slide_height
    deck.slide_width, deck.slide_height = Pt(WIDTH), Pt(HEIGHT)
    deck.element.find(qn("p:sldSz")).attrib.pop("type", None)
    for page in [master, *deck.slide_layouts]:
        for frame in page.element.xpath(".//p:spPr/a:xfrm"):
            frame.x, frame.cx = round(frame.x * across), round(frame.cx * across)
            frame.y, frame.cy = round(frame.y * down), round(frame.cy * down)

    title, body, _, _, number = master.placeholders
    place(title, TITLE)
    place(body, BODY)
    place(number, (40, 506, 100, 26))  # on the left, since figures may fill the right
    _style(number.element.xpath(".//a:lvl1pPr")[0], 14, "tx1", "l")
    _style(master.element.xpath(".//p:titleStyle/a:lvl1pPr")[0], 30, "accent1", "l", bold=True)
    paragraph = master.element.xpath(".//p:bodyStyle/a:lvl1pPr")[0]
    _style(paragraph, TEXT_SIZE, "tx1", "l")
    paragraph.find(qn("a:spcBef"))[0].set("val", "65000")

    cover = deck.slide_layouts.get_by_name("Title Slide")
    title, subtitle = list(cover.placeholders)[:2]
    place(title, (70, 130, 820, 130))
    place(subtitle, (70, 270, 820, 180))
    _style(subtitle.element.xpath(".//a:lvl1pPr")[0], TEXT_SIZE, "tx1", "l")
    level = etree.SubElement(title.element.xpath(".//a:lstStyle")[0], qn("a:lvl1pPr"))
    etree.SubElement(level, qn("a:defRPr"), sz="4000")
    _palette(master.part.part_related_by(RELATIONSHIP_TYPE.THEME))


def use_layout(slide: Any, layout: Any) -> None:
    """Move a slide to a layout, and give it that layout's slide number."""
    links = slide.part.rels
    links.pop(next(key for key in links if links[key].reltype == RELATIONSHIP_TYPE.SLIDE_LAYOUT))
    slide.part.relate_to(layout.part, RELATIONSHIP_TYPE.SLIDE_LAYOUT)
    number = copy.deepcopy(layout.element.xpath(".//p:sp[.//p:ph[@type='sldNum']]")[0])
    unused = max(map(int, slide.element.xpath(".//p:cNvPr/@id"))) + 1
    number.xpath(".//p:cNvPr")[0].set("id", str(unused))
    slide.element.cSld.spTree.append(number)


def _style(level: Any, size: int, colour: str, align: str, bold: bool = False) -> None:
    level.set("algn", align)
    font = level.find(qn("a:defRPr"))
    font.attrib.update({"sz": str(100 * size), "b": str(int(bold))})
    fill = font.find(f"{qn('a:solidFill')}/{qn('a:schemeClr')}")
    fill.clear()
    fill.set("val", colour)


def _palette(part: Any) -> None:
    theme = etree.fromstring(part.blob)
    colours = {f"accent{i}": colour for i, colour in enumerate(PALETTE[:6], 1)}
    colours |= {"dk1": COLOURS["ink"], "dk2": PALETTE[0], "lt2": "#EEF3F7"}
    for name, colour in colours.items():
        slot = theme.find(f".//{qn('a:clrScheme')}/{qn('a:' + name)}")
        slot.clear()
        etree.SubElement(slot, qn("a:srgbClr"), val=colour.lstrip("#"))
    for font in theme.iterfind(f".//{qn('a:fontScheme')}/*/{qn('a:latin')}"):
        font.attrib.clear()
        font.set("typeface", _FONT)
    part.blob = etree.tostring(theme, xml_declaration=True, encoding="UTF-8", standalone=True)
