"""Choose the settings of the Paragraph Vector retest. Every rival gets a grid, on dev data.

The retest reports on IMDB's training and test reviews, and never on the dev reviews scored here.
Run it with: python tuning/paragraph_retest.py
"""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sentemb_lib import ParagraphVector, datasets, tokenize
from sentemb_lib.experiments import run_seeds

MODELS: dict[str, dict[str, Any]] = {
    "DM, concatenated": {"model": "dm", "combine": "concat"},
    "DM, window 11": {"model": "dm", "window": 11},
    "DM, mean": {"model": "dm", "window": 5},
    "DM, window 2": {"model": "dm", "window": 2},
    "DBOW": {},
}
BAGS = {"bag of words": CountVectorizer, "TF-IDF": TfidfVectorizer}
SEEDS = [100, 101]  # which the retest does not use
train, dev = datasets.reviews("imdb", "train").head(3200), datasets.reviews("imdb", "dev")


def features(variant: tuple[str, float, float], seed: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the trained vectors and the inferred dev vectors, or None if training diverges."""
    name, subsample, rate = variant
    model = ParagraphVector(dim=64, subsample=subsample, learning_rate=rate, random_state=seed)
    model.set_params(epochs=10, min_count=2)
    try:
        model.set_params(**MODELS[name]).fit(train.texts)
    except FloatingPointError:
        return None
    return model.document_vectors_, model.encode(dev.texts)


def by_c(runs: list[Any], dense: bool = True) -> pd.Series:
    """Return the dev accuracy, averaged over runs, for each C of the classifier."""
    scores = {}
    for C in [0.001, 0.003, 0.01, 0.03, 0.1] if dense else [0.01, 0.1, 1, 10, 100]:
        regression = LogisticRegression(C=C, max_iter=2000)
        probe = make_pipeline(StandardScaler() if dense else None, regression)
        hits = [probe.fit(X, train.labels).score(X_dev, dev.labels) for X, X_dev in runs]
        scores[C] = 100 * np.mean(hits)
    return pd.Series(scores)


if __name__ == "__main__":
    found = run_seeds(features, product(MODELS, [1e-3, 1e-4], [0.05, 0.1, 0.2, 0.4]), SEEDS)
    rows: dict[Any, pd.Series] = {key: by_c(runs) for key, runs in found.items() if all(runs)}
    for name, binary, least in product(BAGS, [False, True], [1, 2, 5, 10]):
        bag = BAGS[name](analyzer=tokenize, binary=binary, min_df=least)
        run = bag.fit_transform(train.texts), bag.transform(dev.texts)
        rows[name, f"binary={binary}", least] = by_c([run], dense=False)
    table = pd.DataFrame({key: [row.max(), row.idxmax()] for key, row in rows.items()}).T
    table.columns = ["dev accuracy", "C"]
    best = table["dev accuracy"].groupby(level=0, sort=False).idxmax()
    print(table.round(3).to_string(), "Chosen:", table.loc[best].round(3).to_string(), sep="\n")
    parts: Any = zip(found[best["DM, concatenated"]], found[best["DBOW"]], strict=True)
    both = [list(map(np.hstack, zip(*pair, strict=True))) for pair in parts]
    print("Both models, by C", by_c(both).round(1).to_string(), sep="\n")
