"""How often a model's own text has each n-gram.

Stolcke takes a context's frequency to be the product of its words' probabilities. The lower orders
of a Kneser-Ney model are not frequencies, so that goes wrong (Chelba et al. 2010). Here the model
is run as a Markov chain to its steady state instead, as in Roark, Allauzen and Riley 2013.

A text's *state* is the longest context that it ends with. To predict a word, a state *reaches* the
suffixes that it backs off through, but for the words that a longer context has *blocked*.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.vocabulary import END
from nextword.ngram.backoff import prefetch
from nextword.ngram.editing.tree import AHEAD, ROOT, Floats, Tree
from nextword.ngram.editing.unpacked import Unpacked
from nextword.ngram.scratch import Scratch

Doubles = NDArray[np.float64]
STEPS = 6


class Marginals(NamedTuple):
    """The share of a text's tokens that end each n-gram, and that come after each context.

    They hold for any model that has fewer of the n-grams.
    """

    ngrams: Floats
    contexts: Floats


def marginals_of(model: Unpacked, scratch: Scratch, done: Callable[[], None]) -> Marginals:
    """`done` is called after each of `STEPS`."""
    tree = model.tree
    # The last row of each is the empty context's.
    states, following, blocked = (scratch.zeros(tree.contexts + 1, np.float64) for _ in range(3))
    flows = scratch.zeros(tree.size, np.float32)
    _guess_states(*model, states)
    for step in range(STEPS):
        if step:
            states, following = following, states
        following[:], blocked[:] = states, 0
        _flow(*model, following, blocked, flows)
        if step < STEPS - 1:
            _arrive(tree, flows, following)
        done()
    del blocked
    following[:-1] = flows[: tree.contexts]
    _add_to_suffixes(tree, flows, following)
    _add_to_suffixes(tree, flows[:0], states)
    flows[: tree.contexts] = following[:-1]
    contexts = scratch.zeros(len(states), np.float32)
    contexts[:] = states
    return Marginals(flows, contexts)


@kernel
def _guess_states(tree: Tree, probabilities: Floats, backoffs: Floats, states: Doubles) -> None:
    """By the chain rule, less what longer contexts take."""
    starts, words, children, suffixes = tree
    states[: starts[1]] = probabilities[: starts[1]]
    states[END], states[starts[1] - 1] = 0, probabilities[END]
    for h in range(starts[-3]):
        for x in range(children[h], children[h + 1]):
            states[x] = states[h] * probabilities[x] * (words[x] != END)
    for x in range(starts[1], starts[-2]):
        states[suffixes[x]] = max(states[suffixes[x]] - states[x], 0)
    states /= states.sum()


@kernel
def _flow(
    tree: Tree,
    probabilities: Floats,
    backoffs: Floats,
    reach: Doubles,
    blocked: Doubles,
    flows: Floats,
) -> None:
    """The share of tokens that each n-gram itself predicts. `reach` begins as the states."""
    starts, _, children, suffixes = tree
    for h in range(starts[-2] - 1, -1, -1):
        prefetch(reach, suffixes[max(h - AHEAD, 0)])
        passed = reach[h] * backoffs[h]
        reach[suffixes[h]] += passed
        for x in range(children[h + 1] - 1, children[h] - 1, -1):
            prefetch(blocked, suffixes[max(x - AHEAD, 0)])
            flows[x] = probabilities[x] * max(reach[h] - blocked[min(x, starts[-2])], 0)
            blocked[suffixes[x]] += passed
    for x in range(starts[1]):
        flows[x] = probabilities[x] * max(reach[ROOT] - blocked[x], 0)


@kernel
def _arrive(tree: Tree, flows: Floats, states: Doubles) -> None:
    """The states after one more token."""
    starts, words, _, suffixes = tree
    states[:-1], states[ROOT], ended = flows[: starts[-2]], 0, 0.0
    for x in range(starts[-2], starts[-1]):
        prefetch(states, suffixes[min(x + AHEAD, starts[-1] - 1)])
        states[suffixes[x]] += flows[x]
    for h in range(starts[-2]):
        if words[h] == END:
            ended += states[h]
            states[h] = 0
    states[starts[1] - 1] = ended


@kernel
def _add_to_suffixes(tree: Tree, longest: Floats, totals: Doubles) -> None:
    """Add each context's total to its suffix's, after those of the `longest` n-grams, if given."""
    starts, _, _, suffixes = tree
    for x in range(max(len(longest), starts[-2]) - 1, -1, -1):
        prefetch(totals, suffixes[max(x - AHEAD, 0)])
        totals[suffixes[x]] += totals[x] if x < starts[-2] else longest[x]
