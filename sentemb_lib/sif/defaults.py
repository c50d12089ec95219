"""The settings that SIF takes when none are given. ``docs/defaults.md`` has the evidence."""

from collections.abc import Mapping

import numpy as np

from ..text import count_words
from ..vectors import WordVectors

_RANKED = 50_000  # a later word is so rare that its weight is 1


def word_frequencies(texts: list[str], vectors: WordVectors) -> Mapping[str, float]:
    """Return how common each word is in the language, up to a constant factor.

    The texts' own counts are a poor guide: *card* is as common in queries to a bank as *the* is,
    and would be muted like it. But published word vectors list their words from the commonest
    down, and by Zipf's law a word's frequency is about 1 / its rank. The texts are counted only
    if the vectors are in some other order.
    """
    pretrained = vectors._pieces is not None
    if not (pretrained or _common_words_come_first(texts, vectors)):
        return count_words(texts)
    frequencies, rank = {}, 0
    for word in vectors.words[:_RANKED]:
        if len(word) > 1 or not pretrained:
            rank += 1
            frequencies[word] = 1 / (rank + 2.7)  # Mandelbrot's offset
        elif word.isascii():  # a subword vocabulary puts single characters first, in no order
            frequencies[word] = 1 / 30
    return frequencies


def _common_words_come_first(texts: list[str], vectors: WordVectors) -> bool:
    """In a random order, a quarter of the tokens would be in the first quarter of the rows."""
    counts = count_words(texts[:: 1 + len(texts) // 200])
    rows = np.array([vectors._rows.get(word, -1) for word in counts])
    tokens = np.array(list(counts.values()))
    early = tokens[(rows >= 0) & (rows < len(vectors) / 4)].sum()
    return bool(len(vectors) >= 1000 and early >= tokens[rows >= 0].sum() / 2)


def components(texts: list[str]) -> int:
    """Remove one direction, or none if the texts are so few that it would be their meaning."""
    return 1 if len(set(texts)) >= 50 else 0
