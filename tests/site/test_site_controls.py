"""Every lesson's controls, from file:// with no kernel: by keyboard, mouse and touch."""

import pytest
from playwright.sync_api import expect

from sentemb_book.pages import ROOT, pages

pytestmark = pytest.mark.book
WITH_CONTROLS = [page for page in pages() if "figures.control(" in page.text]
SITE = ROOT / "_build" / "html"


def picture(control):
    expect(control).to_have_attribute("aria-busy", "false")
    return control.locator(".control-picture").evaluate(
        "box => [box.innerText, ...[...box.querySelectorAll('img')].map(image => image.src)].join()"
    )


@pytest.mark.parametrize("page", WITH_CONTROLS, ids=lambda page: page.name)
def test_each_input_changes_the_picture_by_keyboard(visit, page):
    tab = visit(page.name)
    controls, size = tab.locator(".control").all(), 0
    assert len(controls) == page.text.count("\nfigures.control(")
    for control in controls:
        name = control.get_attribute("data-pictures")
        size += (SITE / "_static" / "data" / f"{name}.js").stat().st_size
        seen = {picture(control)}
        for group in control.locator(".control-input").all():
            before = len(seen)
            for key in ("ArrowRight", "ArrowLeft", "ArrowLeft", "End"):
                group.locator("input[type='range'], input:checked").press(key)
                seen.add(picture(control))
            assert len(seen) > before, group.inner_text()
    assert size <= 2_000_000
    assert tab.url.endswith(page.address) and tab.problems == []


def test_a_slider_answers_a_finger_and_a_mouse(browser):
    context = browser.new_context(viewport={"width": 375, "height": 800}, has_touch=True)
    tab = context.new_page()
    tab.goto((SITE / "chapters" / "foundations-confidence-intervals.html").as_uri())
    control = tab.locator(".control")
    slider, value = control.get_by_role("slider").first, control.locator(".control-value").first
    seen = {picture(control)}
    slider.tap(position={"x": 3, "y": 22})
    expect(value).to_have_text("100")
    seen.add(picture(control))
    slider.click(position={"x": slider.bounding_box()["width"] - 3, "y": 22})
    expect(slider).to_have_attribute("aria-valuetext", "6400")
    seen.add(picture(control))
    assert len(seen) == 3 and slider.bounding_box()["height"] >= 44
    context.close()


def test_on_a_phone_a_value_stays_beside_its_slider(visit):
    tab = visit("sif-direction")
    tab.set_viewport_size({"width": 375, "height": 800})
    row = tab.locator(".control-input").filter(has_text="fraction removed")
    slider, value = (row.locator(part).bounding_box() for part in ("input", ".control-value"))
    assert slider["width"] >= 100 and slider["x"] + slider["width"] <= value["x"]


@pytest.mark.parametrize("width", [375, 1400])
def test_a_controls_panels_are_never_enlarged(visit, width):
    tab = visit("attention-explanation")
    tab.set_viewport_size({"width": width, "height": 800})
    picture(tab.locator(".control"))
    first, second = tab.locator(".control-picture img").all()
    for panel in (first, second):
        assert panel.bounding_box()["width"] <= int(panel.get_attribute("width"))
    assert (first.bounding_box()["y"] == second.bounding_box()["y"]) == (width == 1400)
