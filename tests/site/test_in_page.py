"""The practice pages' Python, in a real browser with no network."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from sentemb_book.pages import ROOT, pages
from sentemb_lib.practice.tasks.task import find, task_set

pytestmark = pytest.mark.book
SLOW = {"timeout": 120_000}
SITE = ROOT / "_build" / "html"
RIGHT, WRONG = "def weight(p, a): return a / (a + p)", "def weight(p, a): return p"
PICTURE_HAS_THE_PAGES_COLOURS = """box => {
    const picture = getComputedStyle(box.querySelector('.picture > div'));
    return picture.color == getComputedStyle(box).color && picture.backgroundColor.endsWith(' 0)');
}"""
# Where each row of the editor's last line begins, in characters.
ROW_STARTS = """box => {
    const line = [...box.querySelectorAll('.CodeMirror-line')].at(-1);
    const [starts, range] = [new Map(), new Range()];
    const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    for (let text; (text = texts.nextNode()); ) {
        for (let i = 0; i < text.length; i++) {
            range.setStart(text, i);
            range.setEnd(text, i + 1);
            const { top, left, width } = range.getBoundingClientRect();
            if (text.data[i].trim() && !starts.has(top)) starts.set(top, left / width);
        }
    }
    return [...starts.values()];
}"""


def box(tab, name):
    return tab.locator(f'[data-task="{name}"]')


def write(tab, name, code):
    box(tab, name).locator(".CodeMirror").click()
    tab.keyboard.press("ControlOrMeta+a")
    tab.keyboard.insert_text(code)


def shown(place):
    return place.locator(".CodeMirror").evaluate("editor => editor.CodeMirror.getValue()")


def press(place, button="Check"):
    """Press a button, and return the answer once it has come."""
    place.get_by_role("button", name=button, exact=True).click()
    expect(place.get_by_role("button", name="Stop")).to_be_hidden(**SLOW)
    return place.get_by_role("status")


def scores(status):
    found = re.findall(r"yours (\d+\.\d), the book's (\d+\.\d)", status.inner_text())
    assert found, status.inner_text()
    return [(float(yours), float(books)) for yours, books in found]


def test_a_reader_solves_a_whole_page_from_a_file(tab, visit):
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    visit("sif-practice")
    assert not [url for url in requests if "pyodide" in url or "words.js" in url]
    first, top, weight = box(tab, "sif.weight"), tab.locator(".climb"), find("sif.weight")
    first.get_by_role("button", name="Check").click()
    expect(first.get_by_role("progressbar")).to_be_visible()
    expect(first.get_by_role("status")).to_contain_text("returns nothing", **SLOW)
    expect(press(top, "Run my functions")).to_contain_text("Write weight first")

    write(tab, "sif.weight", weight.source(weight.mistakes[0]))
    expect(press(first)).to_contain_text("A frequent word should get less")
    write(tab, "sif.weight", "def weight(p, a):\n    print('<b>', a)\n    return q")
    expect(press(first)).to_contain_text("Line 3, in weight: return q")
    expect(first.get_by_role("status")).to_contain_text("<b> 0.001")
    write(tab, "sif.weight", "while True: print('flood')")
    expect(press(first)).to_contain_text("printed too much")
    write(tab, "sif.weight", "while True: pass")
    first.get_by_role("button", name="Check").click()
    expect(first.get_by_role("status")).to_contain_text("Is there an endless loop", **SLOW)
    first.get_by_role("button", name="Stop").click()
    expect(first.get_by_role("status")).to_contain_text("Stopped.")

    code = {name: task.source() for name, task in task_set("sif").tasks.items()}
    code["weight"] += "def top(A):\n    s, V = np.linalg.eig(A)\n    return V[:, s.argmax()]"
    code["common_direction"] = "def common_direction(X): return top(X.T @ X)"
    for name, source in code.items():
        write(tab, f"sif.{name}", source)
        expect(press(box(tab, f"sif.{name}"))).to_contain_text("Right.")
    top.get_by_role("textbox").fill("I adored the <i>lighthouse</i> keeper\nshe loved him")
    [(yours, books)] = scores(press(top, "Run my functions"))
    assert yours == pytest.approx(books, abs=0.15) and books > 70
    expect(top.locator(".picture")).to_contain_text("lighthouse")
    assert top.locator(".picture i").count() == 0
    expect(top).not_to_contain_text("Warning")
    for theme in ("dark", "light"):
        tab.emulate_media(color_scheme=theme)
        expect(tab.locator("html")).to_have_attribute("data-theme", theme)
        assert top.evaluate(PICTURE_HAS_THE_PAGES_COLOURS)
        assert Axe().run(tab, ".climb", {"preload": False}).response["violations"] == []
    write(tab, "sif.common_direction", find("sif.common_direction").source())
    write(tab, "sif.weight", "def weight(p, a): return 1 + 0 * p")
    expect(top.get_by_role("status")).to_contain_text("Changed since it was run.")
    assert scores(press(top, "Run my functions"))[0][0] < books - 1
    top.get_by_role("textbox").fill("это хороший фильм")
    expect(press(top, "Run my functions")).to_contain_text("knows too few of the words")

    tab.reload()
    expect(first).to_contain_text("return 1 + 0 * p")
    expect(tab.locator(".tally").first).to_contain_text("5 of 5 tasks solved")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download my code").first.click()
    names = {}
    exec(download.value.path().read_text(encoding="utf-8"), names)
    assert task_set("sif").tasks.keys() <= names.keys()
    assert all(url.startswith(("file:", "data:", "blob:")) for url in requests)
    assert tab.problems == []


def test_the_status_is_for_the_code_that_is_shown_and_a_pass_outlives_an_experiment(tab, visit):
    first = box(visit("sif-practice"), "sif.weight")
    status, held = first.get_by_role("status"), []
    tab.route("**/numpy.whl.js", lambda route: held.append(route))
    write(tab, "sif.weight", RIGHT)
    first.get_by_role("button", name="Check").click()
    write(tab, "sif.weight", WRONG)
    held[0].continue_()
    expect(status).to_contain_text("Changed since it passed", **SLOW)
    expect(status).not_to_contain_text("Right")
    expect(press(first)).to_have_class("wrong")
    write(tab, "sif.weight", f"{WRONG} / 2")
    expect(status).to_contain_text("Changed since it was run")
    expect(status).not_to_have_class("wrong")

    tab.reload()
    expect(tab.locator(".tally").first).to_have_text("1 of 5 tasks solved.")
    expect(press(first, "Back to what passed")).to_contain_text("Right.")
    assert shown(first) == RIGHT
    press(first, "Start again")
    assert shown(first) == find("sif.weight").stub
    first.get_by_text("Your other versions (1)").click()
    press(first, "Use this version")
    assert shown(first) == f"{WRONG} / 2"


@pytest.mark.parametrize("is_asleep", [False, True])
def test_an_older_tab_loses_nothing(tab, visit, is_asleep):
    first = box(visit("sif-practice"), "sif.weight")
    older = tab.context.new_page()
    if is_asleep:
        older.add_init_script("""for (const name of ['storage', 'focus'])
            addEventListener(name, event => event.stopImmediatePropagation())""")
    older.goto(tab.url)
    write(tab, "sif.weight", RIGHT)
    expect(press(first)).to_contain_text("Right.")
    write(tab, "sif.weight", "# an experiment")
    if is_asleep:
        write(older, "sif.weight", WRONG)
        expect(first.locator(".versions pre")).to_have_text("# an experiment")
    else:
        expect(box(older, "sif.weight")).to_contain_text("# an experiment")
    expect(press(box(older, "sif.weight"))).to_contain_text("Not yet.")
    tab.reload()
    assert shown(first) == (WRONG if is_asleep else "# an experiment")
    press(first, "Back to what passed")
    assert shown(first) == RIGHT


def test_a_wrapped_line_keeps_its_indent(tab, visit):
    tab.set_viewport_size({"width": 375, "height": 700})
    write(visit("sif-practice"), "sif.weight", "if a:\n        b = " + "a + " * 20)
    begins, *rest = box(tab, "sif.weight").evaluate(ROW_STARTS)
    assert len(rest) >= 2 and rest == pytest.approx([begins + 2] * len(rest), abs=0.2)


ASK = """([request, parts]) => sentembPython.ask(request, parts, () => {})"""


def test_every_task_is_right_in_the_browsers_own_python_on_a_host(tab, host):
    """Its NumPy is another version, with 32-bit integers, and its weights have one byte each."""
    tab.route("**/maths.js*", lambda route: route.fulfill(body=""))
    tab.goto(f"{host}/chapters/attention-practice.html")
    for chapter in (page.chapter for page in pages() if page.kind == "practice"):
        chapter_tasks = task_set(chapter)
        code = {name: task.source() for name, task in chapter_tasks.tasks.items()}
        for name, task in chapter_tasks.tasks.items():
            for mistake in [None, *task.mistakes]:
                request = {"chapter": chapter, "code": {name: task.source(mistake)}}
                report = tab.evaluate(ASK, [request, []])
                assert (mistake.advice if mistake else "Right.") in report["message"], report
        if chapter_tasks.score:
            request = {"chapter": chapter, "code": code, "text": chapter_tasks.text}
            report = tab.evaluate(ASK, [request, list(chapter_tasks.parts)])
            assert report["passed"] and report["picture"], report
            for yours, books in re.findall(
                r"yours (\d+\.\d), the book's (\d+\.\d)", report["message"]
            ):
                # Paragraph Vector's inference draws other negatives than the library's does.
                assert abs(float(yours) - float(books)) < (6 if chapter == "paragraph" else 1.6)
    assert tab.problems == []


def test_a_task_works_by_keyboard_and_hints_open_in_steps(tab, visit):
    first = box(visit("sif-practice"), "sif.weight")
    check = first.get_by_role("button", name="Check")
    check.focus()
    tab.keyboard.press("Shift+Tab")
    tab.keyboard.press("Tab")
    expect(check).to_be_focused()
    tab.keyboard.press("Shift+Tab")
    for key in ["ControlOrMeta+End", "ArrowLeft", "ArrowRight", "Tab", "x"]:
        tab.keyboard.press(key)
    assert first.locator(".CodeMirror").evaluate("e => e.CodeMirror.getValue()").endswith("\n    x")
    tab.keyboard.press("Escape")
    tab.keyboard.press("Tab")
    expect(check).to_be_focused()
    second = tab.get_by_text("Hint 2 of 2").first
    expect(second).to_be_hidden()
    tab.get_by_text("Hint 1 of 2").first.click()
    expect(second).to_be_visible()


def test_a_task_works_by_touch_on_a_phone(browser):
    phone = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
    agent = "Mozilla/5.0 (Linux; Android 14) AppleWebKit/537.36 Chrome/130.0 Mobile Safari/537.36"
    with browser.new_context(**phone, user_agent=agent, offline=True) as context:
        tab = context.new_page()
        tab.route("**/maths.js*", lambda route: route.fulfill(body=""))
        tab.goto((SITE / "chapters" / "sif-practice.html").as_uri())
        first = box(tab, "sif.weight")
        first.locator(".CodeMirror-line").last.tap()
        tab.keyboard.type("weight = lambda p, a: a / (a + p)", delay=30)
        check = first.get_by_role("button", name="Check")
        assert check.bounding_box()["height"] >= 44
        check.tap()
        expect(first.get_by_role("status")).to_contain_text("Right.", **SLOW)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 375
