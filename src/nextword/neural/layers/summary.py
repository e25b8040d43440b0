"""A decaying summary of a long history, after Zhang et al. (2015)."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from nextword.neural.layers.embedding import Embedding
from nextword.neural.layers.softmax import log_unigram
from nextword.neural.spans import Spans

# One summary follows the clause, and one the topic.
DECAYS = (0.85, 0.98)
# A word of this frequency counts half as much as a rare one (Arora et al. 2017).
_COMMON = 1e-3


class Summary(nn.Module):
    """For each decay d, the sum over `size` words of d ** distance x salience x features."""

    salience: Tensor
    decays: Tensor

    def __init__(self, size: int, counts: NDArray[np.int64]) -> None:
        super().__init__()
        self.size = size
        frequencies = log_unigram(counts).exp()
        salience = 1 / (_COMMON + frequencies)
        salience /= (frequencies @ salience**2).sqrt()
        self.register_buffer("salience", salience, persistent=False)
        self.register_buffer("decays", torch.tensor(DECAYS)[:, None], persistent=False)

    # A gradient would reach several times as many rows of the table as the rest of a step does.
    @torch.no_grad()
    def forward(self, spans: Spans, words: Embedding) -> Tensor:
        """(examples, decays, dim)"""
        ids = spans.recent(self.size)  # (runs, places)
        features = words(ids)
        places = torch.arange(ids.shape[1], device=ids.device)
        back = places[: spans.length, None] + self.size - places  # (length, places)
        within = (back >= 1) & (back <= self.size)
        # Scaled so that a sum of unrelated vectors is about as long as one of them.
        fading = self.decays ** (back[:, None] - 1).clamp(min=0) * (1 - self.decays**2).sqrt()
        fading = (fading * within[:, None]).to(features.dtype)  # (length, decays, places)
        seen = (back <= spans.reach[..., None]) * self.salience[ids][:, None].to(features.dtype)
        weights = seen[:, :, None] * fading  # (runs, length, decays, places)
        return torch.matmul(weights.flatten(1, 2), features).view(
            -1, len(DECAYS), features.shape[2]
        )
