"""The lectures' sources, and the decks that pandoc makes from them with stand-in results."""

import inspect
import io
import re
import subprocess
import zipfile
from dataclasses import replace
from itertools import combinations

import pytest
from lxml import etree
from PIL import Image
from pptx import Presentation

from sentemb_book import edition, markdown, results, retests
from sentemb_book.build.results import missing
from sentemb_book.course import links
from sentemb_book.course.slides import decks
from sentemb_book.course.slides.lectures import (
    PAPERS,
    SOURCES,
    for_pandoc,
    in_steps,
    lectures,
    read,
)
from sentemb_book.course.slides.office_maths import CHOICES, MATHS, OFFICE
from sentemb_book.pages import ROOT, pages
from sentemb_lib.experiments import Claims
from sentemb_lib.experiments.intervals import Interval
from sentemb_lib.sif.equations import sif_weight

LECTURES = {path.stem: read(path) for path in lectures()}
EVERY = [slide for lecture in LECTURES.values() for slide in lecture]
NOTES = "\n::: notes\nSay this.\n:::\n"


def verdicts(chapter):
    """Three claims that hold, one that fails unexpectedly, and one in doubt."""
    claims, made = Claims(chapter), []
    with pytest.warns(UserWarning):
        for number, middle in enumerate([5, 6, 7, -5, 0.5]):
            interval = Interval(middle, middle - 1, middle + 1)
            about = {"measure": "the gain,", "paper": "more | less.", "expected": "holds"}
            if number == 4:
                about["expected"] = "inconclusive"
            made.append(claims.check(f"Claim {number} of {chapter}.", interval, **about))
    return made


def use_verdicts(monkeypatch, claims):
    monkeypatch.setattr(retests, "chapters", lambda: list(PAPERS))
    monkeypatch.setattr(retests, "claims", claims)


def stand_ins(names):
    picture = io.BytesIO()
    Image.new("RGB", (64, 36), "white").save(picture, "png")
    return {name: results.Figure(picture.getvalue(), f"About {name}", "") for name in names}


def use_lecture(text, tmp_path, monkeypatch):
    source = tmp_path / "1-own.md"
    source.write_text(f"# Cover {{minutes=1}}\n\nBy me\n{NOTES}\n{text}", encoding="utf-8")
    monkeypatch.setattr(decks, "lectures", lambda: [source])
    monkeypatch.setattr(results, "figures", stand_ins)


def made(text, tmp_path, monkeypatch):
    """Return the slides that a text becomes, after the cover."""
    use_lecture(text, tmp_path, monkeypatch)
    decks.write(tmp_path)
    return list(Presentation(str(tmp_path / "1-own.pptx")).slides)[1:]


def label_size(picture):
    """The book's figures have labels of 10.5 pt at 200 dpi."""
    return 10.5 * picture.width.pt / (72 * picture.image.size[0] / 200)


def listings(slides):
    return [t.content for s in slides for t in markdown.parse(s.body) if t.type == "fence"]


def equations_in_view(source):
    return len(source.equations) - source.hidden


def assert_on_the_slide_and_apart(slide, title):
    boxes = [(s.left, s.top, s.left + s.width, s.top + s.height) for s in slide.shapes]
    for frame in slide.element.xpath(".//*[local-name()='Choice']//a:xfrm"):
        boxes.append((frame.x, frame.y, frame.x + frame.cx, frame.y + frame.cy))
    for left, top, right, bottom in boxes:
        assert 0 <= left < right <= 12_192_000 and 0 <= top < bottom <= 6_858_000, title
    for a, b in combinations(boxes, 2):
        across, down = (min(a[i + 2], b[i + 2]) - max(a[i], b[i]) for i in (0, 1))
        assert min(across, down) < 10, title


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("slides")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(results, "figures", stand_ins)
        use_verdicts(patch, verdicts)
        decks.write(scratch / "my slides é")
    return scratch / "my slides é"


@pytest.fixture(scope="module")
def built(folder):
    """Every slide of every deck, beside its source."""
    return [
        pair
        for name, sources in LECTURES.items()
        for pair in zip(
            Presentation(str(folder / f"{name}.pptx")).slides, in_steps(sources), strict=True
        )
    ]


def test_seven_lectures_each_fill_their_slot():
    assert len(LECTURES) == 7
    for lecture in LECTURES.values():
        assert 75 <= sum(slide.minutes for slide in lecture) < 80
        assert sum(slide.title.startswith("Your turn") for slide in lecture) == 1


@pytest.mark.parametrize("name", LECTURES)
def test_a_lecture_opens_with_its_picture_a_recap_and_its_goals(name):
    _, opening, recap, goals, *_ = LECTURES[name]
    assert opening.figure
    assert (recap.title, goals.title) == ("Recap", "Goals")
    assert 3 <= len(re.findall(r"^\d\. ", goals.body, re.M)) <= 5
    # An instructor may have dropped the lecture before.
    looks_back = r"(last|previous) (time|week|lecture|chapter)|(lecture|chapter)s? \d"
    assert not re.search(looks_back, recap.body + recap.notes, re.I)


def test_every_slide_has_notes_that_answer_their_questions():
    for slide in EVERY:
        assert len(slide.notes.split()) >= 40, slide.title
        assert len(slide.title) <= 56, slide.title  # one line
        for paragraph in slide.notes.split("\n\n"):
            if "**Ask:**" in paragraph:
                assert "**Answer:**" in paragraph, slide.title


def test_slides_use_the_books_words():
    # In the dark theme a shade is not darker, and the field has its own names for these things.
    banned = r"dark|\bpale|bluest|\bluck|downhill|uphill|\brival|praise|\bpieces|\bNeeds:"
    assert not re.findall(banned, for_pandoc(EVERY))


@pytest.mark.parametrize("path", lectures(), ids=lambda path: path.stem)
def test_a_lecture_shows_the_librarys_code_and_its_own_code_runs(path):
    text, names = path.read_text(encoding="utf-8"), {}
    assert "{{code sentemb_lib." in text
    for code in re.findall(r"```python\n(.*?)```", text, re.S):
        assert not re.search(r"^(def|class) ", code, re.M), "Use {{code ...}} for a definition."
        exec(code, names)
        for name, shape in re.findall(r"^(\w+) = .*# \(([\d, ]+)\)", code, re.M):
            assert list(names[name].shape) == [int(size) for size in shape.split(",")], name


@pytest.mark.parametrize(
    ("lecture", "calls"),
    [
        (4, "@ sigmoid tanh chunk torch.where requires_grad zero_grad backward step .item()"),
        (4, "clip_grad_norm_"),
        (5, ".mT masked_fill softmax normalize flatten cross_entropy"),
        (7, "nn.Module .parameters() AdamW logsumexp"),
    ],
)
def test_the_pytorch_that_a_lab_needs_is_shown_before_it(lecture, calls):
    so_far = "".join(listings(sum(list(LECTURES.values())[:lecture], [])))
    assert [call for call in calls.split() if call not in so_far] == []


def test_a_listing_is_the_librarys_source_without_its_docstring(tmp_path, monkeypatch):
    names = ["sif.equations.sif_weight", "modern.transformer.MultiHeadAttention.split"]
    body = "\n\n".join(f"{{{{code sentemb_lib.{name}}}}}" for name in names)
    use_lecture(f"## Mine {{minutes=1}}\n\n{body}\n{NOTES}", tmp_path, monkeypatch)
    function, method = listings(read(tmp_path / "1-own.md"))
    source = inspect.getsource(sif_weight).splitlines()
    assert function.splitlines() == [source[0], source[-1]]
    assert method.startswith("def split(") and method.splitlines()[-1].startswith("    return X")
    for code in listings(EVERY):
        assert '"""' not in code and compile(code, "slide", "exec")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sif.equations.sif_wait", "does not define sif_wait"),
        ("modern.transformer.Block.backward", "no method called backward"),
    ],
)
def test_code_that_the_library_lacks_is_explained(name, message, tmp_path, monkeypatch):
    body = f"{{{{code sentemb_lib.{name}}}}}"
    use_lecture(f"## Mine {{minutes=1}}\n\n{body}\n{NOTES}", tmp_path, monkeypatch)
    with pytest.raises(ValueError, match=message):
        read(tmp_path / "1-own.md")


def test_a_slide_links_to_its_control_and_to_what_its_notes_call_for():
    boxes = filter(None, (markdown.directive(t) for p in pages() for t in markdown.walk(p.text)))
    controls = {markdown.figure(b).get("name") for b in boxes if "figures.control(" in b.body}
    assert len(controls) > 20
    for slide in EVERY:
        if slide.figure and slide.figure in controls:
            assert slide.live == f"#{slide.figure}", slide.title
        if slide.live or "**Live:**" in slide.notes:
            assert links.find(slide.live, ROOT), slide.title


@pytest.mark.book
@pytest.mark.parametrize("address", ["https://example.org/nlp", ""])
def test_a_control_is_named_and_is_a_link_if_the_site_has_an_address(
    address, tmp_path, monkeypatch
):
    settings = edition.config(ROOT) | {"html": {"baseurl": address}}
    monkeypatch.setattr(edition, "config", lambda root: settings)
    text = f"## Mine {{minutes=1 live=#fig-sif-smoothing}}\n\nLook.\n{NOTES}"
    text += f"## Dropped {{minutes=1 live=gone.md}}\n\nLook.\n{NOTES}"
    mine, dropped = made(text, tmp_path, monkeypatch)
    [run] = mine.shapes[2].text_frame.paragraphs[0].runs
    assert run.text == "Try it in the book: SIF: a better average"
    expected = f"{address}/chapters/sif.html#fig-sif-smoothing" if address else None
    assert run.hyperlink.address == expected
    assert len(dropped.shapes) == len(mine.shapes) - 1


@pytest.mark.book
def test_a_derivation_gains_a_line_on_each_slide_and_nothing_moves(tmp_path, monkeypatch):
    body = "First\n\n$$a$$\n\nSecond\n\n$$\\frac{b}{2}$$\n\nThird\n\n$$c$$\n\nSo there."
    text = f"## Mine {{minutes=4 steps}}\n\n{body}\n{NOTES}## Next {{minutes=1}}\n\nOn.\n{NOTES}"
    *steps, after = made(text, tmp_path, monkeypatch)
    rows = [[(s.text, s.top) for s in slide.shapes if not s.is_placeholder] for slide in steps]
    assert [words for words, _ in rows[2]] == ["First", "Second", "Third", "So there."]
    assert rows[:2] == [rows[2][:1], rows[2][:2]]
    assert after.notes_slide.notes_text_frame.text.startswith("1 min, from minute 5 to 6.")


def test_every_figure_is_one_of_the_books():
    boxes = filter(None, (markdown.directive(t) for p in pages() for t in markdown.walk(p.text)))
    named = {markdown.figure(box).get("name", "") for box in boxes}
    assert {slide.figure for slide in EVERY} - named == {None}
    assert not [slide.title for slide in EVERY if "![" in slide.body]


def test_a_diagram_whose_alt_text_has_a_colon_is_found():
    [token] = markdown.parse(
        ":::{figure} a.svg\n:name: fig-a\n:alt: Two tests: one, two.\n\nHi\n:::"
    )
    about = markdown.figure(markdown.directive(token))
    assert about == {"name": "fig-a", "alt": "Two tests: one, two.", "caption": "Hi"}


def test_the_notes_send_the_lecturer_to_headings_that_exist():
    headings = {h for page in pages() for h in re.findall(r"^#+ (.+)$", page.text, re.M)}
    places = re.findall(
        r"(?:go to|under|figure in|at|heading|end of) \*([A-Z][^*]+)\*",
        "\n".join(slide.notes for slide in EVERY),
    )
    assert len(places) > 10
    assert set(places) <= headings


def test_every_claim_is_shown_once_and_a_surprise_is_flagged(monkeypatch):
    use_verdicts(monkeypatch, verdicts)
    text = for_pandoc(EVERY)
    papers = ["sif", "paragraph", "paraphrastic", "attention"]
    shown = {chapter for chapter in PAPERS if f"{{{{claims {chapter} " in str(EVERY)}
    for chapter in shown.union(papers):
        for number in range(5):
            assert text.count(f"| Claim {number} of {chapter}. |") == 1
    flagged = re.findall(r"Check before teaching.*retest gave “(\w+)”, for: Claim (\d)", text)
    assert flagged == [("reversed", "3")] * len(shown)
    assert text.count("| **goes the other way.** The interval is wholly below 0. |") == len(shown)
    assert "| Paragraph Vector | 3 | 0 | 0 | 1 | 1 |" in text


def test_the_whole_tally_counts_what_the_page_of_verdicts_shows(monkeypatch):
    [page] = [page for page in pages() if page.name == "verdicts"]
    assert re.findall(r'retests\.claims\("(\w+)"\)', page.text) == list(PAPERS)

    holds, _, _, _, unsure = verdicts("sif")
    claims = [holds, *[replace(holds, effect=9.0)] * 2, *[replace(unsure, effect=9.0)] * 3]
    use_verdicts(monkeypatch, lambda chapter: claims)
    text = for_pandoc([replace(EVERY[0], body="{{tally}}")])
    assert "| Claims about | Found | Found, but smaller | Not found, size ruled out |" in text
    rows = re.findall(r"^\| (.+) \| 1 \| 2 \| 3 \| 0 \| 0 \|$", text, re.M)
    assert rows == list(PAPERS.values())


def test_code_on_a_slide_is_not_read_as_a_slide_a_figure_or_an_equation(tmp_path, monkeypatch):
    code = "```\n## Not a slide\n\n![](fig-not)\n\n$$x$$\n\n::: notes\nNor these.\n:::\n```"
    use_lecture(f"## Mine {{minutes=2}}\n\n{code}\n\n![](fig-real)\n{NOTES}", tmp_path, monkeypatch)
    _, slide = read(tmp_path / "1-own.md")
    assert (slide.body, slide.notes) == (code, "Say this.\n")
    assert (slide.figure, slide.equations) == ("fig-real", [])


def test_missing_claims_are_explained(monkeypatch):
    monkeypatch.setattr(retests, "chapters", list)
    with pytest.raises(ValueError, match="verdicts of 'sif', which has no retest"):
        for_pandoc(LECTURES["2-sif"])


@pytest.mark.parametrize(
    "text",
    [
        f"## Oops\n\nNo minutes\n{NOTES}",
        "## Oops {minutes=1}\n\nNo notes\n",
        f"## Oops {{minutes=1}}\n{NOTES}",
    ],
)
def test_a_malformed_slide_is_named(text, tmp_path, monkeypatch):
    use_lecture(text, tmp_path, monkeypatch)
    with pytest.raises(ValueError, match="the slide '(## )?Oops"):
        decks.write(tmp_path / "out")


@pytest.mark.parametrize("version", [None, b"pandoc 2.9.2.1"])
def test_a_missing_or_old_pandoc_is_reported_before_any_chapter_runs(
    version, tmp_path, monkeypatch
):
    monkeypatch.setattr(results, "figures", lambda names: pytest.fail("the chapters were run"))
    monkeypatch.setattr(decks.shutil, "which", lambda name: version and "pandoc")
    done = subprocess.CompletedProcess([], 0, version)
    monkeypatch.setattr(decks.subprocess, "run", lambda *_, **__: done)
    with pytest.raises(OSError, match="need pandoc.*brew install pandoc"):
        decks.write(tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.book
def test_equations_are_native_and_have_a_picture_for_other_programs(built):
    for slide, source in built:
        shapes = list(slide.element.iter(f"{{{CHOICES}}}AlternateContent"))
        assert len(shapes) == equations_in_view(source), source.title
        assert len(list(slide.element.iter(f"{{{MATHS}}}oMath"))) == len(shapes)
        for choice, fallback in shapes:
            assert choice.nsmap[choice.get("Requires")] == OFFICE
            assert choice.get("Requires") != "a14"  # or LibreOffice passes over the picture
            assert choice.findtext(f".//{{{MATHS}}}t")
            assert slide.part.related_part(fallback[0].blip_rId).blob.startswith(b"\x89PNG")
    assert sum(len(source.equations) for _, source in built) > 100


@pytest.mark.book
def test_figures_are_embedded_with_their_alt_text(built):
    for slide, source in built:
        pictures = [shape for shape in slide.shapes if shape.name.startswith("fig-")]
        assert [picture.name for picture in pictures] == [source.figure] * bool(source.figure)
        for picture in pictures:
            assert picture.image.size == (64, 36)
            assert picture.element.xpath(".//@descr")[0].endswith(f"About {source.figure}")
            assert picture.width / picture.height == pytest.approx(64 / 36, rel=0.01)


@pytest.mark.book
def test_slides_have_notes_and_numbers_and_no_raw_markup(built):
    for slide, source in built:
        notes = slide.notes_slide.notes_text_frame.text
        assert notes.startswith(f"{source.minutes} min, from minute")
        assert len(notes.split()) > 0.8 * len(source.notes.split())
        words = "".join(slide.element.xpath(".//a:r[not(.//a:latin)]/a:t/text()")) + notes
        assert not re.search(r"[\\$]|\{\{|\*\*|:::", words), source.title
        assert slide.element.xpath(".//a:fld[@type='slidenum']")
        assert all(shape.text.strip() for shape in slide.placeholders if shape.has_text_frame)


@pytest.mark.book
def test_shapes_stay_on_the_slide_and_apart(built):
    for slide, source in built:
        assert_on_the_slide_and_apart(slide, source.title)


@pytest.mark.book
def test_the_books_own_figures_are_legible_in_a_hall(real_home, tmp_path):
    assert not missing(page for page in pages() if page.runs), "Build the book first."
    decks.write(tmp_path)
    diagrams = {name for page in pages() for name in re.findall(r"^:name: (\S+)", page.text, re.M)}
    sizes = {}
    for name, sources in LECTURES.items():
        slides = Presentation(str(tmp_path / f"{name}.pptx")).slides
        for slide, source in zip(slides, in_steps(sources), strict=True):
            assert_on_the_slide_and_apart(slide, source.title)
            for picture in (shape for shape in slide.shapes if shape.name == source.figure):
                is_diagram = source.figure in diagrams
                assert is_diagram or picture.image.dpi == (200, 200), source.title
                sizes[name, source.title] = label_size(picture)
    assert len(sizes) == sum(bool(slide.figure) for slide in EVERY)
    assert {slide: size for slide, size in sizes.items() if size < 14} == {}


@pytest.mark.book
def test_decks_link_to_nothing_outside(folder):
    assert sorted(path.name for path in folder.iterdir()) == [f"{n}.pptx" for n in LECTURES]
    for path in folder.iterdir():
        with zipfile.ZipFile(path) as deck:
            for name in (name for name in deck.namelist() if name.endswith(".rels")):
                assert not etree.fromstring(deck.read(name)).xpath("//@TargetMode"), name


@pytest.mark.book
def test_edited_decks_are_kept_and_only_missing_ones_need_figures(tmp_path, monkeypatch):
    first, *others = (tmp_path / f"{name}.pptx" for name in LECTURES)
    for path in others:
        path.write_bytes(b"my own work")
    asked = []
    monkeypatch.setattr(results, "figures", lambda names: asked.extend(names) or stand_ins(names))
    decks.write(tmp_path)
    assert {path.read_bytes() for path in others} == {b"my own work"}
    assert zipfile.is_zipfile(first)
    assert {name.split("-")[1] for name in asked} == {"foundations"}


@pytest.mark.book
@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("Far too many words. " * 60, "'Mine' is too full"),
        ("Why\n\n$$" + "x + " * 40 + "x$$", "'Mine' is too full"),
        ("```python\n" + "x = 1\n" * 30 + "```", "'Mine' is too full"),
        ("```python\nx = 1\nx = " + "1" * 110 + "\n```", "'Mine' is too full"),
        ("$$x = 1$$", "put words before each equation"),
        ("Why\n\n$$\\underbrace{x}_{y}$$", "Cannot draw"),
        ("Why\n\n$$\\nonsense{x}$$", "could not convert an equation"),
        ("| a |\n|---|\n| 1 |\n\nAfterwards", "A table must be alone"),
        ("Beforehand\n\n| a |\n|---|\n| 1 |", "A table must be alone"),
    ],
)
def test_a_slide_that_cannot_be_set_is_explained(body, message, tmp_path, monkeypatch):
    use_lecture(f"## Mine {{minutes=1}}\n\n{body}\n{NOTES}", tmp_path, monkeypatch)
    with pytest.raises(ValueError, match=message):
        decks.write(tmp_path / "out")
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.book
def test_the_example_in_the_readme_works(tmp_path, monkeypatch):
    readme = (SOURCES / "README.md").read_text(encoding="utf-8")
    use_lecture(re.search(r"```markdown\n(.*?)```", readme, re.S)[1], tmp_path, monkeypatch)
    decks.write(tmp_path)
    notes = Presentation(str(tmp_path / "1-own.pptx")).slides[1].notes_slide.notes_text_frame
    assert notes.text.startswith("3 min, from minute 1 to 4.")
