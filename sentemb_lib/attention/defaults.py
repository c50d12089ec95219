"""The number of epochs that is taken when none is given. ``docs/defaults.md`` has the evidence."""

import math

LEAST_TEXTS = 30


def epochs(n_texts: int, n_classes: int) -> int:
    """Pass over the texts more often, the fewer of them each class has."""
    needed = max(LEAST_TEXTS, 2 * n_classes)
    if n_texts < needed:
        raise ValueError(
            f"SelfAttentive starts from random weights, and needs at least {needed:,} texts for "
            f"{n_classes:,} classes. There are {n_texts:,}. Pass more, or put a linear classifier "
            "on SIF's vectors."
        )
    per_class = n_texts / n_classes
    return max(math.ceil(125 / per_class**0.5), 2)
