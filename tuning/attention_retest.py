"""Choose the settings of the self-attention retest. Every rival gets the same grid, on dev data.

The retest reports on MR's training and test sentences, and never on the dev sentences scored here.
Run it with: python tuning/attention_retest.py
"""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from sentemb_lib import SelfAttentive, WordVectors, datasets
from sentemb_lib.experiments import run_seeds

SHARED = {"hops": 8, "epochs": 2}
SHARED |= {"units": 32, "attention_units": 32, "classifier_units": 64, "batch_size": 64}
SHARED |= {"penalty": 0, "attention_scale": 4}
RIVALS: dict[str, dict[str, Any]] = {
    "8 hops": {},
    "pruned": {"pruned": (8, 2)},
    "one hop": {"hops": 1},
    "max pooling": {"pooling": "max"},
    "mean pooling": {"pooling": "mean"},
    "CNN": {"pooling": "cnn"},
}
RATES = list(product([0.003, 0.01, 0.03], [0.05, 0.15]))  # the network's, and the words'
SEEDS = [100, 101]  # which the retest does not use


def on_dev(variant: tuple[str, float, float, float], seed: int) -> tuple[float, float]:
    """Return the accuracy, and the mean cosine between hops if there are several."""
    name, penalty, rate, word_rate = variant
    model = SelfAttentive(WordVectors.from_pretrained(), random_state=seed)
    model.set_params(**SHARED | RIVALS[name] | {"penalty": penalty})
    model.set_params(learning_rate=rate, word_learning_rate=word_rate)
    train, dev = (datasets.reviews("mr", split) for split in ("train", "dev"))
    accuracy = 100 * float(model.fit(train.texts, train.labels).score(dev.texts, dev.labels))
    if name != "8 hops":
        return accuracy, np.nan
    hops = [model.attention(text)[1] for text in dev.texts[:100]]
    rows = [A / np.linalg.norm(A, axis=1, keepdims=True) for A in hops]
    return accuracy, float(np.mean([(A @ A.T)[~np.eye(8, dtype=bool)] for A in rows]))


def tried(title: str, grid: list[Any]) -> pd.DataFrame:
    means = {key: np.mean(runs, axis=0) for key, runs in run_seeds(on_dev, grid, SEEDS).items()}
    table = pd.DataFrame(means, index=["accuracy", "cosine"]).T
    print(f"{title}\n{table.round(2).to_string()}", flush=True)
    return table


def distant_cue(variant: tuple[str, float], seed: int) -> float:
    """Score the retest's made-up task at a distance of 20, on texts of this seed's own."""
    words = ["bad", "good", *(f"filler{i}" for i in range(20))]
    tiny = WordVectors(words, np.random.default_rng(0).normal(size=(len(words), 16)))
    rng = np.random.default_rng(seed)
    ids = rng.integers(2, len(words), size=(1300, 41))
    ids[:, 20] = labels = rng.integers(2, size=1300)
    texts = [" ".join(words[i] for i in row) for row in ids]
    model = SelfAttentive(tiny, 1, 0, 4, seed, pooling=variant[0], forget_bias=variant[1])
    model.set_params(units=16, attention_units=16, classifier_units=16, attention_scale=1)
    return 100 * float(model.fit(texts[:1000], labels[:1000]).score(texts[1000:], labels[1000:]))


if __name__ == "__main__":
    rivals = tried("Rates", [(name, 0, *rates) for name in RIVALS for rates in RATES])
    best = rivals.accuracy.groupby(level=0).idxmax()
    grid = [("8 hops", value, *best["8 hops"][2:]) for value in (0.001, 0.003, 0.01, 0.03, 0.1)]
    sweep = tried("Coefficients", grid)
    # The most accurate of the coefficients that at least halve the cosine between hops.
    penalty = sweep[sweep.cosine <= rivals.cosine[best["8 hops"]] / 2].accuracy.idxmax()[1]
    penalised = tried("Rates with the penalty", [("8 hops", penalty, *rates) for rates in RATES])
    print("Chosen:", *best, penalised.accuracy.idxmax(), sep="\n")

    cues = run_seeds(distant_cue, product(["attention", "max", "last"], [0, 1, 3, 5]), SEEDS)
    print("The distant cue, by forget bias. Take the smallest of the best.")
    print(pd.DataFrame(cues).mean().unstack().round(1))
