"""The NumPy equations against a hand example and autograd, and the kernels against them."""

import ast
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.nn.functional import logsigmoid

from sentemb_lib.paragraph import equations, huffman_paths, kernels, network
from sentemb_lib.paragraph.kernels import CONCAT, DBOW, MEAN, SKIP_GRAM
from sentemb_lib.paragraph.outputs import noise_table

COUNTS = np.array([40, 20, 9, 7, 3, 2])  # so few words that rows often repeat within a step
PATHS = huffman_paths(COUNTS.tolist())
V, DIM, M, RATE = len(COUNTS), 21, 3, 0.1
STEPS = {
    DBOW: equations.dbow_step,
    SKIP_GRAM: equations.dbow_step,
    MEAN: equations.dm_mean_step,
    CONCAT: equations.dm_concat_step,
}
NAMES = {DBOW: "dbow", SKIP_GRAM: "skip-gram", MEAN: "mean", CONCAT: "concat"}

both_layers = pytest.mark.parametrize("negative", [0, 4], ids=["tree", "negatives"])
every_kind = pytest.mark.parametrize("kind", NAMES, ids=NAMES.get)
with_subsampling = pytest.mark.parametrize("threshold", [0, 0.1], ids=["all", "subsampled"])


def tables(kind, negative, rng, window=M):
    return [rng.normal(0, 0.3, shape) for shape in network.shapes(kind, V, DIM, window, negative)]


def test_a_dbow_step_by_hand():
    """The scores are log 3 and 0, so "yes" has probability 3/4 and "no" 1/2."""
    v, U = np.array([np.log(3), 0]), np.array([[1.0, 0], [0, 1], [5, 5]])
    decisions = equations.negative_sampling(0, np.array([1]))
    loss = equations.dbow_step(v, np.zeros((0, 2)), U, np.array([]), decisions, 1.0, True)
    assert loss == pytest.approx(np.log(8 / 3))
    np.testing.assert_allclose(v, [np.log(3) + 1 / 4, -1 / 2])
    np.testing.assert_allclose(U, [[1 + np.log(3) / 4, 0], [-np.log(3) / 2, 1], [5, 5]])


def test_the_tree_gives_a_distribution():
    h, U = np.random.default_rng(0).normal(size=DIM), tables(DBOW, 0, np.random.default_rng(1))[1]
    decisions = map(equations.hierarchical_softmax, PATHS)
    losses = [equations.loss_and_gradients(h, U[rows], y)[0] for rows, y in decisions]
    assert np.exp(-np.array(losses)).sum() == pytest.approx(1)


def test_huge_scores_do_not_overflow():
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        loss, grad_h, _ = equations.loss_and_gradients(
            np.array([800.0]), np.ones((2, 1)), np.array([1, -1])
        )
    assert (loss, grad_h.item()) == (800, 1)


def test_the_noise_by_hand_and_in_the_kernels_table():
    nu = equations.noise_distribution(np.array([81, 16, 1]))
    np.testing.assert_allclose(nu, np.array([27, 8, 1]) / 36)
    table = noise_table(COUNTS)
    shares = np.bincount(table) / len(table)
    np.testing.assert_allclose(shares, equations.noise_distribution(COUNTS), atol=2 / len(table))


def test_subsampling_by_hand():
    text, counts = np.tile([0, 1, 2, 3], 20_000), np.array([64, 16, 4, 16])
    kept = equations.subsample(text, counts, 0.04, np.random.default_rng(0))
    np.testing.assert_allclose(np.bincount(kept) / 20_000, [0.25, 0.5, 1, 0.5], atol=0.015)
    assert (equations.subsample(text, counts, 1, np.random.default_rng(0)) == text).all()


@pytest.mark.parametrize("learn", [True, False], ids=["training", "inference"])
@both_layers
@pytest.mark.parametrize("kind", [DBOW, MEAN, CONCAT], ids=NAMES.get)
def test_a_step_is_gradient_descent_by_autograd(kind, negative, learn):
    rng = np.random.default_rng(kind)
    ours = [rng.normal(0, 0.3, DIM), *tables(kind, negative, rng)]
    v, E, U = theirs = [torch.tensor(x, requires_grad=True) for x in ours]
    word, window, noise = 4, np.array([V, V, 2]), np.array([0, 4, 0, 1])

    inputs = v[None] if kind == DBOW else torch.vstack([v, E[window]])
    h = inputs.flatten() if kind == CONCAT else inputs.mean(dim=0)
    if negative:
        decisions = equations.negative_sampling(word, noise)
        loss = -logsigmoid(U[word] @ h) - logsigmoid(-U[noise] @ h).sum()
    else:
        decisions = equations.hierarchical_softmax(PATHS[word])
        loss = -sum(logsigmoid(y * U[node] @ h) for node, y in PATHS[word])
    gradients = torch.autograd.grad(loss, theirs, materialize_grads=True)

    assert STEPS[kind](*ours, window, decisions, RATE, learn) == pytest.approx(loss.item())
    boost = 1 + M if kind == MEAN else 1
    rates = [boost * RATE, boost * RATE * learn, RATE * learn]
    for after, before, rate, gradient in zip(ours, theirs, rates, gradients, strict=True):
        np.testing.assert_allclose(after, (before - rate * gradient).detach(), atol=1e-12)


class Dice:
    """Makes the kernels' random choices in Python, and offers them as a NumPy generator would."""

    def __init__(self, net, threshold, state):
        self.net, self.threshold, self.state, self.dealt = net, threshold or 1, state, []

    def bits(self):
        """SplitMix64."""
        x = self.state = (self.state + 0x9E3779B97F4A7C15) % 2**64
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
        return x ^ x >> 31

    def uniform(self):
        return (self.bits() >> 11) / 2**53

    def subsample(self, text):
        """Draw what ``kernels.deal`` draws, but let the equation choose the survivors."""
        draws, order = [], []
        for word in text:
            draws.append(self.uniform() if self.net.keep[word] < 1 else 0.0)
            if draws[-1] < self.net.keep[word]:
                other = int(self.uniform() * (len(order) + 1))
                order.append(len(order))
                order[-1], order[other] = order[other], order[-1]
        self.dealt.append((order, self.bits()))
        rng = SimpleNamespace(random=lambda n: np.array(draws))
        return equations.subsample(text, COUNTS, self.threshold, rng)

    def permutation(self, n):
        self.order, self.place = self.dealt.pop(0)
        self.positions = iter(self.order)
        return self.order

    def decide(self, word):
        if not self.net.negative:
            return equations.hierarchical_softmax(PATHS[word])
        start, self.place = self.place, self.place + self.net.negative
        places = [place % len(self.net.noise) for place in range(start, self.place)]
        return equations.negative_sampling(word, self.net.noise[places])


def setting(kind, negative, threshold, seed):
    rng = np.random.default_rng([kind, negative, seed])
    net = network.assemble(kind, tables(kind, negative, rng), COUNTS, M, negative, threshold)
    texts = [rng.integers(V, size=n, dtype=np.uint32) for n in (12, 1, 0, 2, 30)]
    corpus = network.Corpus(np.concatenate(texts), np.cumsum([0, *map(len, texts)]))
    work = network.scratch(net, network.most_decisions(net), 30, seed)
    return rng, net, texts, corpus, work


def with_skip_gram(dice, text):
    """Skip-gram is DBOW's step, with a word's input vector in the place of the text's."""

    def step(v, E, U, window, decisions, rate, learn):
        loss = equations.dbow_step(v, E, U, window, decisions, rate, learn)
        t, reach = next(dice.positions), 1 + int(dice.uniform() * M)
        for other in range(max(t - reach, 0), min(t + reach + 1, len(text))):
            if other != t:
                equations.dbow_step(E[text[t]], E, U, window, dice.decide(text[other]), rate, True)
        return loss

    return step


@pytest.mark.parametrize("seed", range(3))
@with_subsampling
@both_layers
@every_kind
def test_the_training_kernel_equals_the_equations(kind, negative, threshold, seed):
    rng, net, texts, corpus, work = setting(kind, negative, threshold, seed)
    fast_D = rng.normal(0, 0.3, (len(texts), DIM)).astype(np.float32)
    D, E, U = (table.astype(float) for table in (fast_D, net.E, net.U))
    order, rates = rng.permutation(len(texts)), np.linspace(RATE, 0, len(texts) + 1)
    fast_loss, count = kernels.train(net, fast_D, *corpus, order, rates, work)

    dice, loss, kept = Dice(net, threshold, seed), 0.0, 0
    for j, s in enumerate(order):
        text = dice.subsample(texts[s])
        step = with_skip_gram(dice, text) if kind == SKIP_GRAM else STEPS[kind]
        loss += equations.sweep(
            step, dice.decide, D[s], E, U, text, M, rates[j : j + 2], True, dice
        )
        kept += len(text)

    assert count == kept and (kept < len(corpus.ids)) == bool(threshold)
    assert fast_loss == pytest.approx(loss, rel=1e-5)
    for fast, plain in [(fast_D, D), (net.E, E), (net.U, U)]:
        np.testing.assert_allclose(fast, plain, atol=2e-5)


@pytest.mark.parametrize("seed", range(3))
@with_subsampling
@both_layers
@every_kind
def test_the_inference_kernel_equals_the_equations(kind, negative, threshold, seed):
    rng, net, texts, corpus, work = setting(kind, negative, threshold, seed)
    fast_D, passes = np.zeros((len(texts), DIM), np.float32), rng.integers(1, 6, len(texts))
    E, U = net.E.astype(float), net.U.astype(float)
    kernels.infer(net, fast_D, *corpus, passes, np.zeros((0, DIM), np.float32), RATE, work)

    for text, n, fast in zip(texts, passes, fast_D, strict=True):
        dice = Dice(net, threshold, 0)
        for word in text.tolist():  # the text is its own seed
            dice.state = dice.bits() ^ word
        copies = [dice.subsample(text) for _ in range(n)]
        v = equations.infer(STEPS[kind], dice.decide, E, U, copies, M, RATE, dice)
        np.testing.assert_allclose(fast, v, atol=2e-5)
    assert fast_D[0].any() and (net.E == E).all() and (net.U == U).all()


def test_the_equations_alone_learn_two_topics():
    rng = np.random.default_rng(0)
    texts = [rng.integers(3, size=20) + 3 * (s % 2) for s in range(8)]
    nu = equations.noise_distribution(np.bincount(np.concatenate(texts)))
    D, E, U = rng.normal(0, 0.1, (8, 4)), np.zeros((0, 4)), np.zeros((V, 4))

    def decide(word):
        return equations.negative_sampling(word, rng.choice(V, 2, p=nu))

    for s in list(range(8)) * 5:
        equations.sweep(equations.dbow_step, decide, D[s], E, U, texts[s], 0, (0.1, 0.1), True, rng)
    for topic, new in enumerate([np.array([0, 1, 2]), np.array([3, 4, 5])]):
        v = equations.infer(equations.dbow_step, decide, E, U, [new] * 20, 0, 0.1, rng)
        assert set(np.argsort(-D @ v)[:4] % 2) == {topic}


def test_the_file_can_be_lifted_and_each_function_names_its_equation():
    tree = ast.parse(Path(equations.__file__).read_text(encoding="utf-8"))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert {getattr(n, "module", n.names[0].name) for n in imports} == {"collections.abc", "numpy"}
    label = r":eq:`eq-[\w-]+`"
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            last = ast.get_docstring(node).split("\n\n")[-1]
            assert re.fullmatch(rf"Book: {label}(, {label})* \(.+\)\.", last), node.name
