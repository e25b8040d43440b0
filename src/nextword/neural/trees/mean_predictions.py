"""What a model expects before each word: the features that a learned tree is built from."""

import numpy as np
import torch
from numpy.typing import NDArray

from nextword.base.progress import progress
from nextword.data.corpus.stored import Corpus
from nextword.neural.network import Encoder
from nextword.neural.spans import cut_spans

# A word of count c is sampled about this many times the root of c, so a rare word every time.
_SAMPLES = 6
_BLOCK, _BATCH = 2**20, 512


@torch.inference_mode()
def mean_predictions(
    encoder: Encoder, data: Corpus, random: np.random.Generator
) -> NDArray[np.float32]:
    """For each word, the mean vector predicted before it in the training text.

    A word that never occurs gets the mean of all the vectors.
    """
    device, tokens = encoder.words.weight.device, data.split("train")
    chance = (_SAMPLES / np.sqrt(data.counts + 1e-9)).astype(np.float32)
    sums = torch.zeros(len(chance), encoder.width, device=device)
    seen = np.zeros((len(chance), 1), np.int64)
    with progress("describing words", len(tokens), " tokens") as bar:
        for start in range(0, len(tokens), _BLOCK):
            ids = tokens.ids[start : start + _BLOCK]
            places = np.flatnonzero(random.random(len(ids), np.float32) < chance[ids])
            seen[:, 0] += np.bincount(ids[places], minlength=len(chance))
            for batch in np.split(places + start, range(_BATCH, len(places), _BATCH)):
                if len(batch):
                    spans = cut_spans(tokens, batch, encoder.history, 1).to(device)
                    sums.index_add_(0, spans.targets, encoder(spans))
            bar.update(len(ids))
    totals = sums.cpu().numpy()
    means: NDArray[np.float64] = np.where(
        seen > 0, totals / seen.clip(1), totals.sum(0) / seen.sum()
    )
    return means.astype(np.float32)
