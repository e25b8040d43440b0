"""The figures of a corpus's data card."""

from collections.abc import Sequence
from typing import Any

from nextword.data.corpus.hashes import BLANK
from nextword.data.corpus.layout import TEST, VALID, Layout
from nextword.data.corpus.repeats import in_training
from nextword.data.sources.documents import SPLITS


def split_figures(layout: Layout, unknown: Sequence[int]) -> dict[str, dict[str, Any]]:
    """For each split: its size, its share of unknown words, and its overlap with training.

    An empty split has no shares.
    """
    figures: dict[str, dict[str, Any]] = {}
    for split, name in enumerate(SPLITS):
        tokens = layout.size(layout.token_edges, split)
        figures[name] = {
            "documents": len(layout.document_edges(split)) - 1,
            "sentences": layout.size(layout.sentence_edges, split),
            "tokens": tokens,
            "oov_rate": unknown[split] / tokens if tokens else None,
        }
    sentences = layout.sentences(VALID, TEST)
    sentences = sentences[layout.shards.take("hashes", sentences)[:, 0] != BLANK]
    seen, splits = in_training(layout, "hashes", sentences), layout.splits_of(sentences)
    for split in (VALID, TEST):
        own = seen[splits == split]
        figures[SPLITS[split]]["overlap"] = float(own.mean()) if len(own) else None
    return figures
