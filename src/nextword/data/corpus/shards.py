"""The first step of a corpus: documents become tokens, in shards that are made independently.

A shard holds these arrays, in which every offset has 64 bits:

    numbers, words   its blocks, end to end (see block.py)
    blocks           where each block starts in `numbers` and in `words`, and where the last ends
    sentences        where each sentence starts in `numbers`, and where the last ends
    hashes           a hash of each sentence
    shingles         two for each sentence: hashes of its opening and of its closing words
    documents        the first sentence of each document, and the number of sentences
    inputs           the number of the input that each document is from
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.parallel import map_in_processes, map_in_threads
from nextword.base.progress import progress
from nextword.data.corpus.arrays import growing_array
from nextword.data.corpus.hashes import Hashes, hash_sentences
from nextword.data.corpus.settings import Settings
from nextword.data.sources.documents import Passage
from nextword.data.sources.readers import BLOCK_BYTES
from nextword.data.text.block import Block, read_block
from nextword.data.text.sentences import sentence_lines
from nextword.data.text.tokenizer import Tokenizer
from nextword.data.text.word_table import LINE_END
from nextword.store.results import Draft
from nextword.store.runtime import Runtime

# What one worker holds while it reads a block.
THREAD_BYTES, PROCESS_BYTES = 64 << 20, 200 << 20

# Passages, each with the number of the input that it is from.
Batch = list[tuple[Passage, int]]


@dataclass(frozen=True)
class _Tokenized:
    """One batch. Its offsets count from its own start."""

    block: Block
    ends: NDArray[np.int64]
    hashes: Hashes
    shingles: Hashes
    documents: NDArray[np.int64]
    inputs: NDArray[np.int64]


def write_shard(
    passages: Iterable[tuple[Passage, int]],
    draft: Draft,
    settings: Settings,
    runtime: Runtime,
    inherited: Mapping[str, Any],
) -> None:
    """Tokenize documents into `draft`. `inherited` is the tokenizer of a given vocabulary."""
    batches = _batches(passages)
    first = next(batches, [])
    tokenizer = settings.tokenizer(first[0][0].language if first else None, inherited)
    draft.details["tokenizer"] = tokenizer.as_dict()
    tokenize = partial(_tokenize, tokenizer=tokenizer, keep_blank=settings.keep_blank_lines)
    batches = chain([first], batches)
    # The rules for raw text hold the GIL, so they need processes. Tokenized text needs none.
    if settings.tokenized:
        _write(map_in_threads(tokenize, batches, affordable(runtime, THREAD_BYTES)), draft)
    else:
        tokenize([])  # loads the kernels once, for the workers to inherit
        _write(map_in_processes(tokenize, batches, affordable(runtime, PROCESS_BYTES)), draft)


def affordable(runtime: Runtime, each: int) -> int:
    """The number of workers of `each` bytes that half of the memory pays for."""
    return max(1, min(runtime.threads, runtime.memory // 2 // each))


def _batches(passages: Iterable[tuple[Passage, int]]) -> Iterator[Batch]:
    """The text, about a block at a time."""
    batch: Batch = []
    size = 0
    for passage, number in passages:
        batch.append((passage, number))
        size += len(passage.lines)
        if size > 0.9 * BLOCK_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _tokenize(batch: Batch, tokenizer: Tokenizer, keep_blank: bool) -> _Tokenized:
    texts = [passage.lines for passage, _ in batch]
    if not tokenizer.tokenized:
        texts = [sentence_lines(text.decode(), tokenizer.language).encode() for text in texts]
    numbers, table = read_block(b"".join(texts), tokenizer)
    ends = np.flatnonzero(numbers == LINE_END) + 1
    opens = [index for index, (passage, _) in enumerate(batch) if passage.opens_document]
    documents = np.cumsum([0, *(text.count(b"\n") for text in texts[:-1])])[opens]

    blank = np.diff(ends, prepend=0) == 1
    if blank.any() and not keep_blank:
        blank_before = np.concatenate([[0], np.cumsum(blank)])
        numbers = np.delete(numbers, ends[blank] - 1)
        ends = (ends - blank_before[1:])[~blank]
        documents -= blank_before[documents]
    return _Tokenized(
        Block(numbers, table.lines),
        ends,
        *hash_sentences(numbers, table.keys, ends),
        documents,
        np.array([batch[index][1] for index in opens], np.int64),
    )


def _write(batches: Iterable[_Tokenized], draft: Draft) -> None:
    blocks, documents, inputs = [(0, 0)], [], []
    sentences = 0
    with (
        growing_array(draft, "numbers", np.int32) as add_numbers,
        growing_array(draft, "words", np.uint8) as add_words,
        growing_array(draft, "sentences", np.int64) as add_sentences,
        growing_array(draft, "hashes", np.uint64) as add_hashes,
        growing_array(draft, "shingles", np.uint64) as add_shingles,
        progress("Tokenizing", None, " tokens") as bar,
    ):
        add_sentences(np.zeros(1, np.int64))
        for batch in batches:
            tokens, characters = blocks[-1]
            add_numbers(batch.block.numbers)
            add_words(np.frombuffer(batch.block.words, np.uint8))
            add_sentences(batch.ends + tokens)
            add_hashes(batch.hashes)
            add_shingles(batch.shingles.ravel())
            documents.append(batch.documents + sentences)
            inputs.append(batch.inputs)
            sentences += len(batch.ends)
            blocks.append((tokens + len(batch.block.numbers), characters + len(batch.block.words)))
            bar.update(len(batch.block.numbers))
    edges = np.concatenate([*documents, [sentences]], dtype=np.int64)
    filled = np.diff(edges) > 0
    draft.save_array("blocks", np.array(blocks, np.int64))
    draft.save_array("documents", edges[np.append(filled, True)])
    draft.save_array("inputs", np.concatenate(inputs)[filled])
