"""Compare the book's encoders on your own texts. The code is in ``experiments/comparison.py``."""

from .experiments.comparison import Comparison, compare

__all__ = ["Comparison", "compare"]
