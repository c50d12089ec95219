"""How embeddings are scored: by correlation with people, by retrieval, and by a linear probe."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.utils.extmath import safe_sparse_dot

from ..datasets.records import ScoredPairs


def pearson(x: ArrayLike, y: ArrayLike) -> float:
    """Return the cosine of the two centred lists. If either is constant, return 0."""
    return float(correlations(*_columns(x, y)))


def correlations(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return Pearson's r of y (n,) with each row of X (..., n), without checking the input.

    Book: :eq:`eq-pearson` (Pearson's correlation).
    """
    X, y = X - X[..., :1], y - y[0]  # a constant list becomes exact zeros, free of rounding
    X, y = X - X.sum(axis=-1, keepdims=True) / len(y), y - y.sum() / len(y)
    lengths = np.sqrt(np.vecdot(X, X) * (y @ y))
    return X @ y / np.where(lengths > 0, lengths, 1)


def spearman(x: ArrayLike, y: ArrayLike) -> float:
    """Return Pearson's correlation of the ranks. Ties share their mean rank."""
    return pearson(*map(rankdata, _columns(x, y)))


def _columns(x: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    a, b = np.asarray(x, float), np.asarray(y, float)
    if a.ndim != 1 or a.shape != b.shape or len(a) < 2:
        raise ValueError(f"Pass two equally long lists of 2 or more, not {a.shape} and {b.shape}.")
    if not (np.isfinite(a).all() and np.isfinite(b).all()):
        raise ValueError("A correlation needs finite numbers, but these hold NaN or infinity.")
    return a, b


def pair_cosines(model: Any, pairs: ScoredPairs) -> np.ndarray:
    """Return each pair's cosine under a fitted encoder or scikit-learn vectoriser."""
    left, right = (normalize(model.transform(side)) for side in (pairs.left, pairs.right))
    products = left.multiply(right) if sparse.issparse(left) else left * right
    return np.asarray(products.sum(axis=1), float).ravel()


def retrieval(model: Any, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    """Say for each pair whether its right side is, of all the right sides, nearest to its left.

    A copy of the right text counts as right. A tie with another text counts as wrong.
    """
    if len(pairs) == 0:
        raise ValueError("Pass at least one pair of texts.")
    lefts, rights = zip(*pairs, strict=True)
    numbers = {text: number for number, text in enumerate(dict.fromkeys(rights))}
    queries, choices = (normalize(model.transform(list(side))) for side in (lefts, numbers))
    own, found = np.array([numbers[text] for text in rights]), []
    for start in range(0, len(own), 1000):
        cosines = safe_sparse_dot(queries[start : start + 1000], choices.T, dense_output=True)
        answers = np.arange(len(cosines)), own[start : start + 1000]
        theirs, cosines[answers] = cosines[answers], -np.inf
        found.append(theirs > cosines.max(axis=1) + 1e-6)  # closer than rounding is a tie
    return np.concatenate(found)


@dataclass(frozen=True, eq=False)
class Probe:
    """A fitted ``classifier``, the ``C`` chosen on dev, and which test items are ``correct``."""

    classifier: Pipeline
    C: float
    correct: np.ndarray

    @property
    def accuracy(self) -> float:
        """The share of test items that are right, from 0 to 1."""
        return float(self.correct.mean())


def linear_probe(
    train: tuple[Any, ArrayLike],
    dev: tuple[Any, ArrayLike],
    test: tuple[Any, ArrayLike],
    Cs: Sequence[float] = (0.001, 0.01, 0.1, 1, 10, 100),
) -> Probe:
    """Fit logistic regression on frozen features, choose its C on dev, and score it on test.

    Each split is a pair (features, labels). Dense features are standardised on train. Sparse
    ones, such as word counts, are used as they are. A tie goes to the earliest C.

    Book: :eq:`eq-probe` (the linear probe).
    """
    if len(Cs) == 0:
        raise ValueError("Cs must hold at least one value to try.")
    fitted = []
    for C in Cs:
        regression = LogisticRegression(C=C, max_iter=2000)
        scaler = "passthrough" if sparse.issparse(train[0]) else StandardScaler()
        fitted.append(make_pipeline(scaler, regression).fit(*train))
    best = int(np.argmax([classifier.score(*dev) for classifier in fitted]))
    predicted, labels = fitted[best].predict(test[0]), np.asarray(test[1])
    if predicted.shape != labels.shape:
        raise ValueError(f"test has {len(predicted)} rows but labels of shape {labels.shape}.")
    return Probe(fitted[best], Cs[best], predicted == labels)
