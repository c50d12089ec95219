"""Paraphrastic embeddings (Wieting et al., 2016): six encoders, trained by one margin loss.

``equations`` holds the six and the loss, ``training`` the loop, and ``model`` the encoder.
"""

import sys

from . import equations
from .model import Paraphrastic
from .pairs import same_label_pairs

__all__ = ["Paraphrastic", "same_label_pairs"]

# Readers' notebooks import the equations under these names too.
encoders = sys.modules[f"{__name__}.encoders"] = equations
objective = sys.modules[f"{__name__}.objective"] = equations
