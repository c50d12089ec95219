"""The finished code of *Sentence Embeddings from First Principles*.

Each name is imported when it is first used, so importing the package is instant.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import datasets
    from .attention import SelfAttentive
    from .average import Average
    from .bridge import to_sentence_transformer
    from .encoder import Encoder
    from .modern import StaticEncoder
    from .paragraph import ParagraphVector
    from .paraphrastic import Paraphrastic
    from .searching import search
    from .sif import SIF
    from .text import tokenize
    from .vectors import WordVectors

__version__ = "0.3.0"
__all__ = [
    "SIF",
    "Average",
    "ParagraphVector",
    "Paraphrastic",
    "SelfAttentive",
    "StaticEncoder",
    "WordVectors",
    "datasets",
    "load",
    "search",
    "to_sentence_transformer",
    "tokenize",
]

# The module that defines each public name.
_HOMES = {
    "Average": "average",
    "ParagraphVector": "paragraph",
    "Paraphrastic": "paraphrastic",
    "SIF": "sif",
    "SelfAttentive": "attention",
    "StaticEncoder": "modern",
    "WordVectors": "vectors",
    "search": "searching",
    "to_sentence_transformer": "bridge",
    "tokenize": "text",
}


def load(folder: str | os.PathLike[str]) -> "Encoder":
    """Open a model that was written by its ``save`` method. Nothing is downloaded."""
    from .encoder import storage

    model: Encoder = storage.read(folder, __getattr__)
    return model


def __getattr__(name: str) -> Any:
    if name == "datasets":
        return import_module(".datasets", __name__)
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
