"""An n-gram model's likeliest words, which `serial` chooses between."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.progress import progress
from nextword.base.tokens import Tokens
from nextword.base.vocabulary import Vocabulary
from nextword.ngram.model import NgramModel
from nextword.ngram.settings import Settings
from nextword.store.runtime import Runtime

_FOLDS = 4
# A fold is made of this many long stretches, so that its topics are new, like a test split's.
_STRETCHES = 8
# Candidates that are looked up, and scored, at once.
_BLOCK = 2**16


class Hits(NamedTuple):
    """The places of a text whose word is in its shortlist."""

    places: NDArray[np.int64]  # (examples,)
    words: NDArray[np.int32]  # (examples, size)
    scores: NDArray[np.floating]  # (examples, size): the n-gram's log-probabilities


def hits(model: NgramModel, text: Tokens, size: int) -> Iterator[Hits]:
    """The shortlists that hold the right word, a block of the text at a time."""
    step = max(1, _BLOCK // size)
    for start in range(0, len(text), step):
        words, scores = model.shortlists(text, size, slice(start, start + step))
        places = start + np.arange(len(words))
        hit = (words == text.ids[places, None]).any(1)
        if hit.any():
            yield Hits(places[hit], words[hit], scores[hit])


def held_out_hits(
    text: Tokens, vocabulary: Vocabulary, settings: Settings, size: int, most: int, runtime: Runtime
) -> Hits:
    """Hits in all of `text`, or in about `most` tokens of it, each from the other folds' counts.

    An n-gram model is far too sure of the text that it was counted on, and a network trained on
    such shortlists would learn to copy them.
    """
    from nextword.ngram.estimate import estimate

    folds = max(_FOLDS, -(-len(text) // most))
    sentences = Tokens.lines(text.ids).documents
    if len(sentences) < 3:
        raise NextwordError(
            "`serial` must hold sentences out of its counts: give it more sentences."
        )
    cuts = np.linspace(0, len(sentences) - 1, folds * _STRETCHES + 1).astype(np.int64)
    edges = sentences[np.unique(cuts)]
    stretches = np.split(text.ids, edges[1:-1])
    used = min(folds, round(folds * most / len(text)), len(stretches))
    found: list[Hits] = []
    with progress("shortlists", used, " folds") as bar:
        for fold in range(used):
            counted = np.concatenate([ids for i, ids in enumerate(stretches) if i % folds != fold])
            model = estimate(Tokens.document(counted), vocabulary, settings, runtime)
            for i in range(fold, len(stretches), folds):
                found += [
                    Hits(places + edges[i], words, scores.astype(np.float16))
                    for places, words, scores in hits(model, Tokens.lines(stretches[i]), size)
                ]
            bar.update()
    if not found:
        raise NextwordError(
            "No shortlist holds the right word, so `serial` has nothing to learn from: "
            "give it more sentences, or a longer 'shortlist'."
        )
    return Hits(*map(np.concatenate, zip(*found, strict=True)))
