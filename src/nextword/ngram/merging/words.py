"""The vocabulary of a merged model, and what each member says of the words that it lacks.

To a member those words are all `<unk>`. So its probability of `<unk>` is shared out among them and
the words that no member knows, and it still sums to 1. That holds whether its `<unk>` is the class
of all rare words, as ours is, or one word's floor, as lmplz's is: a floor leaves little to share.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nextword.base.vocabulary import END, UNKNOWN, Vocabulary
from nextword.ngram.editing.tree import Floats, Nodes
from nextword.ngram.editing.unpacked import power
from nextword.ngram.model import NgramModel

# `<unk>` keeps at least this much of its probability, for the words that no member knows.
_LEAST_KEPT = 0.1


class Translation(NamedTuple):
    """Between a member's ids and the union's, both with `<s>` last."""

    to_union: Nodes
    to_member: Nodes
    # For each word of the union, its share of the member's word: under 1 if that is `<unk>`.
    shares: Floats


def union_of(vocabularies: Sequence[Vocabulary]) -> Vocabulary:
    """The largest, whose rare words then stay last or nearly so, and what the others add."""
    ordered = sorted(vocabularies, key=len, reverse=True)
    if ordered[0].is_open:
        return ordered[0]
    return Vocabulary.of({word: None for vocabulary in ordered for word in vocabulary.words})


def translations(members: Sequence[NgramModel], union: Vocabulary) -> list[Translation]:
    places = [np.append(union.encode(m.vocabulary.words), np.int32(len(union))) for m in members]
    unigrams = [power(m.trie.log10_probabilities[: len(m.vocabulary)]) for m in members]
    likeliest = np.zeros(len(union) + 1, np.float32)
    for ids, own in zip(places, unigrams, strict=True):
        likeliest[ids[:-1]] = np.maximum(likeliest[ids[:-1]], own)

    found = []
    for ids, own in zip(places, unigrams, strict=True):
        to_member = np.full(len(union) + 1, UNKNOWN, np.int32)
        to_member[ids] = np.arange(len(ids))
        lacked = to_member == UNKNOWN
        # A word that the member lacks was no commoner in its text than the rare words that it has.
        rare = np.quantile(own[END:], 0.25)
        claims = np.minimum(likeliest, rare, dtype=np.float64) * lacked
        claims[UNKNOWN] = 0
        claims[UNKNOWN] = max(own[UNKNOWN], claims.sum() * _LEAST_KEPT / (1 - _LEAST_KEPT))
        shares = np.where(lacked, claims / claims.sum(), 1).astype(np.float32)
        found.append(Translation(ids, to_member, shares))
    return found
