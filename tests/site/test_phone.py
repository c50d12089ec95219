"""The site at 375 px, driven by real touch events."""

import pytest
from playwright.sync_api import expect

from sentemb_book.pages import ROOT

pytestmark = pytest.mark.book
SMALL_TARGETS = """root => [...root.querySelectorAll(
    'button, select, input:not([type=checkbox]), label.toggle, .handle')]
  .filter(e => Math.min(e.getBoundingClientRect().width, e.getBoundingClientRect().height) < 43.9)
  .map(e => e.outerHTML.slice(0, 80))"""


@pytest.fixture
def phone(browser):
    size = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
    with browser.new_context(**size, offline=True, reduced_motion="reduce") as context:
        tab = context.new_page()
        tab.route("**/maths.js*", lambda route: route.fulfill(body=""))

        def visit(name):
            tab.goto((ROOT / "_build" / "html" / "chapters" / f"{name}.html").as_uri())
            return tab

        yield visit


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(tab, points):
    touch = tab.context.new_cdp_session(tab)
    for kind, at in zip(["Start", *["Move"] * len(points)], points, strict=False):
        where = [{"x": at[0], "y": at[1]}]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": where})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def figure(tab, name):
    app = tab.locator(f"[data-figure={name}] .live-app")
    app.evaluate("e => e.scrollIntoView({block: 'start', behavior: 'instant'})")
    assert app.evaluate(SMALL_TARGETS) == []
    return app


def result(app):
    return app.evaluate("root => root.result")


def test_the_map_is_tapped_and_dragged(phone):
    tab = phone("sif-build")
    app = figure(tab, "map")
    tab.touchscreen.tap(*centre(app.locator("circle").nth(17)))
    assert (result(app)["chosen"], result(app)["pinned"]) == (17, True)
    app.get_by_role("button", name="Zoom in").tap()
    x, y = centre(app.locator(".chosen"))
    drag(tab, [(x + step, y - step) for step in range(0, 51, 5)])
    assert centre(app.locator(".chosen")) == pytest.approx((x + 50, y - 50), abs=3)


@pytest.mark.parametrize("way", ["button", "outside", "link"])
def test_the_contents_drawer_closes(phone, way):
    tab = phone("sif")
    side = "secondary" if way == "link" else "primary"
    tab.locator(f".{side}-toggle:visible").tap()
    drawer = tab.locator(f"#pst-{side}-sidebar-modal")
    expect(drawer).to_be_in_viewport()
    if way == "outside":
        tab.touchscreen.tap(370, 400)
    else:
        drawer.get_by_role(way, name="Close" if way == "button" else "What to remember").tap()
    expect(drawer).to_be_hidden()
    if way == "link":
        expect(tab.locator("#what-to-remember h2")).to_be_in_viewport()


def test_the_note_on_colab_covers_nothing(phone):
    tab = phone("sif-build")
    tab.locator(".lesson-line summary").tap()
    note = tab.locator(".lesson-line p").bounding_box()
    button = tab.locator(".all-code").bounding_box()
    question = tab.locator(".lesson-line + p").bounding_box()
    assert button["y"] + button["height"] <= note["y"] + 1
    assert note["y"] + note["height"] <= question["y"]
    tab.locator(".lesson-line summary").tap()
    expect(tab.locator(".lesson-line p")).to_be_hidden()
