"""Training pairs for someone who has labels, and no paraphrases."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

import numpy as np

from ..text import as_texts


def same_label_pairs(
    texts: Iterable[str], labels: Iterable[Hashable], random_state: int | None = 0
) -> list[tuple[str, str]]:
    """Pair each text with another that has its label, at random, to train ``Paraphrastic``.

    Each text is once on the left and once on the right. One that is alone in its class is left out.
    """
    texts, labels = as_texts(texts), list(labels)
    if len(labels) != len(texts):
        raise ValueError(f"Pass one label for each of the {len(texts)} texts, not {len(labels)}.")
    classes = defaultdict(list)
    for row in np.random.default_rng(random_state).permutation(len(texts)):
        classes[labels[row]].append(texts[row])
    pairs: list[tuple[str, str]] = []
    for members in classes.values():
        if len(members) > 1:
            pairs += zip(members, members[1:] + members[:1], strict=True)
    return pairs
