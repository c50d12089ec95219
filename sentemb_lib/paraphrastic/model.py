"""The paraphrastic encoder: its settings, and what can be asked of it.

It leaves out the paper's supervised heads. λ_w acts only on the words of the current batch.
"""

import warnings
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NoReturn, Self

import numpy as np
import torch
from torch import Tensor

from .._support.checks import check_choice, check_integer, check_number
from ..encoder import neural
from ..encoder.base import TOKENIZER
from ..encoder.neural import NeuralEncoder, Numbered, RowAdagrad, Weights
from ..vectors.table import WordVectors, check_vectors
from . import defaults
from .equations import ENCODERS, Batch, compose, initial_weights, lstm_steps, pack
from .training import train

_ACTIVATIONS = {"tanh": torch.tanh, "relu": torch.relu}
_PAIRS_ONLY = (
    "Paraphrastic trains on pairs of strings, such as [('the film', 'the movie'), ...]. To use it "
    "in a pipeline, fit it first and wrap it in sklearn.frozen.FrozenEstimator."
)


class Paraphrastic(NeuralEncoder):
    """Encode a text with a network that was trained to bring paraphrases together.

    The vectors of the training words are trained too. Any other word keeps its pretrained vector.
    The defaults suit phrases, sentences and pairs that only share a label. The paper's own choices
    are ``negatives="max"`` or ``"mix"``, and ``pooling="last"``.

    Args:
        vectors: The initial word vectors, which are not changed.
        encoder: "average", "projection", "dan", "rnn", "irnn", "lstm" or "lstm_no_output".
        epochs: The number of passes over the pairs. 0 leaves the encoder as it starts. None
            takes 2, or more for a small set, and refuses "rnn" or an LSTM under 30 pairs.
        random_state: The seed of the weights, the batches and MIX.
        margin: δ, the lead in cosine that a paraphrase should have over a negative. None means
            0.4 if the texts average 5 words or fewer, and otherwise 0.6.
        negatives: "max" takes the batch's most similar other phrase, and can collapse the model if
            that is usually nearer than the partner. "mix" takes a random one half of the time.
            "guarded" takes a random one whenever the most similar is nearer than the partner.
        batch_size: The number of pairs in a batch, at most.
        layers: The depth of "dan".
        activation: "tanh" or "relu", for "dan" and "rnn".
        pooling: Whether "rnn" and the LSTMs return their "last" state or the "mean" of them all.
            None takes the mean, except for an LSTM whose texts average 5 words or fewer.
        lambda_c: The pull of the network's weights towards zero, or for "irnn" towards their
            initial values. None means 10 for "irnn" and 1e-5 for the others.
        lambda_w: The pull of the batch's word vectors towards their initial values.
        learning_rate: Adam's step size for the network's weights. None means 3e-3 for "rnn" and
            the LSTMs, 3e-5 for "irnn", and 3e-4 for the others.
        word_learning_rate: AdaGrad's step size for the word vectors, as a multiple of the size of
            their typical entry. 0 freezes them.
        clip: The greatest length of a step's whole gradient, or None for no limit.
        device: Where PyTorch works, such as "cpu" or "cuda".

    Attributes:
        history_: For each epoch, the mean "loss" without the regularisers, and the mean cosine
            with the "positive" and with the "negative". If both are near 1, it has collapsed.
        tuned_: The trained vectors of the training words.
        weights_: The network's weights, by name.
        gain_: What the non-linear encoders multiply word vectors by, to make entries about 1.
        pooling_: The pooling that it was trained with.
    """

    _fitted = ("history_", "tuned_", "weights_", "gain_", "pooling_")
    _batch_size = 1024

    def __init__(
        self,
        vectors: WordVectors,
        encoder: str = "average",
        epochs: int | None = None,
        random_state: int | None = 0,
        *,
        margin: float | None = None,
        negatives: str = "guarded",
        batch_size: int = 100,
        layers: int = 1,
        activation: str = "tanh",
        pooling: str | None = None,
        lambda_c: float | None = None,
        lambda_w: float = 1e-6,
        learning_rate: float | None = None,
        word_learning_rate: float = 0.2,
        clip: float | None = 1.0,
        device: str | torch.device = "cpu",
    ) -> None:
        self.vectors = vectors
        self.encoder = encoder
        self.epochs = epochs
        self.random_state = random_state
        self.margin = margin
        self.negatives = negatives
        self.batch_size = batch_size
        self.layers = layers
        self.activation = activation
        self.pooling = pooling
        self.lambda_c = lambda_c
        self.lambda_w = lambda_w
        self.learning_rate = learning_rate
        self.word_learning_rate = word_learning_rate
        self.clip = clip
        self.device = device

    def fit(self, pairs: Iterable[Sequence[str]], y: Any = None) -> Self:
        """Train on pairs of texts that mean the same."""
        self._check_settings()
        device, rng = self._device(), np.random.default_rng(self.random_state)
        texts = neural.look_up(_flattened(pairs), self.vectors)
        usable, phrases = _usable_pairs(texts)
        size = neural.typical_size(texts.table)

        words = RowAdagrad(texts.table, self.word_learning_rate * size, device)
        start = initial_weights(self.encoder, self.vectors.dim, self.layers, rng)
        w = neural.as_tensors(start, device, trainable=True)
        anchors = [W.detach() * (self.encoder == "irnn") for W in w.values()]
        names = "epochs batch_size margin negatives lambda_c lambda_w learning_rate clip"
        settings = {name: getattr(self, name) for name in names.split()}
        if self.epochs is None:
            settings["epochs"] = defaults.epochs(self.encoder, len(usable))
        if self.margin is None:
            settings["margin"] = defaults.margin(texts.lengths.mean())
        if self.lambda_c is None:
            settings["lambda_c"] = defaults.lambda_c(self.encoder)
        if self.learning_rate is None:
            settings["learning_rate"] = defaults.learning_rate(self.encoder)
        pooling = self.pooling or defaults.pooling(self.encoder, texts.lengths.mean())

        def encode(X: Tensor, batch: Batch) -> Tensor:
            return self._compose(X, batch, w, pooling, 1 / size)

        self.history_ = train(encode, w, anchors, words, texts, usable, phrases, rng, **settings)
        self.tuned_ = WordVectors(texts.words, words.table.cpu().numpy())
        self.weights_, self.gain_, self._tokenizer = neural.as_arrays(w), 1 / size, TOKENIZER
        self.pooling_ = pooling
        return self

    def fit_transform(self, texts: Iterable[str], y: Any = None) -> NoReturn:
        """Refuse, since ``fit`` takes pairs and ``transform`` takes single texts."""
        raise TypeError(_PAIRS_ONLY)

    def _compose(self, X: Tensor, batch: Batch, w: Weights, pooling: str, gain: float) -> Tensor:
        return compose(self.encoder, X, batch, w, _ACTIVATIONS[self.activation], pooling, gain)

    def _inputs(self, texts: Numbered) -> tuple[Tensor, Batch, Weights]:
        """Put the non-empty texts and the trained weights on the device."""
        device, filled = self._device(), texts.lengths > 0
        tokens, batch = pack(texts.offsets[:-1][filled], texts.lengths[filled], device)
        X = torch.as_tensor(texts.table[texts.ids[tokens]], device=device)
        return X, batch, neural.as_tensors(self.weights_, device)

    def _encode_batch(self, texts: list[str]) -> np.ndarray:
        numbered = self._look_up(texts)
        result = np.zeros((len(texts), self.vectors.dim), np.float32)
        if len(numbered.ids):
            G = self._compose(*self._inputs(numbered), self.pooling or self.pooling_, self.gain_)
            result[numbered.lengths > 0] = G.cpu()
        return result

    def gates(self, text: str) -> tuple[list[str], dict[str, np.ndarray]]:
        """Return a text's n known tokens, and an LSTM's values at each, as arrays (n, d).

        They are named "input", "forget", "output" (if it has that gate), "cell" and "state".
        """
        if not self.encoder.startswith("lstm"):
            raise ValueError(f"Only the LSTMs have gates, and this encoder is {self.encoder!r}.")
        numbered = self._look_up([" ".join(self._split(text))])
        if not len(numbered.ids):
            raise ValueError("The text has no word that the model knows, so no step is taken.")
        X, batch, w = self._inputs(numbered)
        steps = list(lstm_steps(self.gain_ * X, batch, w))
        values = {name: torch.cat([step[name] for step in steps]) for name in steps[0]}
        return [numbered.words[i] for i in numbered.ids], neural.as_arrays(values)

    def get_embedding_dimension(self) -> int:
        """Return the word vectors' dimension."""
        self._check_settings()
        return self.vectors.dim

    def _check_settings(self) -> None:
        check_vectors(self.vectors)
        check_choice("encoder", self.encoder, ENCODERS)
        check_choice("negatives", self.negatives, ["guarded", "max", "mix"])
        check_choice("activation", self.activation, _ACTIVATIONS)
        check_choice("pooling", self.pooling, ["last", "mean", None])
        if self.pooling == "mean" and self.encoder not in defaults.RECURRENT:
            raise ValueError(f"pooling='mean' is for 'rnn' and the LSTMs, not {self.encoder!r}.")
        check_integer("batch_size", self.batch_size, least=2)
        check_integer("layers", self.layers)
        for name in ("lambda_w", "word_learning_rate"):
            check_number(name, getattr(self, name), zero=True)
        for name in ("epochs", "random_state"):
            if getattr(self, name) is not None:
                check_integer(name, getattr(self, name), least=0)
        for name in ("margin", "learning_rate", "clip", "lambda_c"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), zero=name == "lambda_c")

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "weights_" in state:  # an older pickle always names its pooling, and has no pooling_
            state = {"pooling_": state["pooling"], **state}
        super().__setstate__(state)


def _flattened(pairs: Any) -> list[str]:
    """Return left, right, left, right, ..., or raise an error that says what to pass."""
    if getattr(pairs, "ndim", 1) == 2:  # a table with two columns
        pairs = np.asarray(pairs, object)
    if isinstance(pairs, str) or not isinstance(pairs, Iterable):
        raise TypeError(f"{_PAIRS_ONLY} This is one {type(pairs).__name__}.")
    texts: list[str] = []
    for position, pair in enumerate(pairs):
        sides = list(pair) if isinstance(pair, tuple | list | np.ndarray) else []
        if len(sides) != 2 or not all(isinstance(side, str) for side in sides):
            raise TypeError(f"{_PAIRS_ONLY} Item {position} is {pair!r:.60}.")
        texts += sides
    return texts


def _usable_pairs(texts: Numbered) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs with a known word on both sides, and a number for each distinct phrase."""
    seen: dict[bytes, int] = {}
    keys = (texts.ids[a:b].tobytes() for a, b in pairwise(texts.offsets.tolist()))
    phrases = np.array([seen.setdefault(key, len(seen)) for key in keys], np.int64)
    filled = (texts.lengths.reshape(-1, 2) > 0).all(axis=1)
    if len(np.unique(np.sort(phrases.reshape(-1, 2)[filled]), axis=0)) < 2:
        raise ValueError(
            "Paraphrastic needs 2 or more different pairs with a known word on each side, because "
            "one pair's negatives come from another."
        )
    if not filled.all():
        warnings.warn(
            f"{(~filled).sum()} of {filled.size} pairs have a side with no known word, and cannot "
            f"be trained on. The first is pair {filled.argmin()}.",
            stacklevel=3,
        )
    return np.flatnonzero(filled), phrases
