"""One control: as ipywidgets in a notebook, and as pictures that the build draws."""

import json
import re

import matplotlib.pyplot as plt
import numpy as np
import pytest

from sentemb_book.build.controls import for_site
from sentemb_lib.figures import control, controls


@pytest.fixture
def shown(monkeypatch):
    """Display a control, and return its widgets and the still that stands behind them."""

    def show(made):
        seen = {}
        monkeypatch.setattr(controls, "show_widgets", lambda box, still: seen.update(locals()))
        made._ipython_display_()
        return seen["box"].children, seen["still"]

    return show


def test_a_slider_starts_at_the_default_and_follows_an_edit_of_the_formula(shown):
    page = {"weight": lambda a: a / 2}

    def draw(a=1e-3):
        return f"weight {page['weight'](a):g}"

    (slider, picture), still = shown(control(draw, a=np.logspace(-4, -1, 4)))
    assert slider.label == "0.001" and "weight 0.0005" in picture.value == still
    page["weight"] = lambda a: 3 * a
    slider.index += 1
    assert "weight 0.03" in picture.value


def test_an_error_at_one_setting_is_shown_and_the_next_setting_works(shown):
    def draw(k):
        plt.figure()
        return f"<b>{6 // k}"

    plt.close("all")
    (slider, picture), _ = shown(control(draw, k=[1, 0, 2]))
    slider.index = 1
    assert "ZeroDivisionError" in picture.value
    slider.index = 2
    assert "&lt;b&gt;3" in picture.value and plt.get_fignums() == []


def test_the_site_gets_every_setting():
    def draw(slope=1, kind="<b>"):
        figure, ax = plt.subplots(figsize=(1, 1))
        ax.plot([0, 1], [0, slope])
        return [figure, f"{slope} {kind}"]

    data, files = for_site(control(draw, slope=[-1, 1, 2], kind=["a", "<b>"], alt="A line."))
    (drawn,) = map(json.loads, files.values())
    assert list(drawn) == ["0-0", "0-1", "1-0", "1-1", "2-0", "2-1"]
    assert "2 a</p>" in drawn["2-0"] and "slope: 2, kind: a" in drawn["2-0"]
    images = {re.search('src="(.*?)"', html)[1] for html in drawn.values()}
    assert len(images) == 3  # one for each slope
    assert drawn["1-1"] in data["text/html"] and "<b>" not in data["text/html"]
    assert data["image/png"].startswith("iVBOR")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "one or two arguments"),
        ({"b": [1, 2]}, "no argument 'b'"),
        ({"a": 3}, "a list of values"),
        ({"a": [1]}, "at least two"),
        ({"a": [2, 3]}, "not among its values"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        control(lambda a=1: "", **options)


def test_a_function_that_returns_nothing_is_told_to_return_its_figure():
    with pytest.raises(TypeError, match="must return its figure"):
        control(lambda a: None, a=[1, 2]).parts((0,))
