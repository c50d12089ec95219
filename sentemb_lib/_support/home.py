"""The cache: the folder that holds downloads, trained models and the pages' results."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

from .atomic import WriteError, replacing

T = TypeVar("T")


def home() -> Path:
    """Return the cache folder: ``SENTEMB_HOME`` if it is set, else the platform's own."""
    chosen = os.environ.get("SENTEMB_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("sentemb")


def run_folder() -> Path | None:
    """Return the private folder of the page that a build is running here. A notebook has none.

    The page's claims are read from it and written to it, and the models that it uses are listed
    in it. The build keeps both with the page's results.
    """
    return Path(folder) if (folder := os.environ.get("SENTEMB_RUN")) else None


def read_or_make(path: Path, read: Callable[[Path], T | None], make: Callable[[Path], object]) -> T:
    """Return ``read(path)``, first making the file or folder if it is missing or damaged.

    ``read`` returns None for a damaged one. ``make`` is given a path in an empty scratch folder,
    and what it writes there is moved into place whole. One process makes while the others wait.
    A full cache is only read, so it may be read-only.
    """
    if path.exists() and (value := read(path)) is not None:
        return value
    try:
        with replacing(path) as [draft]:
            if path.exists() and (value := read(path)) is not None:
                return value
            make(draft)
    except WriteError as error:
        if "SENTEMB_HOME to" in str(error):  # from an entry that this one is made from
            raise
        raise WriteError(f"{error} Set SENTEMB_HOME to a writable folder with room.") from error
    if (value := read(path)) is None:
        raise OSError(f"{path} cannot be read back after it was written.")
    return value
