"""A sketch of training text: a sample of its shingles, by which other text can be known for it.

The hash of a shingle says whether it is sampled, so any text can be sampled alike, and the share
of its sample that the sketch holds estimates its overlap (Broder 1997). The shingles are of words
as they are spelled, so a sketch holds for any vocabulary.
"""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nextword.base.tokens import Ids
from nextword.base.vocabulary import END, Vocabulary
from nextword.data.corpus.hashes import BLANK, Hashes, hash_sentences
from nextword.data.text.word_table import WordTable
from nextword.store.results import Draft, Result

MAX_SHINGLES = 1 << 18
_PREFIX = "sketch-"


@dataclass(frozen=True)
class Sketch:
    """One shingle in `stride`. `kept` holds the low 32 bits of each, sorted."""

    stride: int
    kept: NDArray[np.uint32]

    def samples(self, shingles: Hashes) -> NDArray[np.bool_]:
        return _sampled(shingles, self.stride)

    def holds(self, shingles: Hashes) -> NDArray[np.bool_]:
        found = self.samples(shingles)
        found[found] = np.isin(shingles[found].astype(np.uint32), self.kept)
        return found


def _sampled(shingles: Hashes, stride: int) -> NDArray[np.bool_]:
    return np.asarray((shingles <= np.uint64((2**64 - 1) // stride)) & (shingles != BLANK))


def shingles_of(ids: Ids, vocabulary: Vocabulary) -> Hashes:
    """The shingles of stored text. One that holds an unknown word is not that of its spelling."""
    keys = WordTable.of(vocabulary.lines).keys[1:]
    return hash_sentences(ids, keys, np.flatnonzero(ids == END) + 1)[1]


def save_sketch(chunks: Iterable[Hashes], sentences: int, draft: Draft) -> str:
    """Sketch the shingles of so many sentences. Returns the file's name, a hash of its content."""
    stride = -(-2 * sentences // MAX_SHINGLES)
    samples = [shingles[_sampled(shingles, stride)].astype(np.uint32) for shingles in chunks]
    kept = np.sort(np.concatenate(samples))
    array = np.concatenate([np.array([stride], np.uint32), kept[:1], kept[1:][np.diff(kept) > 0]])
    name = _PREFIX + hashlib.sha256(array.tobytes()).hexdigest()[:12]
    draft.save_array(name, array)
    return name


def sketches(results: Iterable[Result]) -> dict[str, Sketch]:
    """The sketches of all that `results` have learnt from, by name."""
    arrays = {name: result.array(name) for result in results for name in _names(result)}
    return {name: Sketch(int(array[0]), array[1:]) for name, array in arrays.items()}


def inherit_sketches(parents: Iterable[Result], draft: Draft) -> None:
    """Give `draft` the sketches of the corpora, trees and models that it learns from."""
    for parent in parents:
        for name in _names(parent):
            draft.save_array(name, parent.array(name))


def _names(result: Result) -> list[str]:
    return [name.removesuffix(".npy") for name in result.files if name.startswith(_PREFIX)]
