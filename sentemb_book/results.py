"""The book's figures, for a program of your own. The code is in ``build/results.py``."""

from .build.results import Figure, figures

__all__ = ["Figure", "figures"]
