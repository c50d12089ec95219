"""Check the three-aspect lesson's restarts, on MR's dev split and seeds that the book never uses.

The task, the model and the loop are those of chapters/attention-aspects.md. A start succeeds if
each hop ends with at least 90% of its attention on a different aspect. This prints how many do,
with and without dropout, and whether the training loss after 80 steps tells which.

Run it with: python tuning/attention_aspects.py
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from sentemb_lib import WordVectors, datasets, tokenize
from sentemb_lib.attention import attend, attention_penalty, layers
from sentemb_lib.experiments import run_seeds

MARKERS = ["alpha", "beta", "gamma"]


class ManyHops(nn.Module):
    def __init__(self, d: int, r: int = 3, u: int = 32, d_a: int = 64) -> None:
        super().__init__()
        self.forwards = nn.LSTM(d, u, batch_first=True)
        self.backwards = nn.LSTM(d, u, batch_first=True)
        self.W_s1 = nn.Parameter(torch.randn(d_a, 2 * u) / (6 * u) ** 0.5)
        self.W_s2 = nn.Parameter(torch.randn(r, d_a) / (3 * d_a) ** 0.5)
        self.dense, self.output = nn.Linear(r * 2 * u, 64), nn.Linear(64, 3)

    def forward(self, X: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        H = layers.bilstm(X, mask, self.forwards, self.backwards)
        A = attend(H, mask, self.W_s1, self.W_s2)
        return self.output(self.dense((A @ H).flatten(1)).relu()), A


def batches(split: str, size: int, batch: int) -> Iterator[tuple[Tensor, ...]]:
    """Yield word vectors, a mask, labels, and the aspect that each word belongs to."""
    vectors, reviews = WordVectors.from_pretrained(), datasets.reviews("mr", split)
    Xs = [5 * torch.tensor(vectors.lookup(tokenize(text))[0]) for text in reviews.texts]
    marks = 5 * torch.tensor(vectors.lookup(MARKERS)[0])
    rng, examples = np.random.default_rng(0), []
    short = [i for i, X in enumerate(Xs) if 3 <= len(X) <= 16]
    for _ in range(size):
        chosen, order = rng.choice(short, 3, replace=False), rng.permutation(3)
        parts = [torch.cat([marks[[k]], Xs[chosen[k]]]) for k in order]
        owner = torch.tensor(np.repeat(order, [len(part) for part in parts]))
        examples.append((torch.cat(parts), owner, torch.tensor(reviews.labels[chosen]).float()))
    examples.sort(key=lambda example: len(example[1]))
    for start in range(0, size, batch):
        rows, owners, labels = zip(*examples[start : start + batch], strict=True)
        owner = nn.utils.rnn.pad_sequence(list(owners), True, -1)
        yield nn.utils.rnn.pad_sequence(list(rows), True), owner >= 0, torch.stack(labels), owner


def one_start(dropout: float, seed: int) -> tuple[float, float]:
    """Return the early training loss, and the least share that an aspect gets from its best hop."""
    training, losses = list(batches("train", 8000, 40)), []
    torch.manual_seed(seed)
    model, steps = ManyHops(training[0][0].shape[2]), 2 * len(training)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    for i in torch.randperm(steps) % len(training):
        X, mask, y, _ = training[i]
        logits, A = model(nn.functional.dropout(X, dropout), mask)
        task = 3 * nn.functional.binary_cross_entropy_with_logits(logits, y)
        loss = task + 0.1 * attention_penalty(A).mean()
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
    X, mask, _, owner = next(batches("dev", 1000, 1000))
    A = model.requires_grad_(False)(X, mask)[1]
    shares = (A @ (owner[..., None] == torch.arange(3)).float()).mean(dim=0)
    return float(np.mean(losses[60:80])), shares.max(dim=0).values.min().item()


if __name__ == "__main__":
    for dropout, runs in run_seeds(one_start, [0, 0.2], range(100, 116)).items():
        outcomes = "".join("+" if share >= 0.9 else "-" for _, share in sorted(runs))
        print(f"Dropout {dropout}: {outcomes.count('+')} of {len(runs)} starts succeed.")
        print(f"From the lowest early loss to the highest: {outcomes}")
