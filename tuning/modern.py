"""Choose the settings of the distilled table on the STS dev split.

Run it with: python tuning/modern.py [SENTENCES]
"""

import re
import sys
from itertools import product

import numpy as np
import torch
from torch.nn.functional import cosine_similarity, embedding_bag, normalize

from sentemb_lib import datasets
from sentemb_lib.encoder.neural import RowAdagrad, typical_size
from sentemb_lib.experiments import pair_cosines, pearson
from sentemb_lib.modern import StaticEncoder, unit_vectors, whitening


def main(count: int) -> None:
    teacher, dev = datasets.minilm(), datasets.sts("dev")
    units, start = unit_vectors(teacher)
    reviews = datasets.reviews("imdb", "train").texts
    pieces = (s for review in reviews for s in re.split(r"(?<=[.!?])\s+", review))
    lessons = list(dict.fromkeys(s for s in pieces if 4 <= len(s.split()) <= 12))[:count]
    shares = StaticEncoder(units, start).shares
    B, p = shares(lessons), shares(reviews[:2000]).mean(axis=0)
    answers = teacher.encode(lessons, normalize_embeddings=True)
    mu, W = whitening(answers)
    Y = normalize(torch.tensor((answers - mu) @ W).float())

    for a, centre, rate in product([3e-4, 1e-3, 3e-3], [False, True], [0.1, 0.2]):
        E = (a / (a + p))[:, None] * (start - centre * start.mean(axis=0))
        mu, W = whitening(B @ E, power=0.5)
        E = ((E - mu) @ W).astype(np.float32)
        G = normalize(torch.tensor(B @ E))
        ridge = 1e-3 * G.square().sum(dim=0).mean() * torch.eye(G.shape[1])
        E = E @ torch.linalg.solve(G.T @ G + ridge, G.T @ Y).numpy()
        words, rng = RowAdagrad(E / typical_size(E), rate, Y.device), np.random.default_rng(0)
        for epoch in range(1, 10):
            for batch in np.array_split(rng.permutation(len(Y)), len(Y) // 256):
                bags = B[batch]
                rows, places = words.take(bags.indices)
                starts, weights = torch.tensor(bags.indptr[:-1]).long(), torch.tensor(bags.data)
                G = embedding_bag(places, rows, starts, mode="sum", per_sample_weights=weights)
                (1 - cosine_similarity(G, Y[batch])).sum().backward()
                words.step()
            if epoch % 3 == 0:
                cosines = pair_cosines(StaticEncoder(units, words.table.numpy()), dev)
                print(f"{a=} {centre=} {rate=} {epoch=}: {100 * pearson(cosines, dev.scores):.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 14_000)
