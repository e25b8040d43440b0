"""Limiting a model to some of its words. The others become `<unk>`."""

import numpy as np

from nextword.base.kernels import kernel
from nextword.base.vocabulary import UNKNOWN
from nextword.ngram.editing.tree import ROOT, Floats, Tree
from nextword.ngram.editing.unpacked import Unpacked
from nextword.ngram.pruning.selection import Flags, subtree
from nextword.ngram.scratch import Scratch


def with_only(model: Unpacked, words: Flags, scratch: Scratch) -> Unpacked:
    """`words` says which of the vocabulary stay. It uses up `model`."""
    tree = model.tree
    kept = scratch.zeros(tree.size, np.bool_)
    kept[: len(words) + 1] = np.append(words, True)
    _give_to_unknown(*model, kept, scratch.zeros(tree.contexts + 1, np.float32))
    smaller, old = subtree(tree, kept, scratch)
    return Unpacked.normalised(smaller, scratch.take(model.probabilities, old), scratch)


@kernel
def _give_to_unknown(
    tree: Tree, probabilities: Floats, backoffs: Floats, kept: Flags, lost: Floats
) -> None:
    """Fill in `kept` past the unigrams, and `lost`: the probability of the dropped words after
    each context. That is added to the context's `<unk>`, or else left to its back-off."""
    starts, words, children, suffixes = tree
    lost[ROOT] = (probabilities[: starts[1]] * (1.0 - kept[: starts[1]])).sum()
    probabilities[UNKNOWN] += lost[ROOT]
    for h in range(starts[-2]):
        own, lower = 0.0, np.float64(lost[suffixes[h]])
        for x in range(children[h], children[h + 1]):
            kept[x] = kept[h] and kept[words[x]]
            if kept[h] and not kept[x]:
                own += probabilities[x]
                lower -= probabilities[suffixes[x]]
        lost[h] = own + backoffs[h] * max(lower, 0)
        if children[h] < children[h + 1] and words[children[h]] == UNKNOWN:
            probabilities[children[h]] += lost[h]
