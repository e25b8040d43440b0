"""Finishing the word that is being typed.

Each of these is tried until something fits:

1. the words that begin with the letters typed, and then those that do in another case;
2. the same for the part after a hyphen or an apostrophe, if the part before it is a word;
3. the words that are one slip of a finger away.
"""

from collections.abc import Callable

import numpy as np

from nextword.data.text.encode import BREAK, TextEncoder
from nextword.uses.keyboard.lexicon import FEWEST_TO_SLIP, SLIP
from nextword.uses.keyboard.search import Found, Search, Words, likeliest
from nextword.uses.keyboard.typed import has_capital, in_case_of, is_all_capitals, last_part

# A model with an open vocabulary can finish anything. Its lexicon's words compete with what it
# spells, at this share of their frequency if they are in another case, and at `SLIP`.
_OTHER_CASE = 0.05
_APOSTROPHES = ("'", "’")
# These languages join a short word to the next with an apostrophe, as in l'eau.
_ELIDING = ("fr", "it", "ca", "oc")
_NOTHING = Found({}, 0.0)


class Completer:
    """`search_after` gives the search after a text, which may end with a stand-in for a word."""

    def __init__(
        self,
        words: Words,
        encoder: TextEncoder,
        search_after: Callable[[str, bool], Search],
        hurried: bool = False,
    ) -> None:
        self._hurried = hurried
        self._lexicon, self._tokenizer = words.lexicon, encoder.tokenizer
        self._is_open, self._search_after = words.is_open, search_after

    def complete(self, before: str, typed: str, k: int) -> Found:
        """Words to put in place of `typed`, which follows the text `before`."""
        head, joint, tail = last_part(typed)
        # Speech style has no hyphens, though an open vocabulary could spell one.
        parted = self._tokenizer.style == "speech" and self._key(joint) == "-"
        search = self._search(before, typed)
        found = _NOTHING if parted else self._beginning(search, typed, k)
        if self._is_open and not parted:
            known = self._lexicon.begins_a_word_in_any_case(self._key(typed))
            slipped = _NOTHING if known or not typed else self._slipped(search, typed, k)
            fits = found.total > SLIP * max(slipped.words.values(), default=0)
            return found if fits else _joined(found, slipped, SLIP, k)
        if not found.words and (parted or self._is_word(head)):
            found = self._after_joint(before, head, joint, tail, k)
        if not found.words:
            found = self._slipped(search, typed, k)
        return found if found.words else self._after_joint(before, head, joint, tail, k)

    def _beginning(self, search: Search, typed: str, k: int) -> Found:
        key, lexicon = self._key(typed), self._lexicon
        exact = search.top(key, k, self._hurried)
        shouted = is_all_capitals(typed)
        exact = _respelt(exact, lambda word: typed + self._ending(word[len(key) :], shouted))
        if self._is_open:
            wanted = not lexicon.begins_a_word(key)
        else:
            wanted = not exact.words or (has_capital(key) and len(exact.words) < k)
        if not typed or not wanted:
            return exact
        places = np.setdiff1d(lexicon.starting_in_any_case(key), lexicon.starting_with(key), True)
        others = search.among(places, k)
        if has_capital(typed) or lexicon.case is not str:
            others = _respelt(others, lambda word: typed + _cased(word[len(key) :], typed))
        scale = _OTHER_CASE
        if exact.words and others.words and not self._is_open:
            scale *= min(min(exact.words.values()) / max(others.words.values()), 1)
        return _joined(exact, others, scale, k)

    def _after_joint(self, before: str, head: str, joint: str, tail: str, k: int) -> Found:
        tokenizer = self._tokenizer
        if not joint:
            return _NOTHING
        if joint not in _APOSTROPHES or tokenizer.language in _ELIDING or not head:
            found = self._beginning(self._search(f"{before}{head} ", tail), tail, k)
            return _respelt(found, (head + joint).__add__)
        if tokenizer.tokenized:  # which may have 's and 't as tokens
            found = self._beginning(self._search(f"{before}{head} ", tail), joint + tail, k)
            if found.words:
                return _respelt(found, head.__add__)
        if tokenizer.language == "en" and tail.lower() in ("", "s"):
            return Found({head + joint + (tail or _cased("s", head)): 1e-3}, 1e-3)
        return _NOTHING

    def _slipped(self, search: Search, typed: str, k: int) -> Found:
        if len(typed) < FEWEST_TO_SLIP:
            return _NOTHING
        found = search.among(self._lexicon.one_slip_from(self._key(typed)), k)
        return _respelt(found, lambda word: in_case_of(typed, self._ending(word, False)))

    def _search(self, before: str, typed: str) -> Search:
        """Whether a sentence has ended may depend on the case of the word that follows."""
        if not typed:
            return self._search_after(before, False)
        gap = " " if self._tokenizer.tokenized or before[-1:].isalnum() else ""
        return self._search_after(before + gap + in_case_of(typed[0], "word"), True)

    def _key(self, typed: str) -> str:
        """`typed` as the model would have it."""
        return self._lexicon.case(self._tokenizer.letters(typed))

    def _ending(self, ending: str, shouted: bool) -> str:
        """The case of a model that has only one says nothing of the typist's."""
        if self._lexicon.case is str:
            return ending
        return ending.upper() if shouted else ending.lower()

    def _is_word(self, typed: str) -> bool:
        if not (key := self._key(typed)):
            return False
        places = self._lexicon.starting_in_any_case(key)
        return any(len(self._lexicon.words[place]) == len(key) for place in places)


def context_tokens(tokens: list[str], stand_in: bool) -> list[str]:
    """The tokens of a text, less the word that stood in for the one being typed."""
    return tokens[: -2 if tokens[-1] == BREAK else -1] if stand_in and tokens else tokens


def _cased(ending: str, typed: str) -> str:
    if is_all_capitals(typed):
        return ending.upper()
    return ending.lower() if ending.isupper() else ending


def _respelt(found: Found, change: Callable[[str], str]) -> Found:
    words: dict[str, float] = {}
    for word, chance in found.words.items():
        words[change(word)] = words.get(change(word), 0) + chance
    return Found(likeliest(words, len(words)), found.total)


def _joined(first: Found, second: Found, scale: float, k: int) -> Found:
    words = dict(first.words)
    for word, chance in second.words.items():
        words[word] = words.get(word, 0) + scale * chance
    return Found(likeliest(words, k), first.total + scale * second.total)
