"""Checks on settings, shared so that every error reads the same way."""

import math
from collections.abc import Collection
from numbers import Integral, Real


def check_integer(name: str, value: object, least: int = 1) -> None:
    """Require a whole number that is at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def check_number(name: str, value: object, *, zero: bool = False) -> None:
    """Require a finite number above zero, or also zero itself if ``zero`` is set."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (0 < number < math.inf or (zero and number == 0)):
        bound = "0 or more" if zero else "above 0"
        raise ValueError(f"{name} must be a finite number, {bound}, not {value!r}.")


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Require one of a few values."""
    if value not in list(choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
