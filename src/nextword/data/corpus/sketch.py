"""A sketch of training text: a sample of its shingles, by which other text can be known for it.

The hash of a shingle says whether it is sampled, so any text can be sampled alike, and the share
of its sample that the sketch holds estimates its overlap (Broder 1997). The shingles are of words
as they are spelled, so a sketch holds for any vocabulary.

Shingles point out sentences, but miss text that is broken into other sentences. So a model also
keeps a sample of its phrases, which take no notice of breaks. Those are of the model's own ids.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END, Vocabulary
from nextword.data.corpus.hashes import BLANK, Hashes, hash_phrases, hash_sentences
from nextword.data.text.units import Units
from nextword.data.text.word_table import WordTable
from nextword.store.results import Draft, Result

MAX_SHINGLES = 1 << 18
_PREFIX, _PHRASES = "sketch-", "phrases-"
# Neighbouring phrases share most of their words, so to keep all would tell little more.
_LEAST_PHRASE_STRIDE = 8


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
    array = _packed(stride, np.concatenate(samples))
    name = _PREFIX + hashlib.sha256(array.tobytes()).hexdigest()[:12]
    draft.save_array(name, array)
    return name


def save_phrases(text: Tokens, vocabulary: Vocabulary, sketch: str, draft: Draft) -> None:
    """Sample the phrases of the training text that the sketch of this name is of."""
    stride = max(-(-len(text) // MAX_SHINGLES), _LEAST_PHRASE_STRIDE)
    sample = hash_phrases(text.ids, Units(vocabulary).closes, stride).astype(np.uint32)
    draft.save_array(_PHRASES + sketch, _packed(stride, sample))


def known_phrases(model: Result, ids: Ids, skip: str | None) -> Iterator[NDArray[np.bool_]]:
    """For each text that `model` learnt but that of sketch `skip`: which sampled phrases it has."""
    closes = Units(model.vocabulary).closes
    for name in _names(model, _PHRASES):
        if name.removeprefix(_PHRASES) != skip:
            array = model.array(name)
            yield np.isin(hash_phrases(ids, closes, int(array[0])).astype(np.uint32), array[1:])


def _packed(stride: int, sample: NDArray[np.uint32]) -> NDArray[np.uint32]:
    kept = np.sort(sample)
    return np.concatenate([np.array([stride], np.uint32), kept[:1], kept[1:][np.diff(kept) > 0]])


def sketches(results: Iterable[Result]) -> dict[str, Sketch]:
    """The sketches of all that `results` have learnt from, by name."""
    arrays = {name: result.array(name) for result in results for name in _names(result)}
    return {name: Sketch(int(array[0]), array[1:]) for name, array in arrays.items()}


def inherit_sketches(parents: Iterable[Result], draft: Draft) -> None:
    """Give `draft` the sketches of the corpora, trees and models that it learns from."""
    for parent in parents:
        for name in _names(parent) + _names(parent, _PHRASES):
            draft.save_array(name, parent.array(name))


def _names(result: Result, prefix: str = _PREFIX) -> list[str]:
    return [name.removesuffix(".npy") for name in result.files if name.startswith(prefix)]
