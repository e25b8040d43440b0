"""A list of words, searched by how they begin."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nextword.base.vocabulary import END_WORD, UNKNOWN_WORD
from nextword.uses.keyboard.typed import caseless

Places = NDArray[np.int64]

LAST_LETTER = "\U0010ffff"
# The chance of one particular slip. Too many words are one slip from fewer letters than these.
SLIP, FEWEST_TO_SLIP = 1e-4, 3
# A list has one case if nearly all of so many of its words have.
_CASE_SAMPLE, _ONE_CASE = 5000, 0.995


def has_letter(word: str) -> bool:
    """Whether a keyboard would offer it, as it would not a number or a mark."""
    return word not in (UNKNOWN_WORD, END_WORD) and any(map(str.isalpha, word))


class Lexicon:
    """A search gives places in `words`, in ascending order. It never finds `<unk>` or `</s>`."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words

    def starting_with(self, prefix: str) -> Places:
        return self._exact.starting_with(prefix)

    def starting_in_any_case(self, prefix: str) -> Places:
        return self._caseless.starting_with(caseless(prefix))

    def begins_a_word(self, prefix: str) -> bool:
        return self._exact.begins_a_word(prefix)

    def begins_a_word_in_any_case(self, prefix: str) -> bool:
        return self._caseless.begins_a_word(caseless(prefix))

    def one_slip_from(self, prefix: str) -> Places:
        """The words that would begin so but for a letter added, dropped, changed or swapped."""
        index, typed = self._caseless, caseless(prefix)
        meant = set()
        for at in range(len(typed)):
            head, tail = typed[:at], typed[at:]
            if not (letters := list(index.letters_after(head))):
                break
            meant |= {head + tail[1:], head + tail[1:2] + tail[0] + tail[2:]}
            meant |= {head + letter + rest for letter in letters for rest in (tail, tail[1:])}
        found = map(index.starting_with, filter(index.begins_a_word, meant))
        return np.unique(np.concatenate([np.empty(0, np.int64), *found]))

    @cached_property
    def lettered(self) -> Places:
        return np.flatnonzero([has_letter(word) for word in self.words])

    @cached_property
    def case(self) -> Callable[[str], str]:
        """What puts a word in the list's case, if it has only one. Otherwise it changes nothing."""
        sample = list(filter(has_letter, self.words[:: len(self.words) // _CASE_SAMPLE + 1]))
        for change in (str.lower, str.upper):
            if sum(change(word) == word for word in sample) > _ONE_CASE * len(sample):
                return change
        return str

    @cached_property
    def _exact(self) -> "_Index":
        return _Index(self.words)

    @cached_property
    def _caseless(self) -> "_Index":
        return _Index(caseless("\n".join(self.words)).split("\n")[: len(self.words)])


class _Index:
    def __init__(self, keys: Sequence[str]) -> None:
        places = (place for place, key in enumerate(keys) if key not in (UNKNOWN_WORD, END_WORD))
        order = sorted(places, key=keys.__getitem__)
        self._keys, self._places = [keys[place] for place in order], np.array(order, np.int64)

    def starting_with(self, prefix: str) -> Places:
        first, stop = bisect_left(self._keys, prefix), bisect_left(self._keys, prefix + LAST_LETTER)
        return np.sort(self._places[first:stop])

    def begins_a_word(self, prefix: str) -> bool:
        at = bisect_left(self._keys, prefix)
        return at < len(self._keys) and self._keys[at].startswith(prefix)

    def letters_after(self, prefix: str) -> Iterator[str]:
        keys, at = self._keys, bisect_left(self._keys, prefix + "\0")
        while at < len(keys) and keys[at].startswith(prefix):
            letter = keys[at][len(prefix)]
            yield letter
            at = bisect_left(keys, prefix + letter + LAST_LETTER, at + 1)
