"""The training loop: the margin loss and two regularisers, by Adam and AdaGrad."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor

from .._support.progress import progress
from ..encoder.neural import Numbered, RowAdagrad, check_finite
from .equations import (
    Batch,
    Weights,
    candidates,
    guarded_scores,
    margin_loss,
    mix_scores,
    pack,
    squared_distance,
)


def train(
    encode: Callable[[Tensor, Batch], Tensor],
    w: Weights,
    anchors: list[Tensor],
    words: RowAdagrad,
    texts: Numbered,
    pairs: np.ndarray,
    phrases: np.ndarray,
    rng: np.random.Generator,
    *,
    epochs: int,
    batch_size: int,
    margin: float,
    negatives: str,
    lambda_c: float,
    lambda_w: float,
    learning_rate: float,
    clip: float | None,
) -> dict[str, list[float]]:
    """Train the weights w and the words in place. Return each epoch's mean loss and cosines.

    Pair k of ``pairs`` is texts 2k and 2k + 1. ``phrases`` gives equal texts equal numbers, and
    ``anchors`` are the values towards which the weights are pulled.
    """
    device, lengths, pretrained = words.table.device, texts.lengths, words.table.clone()
    adam = torch.optim.Adam(w.values(), learning_rate, fused=True) if w else None
    coins = torch.Generator().manual_seed(int(rng.integers(2**63)))

    history = np.zeros((epochs, 3))
    for epoch, rows in _batches(pairs, epochs, batch_size, rng):
        tokens, batch = pack(texts.offsets[rows], lengths[rows], device)
        E, places = words.take(texts.ids[tokens])
        G = encode(E.index_select(0, places), batch)  # (2K, d)
        allowed = candidates(torch.as_tensor(phrases[rows], device=device))
        scores = None  # MAX
        if negatives == "mix":
            scores = mix_scores(len(G), coins).to(device)
        elif negatives == "guarded":
            scores = guarded_scores(G, allowed, coins)
        loss, positive, negative = margin_loss(G, allowed, margin, scores)
        total = (
            loss
            + lambda_c * squared_distance(w.values(), anchors)
            + lambda_w * squared_distance([E], [pretrained.index_select(0, words.taken)])
        )
        check_finite([total], epoch)
        total.backward()
        if clip is not None:
            torch.nn.utils.clip_grad_norm_([E, *w.values()], clip)
        words.step()
        if adam:
            adam.step()
            adam.zero_grad()
        means = torch.stack([loss, positive.mean(), negative.mean().nan_to_num()]).tolist()
        history[epoch] += np.multiply(means, len(rows) / (2 * len(pairs)))
    check_finite([words.table, *w.values()], epochs - 1)
    return dict(zip(["loss", "positive", "negative"], history.T.tolist(), strict=True))


def _batches(
    pairs: np.ndarray, epochs: int, size: int, rng: np.random.Generator
) -> Iterator[tuple[int, np.ndarray]]:
    """Yield the epoch, and the texts of a batch: its left phrases, then its right ones."""
    count = -(-len(pairs) // size)
    with progress(None, "Training", total=epochs * count, unit="batch") as bar:
        for epoch in range(epochs):
            for chosen in np.array_split(rng.permutation(pairs), count):
                yield epoch, np.concatenate([2 * chosen, 2 * chosen + 1])
                bar.update()
