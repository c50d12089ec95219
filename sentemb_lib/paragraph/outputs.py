"""The two stand-ins for a full softmax. Each turns a word into a few yes-or-no decisions."""

import heapq
from collections.abc import Sequence
from itertools import chain

import numpy as np


def huffman_paths(counts: Sequence[int]) -> list[list[tuple[int, int]]]:
    """Return each word's path from the root of a Huffman tree, as (inner node, ±1) pairs.

    The two lightest subtrees are joined until one is left, and the lighter gets the sign −1.
    Inner nodes are numbered from 0 as they are made, so the root is V − 2.

    Book: :eq:`eq-pv-tree` (the Huffman tree).
    """
    V = len(counts)
    heap = [(count, word) for word, count in enumerate(counts)]
    heapq.heapify(heap)
    children = []
    for node in range(V - 1):
        (a, left), (b, right) = heapq.heappop(heap), heapq.heappop(heap)
        children.append((left, right))
        heapq.heappush(heap, (a + b, V + node))
    paths: list[list[tuple[int, int]]] = [[] for _ in range(2 * V - 1)]  # words, then nodes
    for node in reversed(range(V - 1)):
        for child, sign in zip(children[node], (-1, +1), strict=True):
            paths[child] = [*paths[V + node], (node, sign)]
    return paths[:V]


def fixed_decisions(counts: np.ndarray, tree: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return ``starts``, ``rows`` and ``signs``. Word w's decisions begin at ``starts[w]``.

    With a tree they are the turns on its path. Without, there is one: yes to the word itself.
    """
    V = len(counts)
    if not tree:
        return np.arange(V + 1, dtype=np.uint32), np.arange(V, dtype=np.uint32), np.ones(V, np.int8)
    paths = huffman_paths(counts.tolist())
    starts = np.cumsum([0, *map(len, paths)]).astype(np.uint32)
    turns = np.fromiter(chain.from_iterable(chain.from_iterable(paths)), np.int32)
    return starts, turns[::2].astype(np.uint32), turns[1::2].astype(np.int8)


def noise_table(counts: np.ndarray) -> np.ndarray:
    """Return words in random order, each in proportion to its count to the power ¾.

    Reading on from a random place draws negatives, and tells a kernel which rows come next.
    The length is a power of two.
    """
    size = 2 ** max(16, (32 * len(counts)).bit_length())
    shares = np.cumsum(counts**0.75)
    table = np.searchsorted(shares, (np.arange(size) + 0.5) / size * shares[-1])
    # RandomState's stream is frozen, so a saved model infers alike under any later NumPy.
    return np.random.RandomState(0).permutation(table).astype(np.uint32)
