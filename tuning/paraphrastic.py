"""Give every paraphrastic encoder the same grid, and score it on held-out pairs. STS is not used.

Run it with: python tuning/paraphrastic.py
"""

from itertools import product

import pandas as pd

from sentemb_lib import Paraphrastic, WordVectors, datasets
from sentemb_lib.experiments import retrieval, run_seeds
from sentemb_lib.paraphrastic.equations import ENCODERS


def dev_retrieval(variant: tuple[str, float, float], seed: int) -> float:
    encoder, rate, word_rate = variant
    model = Paraphrastic(WordVectors.from_pretrained(), encoder, 2, seed, negatives="max")
    model.set_params(learning_rate=rate, word_learning_rate=word_rate, pooling="last")
    model.fit(datasets.paraphrases("train").pairs[:50_000])
    return 100 * float(retrieval(model, datasets.paraphrases("dev").pairs[:5000]).mean())


if __name__ == "__main__":
    grid = product(ENCODERS, [0.0003, 0.001, 0.003], [0.1, 0.2, 0.4])
    scores = {key: runs[0] for key, runs in run_seeds(dev_retrieval, grid, [0]).items()}
    print("Dev retrieval, by learning_rate and word_learning_rate")
    print(pd.Series(scores).unstack([1, 2]).round(1).to_string())
