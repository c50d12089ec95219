"""A headless Chromium that records errors, and refuses every request that leaves the machine."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright

from sentemb_book.export.pdf import launch
from sentemb_book.pages import ROOT, pages
from sentemb_lib.figures.live.scripts import site_script, stylesheet


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def tab(browser):
    context = browser.new_context(viewport={"width": 1300, "height": 900})
    tab = context.new_page()
    tab.problems = problems = []

    def failed(request):
        if "ABORTED" not in request.failure:  # as when a test leaves the page
            problems.append(request.url)

    tab.on("pageerror", lambda error: problems.append(str(error)))
    tab.on("console", lambda line: line.type == "error" and problems.append(line.text))
    tab.on("requestfailed", failed)
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")
    context.route(lambda url: not url.startswith(local), lambda route: route.abort())
    yield tab
    context.close()


@pytest.fixture
def visit(tab):
    def visit(name, maths=False):
        if not maths:  # typesetting takes seconds, and most tests do not look at it
            tab.route("**/maths.js*", lambda route: route.fulfill(body=""))
        (path,) = (ROOT / "_build" / "html" / page.address for page in pages() if page.name == name)
        assert path.is_file(), "Build the book first: python3 run.py build"
        tab.goto(path.as_uri())
        tab.evaluate("async () => { await window.sentembMaths }")
        tab.evaluate("async () => { await document.fonts.ready }")
        return tab

    return visit


@pytest.fixture
def host():
    """The address of the site on a server, where it is not at the top."""
    handler = partial(SimpleHTTPRequestHandler, directory=ROOT / "_build")
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/html"
    server.shutdown()
    server.server_close()


@pytest.fixture
def show(tab, tmp_path):
    """Put a live figure on a page of its own."""

    def show(figure):
        head = f'<meta charset="utf-8"><style>{stylesheet()}</style><script src="a.js"></script>'
        (tmp_path / "a.js").write_text(site_script(), encoding="utf-8")
        (tmp_path / "a.html").write_text(f"<!doctype html>{head}{figure.html()}", encoding="utf-8")
        tab.goto((tmp_path / "a.html").as_uri())
        return tab.locator(".live-app")

    yield show
    assert tab.problems == []
