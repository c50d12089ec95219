"""The six encoders, as functions of word vectors X (tokens, d) and named weights w; and the loss.

Vectors are rows, so the book's W x is ``linear(x, W)``. Every state has the word vectors' size d.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, sigmoid, tanh
from torch.nn.functional import linear, normalize

Weights = Mapping[str, Tensor]
Activation = Callable[[Tensor], Tensor]
ENCODERS = ("average", "projection", "dan", "rnn", "irnn", "lstm", "lstm_no_output")


class Batch(NamedTuple):
    """Where each text's tokens are, among the rows of a matrix X of shape (tokens, d).

    There is no padding. The tokens come step by step: every text's first word, then the second
    word of those that have one, and so on. Longer texts come first within a step, so each step's
    texts are a prefix of the last one's.
    """

    sizes: list[int]  # how many texts are still running at each step
    owner: Tensor  # (tokens,) the text that each token belongs to
    last: Tensor  # (texts,) the row of each text's final token
    lengths: Tensor  # (texts, 1)


def pack(
    starts: np.ndarray, lengths: np.ndarray, device: torch.device | None = None
) -> tuple[np.ndarray, Batch]:
    """Lay out non-empty texts that begin at ``starts``. Return each row's source, and the map."""
    by_length = np.argsort(-lengths, kind="stable")
    sizes = len(lengths) - np.bincount(lengths).cumsum()[:-1]
    first_rows = sizes.cumsum() - sizes  # of each step
    steps = np.repeat(np.arange(len(sizes)), sizes)
    owner = by_length[np.arange(len(steps)) - first_rows[steps]]
    last = first_rows[lengths - 1] + by_length.argsort()
    tensors = (torch.as_tensor(array, device=device) for array in (owner, last, lengths[:, None]))
    return starts[owner] + steps, Batch(sizes.tolist(), *tensors)


def average(X: Tensor, batch: Batch) -> Tensor:
    """Return the mean of each text's rows.

    Book: :eq:`eq-pp-average` (the trained average).
    """
    sums = X.new_zeros(len(batch.lengths), X.shape[1]).index_add(0, batch.owner, X)
    return sums / batch.lengths


def dan(X: Tensor, batch: Batch, w: Weights, f: Activation) -> Tensor:
    """Average, then apply h ← f(W h + b) for each layer. One layer with no f is the projection.

    Book: :eq:`eq-pp-projection`, :eq:`eq-pp-dan` (the projection and the DAN).
    """
    h = average(X, batch)
    for W, b in zip(w["W"], w["b"], strict=True):
        h = f(linear(h, W, b))
    return h


def rnn(X: Tensor, batch: Batch, w: Weights, f: Activation) -> Tensor:
    """Return every state h_t = f(W_x x_t + W_h h_{t−1} + b), in the rows of its token.

    Book: :eq:`eq-pp-rnn`, :eq:`eq-pp-irnn` (the states of the RNN and the identity-RNN).
    """
    states: list[Tensor] = []
    for z in linear(X, w["W_x"], w["b"]).split(batch.sizes):
        if states:  # h_0 = 0
            z = z.addmm(states[-1][: len(z)], w["W_h"].T)
        states.append(f(z))
    return torch.cat(states)


def lstm_step(z: Tensor, c: Tensor, w: Weights) -> dict[str, Tensor]:
    """Take one step from the cell c, given z = W_x x_t + W_h h_{t−1} + b for all the gates.

    Book: :eq:`eq-pp-candidate`, :eq:`eq-pp-input`, :eq:`eq-pp-cell`, :eq:`eq-pp-output` (the LSTM).
    """
    z_i, z_f, z_c, *z_o = z.split(c.shape[1], dim=1)
    i = sigmoid(z_i.addcmul(w["p_i"], c))  # σ(z_i + p_i ⊙ c)
    f = sigmoid(z_f.addcmul(w["p_f"], c))
    c = (f * c).addcmul(i, tanh(z_c))
    if not z_o:
        return {"input": i, "forget": f, "cell": c, "state": tanh(c)}
    o = sigmoid(z_o[0].addcmul(w["p_o"], c))  # this gate looks at the new cell
    return {"input": i, "forget": f, "output": o, "cell": c, "state": o * tanh(c)}


def lstm_steps(X: Tensor, batch: Batch, w: Weights) -> Iterator[dict[str, Tensor]]:
    """Run the peephole LSTM, and yield each step's gates, cell and state."""
    h, c = None, X.new_zeros(batch.sizes[0], X.shape[1])
    for z in linear(X, w["W_x"], w["b"]).split(batch.sizes):  # one product serves every step
        if h is not None:  # h_0 = 0
            z = z.addmm(h[: len(z)], w["W_h"].T)
        step = lstm_step(z, c[: len(z)], w)
        h, c = step["state"], step["cell"]
        yield step


def lstm(X: Tensor, batch: Batch, w: Weights) -> Tensor:
    """Return every state of the LSTM, in the rows of its token."""
    return torch.cat([step["state"] for step in lstm_steps(X, batch, w)])


def compose(
    encoder: str, X: Tensor, batch: Batch, w: Weights, f: Activation, pooling: str, gain: float
) -> Tensor:
    """Return one vector for each text. The non-linear encoders read ``gain`` times X."""
    if encoder == "average":
        return average(X, batch)
    if encoder == "projection":
        return dan(X, batch, w, lambda z: z)
    if encoder == "dan":
        return dan(gain * X, batch, w, f)
    if encoder == "irnn":
        return rnn(X, batch, w, lambda z: z).index_select(0, batch.last) / batch.lengths
    H = rnn(gain * X, batch, w, f) if encoder == "rnn" else lstm(gain * X, batch, w)
    return H.index_select(0, batch.last) if pooling == "last" else average(H, batch)


def initial_weights(
    encoder: str, d: int, layers: int, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Return an encoder's starting weights. Each random d × d block is orthogonal."""

    def orthogonal(n: int) -> np.ndarray:
        return np.linalg.qr(rng.normal(size=(n, d, d))).Q

    if encoder == "average":
        return {}
    if encoder in ("projection", "dan"):
        n = layers if encoder == "dan" else 1
        return {"W": orthogonal(n), "b": np.zeros((n, d))}
    if encoder == "irnn":
        return {"W_x": np.eye(d), "W_h": np.eye(d), "b": np.zeros(d)}
    gates = {"rnn": "", "lstm": "ifo", "lstm_no_output": "if"}[encoder]
    n = len(gates) + 1
    weights: dict[str, np.ndarray] = {
        name: orthogonal(n).reshape(n * d, d) for name in ("W_x", "W_h")
    }
    weights["b"] = np.zeros(n * d)
    weights["b"][d : 2 * d] = 1  # the forget gate, if there is one, starts mostly open
    return weights | {f"p_{gate}": np.zeros(d) for gate in gates}


def candidates(phrases: Tensor) -> Tensor:
    """Say which rows may be each row's negative: not its own pair, nor a copy of either member.

    ``phrases`` (2K,) gives equal phrases equal numbers. The result has shape (2K, 2K).
    """
    partners = phrases.roll(len(phrases) // 2)
    return (phrases != phrases[:, None]) & (phrases != partners[:, None])


def margin_loss(
    G: Tensor, allowed: Tensor, margin: float, scores: Tensor | None = None
) -> tuple[Tensor, Tensor, Tensor]:
    """Return Σ max(0, δ − cos(g, partner) + cos(g, negative)) / K, and both kinds of cosine.

    G (2K, d) holds the left phrases, then the right ones, so row i's partner is (i + K) mod 2K.
    A row's negative is the allowed row with the highest cosine (MAX), or with the highest of
    ``scores`` where those are not NaN. A row with no allowed negative adds nothing, and has no
    cosine of the second kind.

    Book: :eq:`eq-pp-margin`, :eq:`eq-pp-max` (the margin loss and its negatives).
    """
    K, G = len(G) // 2, normalize(G, dim=1)
    with torch.no_grad():  # the choice has no gradient, but the chosen phrase does
        ranks = G @ G.T if scores is None else torch.where(scores.isnan(), G @ G.T, scores)
        best, chosen = ranks.masked_fill_(~allowed, -torch.inf).max(dim=1)
    positive = (G * G.roll(K, dims=0)).sum(dim=1)  # (2K,)
    negative = (G * G.index_select(0, chosen)).sum(dim=1)  # (2K,)
    hinges = (margin - positive + negative).relu() * best.isfinite()
    return hinges.sum() / K, positive, negative[best.isfinite()]


def mix_scores(rows: int, generator: torch.Generator) -> Tensor:
    """Return the ``scores`` of MIX: by the toss of a coin, a row is NaN or random."""
    scores = torch.rand(rows, rows, generator=generator)
    return scores.masked_fill_(torch.rand(rows, 1, generator=generator) < 0.5, torch.nan)


def guarded_scores(G: Tensor, allowed: Tensor, generator: torch.Generator) -> Tensor:
    """Return ``scores`` that keep MAX only for the rows whose partner is their nearest phrase.

    This is MIX with the cosines in place of the coin, and is not in the paper. Where the hardest
    negative beats the partner, the hinge falls as all the vectors merge, so such a row takes a
    random negative.
    """
    K, G = len(G) // 2, normalize(G.detach(), dim=1)
    positive = (G * G.roll(K, dims=0)).sum(dim=1)  # (2K,)
    hardest = (G @ G.T).masked_fill(~allowed, -torch.inf).amax(dim=1)  # (2K,)
    scores = torch.rand(2 * K, 2 * K, generator=generator).to(G.device)
    return scores.masked_fill_((positive > hardest)[:, None], torch.nan)


def squared_distance(now: Iterable[Tensor], anchors: Iterable[Tensor]) -> Tensor | float:
    """Return Σ ‖W − W₀‖², the form of both regularisers.

    Book: :eq:`eq-pp-objective` (the two regularisers).
    """
    pairs = zip(now, anchors, strict=True)
    return sum((torch.nn.functional.mse_loss(W, W_0, reduction="sum") for W, W_0 in pairs), 0.0)
