"""The book's corpora. Each is downloaded on first use, checked, and kept under ``SENTEMB_HOME``.

Each loader can also read the original files from a ``path``.
"""

from typing import TYPE_CHECKING, Any

from .._support.download import DownloadError
from .._support.home import home
from .corpora import fetch, paraphrases, reviews, sts, word_counts
from .records import LabelledTexts, Paraphrases, ScoredPairs
from .reference import minilm
from .triples import probes

if TYPE_CHECKING:
    from .._reading.own import Collection, read_texts

__all__ = [
    "Collection",
    "DownloadError",
    "LabelledTexts",
    "Paraphrases",
    "ScoredPairs",
    "fetch",
    "home",
    "minilm",
    "paraphrases",
    "probes",
    "read_texts",
    "reviews",
    "sts",
    "word_counts",
]


def __getattr__(name: str) -> Any:
    if name in ("Collection", "read_texts"):  # the corpora do not need the reader of users' files
        from .._reading import own

        return getattr(own, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
