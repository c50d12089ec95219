"""BERT's masked language model. Its second task, next-sentence prediction, is left out."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .transformer import Transformer


class PredictionHead(nn.Module):
    """Turn hidden states (m, d) into a logit for each token of the vocabulary.

    Book: :eq:`eq-mod-predict` (predicting a masked token).
    """

    def __init__(self, d: int = 128) -> None:
        super().__init__()
        self.W_P = nn.Linear(d, d)
        self.norm_P = nn.LayerNorm(d, eps=1e-12)
        self.b = nn.Parameter(torch.zeros(30_522))

    def forward(self, H: Tensor, E: Tensor) -> Tensor:
        Z = self.norm_P(F.gelu(self.W_P(H)))  # (m, d)
        return Z @ E.T + self.b  # (m, V), where E is the embedding matrix


def masked_lm_loss(
    network: Transformer,
    head: PredictionHead,
    ids: Tensor,  # (N, n)
    attention_mask: Tensor,  # (N, n)
    masked: Tensor,  # (N, n): True for the tokens to predict
) -> Tensor:
    """Return the mean of −log p(true token) over the masked tokens.

    Book: :eq:`eq-mod-mlm` (the masked language model's loss).
    """
    corrupted = ids.masked_fill(masked, 103)  # 103 is the id of [MASK]
    H = network(corrupted, attention_mask)  # (N, n, d)
    logits = head(H[masked], network.token.weight)  # (m, V)
    return F.cross_entropy(logits, ids[masked])
