"""A reader's progress: shown in the contents and on the landing page, exported, and never lost."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from sentemb_book.pages import ROOT, pages
from sentemb_lib.practice.tasks.task import task_set

pytestmark = pytest.mark.book
SITE = ROOT / "_build" / "html"
PHONE = {"width": 375, "height": 700}
STORE = """records => Object.entries(records).forEach(
    ([name, record]) => localStorage.setItem(`sentemb:${name}`, JSON.stringify(record)))"""
STORED = """Object.fromEntries(Object.keys(localStorage).filter(key => key.startsWith('sentemb:'))
    .map(key => [key, JSON.parse(localStorage[key])]))"""
SCROLL = """share => {
    const { top, height } = document.querySelector('article').getBoundingClientRect();
    scrollBy({ top: top + share * height - innerHeight / 2, behavior: 'instant' });
    return new Promise(done => setTimeout(done, 400));
}"""
REFUSE = """Object.defineProperty(window, 'localStorage', {
    get() { throw new DOMException('Access is denied', 'SecurityError') } })"""
FILL = """() => {
    for (let size = 2 ** 23, n = 0; size >= 1; ) {
        try { localStorage.setItem(n++, 'x'.repeat(size)) } catch { size /= 2 }
    }
}"""
CODE = "editor => editor.CodeMirror.getValue()"


def solved(chapter, **more):
    names = task_set(chapter).tasks
    return {f"{chapter}.{name}": {"code": name, "passed": name, **more} for name in names}


def read(*names):
    return {f"read:{name}": {"read": True, "at": at} for at, name in enumerate(names, 1)}


def entry(tab, page):
    return tab.locator(f'.bd-docs-nav a[href="{page}.html"]')


def title(page):
    (text,) = (each.text for each in pages() if each.name == page)
    return text.split("\n# ")[1].split("\n")[0]


def having(tab, records):
    tab.evaluate(STORE, records)
    tab.reload()
    return tab


def exported(tab):
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Export progress").click()
    return download.value.path().read_bytes()


def restore(tab, contents, name="saved.json"):
    with tab.expect_file_chooser() as chooser:
        tab.get_by_role("button", name="Restore progress").click()
    chooser.value.set_files({"name": name, "mimeType": "application/json", "buffer": contents})
    status = tab.locator(".progress-tools [role=status]")
    expect(status).to_contain_text(name)
    return status


def violations(tab, selector):
    return Axe().run(tab, selector, {"preload": False}).response["violations"]


def as_file(records, **changes):
    contents = {"format": "sentemb-progress", "version": 1, "records": records}
    return json.dumps(contents | changes, ensure_ascii=False).encode()


def test_the_second_editions_answers_count_with_no_visit_to_their_pages(tab, visit):
    start = visit("index").locator(".start a").first
    expect(tab.locator(".progress-tick").first).to_be_attached()
    expect(start).to_contain_text("Start reading")
    assert "solved" not in tab.locator(".bd-docs-nav").inner_text()
    begun = {"paragraph.loss": {"code": "an experiment", "passed": "x"}, "sif.gone": {"passed": ""}}
    having(tab, solved("sif") | begun | {"paragraph.step": {"code": "y"}})
    expect(entry(tab, "sif")).to_contain_text("5 of 5 tasks solved")
    expect(entry(tab, "paragraph-practice")).to_contain_text("1 of 5 tasks solved")
    assert entry(tab, "sif-practice").locator(".progress-tick:not([hidden])").count() == 1
    assert entry(tab, "paragraph-practice").locator(".progress-tick:not([hidden])").count() == 0
    total = sum(len(task_set(p.chapter).tasks) for p in pages() if p.kind == "practice")
    expect(tab.locator(".progress-summary")).to_have_text(f"6 of {total} tasks solved.")
    expect(start).to_contain_text(f"Continue: {title('paragraph-practice')}")
    start.click()
    tab.wait_for_url("**/paragraph-practice.html")
    expect(tab.locator(".tally").first).to_have_text("1 of 5 tasks solved.")
    assert tab.problems == []


@pytest.mark.parametrize(
    ("records", "page"),
    [
        (read("foundations"), "sif"),
        (read("attention", "foundations", "sif-direction", "sif"), "sif-build"),
        (read("foundations", "sif", "foundations-pytorch"), "sif-direction"),
        (read("foundations-pytorch"), "foundations"),
        (read("foundations", "bias"), "sif"),
        (read("sif") | solved("sif", at=9), "paragraph"),
    ],
)
def test_the_landing_page_goes_on_from_the_latest_work(visit, records, page):
    start = having(visit("index"), records).locator(".start a").first
    expect(start).to_contain_text(f"Continue: {title(page)}")
    assert start.evaluate("link => link.href") == (SITE / "chapters" / f"{page}.html").as_uri()


def test_a_lesson_is_read_at_its_end_and_not_by_a_jump_there(tab, visit):
    box = visit("foundations").get_by_role("checkbox", name="I have read this lesson")
    expect(box).not_to_be_checked()
    for share in (0, 1, 0.3, 0.6):
        tab.evaluate(SCROLL, share)
        expect(box).not_to_be_checked()
    tab.evaluate(SCROLL, 1)
    expect(box).to_be_checked()
    expect(tab.locator(".bd-docs-nav a.current").get_by_role("img", name="(read)")).to_be_visible()

    box.uncheck()
    tab.evaluate(SCROLL, 1.01)
    tab.reload()
    expect(box).not_to_be_checked()
    box.check()
    tab.locator(".right-next").click()
    tab.wait_for_url("**/sif.html")
    expect(tab.locator("article h1")).to_contain_text(title("sif"))
    expect(entry(tab, "foundations").get_by_role("img", name="(read)")).to_be_visible()


@pytest.mark.parametrize("page", ["paragraph", "paragraph-softmax", "foundations-pytorch"])
def test_a_lesson_can_be_marked_by_hand_whatever_it_holds(visit, page):
    expect(visit(page).get_by_role("checkbox", name="I have read this lesson")).to_be_visible()


def test_progress_follows_a_reader_under_a_path_of_a_host(tab, host):
    tab.goto(f"{host}/chapters/foundations.html")
    tab.get_by_role("checkbox", name="I have read this lesson").check()
    tab.goto(f"{host}/search.html")
    expect(entry(tab, "chapters/foundations").get_by_role("img", name="(read)")).to_be_visible()
    tab.goto(f"{host}/chapters/index.html")
    tab.get_by_role("link", name="Continue: ").click()
    tab.wait_for_url(f"{host}/chapters/sif.html")
    expect(entry(tab, "foundations").get_by_role("img", name="(read)")).to_be_visible()


def test_every_page_waits_for_a_file_before_it_touches_storage():
    """Otherwise Chromium now and then drops what a page from file:// stores."""
    for page in pages():
        html = (SITE / page.address).read_text(encoding="utf-8")
        assert html.index('<script src="') < html.index("localStorage"), page.name


def test_an_export_restores_everything_in_an_empty_browser(tab, visit):
    records = solved("sif") | read("sif") | {"sif": {"text": "<b>naïve</b> 🙂\n=1"}}
    contents = exported(having(visit("index"), records))
    assert json.loads(contents) == json.loads(as_file(records))
    tab.evaluate("localStorage.clear()")
    tab.reload()
    expect(restore(tab, b"\xef\xbb\xbf" + contents)).to_contain_text("Tasks solved: 5")
    expect(entry(tab, "sif")).to_contain_text("1 of 5 lessons read, 5 of 5 tasks solved")
    expect(visit("sif-practice").locator(".climb textarea")).to_have_value("<b>naïve</b> 🙂\n=1")


def test_a_restore_loses_neither_newer_work_nor_a_pass_nor_a_draft(tab, visit):
    markup = "<img src=x onerror=alert(1)>"
    here = {
        "sif.weight": {"code": "newer here", "at": 20},
        "sif.remove": {"code": "older here", "passed": "passed here", "at": 5},
        "sif.encode": {"code": "second edition"},
        "read:sif": {"read": False, "at": 20},
    }
    there = {
        "sif.weight": {"code": markup, "passed": "passed there", "at": 10},
        "sif.remove": {"code": "newer there", "at": 10},
        "sif.encode": {"code": "from the year 3000", "at": 32_503_680_000_000},
        "read:sif": {"read": True, "at": 10},
    }
    restore(having(visit("sif-practice"), here), as_file(there))
    for name, shown, other in [
        ("weight", "newer here", markup),
        ("remove", "newer there", "older here"),
        ("encode", "from the year 3000", "second edition"),
    ]:
        box = tab.locator(f'[data-task="sif.{name}"]')
        assert box.locator(".CodeMirror").evaluate(CODE) == shown
        assert box.locator(".versions pre").all_text_contents() == [other]
    expect(tab.locator(".tally").first).to_have_text("2 of 5 tasks solved.")
    expect(entry(tab, "sif").get_by_role("img")).to_be_hidden()

    before = tab.evaluate(STORED)
    restore(tab, as_file(there), "again.json")
    assert tab.evaluate(STORED) == before
    box.locator("summary").click()
    box.get_by_role("button", name="Use this version").click()
    restore(tab, as_file(there), "once more.json")
    assert box.locator(".CodeMirror").evaluate(CODE) == "second edition"
    assert tab.problems == []


def test_a_wrong_or_damaged_file_is_named_and_changes_nothing(tab, visit):
    before = having(visit("index"), solved("sif")).evaluate(STORED)
    good = read("sif") | {"sif": {"text": "café"}}
    for number, (contents, cause) in enumerate(
        [
            (b"", "not JSON"),
            (as_file(good)[:-9], "not JSON"),
            (as_file(good).decode().encode("cp1252"), "UTF-8"),
            (b"null", "not a file that Export wrote"),
            (b'{"cells": [], "nbformat": 4}', "not a file that Export wrote"),
            (as_file(good, version=2), "a later edition"),
            (as_file(good, version=None), "no version"),
            (as_file([]), "no records"),
            (as_file(good | {"sif.weight": {"code": 7}}), "damaged at “sif.weight”"),
            (as_file(good | {"sif.weight": {"others": [None]}}), "damaged at “sif.weight”"),
            (as_file(good | {"<b>x</b>": None}), "damaged at “<b>x</b>”"),
        ]
    ):
        said = restore(tab, contents, f"<i>{number}.json").inner_text()
        assert cause in said and said.endswith("Nothing was changed.")
        assert tab.evaluate(STORED) == before


@pytest.mark.parametrize("cause", ["refuses", "is full"])
def test_a_browser_that_keeps_nothing_says_so_and_still_exports(tab, visit, cause):
    if cause == "refuses":
        tab.add_init_script(REFUSE)
    else:
        visit("index").evaluate(FILL)
    visit("foundations").get_by_role("checkbox", name="I have read this lesson").check()
    expect(tab.locator(".progress-read")).to_contain_text(cause)
    box = visit("sif-practice").locator(".task").first
    box.locator(".CodeMirror").click()
    tab.keyboard.type("# my work")
    expect(box.locator(".progress-warning")).to_contain_text(cause)
    expect(tab.locator(".progress-tools")).to_contain_text(cause)
    assert "# my work" in json.loads(exported(tab))["records"]["sif.weight"]["code"]
    tab.set_viewport_size(PHONE)
    tab.locator(".primary-toggle:visible").click()
    expect(tab.locator("dialog .bd-docs-nav")).to_be_visible()
    assert tab.problems == []


@pytest.mark.parametrize("page", ["foundations", "search-index", "bibliography"])
def test_the_drawer_opens_at_the_current_page(tab, visit, page):
    tab.set_viewport_size(PHONE)
    visit(page).locator(".primary-toggle:visible").click()
    expect(tab.locator("dialog .bd-docs-nav a.current")).to_be_in_viewport(ratio=0.9)
    expect(tab.locator("dialog[open] .close-drawer")).to_be_in_viewport(ratio=0.9)


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("page", ["index", "sif", "sif-practice"])
def test_progress_is_accessible_on_a_phone_and_is_not_printed(tab, visit, page, theme):
    tab.set_viewport_size(PHONE)
    tab.emulate_media(color_scheme=theme, reduced_motion="reduce")
    having(visit(page), read("sif") | solved("sif", code="x", others=["y"]))
    expect(tab.locator(".bd-docs-nav")).to_contain_text("tasks solved")
    ours = ".progress-tools, .progress-read, .progress-summary, .task .actions, .versions"
    targets = tab.locator(ours).locator(":is(button, label, summary):visible").all()
    assert min(target.bounding_box()["height"] for target in targets) >= 44
    assert violations(tab, ours) == []
    tab.emulate_media(media="print")
    assert tab.locator(f":is({ours}):visible").count() == 0
    tab.emulate_media(media="screen")
    tab.locator(".primary-toggle:visible").click()
    tab.evaluate("document.getAnimations().forEach(animation => animation.finish())")
    assert violations(tab, ".bd-docs-nav a:has(.progress-tick)") == []
