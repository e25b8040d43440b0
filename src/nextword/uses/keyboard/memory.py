"""A person's own words and phrases, and how they change what a model expects.

Counts of what was typed are interpolated with the model, shortest context first:

    P1(w) = (1 - share) P(w) + share count(w) / words typed
    Pn(w) = (count(context, w) + prior Pn-1(w)) / (count(context) + prior)
"""

import json
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from pathlib import Path
from typing import Any

from nextword.base.errors import NextwordError
from nextword.data.sources.files import open_text, refuse_other_file
from nextword.data.text.encode import BREAK
from nextword.store.replace import replacing_file
from nextword.uses.keyboard.lexicon import FEWEST_TO_SLIP, LAST_LETTER, SLIP, Lexicon, has_letter
from nextword.uses.keyboard.search import Found, likeliest
from nextword.uses.keyboard.typed import caseless, has_capital, in_case_of

# The oldest tokens are forgotten past this many.
MOST_TOKENS = 200_000
_FORMAT = "nextword_keyboard"
_CONTEXT, _RECENT = 2, 300
# The share of all that was typed, and of the recent tokens. Each grows to half by so many tokens.
_SHARE, _RECENT_SHARE, _HALF_WAY = 0.1, 0.05, 100
# The prior grows with the number of different words that followed (Witten and Bell 1991).
_PRIOR, _PRIOR_A_WORD = 4.0, 4.0
# Listed words have this share between them, and none has more than a common word's.
_LISTED_SHARE, _MOST_FOR_LISTED = 0.05, 0.002
_OTHER_CASE = 0.1


class Memory:
    """The tokens that were typed, in order, and the words that were listed."""

    def __init__(self) -> None:
        self.tokens: list[str] = []
        self._listed: Counter[str] = Counter()
        self._listed_total, self._lexicon = 0, Lexicon([])
        self._phrases: dict[tuple[str, ...], None] = {}
        self._followers: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        # Every word that has been met, after its caseless form.
        self._index: list[tuple[str, str]] = []
        self._indexed: set[str] = set()

    def add(self, tokens: Iterable[str]) -> None:
        start = len(self.tokens)
        self.tokens += tokens
        self._count(self.tokens, start, 1)
        self._enter(self.tokens[start:])

    def cut(self, length: int) -> None:
        """Unlearn all but the first so many tokens."""
        self._count(self.tokens, length, -1)
        del self.tokens[length:]

    def list_phrases(self, phrases: Iterable[tuple[Sequence[str], int]]) -> None:
        """Words to offer though they were never typed. Each phrase has a count."""
        for phrase, count in phrases:
            self._listed.update(dict.fromkeys(phrase, count))
            if len(phrase) > 1 and tuple(phrase) not in self._phrases:
                self._phrases[tuple(phrase)] = None
                for at in range(1, len(phrase)):
                    self._followers[(phrase[at - 1],)][phrase[at]] += 1
        self._listed_total = self._listed.total()
        self._lexicon = Lexicon([word for word, _ in self._listed.most_common()])
        self._enter(self._listed)

    def revise(self, found: Found, before: list[str], typed: str, k: int) -> Found:
        """The model's words that go on from `typed`, and those of the memory, ranked together."""
        contexts = [tuple(before[-n:]) for n in range(1, min(_CONTEXT, len(before)) + 1)]
        followers = [own for context in contexts if (own := self._followers.get(context))]
        recent, key = Counter(self.tokens[-_RECENT:]), caseless(typed)
        ours = self._leaders([recent, *followers], key, 3 * k)
        begun = {w: p for w, p in found.words.items() if caseless(w).startswith(key)}
        if ours and len(begun) < len(found.words):  # there was no slip after all
            found = Found(begun, sum(begun.values()))
        elif not ours:
            ours = self._slipped(typed, sum(begun.values()), k)

        size = len(self.tokens) + _HALF_WAY
        kept = 1 - (_SHARE + _RECENT_SHARE) * len(self.tokens) / size
        kept -= min(_LISTED_SHARE, _MOST_FOR_LISTED * len(self._listed))
        steps = [(own, _PRIOR + _PRIOR_A_WORD * len(own), own.total()) for own in followers]
        for _, prior, seen in steps:
            kept *= prior / (seen + prior)
        words = {word: kept * chance for word, chance in found.words.items()}
        total = kept * found.total
        for word in dict.fromkeys([*ours, *words]):
            chance = _SHARE * self._followers[()][word] / size + self._listed_chance(word)
            chance += _RECENT_SHARE * recent[word] / min(size, _RECENT + _HALF_WAY)
            for own, prior, seen in steps:
                chance = (own[word] + prior * chance) / (seen + prior)
            if not word.startswith(typed):
                chance *= 1 if word in self._listed else _OTHER_CASE
                if has_capital(typed) and caseless(word).startswith(key):
                    word = typed + in_case_of(typed, word)[len(typed) :]
            if chance:
                words[word] = words.get(word, 0) + chance
                total += chance
        return Found(likeliest(words, k), total)

    def _leaders(self, local: list[Counter[str]], key: str, most: int) -> list[str]:
        """The words that begin with `key` and lead by some count. Others seldom lead by the sum."""
        if key:
            first, stop = (bisect_left(self._index, (edge,)) for edge in (key, key + LAST_LETTER))
            fitting = [word for _, word in self._index[first:stop]]
            counts = [self._followers[()], self._listed, *local]
            lists = [nlargest(most, filter(c.get, fitting), key=c.__getitem__) for c in counts]
        else:
            lists = [nlargest(most, own, key=own.__getitem__) for own in local]
            lists.append(list(self._lexicon.words[:most]))
        return sorted({word for own in lists for word in own if has_letter(word)})

    def _slipped(self, typed: str, fitting: float, k: int) -> list[str]:
        """Listed words that are one slip away, and far likelier than what is `fitting`."""
        if len(typed) < FEWEST_TO_SLIP:
            return []
        places = self._lexicon.one_slip_from(typed)[:k]
        words = (self._lexicon.words[place] for place in places)
        return [word for word in words if SLIP * self._listed_chance(word) > fitting]

    def _listed_chance(self, word: str) -> float:
        share = _LISTED_SHARE * self._listed[word] / max(self._listed_total, 1)
        return min(share, _MOST_FOR_LISTED)

    def without(self, word: str | None = None) -> "Memory":
        """A copy, less its oldest tokens past the limit and less `word` in any case."""
        return Memory._of(self._plain(), word)

    def save(self, path: Path) -> None:
        refuse_other_file(path, "a keyboard's memory", rb'\{"%b"' % _FORMAT.encode())
        with replacing_file(path) as scratch:
            scratch.touch(0o600)  # it holds what was typed
            scratch.write_text(json.dumps(self._plain()) + "\n")

    @classmethod
    def open(cls, path: Path) -> "Memory":
        with open_text(path) as file:
            try:
                return cls._of(json.load(file), None)
            except (ValueError, KeyError, TypeError, AttributeError):
                raise NextwordError(
                    f"'{path}' is not a memory that a keyboard saved. A list goes in `words`."
                ) from None

    def _plain(self) -> dict[str, Any]:
        typed = " ".join(self.tokens[-MOST_TOKENS:])
        return {_FORMAT: 1, "typed": typed, "listed": self._listed, "phrases": [*self._phrases]}

    @classmethod
    def _of(cls, plain: dict[str, Any], forgotten: str | None) -> "Memory":
        if plain[_FORMAT] != 1:
            raise ValueError
        memory, key = cls(), caseless(forgotten or "")
        phrases = (own for own in plain["phrases"] if key not in map(caseless, own))
        memory.list_phrases((phrase, 0) for phrase in phrases)
        listed = plain["listed"].items()
        memory.list_phrases(([word], int(n)) for word, n in listed if caseless(word) != key)
        tokens = plain["typed"].split(" ")
        memory.add(BREAK if caseless(token) == key else token for token in tokens if token)
        return memory

    def _count(self, tokens: list[str], start: int, change: int) -> None:
        for at in range(start, len(tokens)):
            for first in range(max(at - _CONTEXT, 0), at + 1):
                followers = self._followers[tuple(tokens[first:at])]
                followers[tokens[at]] += change
                if not followers[tokens[at]]:
                    del followers[tokens[at]]

    def _enter(self, words: Iterable[str]) -> None:
        new = [(caseless(word), word) for word in set(words) - self._indexed]
        self._indexed.update(word for _, word in new)
        if len(new) == 1:
            insort(self._index, new[0])
        elif new:
            self._index = sorted(self._index + new)
