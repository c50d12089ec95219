"""Any of the book's encoders as a ``SentenceTransformer``, for that library's tools."""

from typing import Any

from ..encoder import Encoder


def to_sentence_transformer(model: Encoder) -> Any:
    """Wrap a fitted encoder, so that sentence-transformers' evaluators and utilities accept it.

    The result encodes, but cannot be trained. If you save it, open its folder or its id on the hub
    with ``trust_remote_code=True``, since it names a class of this library.
    """
    if not isinstance(model, Encoder):
        raise TypeError(
            f"Pass one of the book's encoders, such as SIF, not {type(model).__name__}."
        )
    model.encode([])  # refuses a model that has not been fitted
    try:
        from sentence_transformers import SentenceTransformer

        from .module import EncoderModule
    except ModuleNotFoundError as error:
        advice = "to_sentence_transformer needs a package: pip install 'sentence-transformers>=5.4'"
        raise ModuleNotFoundError(advice, name=error.name) from error
    return SentenceTransformer(modules=[EncoderModule(model)], device="cpu")
