"""The figures of a corpus's data card."""

from collections.abc import Sequence
from typing import Any

from nextword.base.vocabulary import END, UNKNOWN
from nextword.data.corpus.counting import Counts
from nextword.data.corpus.hashes import BLANK
from nextword.data.corpus.layout import TEST, VALID, Layout
from nextword.data.corpus.repeats import in_training
from nextword.data.sources.documents import SPLITS


def split_figures(layout: Layout, counts: Sequence[Counts]) -> dict[str, dict[str, Any]]:
    """For each split: its size, its share of unknown words, and its overlap with training.

    `counts` has each split's count of each id. An empty split has no shares.
    """
    figures: dict[str, dict[str, Any]] = {}
    for split, name in enumerate(SPLITS):
        tokens, sentences = int(counts[split].sum()), int(counts[split][END])
        figures[name] = {
            "documents": len(layout.document_edges(split)) - 1,
            "sentences": sentences,
            "words": layout.size(layout.token_edges, split) - sentences,
            "tokens": tokens,
            "oov_rate": int(counts[split][UNKNOWN]) / tokens if tokens else None,
        }
    held_out = layout.sentences(VALID, TEST)
    held_out = held_out[layout.shards.take("hashes", held_out)[:, 0] != BLANK]
    seen, splits = in_training(layout, "hashes", held_out), layout.splits_of(held_out)
    for split in (VALID, TEST):
        own = seen[splits == split]
        figures[SPLITS[split]]["overlap"] = float(own.mean()) if len(own) else None
    return figures
