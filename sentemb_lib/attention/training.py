"""The training loop: cross-entropy plus the penalty, by Adam, with dropout."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from .._support.progress import progress
from ..encoder.neural import Numbered, RowAdagrad, check_finite
from .batches import positions, training_batches
from .network import Network


def train(
    net: Network,
    words: RowAdagrad,
    gain: float,
    texts: Numbered,
    classes: np.ndarray,
    rng: np.random.Generator,
    *,
    penalty: float,
    epochs: int,
    batch_size: int,
    learning_rate: float,
    dropout: float,
) -> dict[str, list[float]]:
    """Train the network and the words in place. Return each epoch's mean loss and mean P."""
    device, lengths = words.table.device, texts.lengths
    coins = torch.Generator(device).manual_seed(int(rng.integers(2**63)))

    def drop(X: Tensor) -> Tensor:
        draws = torch.rand(X.shape, generator=coins, device=device)
        return X * draws.ge_(dropout).div_(1 - dropout)

    weights, history = list(net.parameters()), np.zeros((epochs, 2))
    adam = torch.optim.Adam(weights, learning_rate, fused=True)
    plan = [(e, rows) for e in range(epochs) for rows in training_batches(lengths, batch_size, rng)]
    for step, (epoch, rows) in enumerate(progress(plan, "Training", unit="batch")):
        E, ids = words.take(texts.ids[positions(texts.offsets[rows], lengths[rows])])
        M, P = net.embed(gain * E, ids, lengths[rows], drop)
        loss = cross_entropy(net.classify(M, drop), torch.as_tensor(classes[rows], device=device))
        check_finite([loss], epoch)
        (loss + penalty * P.mean()).backward()
        torch.nn.utils.clip_grad_norm_([E, *weights], 1.0)
        adam.param_groups[0]["lr"] = learning_rate * min(1, 2 * (1 - step / len(plan)))
        adam.step()
        adam.zero_grad()
        words.step()
        history[epoch] += np.array([loss.item() * len(rows), P.sum().item()]) / len(lengths)
    check_finite([words.table, *weights], epochs - 1)
    return dict(zip(["loss", "penalty"], history.T.tolist(), strict=True))


def number_labels(labels: Any, n_texts: int) -> tuple[list[Any], np.ndarray]:
    """Return the distinct labels in order, and each text's place among them."""
    if (
        isinstance(labels, str)
        or not isinstance(labels, Iterable)
        or getattr(labels, "ndim", 1) > 1
    ):
        raise TypeError("Pass one label for each text, as in fit(texts, labels).")
    values = [label.item() if isinstance(label, np.generic) else label for label in labels]
    if len(values) != n_texts:
        raise ValueError(f"Pass one label for each of the {n_texts} texts, not {len(values)}.")
    for position, label in enumerate(values):
        whole = isinstance(label, int) or (isinstance(label, float) and label.is_integer())
        if not (isinstance(label, str) if isinstance(values[0], str) else whole):
            raise ValueError(
                f"Label {position} is {label!r:.40}. Labels name classes, so pass all strings or "
                "all whole numbers, with none missing."
            )
    distinct = {label: number for number, label in enumerate(sorted(set(values)))}
    if len(distinct) < 2:
        raise ValueError(f"Training needs 2 or more classes, but the labels have {len(distinct)}.")
    return list(distinct), np.array([distinct[label] for label in values], np.int64)
