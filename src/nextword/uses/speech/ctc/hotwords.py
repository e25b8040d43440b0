"""Favouring names and phrases, with an automaton that finds them (Aho and Corasick 1975).

Each letter of a phrase earns a bonus. It is paid as the letter is written, which keeps the phrase
in the beam, and is taken back if the phrase is not finished.
"""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.kernels import Integer, kernel
from nextword.data.sources.files import open_text
from nextword.uses.speech.ctc.alphabet import SPACE, splits_words
from nextword.uses.speech.ctc.automaton import at, inner_kernel
from nextword.uses.speech.ctc.prefix_tree import (
    OUTSIDE,
    ROOT,
    Ints,
    PrefixTree,
    child,
    code_points,
    prefix_tree,
)
from nextword.uses.speech.nbest import tidy

# What a letter earns. Among n phrases, about ln n letters of one will fit by chance.
_BY_CHANCE, _BEYOND_CHANCE = 1.25, 2.0


def read_hotwords(given: Path | Iterable[str], encoding: str | None = None) -> list[str]:
    """Names and phrases, or a file in which line ends, tabs, commas or semicolons part them."""
    if isinstance(given, Path):
        with open_text(given, encoding=encoding) as file:
            return read_hotwords(re.split("[\n\t,;]", file.read()))
    phrases = list(given)
    if not all(isinstance(phrase, str) for phrase in phrases):
        raise NextwordError("Hotwords are strings: a name or a phrase each.")
    return [phrase for phrase in map(tidy, phrases) if phrase]


class Hotwords(NamedTuple):
    """A state is the longest beginning of a phrase that a text ends with."""

    tree: PrefixTree
    # The next longest.
    links: Ints
    # What is paid on arriving at a state, and how much of that is taken back on leaving it.
    payments: NDArray[np.float64]
    loans: NDArray[np.float64]

    @classmethod
    def of(cls, phrases: Sequence[str], extra: float) -> "Hotwords":
        """`phrases` are in the model's letters, each of which earns `extra` besides its bonus."""
        lines = "".join(f"{_edge(text[0])}{text}{_edge(text[-1])}\n" for text in phrases)
        tree, ends = prefix_tree(code_points(lines))
        size = len(tree.letters)
        hotwords = cls(tree, np.zeros(size, np.int32), np.zeros(size), np.zeros(size))
        lengths = np.arange(max(map(len, phrases), default=0) + 1)
        beyond = (lengths - math.log(max(len({*phrases}), 1))).clip(0, 1)
        bonuses = extra + _BY_CHANCE + (_BEYOND_CHANCE - _BY_CHANCE) * beyond
        _link(hotwords, np.isin(np.arange(size), ends), bonuses)
        return hotwords


def _edge(character: str) -> str:
    return "" if splits_words(character) else " "


@kernel
def _link(hotwords: Hotwords, is_phrase: NDArray[np.bool_], bonuses: NDArray[np.float64]) -> None:
    """The nth letter of a phrase earns `bonuses[n]`."""
    tree, links, payments, loans = hotwords
    lengths = np.zeros(len(links), np.int64)
    for node in range(1, len(links)):
        parent, letter = tree.parents[node], tree.letters[node]
        links[node] = link = ROOT if parent == ROOT else follow(hotwords, links[parent], letter)
        lengths[node] = lengths[parent] + (letter != SPACE)
        earned = loans[parent] + bonuses[lengths[node]] * (letter != SPACE)
        loans[node] = 0 if is_phrase[node] else earned
        kept = max(earned - loans[node], payments[link] - loans[link])
        payments[node] = kept + loans[node]


@inner_kernel
def follow(hotwords: Hotwords, state: Integer, letter: Integer) -> Integer:
    while True:
        after = child(hotwords.tree, state, letter)
        if after != OUTSIDE or state == ROOT:
            return max(after, ROOT)
        state = hotwords.links[at(state)]
