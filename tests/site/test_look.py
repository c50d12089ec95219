"""The landing page, a lesson's line and folded code, and colour in both themes."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

pytestmark = pytest.mark.book
COLOUR = "element => getComputedStyle(element).color"
PAPERS = ["sif", "paragraph", "paraphrastic", "attention"]


@pytest.mark.parametrize(("width", "height"), [(1400, 900), (1280, 640), (375, 667)])
def test_the_first_screen_has_the_title_the_button_and_the_live_answer(visit, tab, width, height):
    tab.set_viewport_size({"width": width, "height": height})
    visit("index")
    for part in ["article h1", "div.start a", ".live-app .answer"]:
        expect(tab.locator(part).first).to_be_in_viewport(ratio=1)


def test_the_landing_page_is_short_and_its_try_is_true(visit):
    tab = visit("index")
    app = tab.locator(".live-app")
    results = [app.evaluate("root => root.result")]
    assert len(tab.locator("article").first.inner_text().split()) <= 550
    for text in ["the soup was cold", "the film was not good"]:
        tab.get_by_label("Second sentence").fill(text)
        results.append(app.evaluate("root => root.result"))
    great, soup, negated = results
    assert abs(soup["sif"]) < 0.1 and soup["average"] > 0.25
    assert negated["sif"] > great["sif"]


def test_each_card_leads_to_a_paper_that_has_the_cards_colour(visit, tab):
    colours = set()
    for number, paper in enumerate(PAPERS):
        card = visit("index").locator(".papers > div").nth(number)
        expect(card.locator(".diagram")).to_be_visible()
        colour = card.locator("a").evaluate(COLOUR)
        card.click()
        tab.wait_for_url(f"**/{paper}.html")
        assert tab.locator(".lesson-line .place").evaluate(COLOUR) == colour
        colours.add(colour)
    assert len(colours) == len(PAPERS)


def test_set_up_code_is_out_of_the_way_and_within_reach(visit):
    tab = visit("sif-direction")
    expect(tab.locator(".lesson-line")).to_contain_text("SIF, lesson 2 of 5")
    folded = tab.locator(".tag_hide-input")
    set_up = folded.filter(has_text="figures.use_theme()")
    expect(set_up).to_be_hidden()
    drawing = folded.filter(has=tab.locator("figure")).first
    drawing.locator("summary").click()
    expect(drawing.locator(".cell_input")).to_be_visible()
    tab.get_by_role("button", name="Show all code").click()
    expect(folded.locator(".cell_input:visible")).to_have_count(folded.count())
    tab.get_by_role("button", name="Fold the code again").click()
    expect(set_up).to_be_hidden()


def test_the_library_is_offered_with_what_it_is_for(visit):
    tab = visit("sif")
    wheel = tab.locator(".lesson-line a[href$='.whl']")
    expect(wheel).to_be_hidden()
    tab.locator(".lesson-line summary").click()
    expect(wheel).to_be_visible()
    expect(wheel.locator("..")).to_contain_text("first cell will ask")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_pictures_follow_the_theme_and_a_quantity_keeps_its_colour(visit, tab, theme):
    tab.emulate_media(color_scheme=theme)
    visit("sif", maths=True)
    in_maths, drawn = tab.locator("mjx-container .weight"), tab.locator(".diagram .weight")
    assert in_maths.first.evaluate(COLOUR) == drawn.first.evaluate(COLOUR)
    assert in_maths.first.evaluate(COLOUR) != tab.locator("article").first.evaluate(COLOUR)
    for picture in ["#fig-sif-weight img", "#fig-sif-smoothing img", "#fig-sif-model .diagram"]:
        shot = Image.open(io.BytesIO(tab.locator(picture).first.screenshot())).convert("L")
        assert (np.median(shot) < 60) == (theme == "dark"), picture
        assert np.ptp(shot) > 150


def test_a_figures_panels_share_a_row_on_a_laptop_and_stack_on_a_phone(visit, tab):
    panels = visit("sif-build").locator(".panels").first.locator("img")
    for width, rows in [(1400, 1), (375, 2)]:
        tab.set_viewport_size({"width": width, "height": 800})
        assert len({panels.nth(i).bounding_box()["y"] for i in range(2)}) == rows


def test_no_line_begins_with_the_comma_after_a_formula(visit, tab):
    visit("sif", maths=True)
    stranded = """() => [...document.querySelectorAll('article p span.math')].filter(formula => {
        const after = formula.nextSibling, mark = new Range();
        if (!formula.checkVisibility() || !/^[.,]/.test(after?.data)) return false;
        mark.setStart(after, 0), mark.setEnd(after, 1);
        return mark.getBoundingClientRect().left < formula.getBoundingClientRect().right - 2;
    }).length"""
    for width in range(330, 420, 6):
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate(stranded) == 0
