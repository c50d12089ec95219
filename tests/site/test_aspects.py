"""The figures that run a reader's own module, in a browser, against the same module in PyTorch."""

import json
import re

import numpy as np
import pytest
import torch
from playwright.sync_api import expect
from torch import nn

from sentemb_lib import tokenize
from sentemb_lib.attention import attend, attention_penalty, layers
from sentemb_lib.figures.live.attention import aspects_figure, attention_figure

pytestmark = pytest.mark.book
MARKERS = ["plot", "actor", "soup"]
TYPED = ["The film was NOT good!", "a great movie", "cold, bad stew"]


class Hops(nn.Module):
    def __init__(self, r, outputs):
        super().__init__()
        self.forwards, self.backwards = (nn.LSTM(8, 6, batch_first=True) for _ in range(2))
        self.W_s1, self.W_s2 = nn.Parameter(torch.randn(5, 12)), nn.Parameter(2 * torch.randn(r, 5))
        self.dense, self.output = nn.Linear(r * 12, 7), nn.Linear(7, outputs)
        self.output.weight.data *= 10  # or every text gets much the same answer

    def forward(self, X, mask):
        H = layers.bilstm(X, mask, self.forwards, self.backwards)
        A = attend(H, mask, self.W_s1, self.W_s2)
        return self.output(self.dense((A @ H).flatten(1)).relu()), A


@pytest.fixture
def word_vectors(vectors):
    return lambda text: 3 * torch.tensor(vectors.lookup(tokenize(text))[0])


@pytest.fixture
def run(word_vectors):
    def run(model, text):
        X = word_vectors(text)[None]
        return [out[0].detach() for out in model(X, torch.ones(X.shape[:2], dtype=torch.bool))]

    return run


@pytest.fixture
def models():
    torch.manual_seed(0)
    return {"first": Hops(3, 3), "second": Hops(3, 3)}


@pytest.fixture
def app(show, models, vectors, word_vectors):
    opinions = dict.fromkeys(MARKERS, "good")
    return show(aspects_figure(models, opinions, vectors.words, word_vectors))


def result(app):
    return app.evaluate("root => root.result")


@pytest.mark.parametrize(("name", "turns"), [("first", 0), ("second", 1)])
def test_three_opinions_give_pytorchs_numbers(app, models, run, name, turns):
    for box, text in zip(app.get_by_role("textbox").all(), TYPED, strict=True):
        box.fill(text)
    app.get_by_role("combobox").select_option(name)
    for _ in range(turns):
        app.get_by_role("button").press("Enter")
    parts = [(k, f"{MARKERS[k]} {TYPED[k]}") for k in np.roll(range(3), -turns)]
    logits, A = run(models[name], " ".join(text for _, text in parts))
    owners = [k for k, text in parts for _ in tokenize(text)]
    seen = result(app)
    np.testing.assert_allclose(seen["A"], A, atol=0.02)
    np.testing.assert_allclose(seen["chances"], logits.sigmoid(), atol=0.02)
    np.testing.assert_allclose(seen["shares"], A @ torch.eye(3)[owners], atol=0.02)
    assert seen["P"] == pytest.approx(attention_penalty(A).item(), abs=0.05)


def test_one_hop_gives_pytorchs_numbers(show, vectors, word_vectors, run):
    torch.manual_seed(0)
    model = Hops(1, 2)
    app = show(attention_figure({"mine": model}, ["no", "yes"], vectors.words, "a", word_vectors))
    app.get_by_role("textbox").fill(TYPED[0])
    logits, A = run(model, TYPED[0])
    np.testing.assert_allclose(result(app)["A"], A, atol=0.02)
    np.testing.assert_allclose(result(app)["chances"], logits.softmax(dim=0), atol=0.02)
    expect(app.get_by_role("status")).to_contain_text("uniform attention: 60%")
    assert app.get_by_role("combobox").count() == 0


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("", "Type some common English words for plot"),
        ("😀 🎬", "plot: no opinion"),
        ("good zzqx constructor zzqx", "outside this page's vocabulary: zzqx, constructor."),
        ("<img src=x onerror=alert(1)> good", "outside this page's vocabulary: img"),
        ("the soup was good", "A marker word inside an opinion"),
        pytest.param("a good film. " * 2000, "first 200 of 6000 words", id="long"),
    ],
)
def test_odd_opinions_are_explained(app, text, note):
    app.get_by_role("textbox").first.fill(text)
    expect(app.get_by_role("status")).to_contain_text(note)
    assert app.locator("img").count() == 0
    assert not re.search("NaN|undefined|false", app.inner_text())


def test_it_fits_a_phone_and_works_by_keyboard(app, tab):
    tab.set_viewport_size({"width": 375, "height": 700})
    before = result(app)
    for key in ["Tab", "End", "Space", "b", "a", "d", "Tab", "Tab", "Tab", "ArrowUp"]:
        tab.keyboard.press(key)
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    assert app.get_by_role("combobox").input_value() == "first"
    assert result(app)["words"] == [*before["words"][2:], "plot", "good", "bad"]
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_lessons_figure_repeats_what_python_drew(visit, tab):
    figure = visit("attention-aspects").locator("[data-figure=aspects]")
    app, source = figure.locator(".live-app"), figure.locator("script").text_content()
    assert len(source.encode()) < 4_000_000
    drawn = figure.locator(".live-fallback .tokens").all()
    for name, heatmap in zip(json.loads(source)["names"], drawn, strict=True):
        app.get_by_role("combobox").select_option(name)
        weights = heatmap.locator("span").evaluate_all("spans => spans.map(s => +s.title)")
        np.testing.assert_allclose(np.ravel(result(app)["A"]), weights, atol=0.05)
    assert tab.problems == []


def test_the_one_hop_lesson_knows_common_opinions(visit):
    app = visit("attention-one-hop").locator("[data-figure=attention] .live-app")
    for text, verdict in [("I hated it", "negative"), ("I adored it", "positive")]:
        app.get_by_role("textbox").fill(text)
        expect(app.get_by_role("status")).to_contain_text(verdict)
        assert app.locator("s").count() == 0
