"""The diagrams' files, and the colours that they share with equations and plots."""

import colorsys
import io
import re
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image
from small_book import built, write_book

from sentemb_book import colours, diagrams, results
from sentemb_book.build import site
from sentemb_book.pages import ROOT, pages
from sentemb_lib.figures import COLOURS

FILES = sorted((ROOT / "chapters" / "diagrams").glob("*.svg"))


def drawing(tmp_path, body):
    path = tmp_path / "a.svg"
    path.write_text(f'<svg viewBox="0 0 100 40">{body}</svg>', encoding="utf-8")
    return path


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_diagram_is_used_and_takes_its_colours_and_sizes_from_the_page(path):
    assert any(f"diagrams/{path.name}" in page.source for page in pages())
    sheet = (colours.STATIC / "diagram.css").read_text(encoding="utf-8")
    known = {*re.findall(r"\.diagram \.(\w+)", sheet), *colours.light()}
    for element in fromstring(path.read_bytes()).iter():
        assert set(element.get("class", "").split()) <= known
        assert not {"fill", "stroke", "style", "font-size", "id"} & element.attrib.keys()


def test_maths_in_a_label_is_slanted_and_lowered_and_the_words_after_it_come_back_up(tmp_path):
    root = fromstring(diagrams.svg(drawing(tmp_path, "<text>a &lt; $tanh h_{t−1}$ then</text>")))
    assert "".join(root.itertext()) == "a < tanh ht−1 then"
    assert [e.text for e in root.iter() if e.get("class") == "letter"] == ["h", "t"]
    assert [int(span.get("dy")) for span in root[0]] == [0, 0, 4, -4]


def test_an_arrow_and_its_head_are_drawn_in_the_colour_of_their_group(tmp_path):
    path = drawing(tmp_path, '<g class="word"><path class="arrow" d="M10 20H90"/></g>')
    pixels = np.asarray(Image.open(io.BytesIO(diagrams.png(path))).convert("RGB")) / 255
    scale = len(pixels) / 40
    for x, y in [(50, 20), (84, 22)]:  # on the shaft, and beside it within the head
        found = pixels[int(y * scale), int(x * scale)]
        assert found == pytest.approx(to_rgb(colours.light()["word"]), abs=0.02)
    assert (pixels[int(22 * scale), int(50 * scale)] == 1).all()


@pytest.mark.parametrize(("text", "cause"), [("<svg><g></svg>", "line 1"), ("<svg/>", "viewBox")])
def test_a_faulty_file_is_named_with_the_cause(tmp_path, text, cause):
    (tmp_path / "a.svg").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=rf"a\.svg.*{cause}"):
        diagrams.svg(tmp_path / "a.svg")


def test_a_slide_gets_a_diagram_with_no_page_run(monkeypatch):
    monkeypatch.delattr(results, "executed")
    (figure,) = results.figures(["fig-sif-model"]).values()
    assert figure.png.startswith(b"\x89PNG") and len(figure.alt) > 40 and figure.caption


def luminance(colour):
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in to_rgb(colour)]
    return np.dot(linear, [0.2126, 0.7152, 0.0722]) + 0.05


@pytest.mark.parametrize("theme", [0, 1], ids=["light", "dark"])
def test_a_role_has_its_plots_hue_as_text_and_can_be_read(theme):
    block = (colours.STATIC / "colours.css").read_text(encoding="utf-8").split("}")[theme]
    roles = dict(re.findall(r"--(\w+): (#\w{6});", block))
    assert roles.keys() == colours.light().keys()
    paper = luminance(roles.pop("paper"))
    for role, colour in roles.items():
        assert max(paper / luminance(colour), luminance(colour) / paper) >= 4.5, role
        ours, plotted = (colorsys.rgb_to_hsv(*to_rgb(c))[0] for c in (colour, COLOURS[role]))
        assert abs(ours - plotted) < 0.04, role


def test_a_notebooks_equation_has_the_colour_itself_and_an_unknown_role_is_refused():
    assert colours.written_out(r"\class{word}{v}") == r"\textcolor{#9c6400}{v}"
    with pytest.raises(ValueError, match="names no colour. Choose from .*word"):
        colours.written_out(r"\class{wrod}{v}")


def test_a_picture_that_is_not_a_diagram_is_left_to_sphinx(tmp_path):
    figure = ":::{figure} photo.png\n:alt: A photo\n\nIts caption.\n:::\n"
    book = write_book(tmp_path / "book", one=f"# One\n\n{figure}")
    Image.new("RGB", (8, 8)).save(book / "chapters" / "photo.png")
    site.build(book / "_build", root=book)
    assert "_images/photo.png" in built(book, "one")
    notebook = book / "_build" / "html" / "notebooks" / "one.ipynb"
    assert "Its caption." in notebook.read_text(encoding="utf-8")
