"""The log-bilinear context of Mnih and Hinton (2007), shared by `lbl` and `hlbl`."""

import torch
from torch import Tensor, nn

from nextword.neural.layers.dropout import Dropout
from nextword.neural.layers.embedding import Embedding
from nextword.neural.network import Encoder
from nextword.neural.spans import Spans
from nextword.store import gpu


class LogBilinear(Encoder):
    """predicted = sum over i of C[i] r[word i + 1 places back], where C[i] may be diagonal."""

    def __init__(
        self, vocabulary: int, dim: int, context: int, diagonal: bool, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.history, self.width, self.diagonal = context, dim, diagonal
        self.words = Embedding(vocabulary, dim, spread=0.1)
        self.dropout = Dropout(dropout)
        if diagonal:
            weights = (1 / torch.arange(1.0, context + 1))[:, None].repeat(1, dim)
        else:
            weights = torch.randn(context, dim, dim) * (context * dim) ** -0.5
        self.weights = nn.Parameter(weights)  # (context, dim) or (context, dim in, dim out)

    def forward(self, spans: Spans) -> Tensor:
        features = self.dropout(self.words(spans.recent(self.history)))
        if not self.diagonal:
            return spans.windows(features).flatten(1) @ self.weights.flatten(0, 1)
        if gpu.used(features.device):
            return (spans.windows(features) * self.weights).sum(1)
        predicted = self.weights.new_zeros(*spans.reach.shape, self.width)
        for shifted, weights in zip(spans.shifted(features), self.weights, strict=True):
            predicted.addcmul_(shifted, weights)
        return predicted.flatten(0, 1)
