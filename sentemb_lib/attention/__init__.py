"""Structured self-attention (Lin et al., 2017): a text is a matrix, with one row for each hop.

``equations`` holds the mathematics, which ``network`` puts together. ``training`` is the loop, on
the ``batches`` that spare it padding, and ``model`` is the encoder.
"""

import sys

from . import equations
from .equations import attend, attention_penalty
from .model import SelfAttentive

__all__ = ["SelfAttentive", "attend", "attention_penalty"]

layers = sys.modules[f"{__name__}.layers"] = equations  # as readers' notebooks import it
