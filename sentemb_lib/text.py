"""From strings to words. Every encoder and every word count uses this one tokeniser.

It leaves out punctuation, case and stemming, and it does not segment scripts that are
written without spaces.
"""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count

import numpy as np
import regex

__all__ = ["count_words", "tokenize"]

# A letter or digit, then more of them or the marks that attach to them (accents, vowel signs).
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")
# The same rule for ASCII as a byte table, which is several times faster.
_ASCII = bytes(c if c > 127 or chr(c).isalnum() else ord(" ") for c in range(256)).lower()
_END = b"\xff"  # a byte that UTF-8 never uses


def tokenize(text: str) -> list[str]:
    """Split a text into lower-cased runs of letters and digits.

    >>> tokenize("The film wasn't good.")
    ['the', 'film', 'wasn', 't', 'good']
    """
    if not isinstance(text, str):
        raise TypeError(f"tokenize takes one string, not {type(text).__name__}.")
    if text.isascii():
        return text.encode().translate(_ASCII).decode().split()
    return _WORD.findall(unicodedata.normalize("NFC", text.lower()))


def count_words(texts: Iterable[str]) -> dict[str, int]:
    """Count the words of some texts. The most frequent word comes first.

    Book: :eq:`eq-unigram` (word counts).
    """
    return dict(Counter(chain.from_iterable(map(tokenize, as_texts(texts)))).most_common())


def number_words(texts: Sequence[str]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Tokenise many texts, and replace words by numbers given out in order of appearance.

    Returns the distinct words, the numbers of all the texts end to end, and the offsets:
    text i is ``ids[offsets[i]:offsets[i + 1]]``.
    """
    # Splitting a few hundred texts in one call is much faster than splitting each. A marker
    # after each text, numbered -1, keeps them apart.
    numbers: defaultdict[bytes, int] = defaultdict(count().__next__, {_END: -1})
    parts = [np.empty(0, np.int32)]
    for start in range(0, len(texts), 256):
        chunk = [t if t.isascii() else " ".join(tokenize(t)) for t in texts[start : start + 256]]
        tokens = (b" %b " % _END).join([*map(str.encode, chunk), b""]).translate(_ASCII).split()
        parts.append(np.fromiter(map(numbers.__getitem__, tokens), np.int32, len(tokens)))
    ids = np.concatenate(parts)
    ends = np.flatnonzero(ids < 0)
    offsets = np.concatenate([[0], ends - np.arange(len(ends))])
    del numbers[_END]
    return list(map(bytes.decode, numbers)), ids[ids >= 0], offsets


def renumber(
    ids: np.ndarray, offsets: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Replace each word number i by ``rows[i]``, and leave out the words whose row is −1."""
    ids = rows.astype(np.int32)[ids]
    return ids[ids >= 0], offsets - np.searchsorted(np.flatnonzero(ids < 0), offsets)


def as_texts(texts: Iterable[str]) -> list[str]:
    """Return any iterable of strings as a list, or raise an error that says what to pass."""
    if isinstance(texts, str):
        raise TypeError("Pass a list of texts, such as ['the film was good'], not one string.")
    if getattr(texts, "ndim", 1) > 1:
        raise TypeError("Pass one column of texts, such as table['text'], not a whole table.")
    if isinstance(texts, bytes | Mapping | os.PathLike) or not isinstance(texts, Iterable):
        raise TypeError(f"Pass a list of strings, not {type(texts).__name__}.")
    result = list(texts)
    for position, text in enumerate(result):
        if not isinstance(text, str):
            raise TypeError(
                f"Text {position} is {type(text).__name__} ({text!r:.40}), but each text must be "
                "one string. Join lists of words with spaces, and fill missing values with ''."
            )
    return result
