"""SIF's two steps. The mean between them is in ``pooling``, and the SVD is in ``geometry``."""

import numpy as np


def sif_weight(p: np.ndarray, a: float) -> np.ndarray:
    """Return a / (a + p(w)), which falls from 1 for a rare word to ½ at p(w) = a.

    Book: :eq:`eq-sif-weight` (SIF's weight).
    """
    return a / (a + p)


def remove_components(X: np.ndarray, U: np.ndarray) -> np.ndarray:
    """Return v − Σ u uᵀ v for each row v of X (N, d), over the rows u of U (k, d).

    Book: :eq:`eq-sif-remove` (removal).
    """
    # einsum, unlike @, rounds a row the same way whichever rows are beside it.
    along = np.einsum("nd,kd->nk", X, U)  # (N, k)
    return X - np.einsum("nk,kd->nd", along, U)  # (N, d)
