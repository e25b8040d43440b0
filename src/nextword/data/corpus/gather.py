"""The second step of a corpus: its shards get their splits, one vocabulary and its ids.

The result depends on the text alone: not on how it was cut into shards, or on threads or memory.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.parallel import map_in_threads
from nextword.base.progress import progress
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END, UNKNOWN, Vocabulary
from nextword.data.corpus.arrays import growing_array
from nextword.data.corpus.card import split_figures
from nextword.data.corpus.counting import Counted, Counts, add_up
from nextword.data.corpus.layout import TEST, TRAIN, VALID, Layout, Shards, Splits
from nextword.data.corpus.settings import Settings
from nextword.data.corpus.shards import THREAD_BYTES, affordable
from nextword.data.corpus.sketch import save_sketch
from nextword.data.corpus.splits import choose_splits, given_splits
from nextword.data.corpus.words import choose_vocabulary, count_vocabulary
from nextword.data.sources.documents import SPLITS
from nextword.data.text.block import Block
from nextword.data.text.word_table import WordTable
from nextword.data.wiki.tally import merge_summaries
from nextword.store.results import Draft, Result
from nextword.store.runtime import Runtime

logger = logging.getLogger(__name__)


def gather(
    shards: Sequence[Result],
    draft: Draft,
    settings: Settings,
    runtime: Runtime,
    vocabulary: Vocabulary | None,
) -> None:
    """Write the corpus into `draft`."""
    tokenizer = shards[0].details["tokenizer"]
    if any(shard.details["tokenizer"] != tokenizer for shard in shards):
        raise NextwordError("The inputs are in different languages: set `language` to one.")
    layout, method = choose_splits(Shards(shards), settings)
    threads = affordable(runtime, THREAD_BYTES)
    min_count = settings.min_count or (1 if settings.tokenized or vocabulary else 2)

    with TemporaryDirectory(dir=draft.path) as scratch:
        counted = map_in_threads(_count, _blocks(layout, "Counting words"), threads)
        tallies = add_up(counted, Path(scratch), runtime.memory // 2)
        if vocabulary:
            counts = count_vocabulary(tallies, vocabulary)
            advice = "check that --vocab has the text's language, case and style"
        else:
            vocabulary, counts = choose_vocabulary(
                tallies, min_count, settings.max_vocab, runtime.memory
            )
            advice = "add text, or change --min-count or --max-vocab"
    figures = split_figures(layout, _write_splits(layout, vocabulary, draft, threads))
    counts[END] = figures["train"]["sentences"]
    counts[UNKNOWN] = figures["train"]["tokens"] - counts.sum()
    _check_known_words(counts, advice)
    if settings.min_count == 1 and not settings.tokenized and not counts[UNKNOWN]:
        logger.warning("With --min-count 1 no training word is unknown, so no model learns <unk>.")

    draft.save_vocabulary(vocabulary)
    draft.save_array("counts", counts)
    draft.details["sketch"] = save_sketch(layout.training_shingles(), int(counts[END]), draft)
    for split in (VALID, TEST):
        shingles = layout.shards.take("shingles", layout.sentences(split))
        draft.save_array(f"{SPLITS[split]}-shingles", shingles)
    draft.details["given"] = [SPLITS[split] for split in sorted(given_splits(layout.shards))]
    draft.settings = settings.as_dict() | tokenizer | {"min_count": min_count}
    draft.details["tokenizer"] = tokenizer
    summaries = [summary for shard in shards for summary in shard.details["summaries"]]
    draft.details["card"] = {
        "source": merge_summaries(summaries) if summaries else None,
        "language": None if settings.tokenized else tokenizer["language"],
        "style": "tokenized" if settings.tokenized else tokenizer["style"],
        "split_by": method,
        "tokens": sum(split["tokens"] for split in figures.values()),
        "vocabulary": len(vocabulary),
        "oov_rate": figures["test"]["oov_rate"],
        "overlap": figures["test"]["overlap"],
        "splits": figures,
    }


def _blocks(layout: Layout, step: str) -> Iterator[tuple[Block, Splits]]:
    """Each block, with the split of each of its tokens."""
    with progress(step, int(layout.token_edges[-1]), " tokens") as bar:
        for shard, before in zip(layout.shards.results, layout.shards.first_tokens, strict=False):
            for (start, first), (stop, last) in pairwise(shard.array("blocks").tolist()):
                # Mapped afresh for each block, so that pages that have been read are let go.
                block = Block(
                    shard.array("numbers")[start:stop], shard.array("words")[first:last].tobytes()
                )
                yield block, layout.spread(layout.token_edges, before + start, before + stop)
                bar.update(stop - start)


def _count(item: tuple[Block, Splits]) -> Counted:
    block, splits = item
    training = block.numbers[splits == TRAIN] if splits.any() else block.numbers
    return block.words, np.bincount(training, minlength=block.words.count(b"\n") + 1)[1:]


def _write_splits(layout: Layout, vocabulary: Vocabulary, draft: Draft, threads: int) -> list[int]:
    """Save each split's ids and documents. Returns its number of unknown words."""
    table = WordTable.of(vocabulary.lines)

    def translate(item: tuple[Block, Splits]) -> list[Ids]:
        block, splits = item
        ids = block.translation(table).take(block.numbers)
        if not splits.any():
            return [ids]
        return [ids[splits == split] for split in range(len(SPLITS))]

    unknown = [0] * len(SPLITS)
    with ExitStack() as stack:
        appends = [stack.enter_context(growing_array(draft, name, np.int32)) for name in SPLITS]
        for shares in map_in_threads(translate, _blocks(layout, "Writing ids"), threads):
            for split, ids in enumerate(shares):
                appends[split](ids)
                unknown[split] += len(ids) - int(np.count_nonzero(ids))
    for split, name in enumerate(SPLITS):
        draft.save_array(f"{name}-documents", layout.document_edges(split))
    return unknown


def _check_known_words(counts: Counts, advice: str) -> None:
    unknown, known = counts[UNKNOWN], counts[END + 1 :].sum()
    if not known:
        raise NextwordError(f"No word of the training text is in the vocabulary: {advice}.")
    if unknown > known:
        share = unknown / (known + unknown)
        logger.warning("%.0f%% of the training text is unknown words: %s.", 100 * share, advice)
