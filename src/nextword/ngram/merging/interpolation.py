"""Static interpolation, as in SRILM's `-mix-lm`.

The merged model has every n-gram of every member, with the weighted sum of the members'
probabilities of it. Its back-off weights then make each context sum to 1.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from nextword.base.progress import progress
from nextword.base.vocabulary import Vocabulary
from nextword.ngram.editing.tree import Floats, Tree, each
from nextword.ngram.editing.unpacked import Unpacked
from nextword.ngram.merging.union import Member, unite
from nextword.ngram.merging.weights import HeldOut, Weights, fit_weights
from nextword.ngram.merging.words import translations
from nextword.ngram.model import NgramModel
from nextword.ngram.scratch import Scratch


def interpolate(
    models: Sequence[NgramModel],
    vocabulary: Vocabulary,
    given: HeldOut | list[float],
    scratch: Scratch,
) -> tuple[Unpacked, list[float]]:
    """With weights that are `given`, or fitted on a text. Also gives each member's mean weight."""
    total = sum(sum(model.sizes[1:]) for model in models)
    with progress("Merging", total * 3 // 2, " n-grams") as bar:
        tree, members = unite(models, translations(models, vocabulary), scratch, bar.update)
        if isinstance(given, HeldOut):
            weights, means = fit_weights(tree, members, given)
        else:
            weights, means = Weights.constant(given, tree.order), given
        # The first member's probabilities are overwritten, once they have been used.
        mixed, size = members[0].probabilities, tree.starts[1]
        unigrams = np.stack([member.probabilities[:size] for member in members])
        mixed[:size] = (weights.at(1, members, slice(0)) * unigrams).sum(axis=0)
        for n in range(2, tree.order + 1):
            each(partial(_mix, tree, members, weights, n, mixed), tree.families(n), scratch)
            bar.update(int(tree.starts[n] - tree.starts[n - 1]) // 2)
    del members
    return Unpacked.normalised(tree, mixed, scratch), [round(mean, 4) for mean in means]


def _mix(
    tree: Tree, members: Sequence[Member], weights: Weights, n: int, mixed: Floats, contexts: slice
) -> None:
    children, counts = tree.children_of(contexts)
    rows = np.broadcast_to(weights.at(n, members, contexts), (len(members), len(counts)))
    pairs = zip(rows, members, strict=True)
    mixed[children] = sum(np.repeat(row, counts) * m.probabilities[children] for row, m in pairs)
