"""A tree of the prefixes of some strings, in arrays that a kernel can walk."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.kernels import Integer
from nextword.ngram.backoff import search
from nextword.ngram.trie import ABSENT
from nextword.uses.speech.ctc.automaton import at, inner_kernel

Ints = NDArray[np.int32]
ROOT, OUTSIDE = 0, ABSENT
_LETTER_BITS = 21


class PrefixTree(NamedTuple):
    """Nodes are numbered by depth, parent and letter. Those of node n begin at `children[n]`."""

    letters: Ints
    parents: Ints
    children: Ints


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def prefix_tree(lines: Ints) -> tuple[PrefixTree, Ints]:
    """The tree of some closed lines of code points, and the node of each line."""
    stops = np.flatnonzero(lines == ord("\n"))
    places = np.append(0, stops + 1)[:-1]
    nodes, unfinished = np.zeros(len(stops), np.int64), np.flatnonzero(places < stops)
    levels, size = [np.array([OUTSIDE << _LETTER_BITS])], 1
    while len(unfinished):
        edges = nodes[unfinished] << _LETTER_BITS | lines[places[unfinished]]
        level, ranks = np.unique(edges, return_inverse=True)
        nodes[unfinished] = size + ranks
        levels.append(level)
        size += len(level)
        places[unfinished] += 1
        unfinished = unfinished[places[unfinished] < stops[unfinished]]
    parents, letters = np.divmod(np.concatenate(levels), 1 << _LETTER_BITS)
    children = np.cumsum(np.bincount(parents + 1, minlength=size + 1))
    columns = (column.astype(np.int32) for column in (letters, parents, children))
    return PrefixTree(*columns), nodes.astype(np.int32)


@inner_kernel
def child(tree: PrefixTree, node: Integer, letter: Integer) -> Integer:
    first, stop = np.int64(tree.children[at(node)]), np.int64(tree.children[at(node + 1)])
    return search(tree.letters, -1, first, stop, letter)
