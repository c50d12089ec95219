"""Paragraph Vector (Le and Mikolov, 2014): a text's vector is trained to predict its words.

``equations`` holds the mathematics in plain NumPy, ``training`` the loops, and ``model`` the
encoder. The loops run the same steps as compiled ``kernels``, on the tables of ``outputs``.
"""

from .model import ParagraphVector
from .outputs import huffman_paths

__all__ = ["ParagraphVector", "huffman_paths"]
