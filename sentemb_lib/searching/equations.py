"""The search chapter's formulas. A ranking lists rows of the corpus, best first.

``relevant`` maps the row of each judged text to its grade. As in trec_eval, a grade of 0 or less is
not relevant, and a query with no relevant text scores 0. A repeated row counts once, at its first
place, and -1, with which FAISS pads a short ranking, is no row.
"""

from collections.abc import Mapping, Sequence

import numpy as np


def bm25_weights(
    tf: np.ndarray, df: np.ndarray, relative_length: np.ndarray, N: int, k1: float, b: float
) -> np.ndarray:
    """Return idf · tf / (tf + k₁ (1 − b + b · length / mean length)), entry by entry.

    Book: :eq:`eq-search-idf`, :eq:`eq-search-bm25` (BM25).
    """
    idf = np.log(1 + (N - df + 0.5) / (df + 0.5))
    return idf * tf / (tf + k1 * (1 - b + b * relative_length))


def distinct(ranking: Sequence[int]) -> list[int]:
    """Return a ranking without its repeats and its padding."""
    rows = np.asarray(list(ranking)).tolist()
    return [row for row in dict.fromkeys(rows) if row != -1]


def top_grades(ranking: Sequence[int], relevant: Mapping[int, int], k: int) -> list[int]:
    """Return the grades of the first k texts. In a BEIR task, the query's own row is passed by."""
    own_row = getattr(relevant, "own_row", None)
    rows = [row for row in distinct(ranking) if row != own_row]
    return [max(relevant.get(row, 0), 0) for row in rows[:k]]


def recall(ranking: Sequence[int], relevant: Mapping[int, int], k: int = 10) -> float:
    """Return the share of the relevant texts that are among the first k.

    Book: :eq:`eq-search-recall` (recall at k).
    """
    found = sum(grade > 0 for grade in top_grades(ranking, relevant, k))
    wanted = sum(grade > 0 for grade in relevant.values())
    return found / wanted if wanted else 0.0


def reciprocal_rank(ranking: Sequence[int], relevant: Mapping[int, int], k: int = 10) -> float:
    """Return 1 / the rank of the first relevant text, or 0 if that is beyond k.

    Book: :eq:`eq-search-mrr` (the reciprocal rank).
    """
    for rank, grade in enumerate(top_grades(ranking, relevant, k), 1):
        if grade > 0:
            return 1 / rank
    return 0.0


def dcg(grades: Sequence[int]) -> float:
    """Return Σ grade / log₂(1 + rank)."""
    return float(sum(grade / np.log2(rank + 1) for rank, grade in enumerate(grades, 1)))


def ndcg(ranking: Sequence[int], relevant: Mapping[int, int], k: int = 10) -> float:
    """Return Σ grade / log₂(1 + rank) over the first k, as a share of the most that is possible.

    Book: :eq:`eq-search-ndcg` (nDCG).
    """
    ideal = sorted((grade for grade in relevant.values() if grade > 0), reverse=True)[:k]
    return dcg(top_grades(ranking, relevant, k)) / dcg(ideal) if ideal else 0.0


def fuse(rankings: Sequence[Sequence[int]], c: float = 60) -> list[int]:
    """Merge rankings by Σ 1 / (c + rank). In a tie, the earlier ranking has its way.

    Book: :eq:`eq-search-fusion` (reciprocal rank fusion).
    """
    totals: dict[int, float] = {}
    for ranking in rankings:
        for rank, row in enumerate(distinct(ranking), 1):
            totals[row] = totals.get(row, 0) + 1 / (c + rank)
    return sorted(totals, key=lambda row: -totals[row])
