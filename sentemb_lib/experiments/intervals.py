"""95% intervals that cover two kinds of luck: which test items were drawn, and which seeds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._support.checks import check_integer
from .scores import correlations


@dataclass(frozen=True)
class Interval:
    """An ``estimate``, its 95% interval from ``low`` to ``high``, and the number of ``seeds``."""

    estimate: float
    low: float
    high: float
    seeds: int = 1

    def __format__(self, spec: str) -> str:
        spec = spec or ".1f"
        if "z" not in spec:
            spec = spec.replace(".", "z.")  # never print a negative zero
        text = f"{self.estimate:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"
        return text.replace("-", "\N{MINUS SIGN}")

    def __str__(self) -> str:
        return format(self)


def bootstrap(
    statistic: Callable[[np.ndarray], ArrayLike],
    n_items: int,
    *,
    resamples: int = 1000,
    random_state: int = 0,
) -> Interval:
    """Return an interval for any statistic of the test items.

    The items are drawn again with replacement, and the statistic is averaged over the seeds.
    With k > 1 seeds, each draw is then moved by the standard error of that average times a
    Student's t variable with k − 1 degrees of freedom. Resampling three seeds would make the
    interval far too narrow. This errs a little on the wide side, since noise that depends on
    both the item and the seed is counted twice.

    Args:
        statistic: Maps an array of item positions to one value, or to one value per seed.
        n_items: The number of test items.
        resamples: The number of draws.
        random_state: The seed of the draws.
    """
    check_integer("n_items", n_items)
    check_integer("resamples", resamples)
    rng = np.random.default_rng(random_state)
    observed = np.atleast_1d(np.asarray(statistic(np.arange(n_items)), float))
    draws = np.array(
        [
            np.mean(np.asarray(statistic(rng.integers(n_items, size=n_items))))
            for _ in range(resamples)
        ]
    )
    if not (np.isfinite(observed).all() and np.isfinite(draws).all()):
        raise ValueError("The statistic returned NaN or infinity, so it has no interval.")
    if (k := len(observed)) > 1:
        draws = draws + observed.std(ddof=1) / np.sqrt(k) * rng.standard_t(k - 1, resamples)
    low, high = np.percentile(draws, [2.5, 97.5])
    return Interval(float(observed.mean()), float(low), float(high), k)


def score_interval(results: ArrayLike, gold: ArrayLike | None = None) -> Interval:
    """Return an interval for one method's score, times 100.

    Args:
        results: One value per test item, shape (n,), or one row of them per seed, (k, n).
        gold: People's scores. With them the score is Pearson's correlation. Without them it is
            the mean, which for right-or-wrong results is the accuracy.
    """
    score, (_, n_items) = _scorer(results, gold)
    return bootstrap(score, n_items)


def paired_interval(
    a: ArrayLike, b: ArrayLike, gold: ArrayLike | None = None, *, relative: bool = False
) -> Interval:
    """Return an interval for a's score minus b's, with the same items drawn for both.

    The arguments are as for :func:`score_interval`. A method with no randomness may have a
    single row. The result is in points, or with ``relative`` in per cent of b's score.

    Book: :eq:`eq-paired` (the paired bootstrap).
    """
    (score_a, shape_a), (score_b, shape_b) = _scorer(a, gold), _scorer(b, gold)
    if shape_a[1] != shape_b[1] or len({shape_a[0], shape_b[0]} - {1}) > 1:
        raise ValueError(f"a and b need the same seeds and items, not {shape_a} and {shape_b}.")

    def difference(items: np.ndarray) -> np.ndarray:
        base = score_b(items)
        return (score_a(items) - base) * (100 / abs(base) if relative else 1)

    return bootstrap(difference, shape_a[1])


def _scorer(
    results: ArrayLike, gold: ArrayLike | None
) -> tuple[Callable[[np.ndarray], np.ndarray], tuple[int, ...]]:
    rows = np.atleast_2d(np.asarray(results, float))  # (seeds, items)
    if rows.ndim != 2 or (gold is not None and np.shape(gold) != rows.shape[1:]):
        raise ValueError(
            f"Pass results of shape (n,) or (seeds, n), and gold of shape (n,). These are "
            f"{rows.shape} and {np.shape(gold) if gold is not None else None}."
        )
    if gold is None:
        return lambda items: 100 * rows[:, items].mean(axis=1), rows.shape
    truth = np.asarray(gold, float)
    if not (np.isfinite(rows).all() and np.isfinite(truth).all()):
        raise ValueError("results and gold must be finite, but they hold NaN or infinity.")
    return lambda items: 100 * correlations(rows.take(items, axis=1), truth[items]), rows.shape
