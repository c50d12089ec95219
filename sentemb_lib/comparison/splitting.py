"""Split rows into train, dev and test, so that no test row can be passed by memory.

Rows are related if they have a text in common, or texts that are near-copies. A group is a set of
rows that a chain of such links joins, and a group is never divided.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import CountVectorizer

_BLOCK = 500  # texts that are compared with all the others at once


def related_rows(sides: list[list[str]]) -> tuple[np.ndarray, str | None]:
    """Number each row's group. Return a warning too, if the data forced a looser rule.

    ``sides`` has one column of texts, or two for pairs, as their tokens joined by spaces.
    """
    texts = {text: i for i, text in enumerate(dict.fromkeys(t for side in sides for t in side))}
    rows = np.array([[texts[text] for text in side] for side in sides])  # (sides, rows)
    copies, partners = _near_copies(list(texts)), rows[[0, -1]]
    groups = _components(np.hstack([copies, partners]), len(texts))[rows[0]]
    if _can_be_split(groups):
        return groups, None
    groups, doubt = _components(partners, len(texts))[rows[0]], "near-copies"
    if len(sides) == 2 and not _can_be_split(groups):
        groups = np.unique(np.sort(rows, axis=0), axis=1, return_inverse=True)[1].ravel()
        doubt = "a side"
    elif not copies.size:
        return groups, None
    return groups, (
        f"Most of the rows are linked by {doubt} in common, so they cannot all be kept apart. "
        "Some test rows resemble training rows, which flatters the trained encoders."
    )


def _near_copies(texts: list[str]) -> np.ndarray:
    """Return links (2, n) that join the texts which share most of their wording, as replies do.

    A text is its set of words and pairs of adjacent words, with the rare ones weighted up. Two are
    near-copies if their cosine is 0.7, or if nine tenths of one, of six words or more, is in the
    other.
    """
    counter = CountVectorizer(ngram_range=(1, 2), binary=True, token_pattern=r"\S+", dtype=np.int32)
    present = counter.fit_transform(texts)
    idf = np.log(1 + len(texts) / np.bincount(present.indices))
    X = sparse.csr_array(present.multiply(idf), dtype=np.float32)
    sizes = (X * X).sum(axis=1)  # (texts,) squared lengths
    quotable = np.array([text.count(" ") >= 5 for text in texts])
    columns, links = X.T.tocsr(), np.zeros((2, 0), int)
    for start in range(0, len(texts), _BLOCK):
        block = slice(start, start + _BLOCK)
        shared, own = (X[block] @ columns).toarray(), sizes[block, None]
        alike = shared**2 > 0.7**2 * own * sizes
        quoted = (shared > 0.9 * own) & quotable[block, None]
        i, j = np.nonzero(alike | quoted)
        groups = _components(np.hstack([links, [i + start, j]]), len(texts))
        first = np.unique(groups, return_index=True)[1][groups]  # one link a text saves memory
        followers = np.flatnonzero(first != np.arange(len(texts)))
        links = np.stack([followers, first[followers]])
    return links


def _components(links: np.ndarray, n: int) -> np.ndarray:
    graph = sparse.coo_array((np.ones(links.shape[1], bool), tuple(links)), (n, n))
    return connected_components(graph, directed=False)[1]


def _small(groups: np.ndarray) -> np.ndarray:
    """Say for each row whether its group would fit in the test split."""
    return np.bincount(groups)[groups] <= len(groups) / 5


def _can_be_split(groups: np.ndarray) -> bool:
    small = groups[_small(groups)]
    return len(small) >= len(groups) / 5 and len(set(small)) >= 10


def deal(groups: np.ndarray, labels: Sequence[str] | None) -> dict[str, list[int]]:
    """Of every ten groups, deal two to test, one to dev and seven to train. A huge one trains.

    The rows must come in a random order. They are dealt a class at a time, so that each split has
    its share of a rare class.
    """
    rows = np.flatnonzero(_small(groups)).tolist()
    if labels:
        sizes = Counter(labels)
        rows.sort(key=lambda row: (sizes[labels[row]], labels[row]))
    turns = {1: "test", 4: "dev", 6: "test"}
    order = dict.fromkeys(groups[rows].tolist())
    homes = {group: turns.get(place % 10, "train") for place, group in enumerate(order)}
    splits: dict[str, list[int]] = {"train": [], "dev": [], "test": []}
    for row, group in enumerate(groups.tolist()):
        splits[homes.get(group, "train")].append(row)
    return splits
