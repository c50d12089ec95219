"""The live figure of the SIF chapter and of the landing page."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...average import Average
from ...sif import SIF
from ...sif.model import retokenized
from ...text import count_words
from ...vectors import WordVectors
from ...vectors.shipping import rounded
from ..markup import token_heatmap
from .figure import LiveFigure, lexicon, paragraph


def sif_figure(
    vectors: WordVectors,
    counts: Mapping[str, int],
    sentences: Sequence[str],
    texts: tuple[str, str],
    size: int = 10_000,
) -> LiveFigure:
    """Compare two texts under SIF, fitted on ``sentences`` for each of seven values of a.

    The page knows every word that the library does. Of vectors from a file, it gets only the
    ``size`` words that are most frequent in the counts.
    """
    merged = retokenized(counts)
    ranked = sorted(merged, key=lambda word: -merged[word])
    models = {a: SIF(vectors, a, 1, counts).fit(sentences) for a in 10.0 ** np.arange(-6, 1)}
    data = lexicon(vectors, [*count_words(texts), *ranked[:size]]) | {
        "counts": {"words": " ".join(ranked), "n": np.array([merged[w] for w in ranked]).tolist()},
        "a": rounded(list(models)),
        "u": rounded([model.components_[0] for model in models.values()]),
        "start": 3,
        "texts": list(texts),
    }
    sif = list(models.values())[3]
    ours, plain = (m.similarity(*m.encode(texts)).item() for m in (sif, Average(vectors)))
    shaded = "".join(str(token_heatmap(*sif.token_weights(text), vmax=1).data) for text in texts)
    result = f"With a = 0.001, the cosine is {ours:.2f} under SIF and {plain:.2f} under averaging."
    return LiveFigure("sif", data, shaded + paragraph(result))
