"""Which text is for training, which for validation and which for the test.

The hash of a document's tokens decides, so copies stay together and a document keeps its split
when others are added. A near-duplicate takes the hash of its original. Where documents are too
few, blocks of their sentences stand in for them.
"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nextword.base.errors import NextwordError
from nextword.data.corpus.hashes import Hashes, hash_runs
from nextword.data.corpus.layout import TEST, TRAIN, VALID, Layout, Mask, Numbers, Shards, Splits
from nextword.data.corpus.repeats import in_training, originals
from nextword.data.corpus.settings import Settings
from nextword.data.sources.documents import SPLITS

logger = logging.getLogger(__name__)

_FEWEST_DOCUMENTS = 20
_FEWEST_BLOCKS = 100
_SHORTEST_BLOCK, _LONGEST_BLOCK = 10, 50
# Without its repeats, a held-out split must keep a quarter of its tokens, or else this many.
_ENOUGH_TOKENS = 1000


@dataclass(frozen=True)
class _Units:
    """What is dealt out: documents, or blocks of their sentences."""

    shards: Shards
    edges: Numbers
    # The document that it is cut from, and its place among the blocks of that one.
    documents: Numbers
    places: Numbers
    # The number of the input that it came from, and the split that this was given as.
    inputs: Numbers
    given: Splits
    hashes: Hashes
    tokens: Numbers

    @classmethod
    def documents_of(cls, shards: Shards) -> "_Units":
        starts, inputs, given = [], [], list[int]()
        for shard, first in zip(shards.results, shards.first_sentences, strict=False):
            starts.append(shard.array("documents")[:-1] + first)
            inputs.append(shard.array("inputs") + len(given))
            given += map(SPLITS.index, shard.details["given"])
        edges, own = np.concatenate([*starts, shards.first_sentences[-1:]]), np.concatenate(inputs)
        numbers = np.arange(len(own)), np.zeros_like(own), own
        return cls(shards, edges, *numbers, np.array(given, np.int8)[own], *_read(shards, edges))

    @property
    def blocks(self) -> Mask:
        """Whether each is only a part of its document."""
        return np.asarray(np.bincount(self.documents)[self.documents] > 1)

    def cut(self, sizes: Numbers | int) -> "_Units":
        """These documents in blocks of so many sentences."""
        counts: Numbers = -np.floor_divide(-np.diff(self.edges), sizes)
        if (counts == 1).all():
            return self
        own = np.repeat(self.documents, counts)
        places = np.arange(len(own)) - (np.cumsum(counts) - counts)[own]
        starts = self.edges[own] + places * np.broadcast_to(sizes, len(counts))[own]
        edges = np.append(starts, self.edges[-1])
        carried = own, places, self.inputs[own], self.given[own]
        return _Units(self.shards, edges, *carried, *_read(self.shards, edges))

    def layout(self, splits: Splits) -> Layout:
        """Neighbouring blocks of one document that share a split are joined again."""
        opens = (self.places == 0) | (splits != np.roll(splits, 1))
        edges = self.edges[np.append(opens, True)]
        tokens = self.shards.tokens_before(edges)
        return Layout(self.shards, edges, tokens, splits[opens], np.arange(len(edges) - 1))


def _read(shards: Shards, edges: Numbers) -> tuple[Hashes, Numbers]:
    return shards.hash_runs(edges[:-1]), np.diff(shards.tokens_before(edges))


def choose_splits(shards: Shards, settings: Settings) -> tuple[Layout, str]:
    """The layout, and what was dealt out: documents, blocks or, if all is given, nothing."""
    named = given_splits(shards)
    wanted = [split for split in (TEST, VALID) if split not in named and settings.held_out]
    documents = _Units.documents_of(shards)
    if TRAIN not in documents.given:
        raise NextwordError("The input holds no text to train on.")
    for split in named:
        if split not in documents.given:
            raise NextwordError(f"The text given as --{SPLITS[split]} is empty.")
    if not wanted:
        return documents.layout(documents.given), "given"

    for units, splits in _deals(documents, wanted, settings):
        if splits is None:
            continue
        dealt = units.layout(_with_every_input(units, splits))
        sentences = dealt.sentences(*wanted)
        clean = dealt.training_on(sentences[in_training(dealt, "shingles", sentences)])
        sizes = [[each.size(each.token_edges, s) for each in (dealt, clean)] for s in wanted]
        if all(left and left >= min(size / 4, _ENOUGH_TOKENS) for size, left in sizes):
            # The kind of unit that holds most of the text names the method.
            cut, whole = units.tokens[units.blocks].sum(), units.tokens[units.given == TRAIN].sum()
            return clean, "blocks" if 2 * cut > whole else "documents"

    blocks, splits = _by_rank(documents, wanted, settings)
    if np.isin(wanted, shared := _with_every_input(blocks, splits)).all():
        logger.warning("The text repeats itself so much that training has its held-out sentences.")
        return blocks.layout(shared), "blocks"
    logger.warning("Some inputs are held out whole, as they are too short to cut: see held_out.")
    return blocks.layout(splits), "blocks"


def given_splits(shards: Shards) -> set[int]:
    """The splits that the user held out."""
    return {SPLITS.index(name) for s in shards.results for name in s.details["given"]} - {TRAIN}


def _deals(
    documents: _Units, wanted: list[int], settings: Settings
) -> Iterator[tuple[_Units, Splits | None]]:
    """Ways to deal the text out, from the largest units to the smallest."""
    lengths, pool = np.diff(documents.edges), documents.given == TRAIN
    sizes = np.where(
        pool, (lengths // _FEWEST_DOCUMENTS).clip(_SHORTEST_BLOCK, _LONGEST_BLOCK), lengths
    )
    many = pool & (np.bincount(documents.inputs)[documents.inputs] >= _FEWEST_DOCUMENTS)
    if many.any():
        units = documents.cut(np.where(many, lengths, sizes))
        yield units, _by_hash(units, wanted, _FEWEST_DOCUMENTS, settings)
    units = documents.cut(sizes)
    yield units, _by_hash(units, wanted, _FEWEST_BLOCKS, settings)
    yield _by_rank(documents, wanted, settings)
    units = documents.cut(np.where(pool, 1, lengths))
    yield units, _by_hash(units, wanted, _FEWEST_BLOCKS, settings)


def _by_hash(units: _Units, wanted: list[int], fewest: int, settings: Settings) -> Splits | None:
    """None if the units are too few, or training would get under half of them."""
    pool = units.given == TRAIN
    if np.count_nonzero(np.diff(np.sort(units.hashes[pool]))) + 1 < fewest:
        return None
    held_out = _by_range(units, wanted, settings) != units.given
    firsts = originals(units.shards, units.edges, pool, held_out, units.blocks)
    splits = _by_range(replace(units, hashes=units.hashes[firsts]), wanted, settings)
    return splits if 2 * units.tokens[splits == TRAIN].sum() >= units.tokens[pool].sum() else None


def _by_range(units: _Units, wanted: list[int], settings: Settings) -> Splits:
    """Each held-out split owns a range of hashes."""
    splits: Splits = units.given.copy()
    ranges = units.hashes / 2.0**64 // settings.held_out
    small = (units.given == TRAIN) & (units.tokens <= settings.max_held_out)
    for split in wanted:
        candidates = np.flatnonzero(small & (ranges == TEST - split))
        # The cap turns away the latest comers, so text added at the end displaces nothing.
        before = np.cumsum(units.tokens[candidates]) - units.tokens[candidates]
        taken = units.hashes[candidates[before < settings.max_held_out]]
        splits[candidates[np.isin(units.hashes[candidates], taken)]] = split
    return splits


def _by_rank(documents: _Units, wanted: list[int], settings: Settings) -> tuple[_Units, Splits]:
    """For a short or repetitive text: each split gets its exact share of blocks, at least one.

    A block is known by its document and its place there, so repeated lines reach every split.
    """
    sentences = int(np.diff(documents.edges)[documents.given == TRAIN].sum())
    blocks = documents.cut(min(max(sentences // _FEWEST_BLOCKS, 1), _LONGEST_BLOCK))
    pool = np.flatnonzero((blocks.given == TRAIN) & (blocks.tokens > 1))
    places = blocks.places[pool].astype(np.uint64)
    names = np.stack([documents.hashes[blocks.documents[pool]], places], 1)
    names.flags.writeable = False  # as the mapped arrays are, so that the kernel compiles once
    hashes = hash_runs(names.ravel(), np.arange(0, names.size + 1, 2))
    distinct, ranks = np.unique(hashes, return_inverse=True)
    if len(distinct) <= len(wanted):
        raise NextwordError(
            "The text has too few sentences for training, validation and a test: "
            "add more, give --valid and --test, or set held_out=0."
        )
    share = min(settings.held_out, settings.max_held_out / blocks.tokens[pool].sum())
    each = max(1, round(share * len(distinct)))
    splits: Splits = blocks.given.copy()
    for order, split in enumerate(wanted):
        splits[pool[ranks // each == order]] = split
    return blocks, splits


def _with_every_input(units: _Units, splits: Splits) -> Splits:
    """`splits`, with the first unit of an input that would be held out whole moved to training."""
    firsts = np.flatnonzero(np.diff(units.inputs, prepend=-1))
    missed = firsts[~np.logical_or.reduceat(splits == units.given, firsts)]
    splits = splits.copy()
    splits[missed] = TRAIN
    return splits
