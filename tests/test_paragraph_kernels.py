"""The compiled steps, against autograd on the objectives as the chapter writes them."""

from itertools import product

import numpy as np
import pytest
import torch
from scipy.stats import entropy
from torch.nn.functional import logsigmoid

from sentemb_lib.paragraph import huffman_paths, kernels, training
from sentemb_lib.paragraph.kernels import CONCAT, DBOW, MEAN, SKIP_GRAM
from sentemb_lib.paragraph.outputs import noise_table

COUNTS = np.array([40, 20, 9, 7, 3, 2])
V, DIM, RATE = len(COUNTS), 21, 0.1
TEXT = np.array([2, 0, 0, 5, 1], np.uint32)


def setting(kind, negative, window=3, subsample=0):
    rng = np.random.default_rng(kind + negative)
    weights = [rng.normal(0, 0.3, s) for s in training.shapes(kind, V, DIM, window, negative)]
    net = training.assemble(kind, weights, COUNTS, window, negative, subsample)
    return net, rng.normal(0, 0.3, DIM).astype(np.float32)


def scratch(net, longest=5):
    return training.scratch(net, training.most_decisions(net), longest, seed=7)


def output_loss(h, U, word, noise):
    if len(noise):
        return -logsigmoid(U[word] @ h) - logsigmoid(-U[noise] @ h).sum()
    return -sum(logsigmoid(sign * U[node] @ h) for node, sign in huffman_paths(COUNTS)[word])


def predictions(net, order):
    """Yield (input, target) for one sweep, where an input is a function of v and E."""
    padded = [V] * net.window + TEXT.tolist()
    for t in order:
        context = padded[t : t + net.window]
        yield (
            {
                MEAN: lambda v, E, c=context: torch.vstack([v, E[c]]).mean(dim=0),
                CONCAT: lambda v, E, c=context: torch.cat([v, *E[c]]),
            }.get(net.kind, lambda v, E: v),
            int(TEXT[t]),
            True,
        )
        if net.kind == SKIP_GRAM:
            for other in (t - 1, t + 1):
                if 0 <= other < len(TEXT):
                    yield lambda v, E, w=int(TEXT[t]): E[w], int(TEXT[other]), False


@pytest.mark.parametrize("learn", [True, False], ids=["training", "inference"])
@pytest.mark.parametrize("negative", [0, 4], ids=["tree", "negatives"])
@pytest.mark.parametrize("kind", [DBOW, SKIP_GRAM, MEAN, CONCAT])
def test_a_sweep_is_gradient_descent_on_the_objective(kind, negative, learn):
    """Six words and four negatives make repeated rows common, as do the NULLs."""
    net, v = setting(kind, negative, window=1 if kind == SKIP_GRAM else 3)
    start = [torch.tensor(x, dtype=torch.float64, requires_grad=True) for x in (v, net.E, net.U)]
    work = scratch(net)
    loss, count = kernels.sweep(net, v, TEXT, RATE, 0.0, learn, work)

    steps = [step for step in predictions(net, work.order.tolist()) if learn or step[2]]
    drawn = (int(work.state[1]) - negative * len(steps)) % len(net.noise)
    noise = np.roll(net.noise, -drawn)[: negative * len(steps)].reshape(len(steps), negative)
    expected, turn = 0.0, -1
    for (make_input, word, own), negatives in zip(steps, noise.tolist(), strict=True):
        turn += own
        value = output_loss(make_input(*start[:2]), start[2], word, negatives)
        gradients = torch.autograd.grad(value, start, materialize_grads=True)
        rate, boost = RATE * (1 - turn / len(TEXT)), 1 + net.window if kind == MEAN else 1
        sizes = [boost * rate, boost * rate * learn, rate * learn]
        start = [x - size * g for x, size, g in zip(start, sizes, gradients, strict=True)]
        expected += own * value.item()

    assert sorted(work.order) == list(range(count)) and count == len(TEXT)
    for ours, theirs in zip((v, net.E, net.U), start, strict=True):
        np.testing.assert_allclose(ours, theirs.detach(), atol=2e-6)
    assert loss == pytest.approx(expected * learn, rel=1e-5)


def test_hundreds_of_negatives_do_not_underflow_the_loss():
    net, v = setting(DBOW, 2000)
    loss, _ = kernels.sweep(net, 0 * v, TEXT[:1], 0.0, 0.0, True, scratch(net))
    assert loss == pytest.approx(2001 * np.log(2))


def test_subsampling_keeps_each_word_at_its_rate():
    net, v = setting(DBOW, 1, subsample=0.05)
    text = np.repeat(np.arange(V, dtype=np.uint32), 5000)
    work = scratch(net, len(text))
    _, n = kernels.sweep(net, v, text, 0.0, 0.0, False, work)
    expected = np.minimum(1, np.sqrt(0.05 / (COUNTS / 81)))
    np.testing.assert_allclose(np.bincount(work.words[:n]) / 5000, expected, atol=0.02)


def test_a_huffman_tree_by_hand():
    assert huffman_paths([5, 2, 1]) == [[(1, 1)], [(1, -1), (0, 1)], [(1, -1), (0, -1)]]


@pytest.mark.parametrize(("seed", "size"), list(product(range(3), [2, 7, 200])))
def test_the_tree_is_as_short_as_gensims_and_its_probabilities_sum_to_one(seed, size, gensim):
    rng = np.random.default_rng(seed)
    counts = rng.zipf(1.5, size).clip(max=10**6)
    paths, scores = huffman_paths(counts.tolist()), rng.normal(size=size - 1)
    total = sum(np.prod([1 / (1 + np.exp(-y * scores[n])) for n, y in path]) for path in paths)
    assert total == pytest.approx(1)

    cost = counts @ [len(path) for path in paths]
    assert entropy(counts, base=2) <= cost / counts.sum() < entropy(counts, base=2) + 1
    theirs = gensim.Word2Vec(hs=1, negative=0, min_count=1, vector_size=1)
    theirs.build_vocab_from_freq({str(i): int(n) for i, n in enumerate(counts)})
    assert cost == counts @ [len(theirs.wv.get_vecattr(str(i), "code")) for i in range(size)]


def test_noise_follows_the_counts_to_the_power_three_quarters():
    table = noise_table(np.array([81, 16, 1]))
    np.testing.assert_allclose(np.bincount(table) / len(table), np.array([27, 8, 1]) / 36, 1e-3)
    np.testing.assert_allclose(np.bincount(table[:2000]) / 2000, [0.75, 0.22, 0.03], atol=0.03)
