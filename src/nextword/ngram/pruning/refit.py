"""The back-off model on a given tree that is nearest to another model, in relative entropy.

That is the one under which the other's text is likeliest (Suresh et al. 2021), so an n-gram's
probability is how often it predicts its word, over how often it has the chance to:

    p(w | h) = flow(hw) / (reach(h) - blocked(hw))

Flows follow from the marginals. The chances depend on the back-off weights, and so on the
probabilities: each sweep is a step of minorisation-maximisation, as in Hunter 2004.
"""

import math
from typing import NamedTuple

import numpy as np

from nextword.base.kernels import kernel
from nextword.ngram.backoff import prefetch
from nextword.ngram.editing.tree import AHEAD, ROOT, Floats, Tree, each
from nextword.ngram.editing.unpacked import ROUNDING, Unpacked
from nextword.ngram.pruning.marginals import Doubles, Marginals
from nextword.ngram.pruning.selection import Costs, raise_to_dependants
from nextword.ngram.scratch import Scratch, blocks

# A difference of marginals that is a smaller share of them than this is rounding.
_NOISE = 1e-6
# A context that no text reaches keeps its probabilities, as if it had been reached this often.
_NEVER = 1e-25


class Fit(NamedTuple):
    """`totals` are the n-grams' marginals. `spare` is how often each context backs off, and
    `passed` is that before any word is ruled out."""

    model: Unpacked
    totals: Floats
    flows: Floats
    spare: Floats
    passed: Floats

    def worth(self, costs: Costs, scratch: Scratch) -> Floats:
        """For each n-gram, the relative entropy that its removal would add, over its cost."""
        tree = self.model.tree
        losses = scratch.zeros(tree.size, np.float32)
        arrays = tree, self.model.probabilities, *self[1:], losses
        for n in range(2, tree.order + 1):
            each(lambda run: _losses(*arrays, run.start, run.stop), tree.families(n), scratch)
        for block in blocks(0, tree.size):
            losses[block] = np.fmax(losses[block] / costs[block], 0)
        raise_to_dependants(tree, losses)
        return losses


def refit(
    tree: Tree, probabilities: Floats, marginals: Marginals, sweeps: int, scratch: Scratch
) -> Fit:
    """Improve `probabilities`, in place."""
    flows = scratch.zeros(tree.size, np.float32)
    states, spare, passed = (scratch.zeros(tree.contexts + 1, np.float32) for _ in range(3))
    reach, blocked = (scratch.zeros(tree.contexts + 1, np.float64) for _ in range(2))
    _less_extensions(tree, marginals.ngrams, blocked, flows)
    _less_extensions(tree, marginals.contexts[: tree.contexts], blocked, states)
    _spare(tree, *marginals, spare)
    for _ in range(sweeps):
        reach[:], blocked[:] = states, 0
        _sweep(tree, flows, spare, reach, blocked, probabilities, passed)
    del reach, blocked
    model = Unpacked.normalised(tree, probabilities, scratch)
    return Fit(model, marginals.ngrams, flows, spare, passed)


@kernel
def _less_extensions(tree: Tree, totals: Floats, longer: Doubles, own: Floats) -> None:
    """Each n-gram's total, less those of the n-grams that it is the suffix of."""
    longer[:], size = 0, len(totals)
    for x in range(size - 1, -1, -1):
        prefetch(longer, tree.suffixes[max(x - AHEAD, 0)])
        rest = totals[x] - longer[x] if x < len(longer) - 1 else totals[x]
        own[x] = max(rest, _NOISE * totals[x])
        longer[tree.suffixes[x]] += totals[x]


@kernel
def _spare(tree: Tree, ngrams: Floats, contexts: Floats, spare: Floats) -> None:
    for h in range(tree.starts[-2]):
        rest = np.float64(contexts[h])
        for x in range(tree.children[h], tree.children[h + 1]):
            rest -= ngrams[x]
        spare[h] = max(rest, _NOISE * contexts[h])


@kernel
def _sweep(
    tree: Tree,
    flows: Floats,
    spare: Floats,
    reach: Doubles,
    blocked: Doubles,
    probabilities: Floats,
    passed: Floats,
) -> None:
    """From the longest contexts down. `reach` begins as the states."""
    starts, _, children, suffixes = tree
    for h in range(starts[-2] - 1, ROOT - 1, -1):
        first, stop = (children[h], children[h + 1]) if h != ROOT else (0, starts[1] - 1)
        total = kept = 0.0
        for x in range(stop - 1, first - 1, -1):
            chances = max(reach[h] - blocked[min(x, starts[-2])], _NOISE * reach[h]) + _NEVER
            kept += probabilities[x]
            probabilities[x] = (flows[x] + _NEVER * probabilities[x]) / chances
            total += probabilities[x]
        if h != ROOT:
            total += (spare[h] + _NEVER * max(1 - kept, ROUNDING)) / (reach[h] + _NEVER)
        left = 1.0
        for x in range(stop - 1, first - 1, -1):
            probabilities[x] /= total
            if h != ROOT:
                prefetch(probabilities, suffixes[max(x - AHEAD, 0)])
                prefetch(blocked, suffixes[max(x - AHEAD, 0)])
                left -= probabilities[suffixes[x]]
        if h != ROOT:
            prefetch(reach, suffixes[max(h - AHEAD, 0)])
            passed[h] = spare[h] / max(left, ROUNDING)
            reach[suffixes[h]] += passed[h]
            for x in range(first, stop):
                blocked[suffixes[x]] += passed[h]


@kernel
def _losses(
    tree: Tree,
    probabilities: Floats,
    totals: Floats,
    flows: Floats,
    spare: Floats,
    passed: Floats,
    losses: Floats,
    start: int,
    stop: int,
) -> None:
    """The suffix would take over the n-gram's flow and its chances, and the context would back off
    more. An n-gram goes only after those that end with it, so its flow is by then its total."""
    _, _, children, suffixes = tree
    last = children[stop] - 1
    for h in range(start, stop):
        for x in range(children[h], children[h + 1]):
            prefetch(probabilities, suffixes[min(x + AHEAD, last)])
            prefetch(flows, suffixes[min(x + AHEAD, last)])
            flow, lower = np.float64(totals[x]), np.float64(flows[suffixes[x]])
            if min(flow, lower, spare[h]) > _NEVER:
                chances = lower / probabilities[suffixes[x]]
                pooled = (flow + lower) / (passed[h] + chances)
                expected = passed[h] * pooled
                scale = (spare[h] + flow) / (spare[h] + expected)
                losses[x] = (
                    flow * math.log(flow / expected)
                    - (spare[h] + flow) * math.log(scale)
                    + lower * (math.log(lower / (chances * pooled)) - 1)
                    + chances * pooled
                )
