"""A word's rivals: the likelier words, which a keyboard offers before it.

A rival's reach is the number of bytes, in whole characters, that it begins with as the word does.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from nextword.base.kernels import kernel
from nextword.base.models import LanguageModel, State
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END
from nextword.data.text.units import BYTES, Units
from nextword.uses.keyboard.lexicon import has_letter

SUGGESTIONS = 3
Numbers = NDArray[np.int64]
Chances = NDArray[np.float64]
# Strings end to end, and where each starts.
Pool = tuple[NDArray[np.uint8], Numbers]
# For each word, a step extends at most so many beginnings, and no rival has more steps.
_WIDTH, _MOST_STEPS = 10, 64
# So many of a word's closing units are tried in a step, and so many of its others.
_TRIED = 24
# Bulk scores and steps differ by rounding. A rival that comes so close counts as likelier.
_TIE = 1 - 1e-4
# The reach of a beginning that the word shares whole, and that may so reach any further.
_ANY = 1 << 30
_FIRST_PIECE = BYTES.stop


class Targets(NamedTuple):
    """Words, each with its first unit and its probability."""

    words: list[str]
    first_units: Ids
    chances: Chances


class _Beginning(NamedTuple):
    target: int
    path: tuple[int, ...]
    text: bytes
    chance: float
    reach: int


class Rivals:
    def __init__(self, model: LanguageModel) -> None:
        self.model, self.units = model, Units(model.vocabulary)
        units, is_open = self.units, model.vocabulary.is_open
        self._spellings = _pool(units.spellings)
        # The units that are words to offer, all by themselves.
        self._whole = units.closes & np.array(
            [has_letter(spelling.decode(errors="replace")) for spelling in units.spellings]
        )
        for unit in np.flatnonzero(self._whole) if is_open else ():
            self._whole[unit] = units.is_usual([int(unit)])

    def letters_needed(self, state: State, targets: Targets) -> list[int]:
        """How many letters of each word are typed before it is offered; all, if it never is."""
        spelt = [word.encode() for word in targets.words]
        pool, chances = _pool(spelt), np.ascontiguousarray(self.model.distribution(state))
        alone, rows = self.units.closes[targets.first_units], np.arange(len(spelt))
        floors = np.where(alone, chances[rows, targets.first_units], _TIE * targets.chances)
        own = np.where(alone, targets.first_units, -1).astype(np.int64)
        reaches = _whole_rivals(chances, floors, own, self._whole, self._spellings, pool)
        needed = [0] * len(spelt)
        if self.model.vocabulary.is_open:
            self._spell_rivals(state, chances, floors, spelt, reaches)
            needed = [self._fewest_letters(word) for word in targets.words]
        for row, (word, reach) in enumerate(zip(spelt, reaches[:, -1].tolist(), strict=True)):
            needed[row] = max(needed[row], len(word[:reach].decode()) + 1 if reach >= 0 else 0)
        return [min(n, len(word)) for n, word in zip(needed, targets.words, strict=True)]

    def _spell_rivals(
        self, state: State, chances: Chances, floors: Chances, spelt: list[bytes], reaches: Numbers
    ) -> None:
        """Raise `reaches` by the rivals of several units. A step adds a unit to them all."""
        units, pool = self.units, _pool(spelt)
        beginnings = [_Beginning(target, (), b"", 1.0, _ANY) for target in range(len(spelt))]
        for _ in range(_MOST_STEPS):
            longer: list[tuple[int, _Beginning]] = []
            listed = self._next_units(beginnings, chances, floors, reaches, pool)
            for target, branches in groupby(listed, itemgetter(0)):
                best, room = reaches[target].tolist(), _WIDTH
                for _, row, unit, reach, chance in branches:
                    if reach <= best[-1] or not room:
                        continue
                    path = (*beginnings[row].path, unit)
                    text = beginnings[row].text + units.spellings[unit]
                    if (text == spelt[target] and units.closes[unit]) or not units.is_usual(path):
                        continue
                    if not units.closes[unit]:
                        longer.append((row, _Beginning(target, path, text, chance, reach)))
                        room -= 1
                    elif has_letter(text.decode(errors="replace")):
                        best = sorted([*best, reach], reverse=True)[:SUGGESTIONS]
                reaches[target] = best
            if not longer:
                return
            beginnings = [beginning for _, beginning in longer]
            last = np.array([beginning.path[-1] for beginning in beginnings], np.int32)
            state = self.model.after(state[np.array([row for row, _ in longer])], last)
            chances = np.ascontiguousarray(self.model.distribution(state))

    def _next_units(
        self,
        beginnings: list[_Beginning],
        chances: Chances,
        floors: Chances,
        reaches: Numbers,
        words: Pool,
    ) -> Iterator[tuple[int, int, int, int, float]]:
        """The word, row, unit, reach and chance of each branch that may matter.

        A word's closing units come first, and of each sort those that reach furthest.
        """
        owners, paths, texts, shares, known = zip(*beginnings, strict=True)
        owner, share, closes = np.array(owners), np.array(shares), self.units.closes
        table = np.column_stack([owner, known, list(map(len, texts)), reaches[owner, -1]])
        # The closing units of the first step are whole rivals, which are counted already.
        wanted = ~closes | bool(paths[0])
        rows, units, reach = _branches(
            chances, floors[owner] / share, table, wanted, closes, self._spellings, words
        )
        chance, sorts = chances[rows, units] * share[rows], 2 * owner[rows] + ~closes[units]
        order = np.lexsort((-chance, -reach, sorts))
        ranks = np.arange(len(order)) - np.searchsorted(sorts[order], sorts[order])
        columns = owner[rows], rows, units, reach, chance
        return zip(*(column[order[ranks < _TRIED]].tolist() for column in columns), strict=True)

    def _fewest_letters(self, word: str) -> int:
        """A character that has no unit is never offered, so the last such must be typed."""
        if not self.units.may_be_word(word):
            return len(word)
        known = self.model.vocabulary.ids
        return max((at + 1 for at, letter in enumerate(word) if letter not in known), default=0)


def _pool(strings: Sequence[bytes]) -> Pool:
    return np.frombuffer(bytearray().join(strings), np.uint8), np.cumsum([0, *map(len, strings)])


@njit(inline="always")
def _reach(spellings: Pool, unit: int, words: Pool, word: int, done: int) -> tuple[int, bool]:
    """Of a unit that follows `done` bytes of a word; and whether the word has all of it."""
    first, size = spellings[1][unit], spellings[1][unit + 1] - spellings[1][unit]
    start, stop = words[1][word], words[1][word + 1]
    at = start + done
    while at < min(stop, start + done + size):
        if words[0][at] != spellings[0][first + at - start - done]:
            break
        at += 1
    whole = at == start + done + size
    while at < stop and words[0][at] & 0xC0 == 0x80:  # within a character
        at -= 1
    return at - start, whole


@kernel
def _whole_rivals(
    chances: Chances,
    floors: Chances,
    own: Numbers,
    whole: NDArray[np.bool_],
    spellings: Pool,
    words: Pool,
) -> Numbers:
    """The longest reaches among rivals of one unit, or -1. Ties go to the lower id."""
    reaches = np.full((len(chances), SUGGESTIONS), -1, np.int64)
    for row in range(len(chances)):
        best, floor = reaches[row], floors[row]
        for unit in range(len(whole)):
            chance = chances[row, unit]
            if chance >= floor and whole[unit] and (chance > floor or unit < own[row]):
                reach = _reach(spellings, unit, words, row, 0)[0]
                for place in range(SUGGESTIONS):
                    if reach > best[place]:
                        best[place], reach = reach, best[place]
    return reaches


@kernel
def _branches(
    chances: Chances,
    floors: Chances,
    beginnings: Numbers,
    wanted: NDArray[np.bool_],
    closes: NDArray[np.bool_],
    spellings: Pool,
    words: Pool,
) -> Numbers:
    """The row, unit and reach of each next unit that is likely enough and reaches far enough.

    A row of `beginnings` has its word, its reach, its bytes, and the reach to be passed.
    """
    found, count = np.empty((3, chances.size), np.int64), 0
    for row in range(len(chances)):
        word, known, done, least = beginnings[row]
        for unit in range(END + 1, len(closes)):
            if chances[row, unit] <= floors[row] or not wanted[unit]:
                continue
            reach, whole = known, False
            if known == _ANY:
                reach, whole = _reach(spellings, unit, words, word, done)
            if whole and not closes[unit]:
                reach = _ANY
            if reach > least and (unit >= _FIRST_PIECE or whole):
                found[0, count], found[1, count], found[2, count] = row, unit, reach
                count += 1
    return found[:, :count].copy()
