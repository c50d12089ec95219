"""Paragraph Vector in plain NumPy, one word at a time, to be read and copied.

A text is an array of word numbers, and v is its vector. E (V + 1, d) holds the input vectors,
with NULL's last, and U the output vectors. A step changes its arrays in place, and returns the
loss from before it. Left out: the vocabulary, building a Huffman tree, skip-gram, and speed.
"""

from collections.abc import Callable

import numpy as np

Array = np.ndarray
Decisions = tuple[Array, Array]  # rows of U, and their right answers ±1: each (decisions,)
Decide = Callable[[int], Decisions]  # an output layer: from a word to its decisions
Step = Callable[[Array, Array, Array, Array, Decisions, float, bool], float]


def subsample(text: Array, counts: Array, threshold: float, rng: np.random.Generator) -> Array:
    """Keep each token with probability q(w) = min(1, √(t / p(w))). A threshold of 1 keeps all.

    Book: :eq:`eq-subsampling` (subsampling).
    """
    p = counts[text] / counts.sum()  # (n,)
    return text[rng.random(len(text)) < np.sqrt(threshold / p)]


def noise_distribution(counts: Array) -> Array:
    """Return ν(w) = count(w)^¾ / Σ count(w′)^¾, from which the negatives are drawn.

    Book: :eq:`eq-pv-noise` (the noise distribution).
    """
    return counts**0.75 / np.sum(counts**0.75)  # (V,)


def negative_sampling(word: int, negatives: Array) -> Decisions:
    """Say yes to the word and no to k negatives: ℓ = −log σ(⟨u_w, h⟩) − Σ_i log σ(−⟨u_nᵢ, h⟩).

    Book: :eq:`eq-pv-negative` (negative sampling).
    """
    return np.array([word, *negatives]), np.array([1] + [-1] * len(negatives))


def hierarchical_softmax(path: list[tuple[int, int]]) -> Decisions:
    """Take the (node j, turn y_j) pairs on a word's path: Pr(w | h) = Π_j σ(y_j ⟨u_j, h⟩).

    Book: :eq:`eq-pv-tree` (the hierarchical softmax).
    """
    nodes, y = np.array(path).T
    return nodes, y


def loss_and_gradients(h: Array, U_j: Array, y: Array) -> tuple[float, Array, Array]:
    """Return ℓ = −Σ_j log σ(y_j z_j), with z_j = ⟨u_j, h⟩, and its gradients for h and the u_j.

    With g_j = y_j (1 − σ(y_j z_j)), they are −Σ_j g_j u_j and −g_j h, for either output layer.

    Book: :eq:`eq-pv-decisions`, :eq:`eq-pv-pull`, :eq:`eq-pv-gradient` (loss and gradients).
    """
    losses = np.logaddexp(0, -y * (U_j @ h))  # (decisions,): −log σ, safe for any score
    g = y * (1 - np.exp(-losses))  # (decisions,)
    return float(losses.sum()), -g @ U_j, -np.outer(g, h)


def output_step(
    h: Array, U: Array, decisions: Decisions, rate: float, learn: bool
) -> tuple[float, Array]:
    """If learning, do u_j ← u_j + η g_j h. Return the loss, and h's move η Σ_j g_j u_j.

    Book: :eq:`eq-pv-gradient` (the output layer's step).
    """
    rows, y = decisions
    loss, grad_h, grad_U = loss_and_gradients(h, U[rows], y)
    if learn:
        np.subtract.at(U, rows, rate * grad_U)  # a negative may be drawn twice
    return loss, -rate * grad_h


def dbow_step(
    v: Array, E: Array, U: Array, window: Array, decisions: Decisions, rate: float, learn: bool
) -> float:
    """Predict a word from h = v. E and the window are not read.

    Book: :eq:`eq-pv-dbow` (DBOW).
    """
    loss, move = output_step(v, U, decisions, rate, learn)
    v += move
    return loss


def dm_mean_step(
    v: Array, E: Array, U: Array, window: Array, decisions: Decisions, rate: float, learn: bool
) -> float:
    """Predict a word from h = (v + Σ_j E[window_j]) / (m + 1).

    As in word2vec, each input takes the whole of h's move, so its rate is (m + 1) η.

    Book: :eq:`eq-pv-dm` (DM, by the mean).
    """
    h = np.vstack([v, E[window]]).mean(axis=0)  # (d,)
    loss, move = output_step(h, U, decisions, rate, learn)
    v += move
    if learn:
        np.add.at(E, window, move)
    return loss


def dm_concat_step(
    v: Array, E: Array, U: Array, window: Array, decisions: Decisions, rate: float, learn: bool
) -> float:
    """Predict a word from h = [v; E[window_1]; …; E[window_m]].

    Book: :eq:`eq-pv-dm` (DM, by concatenation).
    """
    h = np.vstack([v, E[window]]).ravel()  # ((m + 1) d,)
    loss, move = output_step(h, U, decisions, rate, learn)
    blocks = move.reshape(-1, len(v))  # (m + 1, d): one for each input
    v += blocks[0]
    if learn:
        np.add.at(E, window, blocks[1:])
    return loss


def sweep(
    step: Step, decide: Decide, v: Array, E: Array, U: Array, text: Array, m: int,
    rates: tuple[float, float], learn: bool, rng: np.random.Generator,
) -> float:  # fmt: skip
    """Descend on −Σ_t log Pr(w_t | h_t) in random order, as the rate falls between two values.

    The window has m words. Training is one sweep over each text in each epoch.

    Book: :eq:`eq-pv-loss` (training).
    """
    padded = np.concatenate([np.full(m, len(E) - 1), text])  # (m + n,), with NULLs first
    falling = np.linspace(*rates, len(text), endpoint=False)  # (n,)
    loss = 0.0
    for t, rate in zip(rng.permutation(len(text)), falling, strict=True):
        loss += step(v, E, U, padded[t : t + m], decide(text[t]), rate, learn)
    return loss


def infer(
    step: Step, decide: Decide, E: Array, U: Array, passes: list[Array], m: int, rate: float,
    rng: np.random.Generator,
) -> Array:  # fmt: skip
    """Seek argmin_v −Σ_t log Pr(w_t | h_t(v)) from v = 0, with E and U frozen.

    ``passes`` holds the text once for each pass, subsampled afresh if it was so in training.

    Book: :eq:`eq-pv-infer` (inference).
    """
    v = np.zeros(E.shape[1])  # (d,)
    rates = np.linspace(rate, 0, len(passes) + 1)
    for i, text in enumerate(passes):
        sweep(step, decide, v, E, U, text, m, (rates[i], rates[i + 1]), False, rng)
    return v
