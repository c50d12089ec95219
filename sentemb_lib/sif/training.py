"""All that SIF learns, in one pass: the directions that the texts' weighted means share."""

from collections.abc import Mapping

import numpy as np

from .._support.progress import progress
from ..geometry import singular_directions
from ..pooling import pool
from ..vectors import WordVectors


def train(
    texts: list[str], vectors: WordVectors, weights: Mapping[str, float], batch_size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the singular values (d,) and directions (d, d) of the texts' weighted means X."""
    d = vectors.dim
    gram, total = np.zeros((d, d)), np.zeros(d)  # XᵀX is a sum over rows, so X is never held
    for start in progress(range(0, len(texts), batch_size), "Fitting SIF"):
        X = pool(texts[start : start + batch_size], vectors, weights).astype(float)
        gram += X.T @ X
        total += X.sum(axis=0)
    return singular_directions(gram, towards=total)
