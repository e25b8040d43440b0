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
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END, UNKNOWN, Vocabulary
from nextword.data.corpus.arrays import growing_array
from nextword.data.corpus.card import split_figures
from nextword.data.corpus.counting import Counted, Counts, add_up
from nextword.data.corpus.layout import TEST, TRAIN, VALID, Layout, Numbers, Shards, Splits
from nextword.data.corpus.settings import Settings
from nextword.data.corpus.shards import THREAD_BYTES, affordable
from nextword.data.corpus.sketch import save_sketch
from nextword.data.corpus.splits import choose_splits, given_splits
from nextword.data.corpus.words import choose_vocabulary
from nextword.data.sources.documents import SPLITS
from nextword.data.text.block import Block, Translator
from nextword.data.text.units import kind_of
from nextword.data.text.word_table import LINE_END, select_lines
from nextword.data.wiki.tally import merge_summaries
from nextword.store.results import Draft, Result
from nextword.store.runtime import Runtime

logger = logging.getLogger(__name__)


def gather(
    shards: Sequence[Result],
    draft: Draft,
    settings: Settings,
    runtime: Runtime,
    given: Vocabulary | None,
) -> None:
    """Write the corpus into `draft`."""
    tokenizer = shards[0].details["tokenizer"]
    if any(shard.details["tokenizer"] != tokenizer for shard in shards):
        raise NextwordError("The inputs are in different languages: set `language` to one.")
    layout, method = choose_splits(Shards(shards), settings)
    threads = affordable(runtime, THREAD_BYTES)

    with TemporaryDirectory(dir=draft.path) as scratch:
        counted = map_in_threads(_count, _blocks(layout, "Counting words"), threads)
        tallies = add_up(counted, Path(scratch), runtime.memory // 2)
        vocabulary, min_count = choose_vocabulary(tallies, given, settings, runtime.memory)
    by_split = _write_splits(layout, vocabulary, draft, threads)
    figures, counts, units = split_figures(layout, by_split), by_split[TRAIN], kind_of(vocabulary)
    _check_known_words(counts, given)
    if settings.min_count == 1 and not (settings.tokenized or counts[UNKNOWN] or units != "words"):
        logger.warning("With --min-count 1 no training word is unknown, so no model learns <unk>.")

    draft.save_vocabulary(vocabulary)
    draft.save_array("counts", counts)
    draft.details["sketch"] = save_sketch(layout.training_shingles(), int(counts[END]), draft)
    for split in (VALID, TEST):
        shingles = layout.shards.take("shingles", layout.sentences(split))
        draft.save_array(f"{SPLITS[split]}-shingles", shingles)
    draft.details["given"] = [SPLITS[split] for split in sorted(given_splits(layout.shards))]
    draft.settings = settings.as_dict() | tokenizer | {"min_count": min_count, "units": units}
    draft.details["tokenizer"] = tokenizer
    summaries = [summary for shard in shards for summary in shard.details["summaries"]]
    draft.details["card"] = {
        "source": merge_summaries(summaries) if summaries else None,
        "language": None if settings.tokenized else tokenizer["language"],
        "style": "tokenized" if settings.tokenized else tokenizer["style"],
        "units": units,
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


def _write_splits(
    layout: Layout, vocabulary: Vocabulary, draft: Draft, threads: int
) -> list[Counts]:
    """Save each split's ids, unknown words and documents. Returns its count of each id."""
    translator = Translator(vocabulary)

    def translate(item: tuple[Block, Splits]) -> dict[int, tuple[Ids, bytes]]:
        block, splits = item
        if not splits.any():
            return {TRAIN: translator.ids(block)}
        ids, unknown = translator.ids(block)
        if vocabulary.is_open:
            sentences = splits[block.numbers == LINE_END]
            splits = np.repeat(sentences, np.diff(Tokens.lines(ids).documents))
        lost = splits[ids == UNKNOWN]
        return {
            split: (ids[splits == split], select_lines(unknown, np.flatnonzero(lost == split) + 1))
            for split in range(len(SPLITS))
        }

    with ExitStack() as stack:
        writers = [
            _SplitWriter(stack, draft, name, layout.document_edges(split), len(vocabulary))
            for split, name in enumerate(SPLITS)
        ]
        for shares in map_in_threads(translate, _blocks(layout, "Writing ids"), threads):
            for split, share in shares.items():
                writers[split].add(*share)
    return [writer.counts for writer in writers]


class _SplitWriter:
    """The arrays of one split, whose `documents` start at these sentences."""

    def __init__(
        self, stack: ExitStack, draft: Draft, name: str, documents: Numbers, size: int
    ) -> None:
        self._add_ids, self._add_unknown, self._add_edges = (
            stack.enter_context(growing_array(draft, name + suffix, dtype))
            for suffix, dtype in (("", np.int32), ("-unknown", np.uint8), ("-documents", np.int64))
        )
        self._documents, self._tokens = documents, 0
        self.counts = np.zeros(size, np.int64)
        self._add_edges(documents[:1])

    def add(self, ids: Ids, unknown: bytes) -> None:
        ends, before = np.flatnonzero(ids == END) + 1, self.counts[END]
        first, stop = np.searchsorted(self._documents, [before, before + len(ends)], "right")
        self._add_edges(self._tokens + ends[self._documents[first:stop] - before - 1])
        self._add_ids(ids)
        self._add_unknown(np.frombuffer(unknown, np.uint8))
        np.add.at(self.counts, ids, 1)
        self._tokens += len(ids)


def _check_known_words(counts: Counts, given: Vocabulary | None) -> None:
    advice = "add text, or change --min-count or --max-vocab"
    advice = "check that --vocab has the text's language, case and style" if given else advice
    unknown, known = counts[UNKNOWN], counts[END + 1 :].sum()
    if not known:
        raise NextwordError(f"No word of the training text is in the vocabulary: {advice}.")
    if unknown > known:
        share = unknown / (known + unknown)
        logger.warning("%.0f%% of the training text is unknown words: %s.", 100 * share, advice)
