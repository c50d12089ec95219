"""The practice pages' Python, in a real browser with no network."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from sentemb_book.pages import ROOT, pages
from sentemb_lib.practice.tasks.task import find, task_set

pytestmark = pytest.mark.book
SLOW = {"timeout": 120_000}
SITE = ROOT / "_build" / "html"


def box(tab, name):
    return tab.locator(f'[data-task="{name}"]')


def write(tab, name, code):
    box(tab, name).locator(".CodeMirror").click()
    tab.keyboard.press("ControlOrMeta+a")
    tab.keyboard.insert_text(code)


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
    first.get_by_role("button", name="Stop").click()
    expect(first.get_by_role("status")).to_contain_text("Stopped.")

    for name, task in task_set("sif").tasks.items():
        write(tab, f"sif.{name}", task.source())
        expect(press(box(tab, f"sif.{name}"))).to_contain_text("Right.")
    top.get_by_role("textbox").fill("I adored the <i>lighthouse</i> keeper\nshe loved him")
    [(yours, books)] = scores(press(top, "Run my functions"))
    assert yours == pytest.approx(books, abs=0.15) and books > 70
    expect(top.locator(".picture")).to_contain_text("lighthouse")
    assert top.locator(".picture i").count() == 0
    write(tab, "sif.weight", "def weight(p, a): return 1 + 0 * p")
    assert scores(press(top, "Run my functions"))[0][0] < books - 1
    top.get_by_role("textbox").fill("это хороший фильм")
    expect(press(top, "Run my functions")).to_contain_text("knows too few of the words")

    tab.reload()
    expect(first).to_contain_text("return 1 + 0 * p")
    expect(tab.locator(".tally").first).to_contain_text("4 of 5 tasks pass")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download my code").first.click()
    names = {}
    exec(download.value.path().read_text(encoding="utf-8"), names)
    assert task_set("sif").tasks.keys() <= names.keys()
    assert all(url.startswith(("file:", "data:", "blob:")) for url in requests)
    assert tab.problems == []


@pytest.fixture
def host():
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=SITE)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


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
