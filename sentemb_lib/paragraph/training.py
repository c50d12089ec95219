"""Paragraph Vector's training loop and inference, in plain NumPy.

With a batch size of 1 these are the very steps that ``kernels`` takes. Left out: threads.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy import ndarray as Array
from numpy.random import Generator

from .equations import HierarchicalSoftmax, NegativeSampling, context_windows


@dataclass
class Network:
    """Everything that the texts share."""

    step: Callable[..., float]  # dbow_step, dm_mean_step or dm_concat_step
    layer: HierarchicalSoftmax | NegativeSampling
    E: Array  # (V + 1, d) word vectors, the last for NULL
    U: Array  # output vectors, each as long as h
    keep: Array  # (V,) each word's chance of surviving subsampling
    m: int  # the words in a window
    batch_size: int = 32


def initial_vectors(n: int, d: int, rng: Generator) -> Array:
    """Return n small random vectors of d entries."""
    return (rng.random((n, d), np.float32) - 0.5) / d


def sweep(
    net: Network,
    v: Array,
    text: Array,
    rates: Array,
    learn: bool,
    rng: Generator,
) -> tuple[float, int]:
    """Predict a text's words in random order, as the rate falls between two values.

    Returns the total loss, and the number of words that were predicted.
    """
    survives = rng.random(len(text)) < net.keep[text]  # subsampling
    words = text[survives]  # (n,)
    order = rng.permutation(len(words))
    windows = context_windows(words, net.m, null=len(net.E) - 1)[order]  # (n, m)
    rows, y = net.layer.decisions(words[order], rng)  # each (n, J)
    first_rate, last_rate = rates
    total = 0.0
    for start in range(0, len(words), net.batch_size):
        b = slice(start, start + net.batch_size)  # one batch of words
        fall = (first_rate - last_rate) * start / len(words)
        rate = float(first_rate - fall)
        total += net.step(v, net.E, net.U, windows[b], rows[b], y[b], rate, learn)
    return total, len(words)


def schedule(
    lengths: Array,
    epochs: int,
    rate: float,
    shuffle: bool,
    rng: Generator,
) -> Iterator[tuple[Array, Array]]:
    """Yield each epoch's order of the N texts, and the N + 1 rates around them."""
    for epoch in range(epochs):
        order = np.arange(len(lengths))
        if shuffle:
            order = rng.permutation(len(lengths))
        words_read = np.concatenate([[0], np.cumsum(lengths[order])])  # (N + 1,)
        done = (epoch + words_read / lengths.sum()) / epochs  # from 0 to 1
        yield order, rate * (1 - done)


def train(
    net: Network,
    D: Array,
    texts: list[Array],
    epochs: int,
    rate: float,
    rng: Generator,
    shuffle: bool = True,
) -> Iterator[float]:
    """Train D and the network in place. After each epoch, yield its loss per word.

    Book: :eq:`eq-pv-loss` (training).
    """
    lengths = np.array([len(text) for text in texts])
    for order, rates in schedule(lengths, epochs, rate, shuffle, rng):
        total, predicted = 0.0, 0
        for j, s in enumerate(order):
            its_rates = rates[j : j + 2]  # at the text's first word, and its last
            loss, n = sweep(net, D[s], texts[s], its_rates, learn=True, rng=rng)
            total += loss
            predicted += n
        yield total / predicted


def infer(
    net: Network,
    text: Array,
    passes: int,
    rate: float,
    rng: Generator,
) -> Array:
    """Fit a new text's vector. Return it at the start, and after each pass.

    Book: :eq:`eq-pv-infer` (inference).
    """
    v = np.zeros(net.E.shape[1], np.float32)
    path = [v.copy()]
    rates = np.linspace(rate, 0, passes + 1)
    for i in range(passes):
        sweep(net, v, text, rates[i : i + 2], learn=False, rng=rng)
        path.append(v.copy())
    return np.array(path)  # (1 + passes, d)
