"""Choose ParagraphVector's rate and inference steps, and the skip-gram table's settings, on dev.

Run it with: python tuning/paragraph.py
"""

from unittest.mock import patch

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sentemb_lib import Average, ParagraphVector, datasets
from sentemb_lib.experiments import fit_cached, pair_cosines, pearson, run_seeds
from sentemb_lib.paragraph import training

RETEST = {"epochs": 10, "min_count": 2, "subsample": 0}


def default_rate(rate: float, seed: int) -> float:
    train, dev = (datasets.reviews("imdb", split) for split in ("train", "dev"))
    model = ParagraphVector(learning_rate=rate, random_state=seed).set_params(**RETEST)
    classifier = make_pipeline(model, StandardScaler(), LogisticRegression(C=0.01))
    return 100 * float(classifier.fit(train.texts, train.labels).score(dev.texts, dev.labels))


def skip_gram(variant: tuple[int, float], seed: int) -> float:
    model = ParagraphVector(skip_gram=True, epochs=3, min_count=5, subsample=1e-4)
    model.set_params(dim=variant[0], learning_rate=variant[1], random_state=seed)
    table = model.fit(datasets.reviews("imdb", "train").texts).word_vectors_
    dev = datasets.sts("dev")
    return 100 * pearson(pair_cosines(Average(table), dev), dev.scores)


def short_texts(least_steps: int, seed: int) -> float:
    """Classify MR's single sentences with a model that was trained on whole reviews."""
    model = ParagraphVector(random_state=seed).set_params(**RETEST)
    model = fit_cached(model, datasets.reviews("imdb", "train").texts)
    train, dev = datasets.reviews("mr", "train"), datasets.reviews("mr", "dev")
    classifier = make_pipeline(model, StandardScaler(), LogisticRegression(C=0.01))
    with patch.object(training, "LEAST_STEPS", least_steps):
        classifier[1:].fit(model.encode(train.texts), train.labels)
        return 100 * float(classifier.score(dev.texts, dev.labels))


if __name__ == "__main__":
    print("IMDB dev accuracy of the retest's model, by learning rate")
    print(pd.DataFrame(run_seeds(default_rate, [0.025, 0.05, 0.1], [1, 2])).round(1))
    print("STS dev Pearson of averaged skip-gram vectors, by dimension and learning rate")
    print(pd.DataFrame(run_seeds(skip_gram, [(100, 0.05), (64, 0.1)], [0])).round(1))
    print("MR dev accuracy, by the least number of predictions in inference")
    print(pd.DataFrame(run_seeds(short_texts, [1, 200, 500, 1000, 3000], [0])).round(1))
