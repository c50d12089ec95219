"""Assemble a network, and drive its kernels over many texts on several threads.

In training the threads share the weights with no locks, so only one thread is repeatable. In
inference nothing shared is written, so any number is.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .._support.progress import progress
from . import kernels
from .kernels import CONCAT, DBOW, Network, Work
from .lowlevel import aligned
from .outputs import fixed_decisions, noise_table

#: Inference sweeps a short text more often, so that it makes at least this many predictions.
LEAST_STEPS = 200


class Corpus(NamedTuple):
    """Texts as word numbers. Text s is ``ids[offsets[s]:offsets[s + 1]]``."""

    ids: np.ndarray
    offsets: np.ndarray


def shapes(kind: int, V: int, dim: int, window: int, negative: int) -> list[tuple[int, int]]:
    """Return the shapes of the word vectors E and of the output vectors U."""
    width = dim * (1 + window) if kind == CONCAT else dim
    return [(0 if kind == DBOW else V + 1, dim), (V if negative else V - 1, width)]


def survival(counts: np.ndarray, subsample: float) -> np.ndarray:
    """Return the chance that subsampling keeps a token of each word."""
    if not subsample:
        return np.ones(len(counts))
    return np.sqrt(subsample * counts.sum() / counts).clip(max=1)


def assemble(
    kind: int,
    weights: list[np.ndarray],
    counts: np.ndarray,
    window: int,
    negative: int,
    subsample: float,
) -> Network:
    """Put a copy of E and U together with the tables that follow from the word counts."""
    return Network(
        kind,
        int(window),
        int(negative),
        aligned(weights[0]),
        aligned(weights[1]),
        *fixed_decisions(counts, tree=not negative),
        noise_table(counts) if negative else np.zeros(1, np.uint32),
        survival(counts, subsample).astype(np.float32),
    )


def most_decisions(net: Network) -> int:
    """Return the largest number of decisions that one prediction can take."""
    return int(np.diff(net.starts).max()) + net.negative


def scratch(net: Network, decisions: int, longest: int, seed: int = 0) -> Work:
    """Return one thread's scratch space, for texts of up to ``longest`` words."""
    width = net.U.shape[1]
    sizes = [longest, longest, *[8 * math.ceil(decisions / 8)] * 4, width, width]
    kinds = [np.uint32, np.int64, np.uint32, np.uint32, *[np.float32] * 4]
    arrays = (aligned(np.zeros(size), kind) for size, kind in zip(sizes, kinds, strict=True))
    return Work(aligned(np.array([seed, 0, 0]), np.uint64), *arrays)


def _shares(ends: np.ndarray, size: int) -> list[tuple[int, int]]:
    """Cut a list of texts into runs of about ``size`` words, given the running total of words."""
    cuts = np.searchsorted(ends, np.arange(size, ends[-1], size))
    return list(pairwise(np.unique([0, *cuts, len(ends) - 1]).tolist()))


def train(
    net: Network,
    D: np.ndarray,
    corpus: Corpus,
    epochs: int,
    rate: float,
    shuffle: bool,
    threads: int,
    rng: np.random.Generator,
) -> list[float]:
    """Train the network and D in place. Return each epoch's mean loss per predicted word."""
    lengths, decisions, losses = np.diff(corpus.offsets), most_decisions(net), []
    total = epochs * len(corpus.ids)

    def work(texts: np.ndarray, rates: np.ndarray, seed: int) -> tuple[float, int]:
        space = scratch(net, decisions, lengths[texts].max(), seed)
        return kernels.train(net, D, *corpus, texts, rates, space)

    bar = progress(None, "Training", total=total, unit="word", unit_scale=True)
    with ThreadPoolExecutor(threads) as pool, bar:
        for epoch in range(epochs):
            order = rng.permutation(len(D)) if shuffle else np.arange(len(D))
            ends = np.concatenate([[0], lengths[order].cumsum()])
            rates = rate * (1 - (epoch * len(corpus.ids) + ends) / total)  # falls to zero
            runs = _shares(ends, 20_000)
            jobs = [(order[a:b], rates[a : b + 1], rng.integers(2**63)) for a, b in runs]
            sums = np.zeros(2)
            for (a, b), result in zip(runs, pool.map(lambda job: work(*job), jobs), strict=True):
                sums += result
                bar.update(int(ends[b] - ends[a]))
            losses.append(float(sums[0] / max(sums[1], 1)))
            finite = all(np.isfinite(table).all() for table in (D, net.E, net.U))
            if not (finite and losses[-1] < 2 * decisions * math.log(2)):  # twice a coin's loss
                raise FloatingPointError(
                    f"Training diverged in epoch {epoch + 1}. Lower learning_rate from {rate:g}."
                )
    return losses


def _passes_due(net: Network, corpus: Corpus, epochs: int) -> np.ndarray:
    """Return how many sweeps inference gives each text."""
    lengths = np.diff(corpus.offsets)
    texts = np.repeat(np.arange(len(lengths)), lengths)
    kept = np.bincount(texts, net.keep[corpus.ids], len(lengths))  # expected words in a sweep
    return np.maximum(epochs, np.ceil(LEAST_STEPS / kept.clip(0.01))).astype(np.int64)


def infer(
    net: Network, corpus: Corpus, epochs: int, rate: float, threads: int, trace: bool = False
) -> np.ndarray:
    """Return a vector for each text, found by gradient descent from zero.

    With ``trace``, there is one text, and the result is its vector after each sweep.
    """
    ids, offsets = corpus
    lengths, decisions = np.diff(offsets), most_decisions(net)
    D = np.zeros((len(lengths), net.E.shape[1]), np.float32)
    passes = _passes_due(net, corpus, epochs) * (lengths > 0)
    path = np.zeros((passes[0] * trace, D.shape[1]), np.float32)

    def work(run: tuple[int, int]) -> None:
        a, b = run
        space = scratch(net, decisions, lengths[a:b].max())
        kernels.infer(net, D[a:b], ids, offsets[a : b + 1], passes[a:b], path, rate, space)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, _shares(np.concatenate([[0], (passes * lengths).cumsum()]), 30_000)))
    return path if trace else D
