"""A sketch of training text: a sample of its shingles, by which other text can be known for it.

The hash of a shingle says whether it is sampled, so any text can be sampled alike, and the share
of its sample that the sketch holds estimates its overlap (Broder 1997). The shingles are of words
as they are spelled, so a sketch holds for any vocabulary.
"""

import hashlib
import shutil
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nextword.data.corpus.hashes import BLANK, Hashes
from nextword.data.corpus.layout import TRAIN, Layout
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


def save_sketch(layout: Layout, draft: Draft) -> None:
    """Sketch the training split. The file is named by its content, so each corpus has its own."""
    stride = -(-2 * layout.size(layout.sentence_edges, TRAIN) // MAX_SHINGLES)
    samples = []
    for start, shingles in layout.shards.chunks("shingles"):
        training = layout.spread(layout.sentence_edges, start, start + len(shingles)) == TRAIN
        samples.append(shingles[_sampled(shingles, stride) & training[:, None]].astype(np.uint32))
    kept = np.sort(np.concatenate(samples))
    array = np.concatenate([np.array([stride], np.uint32), kept[:1], kept[1:][np.diff(kept) > 0]])
    draft.details["sketch"] = _PREFIX + hashlib.sha256(array.tobytes()).hexdigest()[:12]
    draft.save_array(draft.details["sketch"], array)


def sketches(results: Iterable[Result]) -> dict[str, Sketch]:
    """The sketches of all that `results` have learnt from, by name."""
    arrays = {name: result.array(name) for result in results for name in _names(result)}
    return {name: Sketch(int(array[0]), array[1:]) for name, array in arrays.items()}


def inherit_sketches(parents: Iterable[Result], draft: Draft) -> None:
    """Give `draft` the sketches of the corpora, trees and models that it learns from."""
    for parent in parents:
        for name in _names(parent):
            shutil.copyfile(parent.path / f"{name}.npy", draft.path / f"{name}.npy")


def _names(result: Result) -> list[str]:
    return [name.removesuffix(".npy") for name in result.files if name.startswith(_PREFIX)]
