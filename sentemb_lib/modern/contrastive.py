"""The in-batch softmax contrastive loss. It does not look for duplicates within a batch."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize


def contrastive_loss(left: Tensor, right: Tensor, temperature: float = 0.05) -> Tensor:
    """Return the mean of −log softmax(cosines / τ) at each text's partner, from both sides.

    Row k of ``left`` (K, d) is the partner of row k of ``right``, whose other rows are negatives.

    Book: :eq:`eq-mod-contrastive` (the contrastive loss).
    """
    scores = normalize(left, dim=1) @ normalize(right, dim=1).T / temperature  # (K, K)
    partners = torch.arange(len(scores), device=scores.device)
    return (cross_entropy(scores, partners) + cross_entropy(scores.T, partners)) / 2
