"""The shape of a chapter, and what every lesson must have."""

import re
from itertools import groupby

import pytest

from sentemb_book import markdown
from sentemb_book.pages import Page, code_cells, pages, read_notebook
from sentemb_book.reading_time import minutes

ESSAYS = ["field", "bias", "refreshers"]
LESSONS = [p for p in pages() if p.number and p.kind == "lesson" and p.name not in ESSAYS]
PAPERS = ["sif", "paragraph", "paraphrastic", "attention"]
every_lesson = pytest.mark.parametrize("page", LESSONS, ids=lambda page: page.name)
STANDARD = """confidence interval, hyperparameter, backpropagation, hidden state, logit, PMI,
InfoNCE, distributional hypothesis, anisotropy, residual connection, layer normalisation, SimCSE,
MTEB, SentEval, Spearman"""
PRIVATE = r"leash|\bbrake|the bowl may|likeness|loudness|stranger|home (advantage|score)"


def prose(page):
    cells = read_notebook(page.text).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def open_code(page):
    """The code that a reader sees without unfolding anything."""
    cells = code_cells(read_notebook(page.text))
    return "\n".join(c.source for c in cells if set(c.metadata.get("tags", [])) <= {"timed"})


@pytest.mark.parametrize("paper", PAPERS)
def test_a_paper_has_four_or_five_lessons_then_practice_and_a_retest(paper):
    kinds = [page.kind for page in pages() if page.chapter == paper]
    assert [kind for kind, _ in groupby(kinds)] == ["lesson", "practice", "retest"]
    assert kinds.count("lesson") in (4, 5)


def test_one_short_page_stands_between_the_landing_page_and_the_first_paper():
    _, first, second, *_ = pages()
    assert second.name == "sif" and len(prose(first).split()) < 2000


@pytest.mark.parametrize("page", [p for p in LESSONS if p.chapter in PAPERS], ids=lambda p: p.name)
def test_a_papers_lesson_has_a_control_in_view_with_a_try_and_a_notice(page):
    assert "figures.control(" in open_code(page)
    for after in page.text.split("\nfigures.control(")[1:]:
        section = re.split(r"\n## |\nfigures\.control\(", after)[0]
        assert "**Try" in section and "**Notice" in section


@every_lesson
def test_a_lesson_opens_with_a_question_and_closes_with_what_to_remember(page):
    opening, *sections = prose(page).split("\n## ")
    assert "?" in opening
    assert sections[-2].startswith("What to remember")
    assert "{exercise}" not in page.text and "Claims(" not in page.text


@every_lesson
def test_a_lesson_has_a_picture_before_its_first_heading(page):
    assert "name: fig-" in page.text.split("\n## ")[0]


@every_lesson
def test_a_lesson_ends_with_questions_that_answer_back_and_a_link_to_the_next_page(page):
    heading, _, closing = page.text.split("\n## ")[-1].partition("\n")
    assert heading == "Check yourself"
    tokens, questions = markdown.parse(closing), []
    for is_choice, run in groupby(map(markdown.directive, tokens), bool):
        if is_choice:
            questions.append(list(run))
    assert len(questions) in (2, 3)
    for choices in questions:
        kinds = sorted(choice.options["class-container"] for choice in choices)
        assert kinds[:2] == ["choice right", "choice wrong"] and kinds[-1] == "choice wrong"
        assert all(len(choice.body.split()) > 5 for choice in choices)
    following = pages()[pages().index(page) + 1]
    assert f"{following.name}.md" in closing.rpartition(":::")[2]


@pytest.mark.parametrize("page", [p for p in LESSONS if p.chapter in PAPERS], ids=lambda p: p.name)
def test_a_papers_lesson_that_derives_something_annotates_an_equation(page):
    if page.text.count("$$ (eq-") > 1:
        assert r"\class{" in page.text and re.search(r"\\(under|over)brace", page.text)


def test_the_minutes_count_prose_equations_and_open_code_but_nothing_folded(tmp_path):
    (tmp_path / "chapters").mkdir()
    page = Page(tmp_path / "chapters" / "a.md")
    code = "x = 1\n" * 100
    folded = f"```{{code-cell}}\n:tags: [hide-input]\n{code}```\n"
    folded += f":::{{dropdown}} More\n{'word ' * 2000}\n:::\n"
    shown = ["word " * 2000, "$$x$$\n\n" * 25, f"```{{code-cell}}\n{code}```"]
    for count, expected in [(0, 5), (1, 10), (2, 20), (3, 25)]:
        page.path.write_text("\n\n".join([*shown[:count], folded]), encoding="utf-8")
        assert minutes(page) == expected


def test_a_newcomer_reaches_the_first_paper_within_twenty_minutes():
    assert sum(map(minutes, pages()[:2])) <= 20


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_no_shade_is_called_dark_or_pale_since_the_dark_theme_turns_it_over(page):
    words = r"\b(dark(er|est)?|pale(r|st)?|blue(r|st)|black|white)\b(?! (theme|space))"
    about_pictures = [
        line for line in page.source.splitlines() if re.search(r"alt[:=]|caption:|\*\*Notice", line)
    ]
    assert [line for line in about_pictures if re.search(words, line, re.I)] == []


@pytest.mark.parametrize("page", [p for p in pages() if p.runs], ids=lambda page: page.name)
def test_no_panel_is_called_left_or_right_since_a_phone_stacks_them(page):
    seen = re.sub(r'alt: ".*"', "", page.text)
    assert re.findall(r"On the (?:left|right)\b|(?:Left|Right): | \(left\),", seen) == []


@pytest.mark.parametrize("page", [p for p in pages() if p.runs], ids=lambda page: page.name)
def test_a_page_has_no_gap_left_to_fill(page):
    assert re.findall(r"^(?:- )?[A-Z]{3,}\d?$|\b(?:TRY|TODO)|@@", page.text, re.M) == []


@every_lesson
def test_open_code_fits_the_page(page):
    assert [line for line in open_code(page).splitlines() if len(line) > 88] == []


@pytest.mark.parametrize("term", re.split(r",\s", STANDARD))
def test_the_fields_terms_are_taught_and_in_the_glossary(term):
    assert any(term.lower() in prose(page).lower() for page in LESSONS)
    assert term.lower() in next(p.text for p in pages() if p.name == "glossary").lower()


def test_no_page_or_slide_uses_a_private_term():
    root = LESSONS[0].path.parents[1]
    for path in [*root.glob("chapters/*.md"), *root.glob("course/**/*.md")]:
        found = re.search(PRIVATE, path.read_text(encoding="utf-8"), re.I)
        assert not found, (path.name, found)


def test_the_first_lesson_that_uses_pytorch_links_to_the_primer():
    first = next(page for page in LESSONS if "import torch" in page.text)
    assert re.search(r"foundations-pytorch\.md|#pytorch-primer", first.text)
