"""Paraphrastic embeddings (Wieting et al., 2016): six encoders, trained by one margin loss.

``equations`` holds the six and the loss, ``training`` the loop, and ``model`` the encoder.
"""

import sys

from . import equations
from .model import Paraphrastic

__all__ = ["Paraphrastic"]

# Readers' notebooks import the equations under these names too.
encoders = sys.modules[f"{__name__}.encoders"] = equations
objective = sys.modules[f"{__name__}.objective"] = equations
