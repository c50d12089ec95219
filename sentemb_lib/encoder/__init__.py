"""What every encoder shares: the interface (``base``), saving (``storage``), and for those that
PyTorch trains, a device and tuned word vectors (``neural``).
"""

from .base import Encoder

__all__ = ["Encoder"]
