"""Text that occurs twice: near-duplicate documents, and held-out sentences that training has.

Two sentences are alike if they share a shingle: their opening words, or their closing ones. Only
the held-out text's shingles are kept in memory, and the rest of the corpus streams past them.
"""

from collections.abc import Iterator

import numpy as np

from nextword.data.corpus.hashes import BLANK, Hashes
from nextword.data.corpus.layout import TRAIN, Layout, Mask, Numbers, Shards, between

# A shingle that occurs more often is boilerplate, which says nothing of who copied whom.
_MOST_COPIES = 10
# Near-duplicates share this much of the longer one's shingles. It is low, as an edit to one word in
# ten changes most shingles.
_RESEMBLANCE = 0.04
# Documents must also share more than one sentence's two. Blocks of drafts may share only an end.
_FEWEST_SHARED = 3


def originals(shards: Shards, edges: Numbers, pool: Mask, held_out: Mask, blocks: Mask) -> Numbers:
    """For each run of sentences between `edges`, the first of its near-duplicates, or itself.

    Only pairs in the `pool` with a `held_out` member are sought: others share a split already.
    `blocks` are the runs that are not whole documents.
    """
    lengths, sentences = np.diff(edges), between(edges, held_out)
    shingles, first = np.unique(shards.take("shingles", sentences), return_index=True)
    owners = np.searchsorted(edges, sentences[first // 2], "right") - 1
    copies, found = np.zeros(len(shingles), np.int64), [np.empty((2, 0), np.int64)]
    for matches in _matches(shards, "shingles", shingles):
        copies += np.bincount(matches[1], minlength=len(shingles))
        found.append(matches[:, copies[matches[1]] <= _MOST_COPIES])
    sentences, shared = np.hstack(found)
    rare = copies[shared] <= _MOST_COPIES
    runs = np.searchsorted(edges, sentences[rare], "right") - 1
    pairs, counts = np.unique(runs * len(lengths) + owners[shared[rare]], return_counts=True)
    pairs = np.stack(np.divmod(pairs, len(lengths)))
    fewest = np.where(blocks[pairs].all(axis=0), 1, _FEWEST_SHARED)
    needed = np.maximum(_RESEMBLANCE * 2 * lengths[pairs].max(axis=0), fewest)
    alike = pool[pairs[0]] & (counts >= needed)
    return _components(pairs[:, alike], len(lengths))


def in_training(layout: Layout, name: str, sentences: Numbers) -> Mask:
    """Whether each of `sentences` shares one of its "hashes" or "shingles" with training text."""
    own = layout.shards.take(name, sentences)
    wanted, places = np.unique(own, return_inverse=True)
    seen = np.zeros(len(wanted), bool)
    for holders, shared in _matches(layout.shards, name, wanted):
        seen[shared[layout.splits_of(holders) == TRAIN]] = True
    return np.asarray(seen[places].reshape(own.shape).any(axis=1))


def _matches(shards: Shards, name: str, wanted: Hashes) -> Iterator[Numbers]:
    """Each occurrence of a sorted hash: a row of sentences, over a row of places in `wanted`."""
    # Nearly every hash is turned away by its low bits, which is far quicker than a search.
    mask = (1 << min((32 * len(wanted)).bit_length(), 24)) - 1
    possible = np.zeros(mask + 1, bool)
    possible[wanted[wanted != BLANK].view(np.int64) & mask] = True
    for start, rows in shards.chunks(name):
        hashes = rows.ravel()
        at = np.flatnonzero(possible.take(hashes.view(np.int64) & mask))
        at = at[np.argsort(hashes[at])]
        places = np.searchsorted(wanted, hashes[at]).clip(max=len(wanted) - 1)
        equal = (wanted[places] == hashes[at]) & (hashes[at] != BLANK)
        yield np.stack([start + at[equal] // rows.shape[1], places[equal]])


def _components(pairs: Numbers, size: int) -> Numbers:
    """The least of the numbers that `pairs`, a (2, n) array, connect with each."""
    least = np.arange(size)
    while (least[pairs[0]] != least[pairs[1]]).any():
        roots = least[pairs]
        np.minimum.at(least, roots.max(0), roots.min(0))
        while (least != (shorter := least[least])).any():
            least = shorter
    return least
