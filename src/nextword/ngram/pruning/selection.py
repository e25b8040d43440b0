"""Keeping the n-grams that are worth most, with their contexts and suffixes."""

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.ngram.backoff import prefetch
from nextword.ngram.editing.tree import AHEAD, ROOT, Floats, Nodes, Tree
from nextword.ngram.scratch import Scratch

Flags = NDArray[np.bool_]
Costs = NDArray[np.uint16]


def select(tree: Tree, worth: Floats, costs: Costs, budget: int, scratch: Scratch) -> Flags:
    """Every unigram, and the others of most `worth`, while all their `costs` are in `budget`."""
    first, kept = tree.starts[1], scratch.zeros(tree.size, np.bool_)
    kept[:first] = True
    left = max(budget - int(costs[:first].sum()), 0)
    _keep_largest(worth[first:].view(np.int32), costs[first:], left, kept[first:])
    return kept


def subtree(tree: Tree, kept: Flags, scratch: Scratch) -> tuple[Tree, Nodes]:
    """The tree of the `kept` n-grams, with its words numbered afresh, and their old numbers."""
    starts = np.cumsum([0, *map(np.count_nonzero, np.split(kept, tree.starts[1:-1]))])
    words, suffixes, old = (scratch.zeros(int(starts[-1]), np.int32) for _ in range(3))
    smaller = Tree(starts, words, scratch.zeros(int(starts[-2]) + 1, np.int32), suffixes)
    _copy(tree, kept, scratch.zeros(tree.size + 1, np.int32), smaller, old)
    return smaller, old


@kernel
def raise_to_dependants(tree: Tree, worth: Floats) -> None:
    """An n-gram is worth as much as any that needs it."""
    starts, _, children, suffixes = tree
    for h in range(starts[-2] - 1, starts[1] - 1, -1):
        for x in range(children[h + 1] - 1, children[h] - 1, -1):
            prefetch(worth, suffixes[max(x - AHEAD, 0)])
            worth[h] = max(worth[h], worth[x])
            worth[suffixes[x]] = max(worth[suffixes[x]], worth[x])


@kernel
def _keep_largest(keys: Nodes, costs: Costs, budget: int, kept: Flags) -> None:
    """Find the threshold 16 bits at a time. Ties go to the earlier, and so to the shorter."""
    threshold = 0
    for shift in (16, 0):
        totals = np.zeros(1 << 16, np.int64)
        for i, key in enumerate(keys):
            if key >> shift >> 16 == threshold:
                totals[key >> shift & 0xFFFF] += costs[i]
        digit = 0xFFFF
        while digit and totals[digit] <= budget:
            budget -= totals[digit]
            digit -= 1
        threshold = threshold << 16 | digit
    for i, key in enumerate(keys):
        budget -= costs[i] * (key == threshold)
        kept[i] = key > threshold or (key == threshold and budget >= 0)


@kernel
def _copy(tree: Tree, kept: Flags, numbers: Nodes, smaller: Tree, old: Nodes) -> None:
    size = 0
    for x in range(len(kept)):
        numbers[x] = size
        if kept[x]:
            old[size] = x
            size += 1
    numbers[len(kept)] = size
    for y, x in enumerate(old):
        prefetch(numbers, tree.suffixes[old[min(y + AHEAD, size - 1)]])
        smaller.words[y] = numbers[tree.words[x]]
        smaller.suffixes[y] = ROOT if tree.suffixes[x] == ROOT else numbers[tree.suffixes[x]]
        if y < smaller.starts[-2]:
            smaller.children[y] = numbers[tree.children[x]]
    smaller.children[-1] = size
