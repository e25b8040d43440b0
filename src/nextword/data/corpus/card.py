"""The figures of a corpus's data card."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from nextword.data.corpus.hashes import BLANK, Hashes
from nextword.data.corpus.splits import TEST, TRAIN, VALID, Layout
from nextword.data.sources.documents import SPLITS

_SENTENCES_AT_ONCE = 1 << 20


def split_figures(layouts: Sequence[Layout], unknown: Sequence[int]) -> dict[str, dict[str, Any]]:
    """For each split: its size, its share of unknown words, and its overlap with training."""
    figures: dict[str, dict[str, Any]] = {}
    for split, name in enumerate(SPLITS):
        own = [(layout, layout.splits == split) for layout in layouts]
        tokens = sum(int(np.diff(layout.token_edges)[runs].sum()) for layout, runs in own)
        figures[name] = {
            "documents": sum(int(runs.sum()) for _, runs in own),
            "sentences": sum(
                int(np.diff(layout.sentence_edges)[runs].sum()) for layout, runs in own
            ),
            "tokens": tokens,
            "oov_rate": unknown[split] / tokens,
        }
    for split in (VALID, TEST):
        figures[SPLITS[split]]["overlap"] = _overlap(layouts, split)
    return figures


def _overlap(layouts: Sequence[Layout], split: int) -> float:
    """The share of a split's sentences that also occur in training. Blank ones do not count."""
    held_out = np.sort(np.concatenate(list(_sentences(layouts, split))))
    seen = np.zeros(len(held_out), bool)
    for training in _sentences(layouts, TRAIN):
        if len(training):
            training.sort()
            seen |= training.take(np.searchsorted(training, held_out), mode="clip") == held_out
    return float(seen.mean()) if len(seen) else 0.0


def _sentences(layouts: Sequence[Layout], split: int) -> Iterator[Hashes]:
    for layout in layouts:
        for start in range(0, layout.sentence_edges[-1], _SENTENCES_AT_ONCE):
            hashes = layout.shard.array("hashes")[start : start + _SENTENCES_AT_ONCE]
            splits = layout.spread(layout.sentence_edges, start, start + len(hashes))
            yield hashes[(splits == split) & (hashes != BLANK)]
