"""What a comparison measures, for each kind of collection, and how sure it can be."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, stats

from ..attention import SelfAttentive
from ..datasets.records import ScoredPairs
from ..experiments.intervals import Interval, scorer
from ..experiments.scores import linear_probe, pair_cosines, retrieval
from ..text import tokenize

#: From weights on the n test items, (b, n), whose rows each sum to n, to b scores out of 100.
Score = Callable[[np.ndarray], np.ndarray]
Labelled = tuple[list[str], list[str]]


class Measure(NamedTuple):
    """A measure's ``name``, the test ``items`` that it uses, and how to ``judge`` a model."""

    name: str
    items: list[int]
    judge: Callable[[Any], Score]
    is_share: bool = False  # of items that are each right or wrong
    doubt: str | None = None


def correlation(pairs: ScoredPairs) -> Measure:
    """Score cosines against people's scores."""
    name = "Pearson × 100 between the cosines and the scores"
    items = list(range(len(pairs)))
    return Measure(name, items, lambda model: _score(pair_cosines(model, pairs), pairs.scores))


def halves(texts: list[str]) -> Measure:
    """Ask the first half of each text to find the second."""
    long = {i: words for i, words in enumerate(map(tokenize, texts)) if len(words) >= 4}
    pairs = [(" ".join(w[: len(w) // 2]), " ".join(w[len(w) // 2 :])) for w in long.values()]
    name = f"first halves that find their own second half among {len(pairs):,} (%)"
    return Measure(name, list(long), lambda model: _score(retrieval(model, pairs)), True)


def classification(train: Labelled, dev: Labelled, test: Labelled) -> Measure:
    """Score accuracy, unless one class is so large that always naming it would be hard to beat."""
    classes = sorted(set(train[1]))
    common, count = Counter(train[1]).most_common(1)[0]
    lopsided = count >= 2 / 3 * len(train[1])
    rule = _area_under_curve if lopsided else _accuracy

    def judge(model: Any) -> Score:
        if isinstance(model, SelfAttentive):
            return rule(model.predict_proba(test[0]), classes, test[1])
        known, unseen = ((model.transform(texts), labels) for texts, labels in (train, dev))
        Cs = [1, 10, 100] if sparse.issparse(known[0]) else [0.001, 0.01, 0.1]
        probes = [linear_probe(known, unseen, unseen, [C]).classifier for C in Cs]
        once = np.ones((1, len(dev[1])))
        best = max(probes, key=lambda p: rule(p.predict_proba(unseen[0]), classes, dev[1])(once)[0])
        return rule(best.predict_proba(model.transform(test[0])), classes, test[1])

    items = list(range(len(test[1]))) if len(classes) > 1 and dev[1] else []
    share = 100 * test[1].count(common) / max(len(test[1]), 1)
    if not lopsided:
        name = f"accuracy (%), where always saying “{common}” scores {share:.1f}"
        return Measure(name, items, judge, True)
    name = (
        f"ROC AUC × 100, where guessing scores 50, since {share:.0f}% of the labels are “{common}”"
    )
    others = len(test[1]) - test[1].count(common)
    doubt = f"Only {others} test texts are not “{common}”, so the scores are rough."
    return Measure(name, items if others else [], judge, doubt=doubt if others < 20 else None)


def _score(outcomes: np.ndarray, gold: np.ndarray | None = None) -> Score:
    score, _ = scorer(outcomes, gold)
    return lambda weights: score(weights).ravel()


def _accuracy(chances: np.ndarray, classes: list[str], labels: list[str]) -> Score:
    return _score(np.array(classes)[chances.argmax(axis=1)] == np.array(labels))


def _area_under_curve(chances: np.ndarray, classes: list[str], labels: list[str]) -> Score:
    """How often a text of a class is given more chance of it than another text is, by class."""

    def score(weights: np.ndarray) -> np.ndarray:
        total, counted = np.zeros(len(weights)), np.zeros(len(weights))
        for name, column in zip(classes, chances.T, strict=True):
            member = np.array(labels) == name
            wins = (1 + np.sign(column[member, None] - column[~member])) / 2  # a tie is half
            inside, outside = weights[:, member], weights[:, ~member]
            contests = inside.sum(axis=1) * outside.sum(axis=1)
            total += ((inside @ wins) * outside).sum(axis=1) / np.where(contests > 0, contests, 1)
            counted += contests > 0
        return np.where(counted > 0, 100 * total / counted.clip(1), 50)

    return score


def resamples(groups: np.ndarray) -> np.ndarray:
    """Return weights on the items: ones, then 1,000 bootstrap draws of whole groups.

    Near-copies succeed or fail together, so drawing them one by one would overstate the evidence.
    """
    distinct, places = np.unique(groups, return_inverse=True)
    evenly = np.full(len(distinct), 1 / len(distinct))
    drawn = np.random.default_rng(0).multinomial(len(distinct), evenly, 1000)[:, places]
    return np.vstack([np.ones(len(groups)), drawn / drawn.mean(axis=1, keepdims=True)])


def interval(scores: np.ndarray, trials: int | None = None) -> Interval:
    """Summarise the scores of ``resamples``. A share of ``trials`` is never called certain."""
    low, high = np.percentile(scores[1:], [2.5, 97.5])
    if trials:  # near 0 or 100 the resamples hardly differ
        exact = stats.binomtest(round(scores[0] * trials / 100), trials).proportion_ci()
        low, high = min(low, 100 * exact.low), max(high, 100 * exact.high)
    return Interval(float(scores[0]), float(low), float(high))
