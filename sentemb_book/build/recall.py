"""In a kernel: spare a replay the minutes that MiniLM and ``run_seeds`` take to answer again.

An answer is reused only in the replay, and only if nothing that it depends on has changed. So a
cell that trains the model further, or changes its texts, is still caught.
"""

import copy
import hashlib
import sys
from collections.abc import Callable
from typing import Any

from joblib.externals.loky.backend.reduction import dumps

_answers: dict[bytes, Any] = {}
_replaying = False


def record() -> None:
    """Keep the answers from now on, of whichever of the two the lesson has loaded."""
    if package := sys.modules.get("sentence_transformers"):
        model = package.SentenceTransformer
        model.encode = _recalling(model.encode, _weights)
    if run_seeds := getattr(lesson := sys.modules["__main__"], "run_seeds", None):
        # A notebook's function is pickled with all the variables that it reads.
        vars(lesson)["run_seeds"] = _recalling(run_seeds, lambda run: run)


def reuse() -> None:
    """From now on, give the kept answer to a question that was asked before."""
    global _replaying
    _replaying = True


def _weights(model: Any) -> object:
    """Describe a network by a sample of each of its matrices. Any other model is never recalled."""
    sampled = [W.detach().view(-1)[:: W.numel() // 64 + 1].numpy() for W in model.parameters()]
    return model.max_seq_length, sampled or len(_answers)


def _recalling(function: Callable[..., Any], describe: Callable[[Any], object]) -> Any:
    if function.__module__ == __name__:  # as it is after any cell but the one that loaded it
        return function

    def recalling(first: Any, *arguments: Any, **options: Any) -> Any:
        key = hashlib.sha256(dumps([describe(first), arguments, options])).digest()
        if not (_replaying and key in _answers):
            _answers[key] = function(first, *arguments, **options)
        return copy.deepcopy(_answers[key])

    return recalling
