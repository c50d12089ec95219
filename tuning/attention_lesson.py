"""Choose the one-hop lesson's hyperparameters on MR's dev split. It never reads the test split.

The model and the loop are those of chapters/attention-one-hop.md. The lesson wants attention that
can be seen, so the rule is: the best mean dev accuracy, among the settings whose top three words
get at least 45% of the attention on every seed. That leaves a margin over the 40% that is tested.

Run it with: python tuning/attention_lesson.py
"""

from itertools import product

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from sentemb_lib import WordVectors, datasets, tokenize
from sentemb_lib.attention import attend, layers
from sentemb_lib.experiments import run_seeds

Batch = tuple[Tensor, Tensor, Tensor]


class OneHop(nn.Module):
    def __init__(self, d: int, dropout: float, u: int = 64, d_a: int = 64) -> None:
        super().__init__()
        self.forwards = nn.LSTM(d, u, batch_first=True)
        self.backwards = nn.LSTM(d, u, batch_first=True)
        self.W_s1 = nn.Parameter(torch.randn(d_a, 2 * u) / (2 * u) ** 0.5)
        self.W_s2 = nn.Parameter(torch.randn(1, d_a) / d_a**0.5)
        self.dense, self.output = nn.Linear(2 * u, 128), nn.Linear(128, 2)
        self.drop = nn.Dropout(dropout)

    def forward(self, X: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        H = layers.bilstm(self.drop(X), mask, self.forwards, self.backwards)
        A = attend(H, mask, self.W_s1, self.W_s2)
        return self.output(self.dense(self.drop(A @ H).flatten(1)).relu()), A


def batches(split: str, vectors: WordVectors, size: int = 50) -> list[Batch]:
    reviews = datasets.reviews("mr", split)
    Xs = [5 * torch.tensor(vectors.lookup(tokenize(text))[0]) for text in reviews.texts]
    lengths, y = torch.tensor([len(X) for X in Xs]), torch.tensor(reviews.labels)
    result = []
    for rows in lengths.argsort(stable=True).split(size):
        X = nn.utils.rnn.pad_sequence([Xs[i] for i in rows], batch_first=True)
        result.append((X, torch.arange(X.shape[1]) < lengths[rows, None], y[rows]))
    return result


def dev_scores(variant: tuple[float, float, int], seed: int) -> tuple[float, float]:
    """Return the accuracy, and the share of the attention that is on the top three words."""
    dropout, learning_rate, epochs = variant
    vectors = WordVectors.from_pretrained()
    training = batches("train", vectors)
    torch.manual_seed(seed)
    model = OneHop(vectors.dim, dropout)
    optimiser = torch.optim.Adam(model.parameters(), learning_rate)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, epochs * len(training))
    for _ in range(epochs):
        for i in torch.randperm(len(training)):
            X, mask, y = training[i]
            loss = nn.functional.cross_entropy(model(X, mask)[0], y)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            schedule.step()
    right, shares = [], []
    with torch.no_grad():
        for X, mask, y in batches("dev", vectors):
            logits, A = model.eval()(X, mask)
            right += (logits.argmax(dim=1) == y).tolist()
            shares += A[:, 0].sort(descending=True).values[:, :3].sum(dim=1).tolist()
    return 100 * float(np.mean(right)), 100 * float(np.mean(shares))


if __name__ == "__main__":
    runs = run_seeds(dev_scores, product([0.3, 0.5], [0.005, 0.01], [4, 8]), [3, 4])
    rows = {key: [np.mean(s, axis=0)[0], np.min(s, axis=0)[1]] for key, s in runs.items()}
    table = pd.DataFrame(rows, index=["mean accuracy", "least top 3"]).T
    print(table.rename_axis(["dropout", "learning rate", "epochs"]).round(1).to_string())
    print("Chosen:", *table[table["least top 3"] >= 45]["mean accuracy"].idxmax())
