"""The instructor's guide and the handouts: true to the book, and readable offline."""

import re
import zipfile
from collections import Counter

import pytest
from lxml import html
from small_book import write_taught_book

from sentemb_book import edition
from sentemb_book.course.guide import handouts, website
from sentemb_book.course.guide.handouts import page
from sentemb_book.course.labs.authoring import lab_sources
from sentemb_book.course.slides.lectures import lectures, read
from sentemb_book.pages import ROOT, pages
from sentemb_book.reading_time import minutes


def source(name):
    return (handouts.SOURCES / f"{name}.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    out = tmp_path_factory.mktemp("guide") / "my course é"
    handouts.write(out)
    return {
        path.relative_to(out).as_posix(): html.fromstring(path.read_bytes())
        for path in out.rglob("*.*")
    }


def test_students_get_the_handouts_and_no_answers(written):
    assert sorted(name for name in written if name.startswith("students/")) == [
        f"students/{name}.html" for name in ["prerequisites", "projects", "syllabus"]
    ]
    assert {"instructor/guide.html", "instructor/marking.html"} <= written.keys()
    full, handout = (written[f"{who}/prerequisites.html"] for who in ["instructor", "students"])
    answers = full.xpath("//details[summary='Answer']")
    assert len(answers) == 10
    assert not handout.xpath("//details")
    for answer in answers:
        assert answer[1].text_content() not in handout.text_content()
    assert handout.xpath("//p/strong[1]/text()") == [f"{n}." for n in range(1, 11)]


def test_the_students_website_has_no_trace_of_an_instructors_page(tmp_path, capsys):
    root, out = write_taught_book(tmp_path / "book"), tmp_path / "module" / "website"
    website.write(out, root)
    assert b"42042" in (out / "chapters" / "one.html").read_bytes()
    assert b"See the guide, and" in (out / "chapters" / "index.html").read_bytes()
    contents = [path.read_bytes() for path in out.rglob("*") if path.is_file()]
    with zipfile.ZipFile(next(out.rglob("*.whl"))) as wheel:
        contents += [wheel.read(name) for name in wheel.namelist() if "/_book/" in name]
    assert not re.search(rb"xylophon|For instructors|course/guide\.", b" ".join(contents))
    assert [*out.parent.iterdir()] == [out] and capsys.readouterr().out.endswith(f"Wrote {out}\n")


def test_the_guide_hands_out_the_students_website_and_not_the_books_own():
    assert "_build" not in source("guide") + source("marking")


def test_pages_have_no_dead_link_raw_markup_or_outside_resource(written):
    for name, tree in written.items():
        for link in tree.xpath("//@href"):
            if link.startswith("#"):
                assert link[1:] in tree.xpath("//@id")
            else:
                assert link.startswith("https://") or f"{name.split('/')[0]}/{link}" in written
        assert all(address.startswith("data:") for address in tree.xpath("//@src"))
        assert not tree.xpath("//script | //link")
        words = " ".join(tree.xpath("//main//text()[not(ancestor::code)]"))
        assert not re.search(r"[\\$]|:::|:class:|\{\w+\}|\)=|\]\(|\*\*", words), name
    assert written["instructor/guide.html"].xpath("//a[@href='marking.html']")
    assert len(written["students/prerequisites.html"].xpath("//img[@alt]")) > 20


def test_edited_pages_are_kept_and_deleted_ones_come_back(tmp_path):
    for folder, names in {"instructor": handouts.GUIDE, "students": handouts.HANDOUTS}.items():
        (tmp_path / folder).mkdir()
        for name in names:
            (tmp_path / folder / f"{name}.html").write_bytes(b"mine")
    (tmp_path / "students" / "syllabus.html").unlink()
    handouts.write(tmp_path)
    fresh = [path for path in tmp_path.rglob("*.*") if path.read_bytes() != b"mine"]
    assert fresh == [tmp_path / "students" / "syllabus.html"]


def test_only_links_that_will_work_are_kept():
    text = "# T\n\n(x)=\n[a](near.md#y), [*b*](../sif.md), [c](guide.md), [d](#y), [e](#x)"
    main = html.fromstring(page(text, ["near"], answers=False)).find(".//main")
    assert main.xpath(".//@href") == ["near.html", "#x"]
    assert main.xpath(".//@id") == ["x"]
    assert [cite.text_content() for cite in main.iter("cite")] == ["b", "c", "d"]
    assert main.text_content().split() == ["T", "a,", "b,", "c,", "d,", "e"]


def test_boxes_nest_and_code_and_markup_stay_text():
    code = ":::{note}\n[a](near.md) {eq}`x` <b>\n:::\n"
    text = (
        f'# *A* <i> & B\n\n(a"b)=\n`[a](near.md)` $a<b$\n\n```\n{code}```\n\n'
        "::::{note} <script>\n:class: dropdown\n:::{admonition} Answer\nSecret.\n:::\n::::"
    )
    tree = html.fromstring(page(text, ["near"], answers=True))
    assert tree.findtext(".//title") == "A <i> & B"
    assert tree.xpath("//code/text()") == ["[a](near.md)", code]
    assert tree.xpath("//@alt | //@id") == ['a"b', "a<b"]
    assert tree.xpath("//details[summary='<script>']/aside/p[2]/text()") == ["Secret."]
    assert not tree.xpath("//a | //b | //i | //script")
    assert "Secret" not in page(text, [], answers=False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# T\n\n```{figure} x.png\n```", "cannot use {figure}"),
        ("# T\n\nSee {eq}`eq-cosine`.", "cannot use {eq}"),
        ("# T\n\n$\\nonsense$", "Cannot draw"),
        ("No title", "must start with a title"),
    ],
)
def test_markup_that_would_show_raw_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        page(text, [], answers=True)


def test_the_short_path_lists_real_slides_and_their_minutes():
    text = source("guide")
    rows = re.findall(r"^\| (\d) \| (.+) \| (\d) \|$", text, re.M)
    real = [(path.name[0], s.title, str(s.minutes)) for path in lectures() for s in read(path)]
    assert len(rows) > 15
    assert set(rows) <= set(real)
    assert f"They take {sum(int(minutes) for *_, minutes in rows)} minutes" in text


def test_the_sections_that_are_cited_exist():
    text = "\n".join(map(source, ["guide", "prerequisites"]))
    cited = re.findall(r"\[“([^”]+)”\]\(([^)]+)\)", text)
    assert len(cited) > 20
    for heading, chapter in cited:
        assert f"# {heading}\n" in (handouts.SOURCES / chapter).read_text(encoding="utf-8")


def test_hours_and_marks_add_up(written):
    for name, heading in [("syllabus", "Work"), ("guide", "Task")]:
        tree = written[f"instructor/{name}.html"]
        rows = tree.xpath(f"//table[.//th='{heading}' and .//strong='In all']/tbody/tr")
        *parts, total = ([float(cell.text_content() or 0) for cell in row[1:]] for row in rows)
        assert [sum(column) for column in zip(*parts, strict=True)] == total
    marks = written["students/projects.html"].xpath("//table[.//th='Marks']//td[2]/text()")
    assert sum(map(int, marks)) == 100


def set_reading():
    """Each week, with each page that the syllabus sets for it."""
    by_name = {page.name: page for page in pages()}
    rows = re.findall(r"^\| (\d) \|.*?\| (\[.+) \|$", source("syllabus"), re.M)
    return [(week, by_name[n]) for week, row in rows for n in re.findall(r"([\w-]+)\.md", row)]


def test_no_week_has_much_more_than_a_quarter_of_the_reading():
    weeks = Counter()
    for week, lesson in set_reading():
        weeks[week] += minutes(lesson)
    assert sorted(weeks) == ["1", "2", "3", "4"]
    assert max(weeks.values()) <= 0.28 * weeks.total(), weeks
    assert all(100 <= week <= 145 for week in weeks.values()), "It promises about two hours."


def test_the_reading_is_in_the_books_order_but_for_the_background():
    lessons = [lesson for _, lesson in set_reading() if not lesson.name.startswith("foundations-")]
    assert lessons == [page for page in pages() if page in lessons]
    papers = {"sif", "paragraph", "paraphrastic", "attention"}
    assert {p for p in pages() if p.chapter in papers and p.kind == "lesson"} <= set(lessons)


def syllabus_links(out):
    handouts.write(out)
    return html.fromstring((out / "students" / "syllabus.html").read_bytes()).xpath("//@href")


@pytest.mark.parametrize("address", ["https://example.org/nlp", "https://example.org/nlp/"])
def test_given_an_address_the_syllabus_links_to_each_reading(address, tmp_path, monkeypatch):
    settings = edition.config(ROOT) | {"html": {"baseurl": address}}
    monkeypatch.setattr(edition, "config", lambda root: settings)
    monkeypatch.setattr(handouts, "GUIDE", ())
    links = syllabus_links(tmp_path)
    for _, lesson in set_reading():
        assert f"https://example.org/nlp/chapters/{lesson.name}.html" in links
    check = (tmp_path / "students" / "prerequisites.html").read_text(encoding="utf-8")
    assert 'href="https://example.org/nlp/chapters/refreshers.html#refresher-svd"' in check


def test_with_no_address_it_links_to_the_pages_that_the_courses_website_has(tmp_path, monkeypatch):
    monkeypatch.setattr(handouts, "GUIDE", ())
    (tmp_path / "website" / "chapters").mkdir(parents=True)
    (tmp_path / "website" / "chapters" / "sif.html").touch()  # as an earlier edition's might
    links = syllabus_links(tmp_path)
    assert "../website/chapters/sif.html" in links
    assert all((tmp_path / "students" / link).is_file() for link in links)


def test_the_syllabus_has_every_lecture_lab_and_lesson():
    text = source("syllabus")
    timetable = text.partition("## Reading")[0]
    assert re.findall(r"\| Lecture&nbsp;(\d) ", timetable) == [p.name[0] for p in lectures()]
    assert re.findall(r"\| \*\*Lab (\d)", text) == [path.name[3] for path in lab_sources()]
    linked = Counter(re.findall(r"chapters/([\w-]+)\.md", text))
    for lesson in (p for p in pages() if p.number and p.kind == "lesson"):
        assert linked[lesson.name] == 1, lesson.name
    each, project = map(int, re.findall(r"\| (\d+)%", text))
    assert each * len(lab_sources()) + project == 100
