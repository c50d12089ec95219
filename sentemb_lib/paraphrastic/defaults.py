"""The settings that are taken when none are given. ``docs/defaults.md`` has the evidence."""

import math

RECURRENT = ("rnn", "lstm", "lstm_no_output")  # they start at random, and have a choice of pooling
LEAST_PAIRS = 30
PHRASE = 5  # texts that average more words than this are sentences


def epochs(encoder: str, n_pairs: int) -> int:
    """Pass over a small set more often, above all if the encoder must learn to compose words."""
    if encoder not in RECURRENT:
        return min(max(math.ceil(90 / n_pairs**0.5), 2), 5)
    if n_pairs < LEAST_PAIRS:
        raise ValueError(
            f"The {encoder!r} encoder starts from random weights, and needs at least "
            f"{LEAST_PAIRS} pairs. There are {n_pairs}. Pass more, or use encoder='average'."
        )
    return max(math.ceil(200 / n_pairs**0.5), 2)


def pooling(encoder: str, mean_length: float) -> str:
    """Average the states if the last has forgotten how the text began.

    An LSTM remembers a phrase, but not a sentence. A plain RNN forgets even a phrase.
    """
    forgets = encoder == "rnn" or (encoder in RECURRENT and mean_length > PHRASE)
    return "mean" if forgets else "last"


def margin(mean_length: float) -> float:
    """Take the paper's margin for phrases. Sentences that share many words meet it too easily."""
    return 0.6 if mean_length > PHRASE else 0.4


def learning_rate(encoder: str) -> float:
    """Move a network slowly if it starts out about as good as the average.

    The identity-RNN raises W_h to the power of a text's length, so it moves slowest of all.
    """
    if encoder in RECURRENT:
        return 3e-3
    return 3e-5 if encoder == "irnn" else 3e-4


def lambda_c(encoder: str) -> float:
    """Hold the identity-RNN near its initial weights, as the authors' code does."""
    return 10 if encoder == "irnn" else 1e-5
