"""Arrange what pandoc put on a slide: text beside a figure, equations and code, or a table."""

import io
import re
import textwrap
from typing import Any, NamedTuple

from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Pt

from ... import edition, markdown
from ...pages import ROOT
from ...results import Figure
from .. import links
from . import office_maths
from .lectures import Slide
from .master import BODY, TEXT_SIZE, Box, dress, place, text_box, use_layout

LEFT, TOP, WIDTH, HEIGHT = BODY

_ZOOM = 0.85  # the most points to a pixel, at which a figure has labels of 25 pt
_SIDE = 280  # the width of the text beside an equation or a figure
_SIDE_SIZE = 20
_LINE_SIZE = 24  # of a line of text among equations
_GAP = 14
_LEAST_FIGURE = 230  # the height that is kept for a figure above equations
_CEILING = 76  # the top of a figure that stands beside its text
_FOOTER: Box = (150, 506, 770, 26)


def arrange(deck: Any, sources: list[Slide], figures: dict[str, Figure]) -> None:
    """Finish a deck from pandoc."""
    for source in sources:
        blocks = [t.type for t in markdown.parse(source.body) if t.level == 0 and t.nesting >= 0]
        if "table_open" in blocks and (source.figure or len(blocks) > 1):
            raise ValueError(f"A table must be alone on its slide. Split '{source.title}'.")
    dress(deck)
    deck.core_properties.title = sources[0].title
    for number, (slide, source) in enumerate(zip(deck.slides, sources, strict=True)):
        for choice in slide.element.xpath(".//*[local-name()='Choice']"):  # set the body free
            slide.element.cSld.spTree.replace(choice.getparent(), choice[0])
        title, body = slide.shapes
        picture = _picture(slide, source, figures[source.figure]) if source.figure else None
        layout = "Title and Content"
        if number == 0:
            layout = "Title Slide"
            for shape, kind in [(title, "ctrTitle"), (body, "subTitle")]:
                shape.element.ph.set("type", kind)
        elif not body.has_text_frame:
            _table(body, source)
        elif source.equations or "```" in source.body:
            layout = "Title Only"
            _rows(slide, body, source, picture)
        elif picture:
            _beside(body, source, picture)
        else:
            texts = [paragraph.text for paragraph in body.text_frame.paragraphs]
            _check(source, _height(texts, WIDTH - 30, TEXT_SIZE), HEIGHT)
        if source.live:
            _link(slide, source.live)
        use_layout(slide, deck.slide_layouts.get_by_name(layout))
        for item in slide.element.xpath(".//a:pPr[a:buAutoNum]"):  # leave room for the number
            item.attrib.update({"marL": str(Pt(38)), "indent": str(Pt(-38))})
        for run in slide.element.xpath(".//a:r/a:rPr"):
            run.set("lang", "en-GB")


def _link(slide: Any, target: str) -> None:
    """Name the lesson that has the slide's control, as a link if the site has an address."""
    if not (found := links.find(target, ROOT)):
        return
    page, place_on_site = found
    frame = slide.shapes.add_textbox(*map(Pt, _FOOTER)).text_frame
    frame.word_wrap, frame.paragraphs[0].alignment = True, PP_ALIGN.RIGHT
    run = frame.paragraphs[0].add_run()
    run.text = "Try it in the book: " + re.findall(r"^# (.+)", page.text, re.MULTILINE)[0]
    run.font.size = Pt(14)
    if site := edition.site(ROOT):
        run.hyperlink.address = site + place_on_site


def _height(texts: list[str], width: float, size: float) -> float:
    """Estimate the height of paragraphs, taking a letter to be half as wide as it is high."""
    lines = sum(
        len(textwrap.wrap(line, int(2 * (width - 15) / size))) or 1
        for text in texts
        for line in text.split("\v")
    )
    return size * (1.2 * lines + 0.7 * (len(texts) - 1)) + 8


def _check(source: Slide, needed: float, available: float) -> None:
    if needed > available:
        raise ValueError(f"The slide '{source.title}' is too full. Shorten it, or split it.")


def _resize(paragraphs: Any, size: int) -> None:
    for paragraph in paragraphs:
        for run in paragraph.runs:
            run.font.size = Pt(size)


def _picture(slide: Any, source: Slide, figure: Figure) -> Any:
    picture = slide.shapes.add_picture(io.BytesIO(figure.png), 0, 0)
    about = {"name": source.figure, "descr": figure.alt}
    picture.element.xpath(".//p:cNvPr")[0].attrib.update(about)
    return picture


def _scale(picture: Any, box: Box) -> float:
    """Return the points to a pixel at which a figure fills a box."""
    across, down = picture.image.size
    return float(min(box[2] / across, box[3] / down, _ZOOM))


def _centre(picture: Any, box: Box) -> None:
    left, top, width, height = box
    across, down = (_scale(picture, box) * pixels for pixels in picture.image.size)
    place(picture, (left + (width - across) / 2, top + (height - down) / 2, across, down))


def _beside(body: Any, source: Slide, picture: Any) -> None:
    """Put the text below the figure or to its left, whichever leaves the figure larger."""
    paragraphs = body.text_frame.paragraphs
    texts = [paragraph.text for paragraph in paragraphs]
    _resize(paragraphs, _SIDE_SIZE)
    body.text_frame.vertical_anchor = MSO_ANCHOR.MIDDLE
    below = _height(texts, WIDTH, _SIDE_SIZE)
    above: Box = (LEFT, TOP, WIDTH, HEIGHT - below - _GAP)
    bottom = _FOOTER[1] if source.live else _FOOTER[1] + _FOOTER[3]
    right: Box = (LEFT + _SIDE + _GAP, _CEILING, WIDTH - _SIDE - _GAP, bottom - _CEILING)
    if _scale(picture, above) > _scale(picture, right):
        _centre(picture, above)
        place(body, (LEFT, TOP + HEIGHT - below, WIDTH, below))
    else:
        _check(source, _height(texts, _SIDE, _SIDE_SIZE), HEIGHT)
        _centre(picture, right)
        place(body, (LEFT, TOP, _SIDE, HEIGHT))


class _Row(NamedTuple):
    """A paragraph or a listing, as XML. Beside a paragraph may stand an equation, and its TeX."""

    words: Any
    equation: Any = None
    tex: str = ""

    @property
    def is_code(self) -> bool:
        return bool(self.words.xpath("a:br") and self.words.xpath(".//a:latin"))

    def size(self, largest: int) -> int:
        """Return the size of its words, on a slide whose equations have the size ``largest``."""
        if self.is_code:
            return max(largest - 10, 14)
        return _SIDE_SIZE if self.tex or largest < 28 else _LINE_SIZE

    def extent(self, largest: int) -> tuple[float, float]:
        size = self.size(largest)
        if self.is_code:
            lines = self.words.text.split("\v")
            return 0.6 * size * max(map(len, lines)) + 16, 1.15 * size * len(lines) + 18
        if not self.tex:
            return WIDTH, _height([self.words.text], WIDTH, size)
        width, height = office_maths.extent(self.tex, largest)
        return _SIDE + _GAP + width, max(_height([self.words.text], _SIDE, size) + 6, height)


def _read_rows(body: Any, source: Slide) -> list[_Row]:
    paragraphs, texts = body.element.txBody.findall(qn("a:p")), iter(source.equations)
    if sum(map(office_maths.is_equation, paragraphs)) != len(source.equations):
        raise ValueError(f"pandoc could not convert an equation on the slide '{source.title}'.")
    rows: list[_Row] = []
    for paragraph in paragraphs:
        if not office_maths.is_equation(paragraph):
            rows.append(_Row(paragraph))
        elif rows and not rows[-1].tex and not rows[-1].is_code:
            rows[-1] = _Row(rows[-1].words, paragraph, next(texts))
        else:
            raise ValueError(f"On the slide '{source.title}', put words before each equation.")
    return rows


def _rows(slide: Any, body: Any, source: Slide, picture: Any) -> None:
    """Set each equation to the right of its reason, and each listing in a box, under any figure."""
    for number, bullet in enumerate(body.element.xpath(".//a:buAutoNum"), 1):
        bullet.set("startAt", str(number))  # each item will have a box of its own
    rows, room = _read_rows(body, source), HEIGHT - _LEAST_FIGURE if picture else HEIGHT
    for size in range(26 if picture else 32, 21, -1):  # the largest at which they all fit
        widths, heights = zip(*(row.extent(size) for row in rows), strict=True)
        if max(widths) <= WIDTH and sum(heights) <= room:
            break
    _check(source, max(widths), WIDTH)
    _check(source, sum(heights), room)
    top, slack = TOP, min((HEIGHT - sum(heights)) / len(rows), 56)
    if picture:
        top, slack = TOP + HEIGHT - sum(heights), 0
        _centre(picture, (LEFT, TOP, WIDTH, top - TOP - 4))
    steps = [number for number, row in enumerate(rows) if row.tex]
    in_view = rows[: steps[-source.hidden]] if source.hidden else rows
    for row, height in zip(in_view, heights, strict=False):
        box = (LEFT, top + 3, _SIDE if row.tex else WIDTH, height + slack - 6)
        shape = text_box(slide, box, row.words)
        _resize(shape.text_frame.paragraphs, row.size(size))
        if row.tex or row.is_code:
            shape.fill.solid()
            shape.fill.fore_color.theme_color = MSO_THEME_COLOR.BACKGROUND_2
        if row.tex:
            beside = (LEFT + _SIDE + _GAP, top, WIDTH - _SIDE - _GAP, height + slack)
            office_maths.add(slide, row.equation, row.tex, size, beside)
        top += height + slack
    slide.element.cSld.spTree.remove(body.element)


def _table(frame: Any, source: Slide) -> None:
    table = frame.table
    columns = list(zip(*([cell.text for cell in row.cells] for row in table.rows), strict=True))
    # Each column has room for its longest word, and a share of the rest for its longest cell.
    words = [max(map(len, " ".join(column).split(" "))) for column in columns]
    cells = [max(map(len, column)) for column in columns]
    for size in range(24 if max(cells) < 80 else 20, 13, -2):
        least = [0.55 * size * letters + 15 for letters in words]
        spare = (WIDTH - sum(least)) / sum(cells)
        widths = [width + spare * letters for width, letters in zip(least, cells, strict=True)]
        heights = [
            max(
                _height([cell.text], width, size)
                for cell, width in zip(row.cells, widths, strict=True)
            )
            for row in table.rows
        ]
        if spare >= 0 and sum(heights) <= HEIGHT:
            break
    _check(source, sum(heights), HEIGHT)
    slack = min((HEIGHT - sum(heights)) / len(heights), 36)
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for number, (row, height) in enumerate(zip(table.rows, heights, strict=True)):
        row.height = Pt(height + slack)
        for cell in row.cells:
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            _resize(cell.text_frame.paragraphs, size)
            _shade(cell, number)
    frame.left, frame.top = Pt(LEFT), Pt(TOP)


def _shade(cell: Any, row: int) -> None:
    """Colour a cell outright, since only PowerPoint knows the style that pandoc names."""
    bands = (MSO_THEME_COLOR.BACKGROUND_2, MSO_THEME_COLOR.BACKGROUND_1)
    cell.fill.solid()
    cell.fill.fore_color.theme_color = bands[row % 2] if row else MSO_THEME_COLOR.ACCENT_1
    for run in cell.text_frame.paragraphs[0].runs if row == 0 else []:
        run.font.bold, run.font.color.theme_color = True, MSO_THEME_COLOR.BACKGROUND_1
