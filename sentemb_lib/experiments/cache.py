"""Train a model once, and open it from disk ever after."""

import json
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from sklearn.base import clone

from .._support.home import home, read_or_make, run_folder
from .._support.keys import cache_key
from ..encoder import Encoder, storage
from ..vectors import WordVectors

E = TypeVar("E", bound=Encoder)
_SECONDS = "seconds.txt"


def fit_cached(model: E, *data: Iterable[Any]) -> E:
    """Return a fitted copy of ``model``, training it on ``data`` only if no earlier run did.

    The key covers the settings, the data, the code of the modules that the model's class imports,
    and the versions of their numerical packages. So editing one method retrains that method and no
    other. The result's ``fit_seconds_`` says how long its training took, whenever that was.

    A notebook uses the models that a build trained, but a build never uses a notebook's.
    """
    columns = [
        part if isinstance(part, str) or hasattr(part, "ndim") else list(part) for part in data
    ]
    kind, settings = type(model), model.get_params(deep=False)
    content = json.dumps(columns, default=_plain)  # much quicker to hash than a list of strings
    name = f"{kind.__name__}-{cache_key(modules=[kind.__module__], inputs=[settings, content])}"
    shared = {key: settings[key] for key in ("vectors", "device") if key in settings}

    def read(folder: Path) -> Encoder | None:
        try:
            fitted: Any = storage.read(folder, lambda _: kind)
            fitted.fit_seconds_ = float((folder / _SECONDS).read_text(encoding="utf-8"))
            return fitted
        except (FileNotFoundError, ValueError):
            return None

    def make(folder: Path) -> None:
        start = time.perf_counter()
        fitted = clone(model).fit(*columns)
        seconds = time.perf_counter() - start
        if "vectors" in shared:  # the caller has the table, so dozens of models need not copy it
            fitted.set_params(vectors=WordVectors([""], shared["vectors"].matrix[:1]))
        storage.write(fitted, folder)
        (folder / _SECONDS).write_text(str(seconds), encoding="utf-8")

    built = home() / "models" / "book" / name
    if run := run_folder():
        (run / "models" / name).touch()
        found = read_or_make(built, read, make)
    else:
        found = read(built) or read_or_make(home() / "models" / name, read, make)
    return cast(E, found.set_params(**shared))


def _plain(value: Any) -> Any:
    return np.asarray(value).tolist() if hasattr(value, "ndim") else repr(value)
