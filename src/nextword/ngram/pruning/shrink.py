"""Pruning by relative entropy (Stolcke 1998), with what is left estimated afresh.

An n-gram is worth more once its neighbours have gone, so a model is halved a round at a time, and
refitted to the whole model's marginals after each.
"""

import math
from typing import NamedTuple

import numpy as np

from nextword.base.progress import progress
from nextword.ngram.editing.tree import Floats, Tree
from nextword.ngram.editing.unpacked import Unpacked
from nextword.ngram.model import NgramModel
from nextword.ngram.pruning.limit import Limit
from nextword.ngram.pruning.marginals import STEPS, Marginals, marginals_of
from nextword.ngram.pruning.refit import refit
from nextword.ngram.pruning.selection import Costs, select, subtree
from nextword.ngram.scratch import Scratch

# The last round starts from this many times the limit or more, since costs in bytes are estimates.
_MARGIN = 1.4
_LAST_SWEEPS = 3
# A file that is this share of the limit is near enough.
_NEAR = 0.998


class _Round(NamedTuple):
    tree: Tree
    probabilities: Floats
    marginals: Marginals

    def ranked(self, costs: Costs, scratch: Scratch) -> Floats:
        return refit(*self, 1, scratch).worth(costs, scratch)

    def cut(self, worth: Floats, costs: Costs, budget: int, scratch: Scratch) -> "_Round":
        tree, old = subtree(self.tree, select(self.tree, worth, costs, budget, scratch), scratch)
        ngrams, contexts = self.marginals
        marginals = scratch.take(ngrams, old), scratch.take(contexts, old[: tree.contexts])
        return _Round(tree, scratch.take(self.probabilities, old), Marginals(*marginals))


def shrink(model: Unpacked, limit: Limit, scratch: Scratch) -> NgramModel:
    """A model within `limit`, and as near to it as can be. It uses up `model`."""
    costs = limit.costs(model.tree, scratch)
    only_unigrams = model.tree.size == model.tree.starts[1]
    if (total := _sum(costs)) <= _MARGIN * limit.most or only_unigrams:
        whole = model.packed(limit.vocabulary, scratch)
        if (size := limit.measure(whole, scratch)) <= limit.most:
            return whole
        if only_unigrams:
            raise limit.too_small(size)
        del whole
    rounds = max(math.floor(math.log2(total / (_MARGIN * limit.most))), 0)
    with progress("Pruning", 100, "%") as bar:
        marginals = marginals_of(model, scratch, lambda: bar.update(48 // STEPS))
        now = _Round(model.tree, model.probabilities, marginals)
        del model, marginals
        for done in range(1, rounds + 1):
            now = now.cut(now.ranked(costs, scratch), costs, total >> done, scratch)
            costs = limit.costs(now.tree, scratch)
            bar.update(48 >> done)
        return _last_round(now, costs, limit, scratch)


def _last_round(now: _Round, costs: Costs, limit: Limit, scratch: Scratch) -> NgramModel:
    """Look for the budget whose model measures just within the limit."""
    worth, least = now.ranked(costs, scratch), _sum(costs[: now.tree.starts[1]])
    # The largest budget that is known to fit, and the smallest that is known not to.
    low, high, best = least - 1, _sum(costs) + 1, None
    budget = min(max(limit.most, least), high - 1)
    while True:
        fit = refit(*now.cut(worth, costs, budget, scratch), _LAST_SWEEPS, scratch)
        model = fit.model.packed(limit.vocabulary, scratch)
        if (size := limit.measure(model, scratch)) <= limit.most:
            low, best = budget, model
        else:
            high = budget
        if high - low <= 1 or _NEAR * limit.most <= size <= limit.most:
            break
        budget = int(budget * (1 + _NEAR) / 2 * limit.most / size)
        budget = budget if low < budget < high else (low + high) // 2
    if best is None:
        raise limit.too_small(size)
    return best


def _sum(costs: Costs) -> int:
    return int(costs.sum(dtype=np.int64))
