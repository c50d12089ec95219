"""Structured self-attention, from a BiLSTM's states to the matrix M and its penalty."""

from typing import Any

import numpy as np

from . import pictures
from .fixtures import Table, joined, tokens, typed
from .task import Array, Mistake, TaskSet, array, noise


def scores(H: Array, W_s1: Array, W_s2: Array) -> Array:
    """H: (n, 2u). W_s1: (d_a, 2u). W_s2: (r, d_a). Return S: (r, n)."""
    return W_s2 @ np.tanh(W_s1 @ H.T)


def masked_softmax(S: Array, mask: Array) -> Array:
    """S: (r, n). mask: (n,), True at real words. Return A: (r, n)."""
    S = np.where(mask, S, -np.inf)
    powers = np.exp(S - S.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def embed(H: Array, mask: Array, W_s1: Array, W_s2: Array) -> Array:
    """The arguments are as before. Return M: (r, 2u)."""
    A = masked_softmax(scores(H, W_s1, W_s2), mask)
    return A @ H


def penalty(A: Array) -> float:
    """A: (r, n). Return P: one number."""
    R = A @ A.T - np.eye(len(A))
    return (R**2).sum()


def penalty_gradient(A: Array) -> Array:
    """A: (r, n). Return the gradient of P: (r, n)."""
    R = A @ A.T - np.eye(len(A))
    return 4 * R @ A


def _states(fixture: dict[str, Any], X: Array) -> Array:
    """Run the trained BiLSTM."""
    halves = []
    for side, order in [("forwards", 1), ("backwards", -1)]:
        W_x, W_h = (fixture[f"{side}.weight_{part}_l0"] for part in ("ih", "hh"))
        bias = fixture[f"{side}.bias_ih_l0"] + fixture[f"{side}.bias_hh_l0"]
        h = c = np.zeros(W_h.shape[1])
        states = []
        for z in fixture["gain"] * X[::order] @ W_x.T + bias:
            z = (z + W_h @ h).reshape(4, -1)
            i, f, _, o = 1 / (1 + np.exp(-z))
            c = f * c + i * np.tanh(z[2])
            states.append(h := o * np.tanh(c))
        halves.append(states[::order])
    return np.hstack(halves)


def _encode(fixture: dict[str, Any]) -> None:
    table = Table(fixture)
    states = [_states(fixture, table.read(tokens(text))[1]) for text in fixture.pop("sentences")]
    fixture["states"], fixture["starts"] = joined(states)


def _padded(H: Array) -> tuple[Array, Array]:
    """Add two rows that must get no attention, and return the mask too."""
    return np.vstack([H, np.ones((2, H.shape[1]))]), np.arange(len(H) + 2) < len(H)


def _positive(yours: Any, fixture: dict[str, Any], H: Array, mask: Array) -> float:
    M = np.ravel(yours.embed(H, mask, fixture["W_s1"], fixture["W_s2"]))
    hidden = np.maximum(fixture["dense.weight"] @ M + fixture["dense.bias"], 0)
    no, yes = fixture["output.weight"] @ hidden + fixture["output.bias"]
    return float(1 / (1 + np.exp(no - yes)))


def _score(yours: Any, fixture: dict[str, Any]) -> list[str]:
    states = np.split(fixture["states"], fixture["starts"])
    said = np.array([_positive(yours, fixture, *_padded(H)) > 0.5 for H in states])
    right = 100 * np.mean(said == fixture["labels"])
    scores = f"yours {right:.1f}, the book's {fixture['book']:.1f}"
    return [f"Accuracy on {len(said)} MR dev sentences: {scores}."]


def _draw(yours: Any, fixture: dict[str, Any], lines: list[str]) -> str:
    table, parts = Table(fixture), []
    for line in lines:
        words, X = table.read(typed(line, table.rows))
        H, mask = _padded(_states(fixture, X))
        A = np.asarray(
            yours.masked_softmax(yours.scores(H, fixture["W_s1"], fixture["W_s2"]), mask)
        )
        before, after = yours.penalty(A), yours.penalty(A - 0.05 * yours.penalty_gradient(A))
        chance = _positive(yours, fixture, H, mask)
        parts += [pictures.heading(f"Chance that it is positive: {chance:.0%}")]
        parts += [
            pictures.shaded([*words, "pad", "pad"], a, f"hop {i}") for i, a in enumerate(A, 1)
        ]
        parts += [
            pictures.bars(["Your P", "after a step down your gradient"], [before, after], len(A))
        ]
    return pictures.card(parts)


def _attention(rng: np.random.Generator, n: int, d: int, k: int) -> tuple[Array]:
    return (rng.dirichlet(np.ones(n), k).round(2),)


def _mask(rng: np.random.Generator, n: int) -> Array:
    return np.arange(n) < rng.integers(1, n + 1)


_H, _W = array([[1, 0], [0, 2]]), (array([[1, 0.5], [0, -1]]), array([[1, 2], [-1, 0]]))
_A = array([[0.5, 0.5, 0], [0, 0.2, 0.8]])
TASKS = TaskSet(
    score=_score,
    draw=_draw,
    encode=_encode,
    parts=["words", "attention"],
    text="the acting was superb but the plot is dull",
)
TASKS.add(
    scores,
    [(_H, *_W)],
    lambda rng, n, d, k: (noise(rng, n, d), noise(rng, k + 1, d), noise(rng, k, k + 1)),
    [
        Mistake("np.tanh", "", "With no tanh, the two matrices collapse into one."),
        Mistake("W_s2 @ np.tanh(", "np.tanh(W_s2 @ ", "The tanh goes between the two matrices."),
        Mistake(
            "W_s2 @ np.tanh(W_s1 @ H.T)", "np.tanh(H @ W_s1.T) @ W_s2.T", "That is S transposed."
        ),
    ],
)
TASKS.add(
    masked_softmax,
    [
        (array([[0, 1], [2, 2]]), np.array([True, True])),
        (array([[0, 1, 3], [2, 2, 1]]), np.array([True, True, False])),
        (array([[1000, 1001], [0, 1]]), np.array([True, True])),
        (array([[0, 1, 1000], [2, 2, 1]]), np.array([True, True, False])),
        (array([[-1000, -1001, 0], [0, 1, 0]]), np.array([True, True, False])),
    ],
    lambda rng, n, d, k: (noise(rng, k, n), _mask(rng, n)),
    [
        Mistake("axis=1", "axis=0", "That is the wrong axis. Each hop's row must add up to 1."),
        Mistake("np.where(mask, S, -np.inf)", "S", "The padding gets attention. Use the mask."),
        Mistake("-np.inf", "0", "The padding gets attention, since a score of 0 has exp(0) = 1."),
        Mistake(
            "np.where(mask, S, -np.inf)\n    powers = np.exp(S - S.max(axis=1, keepdims=True))\n"
            "    return powers",
            "S\n    powers = np.exp(S - S.max(axis=1, keepdims=True))\n    return mask * powers",
            "You masked after the softmax, so the rows no longer add up to 1.",
        ),
        Mistake(
            "S = np.where(mask, S, -np.inf)\n    powers = ",
            "powers = mask * ",
            "Mask before you take the max. A large score at the padding makes every other exp 0.",
        ),
        Mistake(
            " - S.max(axis=1, keepdims=True)", "", "exp overflows. Subtract each row's max first."
        ),
    ],
)
TASKS.add(
    embed,
    [(_H, np.array([True, True]), *_W), (_H, np.array([True, False]), *_W)],
    lambda rng, n, d, k: (noise(rng, n, d), _mask(rng, n), noise(rng, 3, d), noise(rng, k, 3)),
    [
        Mistake("A @ H", "A * H", "That multiplies entry by entry. M is a matrix product."),
        Mistake("A @ H", "H @ A", "The order is A H: a row of A weights the rows of H."),
        Mistake("A @ H", "A @ H / len(H)", "A row of A already adds up to 1, so do not divide."),
        Mistake("A @ H", "scores(H, W_s1, W_s2) @ H", "Those are raw scores. Take their softmax."),
        Mistake("), mask)", "), mask | True)", "The padding gets attention. Pass on the mask."),
    ],
)
TASKS.add(
    penalty,
    [(_A,), (np.eye(2),)],
    _attention,
    [
        Mistake("(R**2).sum()", "np.linalg.norm(R)", "That norm is not squared."),
        Mistake(".sum()", ".mean()", "That is the mean of the squares. The paper has their sum."),
        Mistake(" - np.eye(len(A))", "", "The identity is missing, so nothing rewards focus."),
        Mistake(
            "A @ A.T - np.eye(len(A))",
            "A.T @ A - np.eye(A.shape[1])",
            "That is the wrong axis: it compares words. A Aᵀ compares hops.",
        ),
    ],
)
TASKS.add(
    penalty_gradient,
    [(_A,)],
    _attention,
    [
        Mistake("4 *", "2 *", "That is half of it. A appears twice in A Aᵀ."),
        Mistake("4 *", "-4 *", "That points downhill. The gradient points uphill."),
        Mistake("4 * R @ A", "2 * R", "That is the gradient for A Aᵀ. Carry it on to A."),
        Mistake("4 * R @ A", "2 * R @ A / np.linalg.norm(R)", "That is for the unsquared norm."),
    ],
)
