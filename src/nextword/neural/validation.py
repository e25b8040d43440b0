"""Perplexity during training, on a bounded sample of the validation split."""

import numpy as np
import torch

from nextword.data.corpus.stored import Corpus
from nextword.neural.network import RUN, RUNS, Network
from nextword.neural.spans import cut_spans
from nextword.store.gpu import fast_bfloat16


class Validation:
    """Runs spread evenly over the validation split: all of it, or about `size` tokens."""

    def __init__(self, data: Corpus, history: int, size: int, device: torch.device) -> None:
        self.device = device
        text = data.split("valid")
        stride = max(RUN, len(text) * RUN // size)
        starts = np.arange(0, len(text), stride)
        parts = np.split(starts, range(RUNS, len(starts), RUNS))
        self.batches = [cut_spans(text, part, history, RUN) for part in parts]
        # Only the last run can pass the end of the split.
        self.size = len(starts) * RUN - max(0, int(starts[-1]) + RUN - len(text))

    def perplexity(self, network: Network) -> float:
        # Small results that were kept apart would pin the large temporaries between them.
        scores = torch.empty(len(self.batches) * RUNS * RUN, device=self.device)
        with torch.autocast(self.device.type, torch.bfloat16, fast_bfloat16(self.device)):
            for spans, room in zip(self.batches, scores.split(RUNS * RUN), strict=True):
                room[: spans.reach.numel()] = network.log_probabilities(spans.to(self.device))
        return float(scores[: self.size].double().mean().neg().exp())
