"""The likeliest whole words after one text, among those that begin in a given way."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.models import LanguageModel, State, largest
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END, END_WORD
from nextword.data.text.units import BYTES, Units
from nextword.uses.keyboard.lexicon import Lexicon, has_letter

Chances = NDArray[np.float64]
# A step extends at least so many beginnings, if they may win, and a search takes at most so many.
_WIDTH, _MOST_STEPS = 16, 64
# A hurried search takes narrower steps, and may end with so few words.
_HURRIED_WIDTH, _ENOUGH = 8, 3


class Found(NamedTuple):
    """Words and their probabilities, likeliest first, and the `total` of all that would fit."""

    words: dict[str, float]
    total: float


class Words:
    """What a search needs to know of a model's vocabulary, worked out once."""

    def __init__(self, units: Units) -> None:
        self.units, self.is_open = units, units.vocabulary.is_open

    def after(self, model: LanguageModel, state: State) -> "Search":
        """The search after the one text of `state`."""
        return (UnitSearch if self.is_open else Search)(model, self, state)

    @cached_property
    def lexicon(self) -> Lexicon:
        vocabulary = self.units.vocabulary
        return Lexicon(list(vocabulary.whole_words) if self.is_open else vocabulary.words)

    @cached_property
    def frequencies(self) -> Chances:
        """Of the lexicon of an open vocabulary, in training."""
        counts = np.array(list(self.units.vocabulary.whole_words.values()), np.float64)
        return counts / max(counts.sum(), 1)

    def going_on(self, rest: bytes) -> tuple[NDArray[np.int64], list[int]]:
        """The units that begin with `rest`, and the open ones that spell only a start of it."""
        spellings, order, opening = self._alphabetical
        first, stop = bisect_left(spellings, rest), bisect_left(spellings, rest + b"\xff")
        starts = (opening.get(rest[:size]) for size in range(1, len(rest)))
        shorter = {unit for unit in starts if unit is not None}
        # A character that has no unit is spelt in bytes.
        letter = rest.decode(errors="surrogateescape")[:1]
        if letter.encode(errors="surrogateescape") not in opening:
            shorter.add(BYTES[rest[0]])
        return order[first:stop], sorted(shorter)

    @cached_property
    def _alphabetical(self) -> tuple[list[bytes], NDArray[np.int64], dict[bytes, int]]:
        spellings, closes = self.units.spellings, self.units.closes
        order = sorted(range(BYTES.stop, len(spellings)), key=spellings.__getitem__)
        opening = {spellings[unit]: unit for unit in order if not closes[unit]}
        return [spellings[unit] for unit in order], np.array(order, np.int64), opening


class Search:
    """Among whole words, one distribution answers every question."""

    def __init__(self, model: LanguageModel, words: Words, state: State) -> None:
        self.model, self.words, self.state = model, words, state

    @cached_property
    def chances(self) -> Chances:
        """The probability of each word of the lexicon."""
        return np.asarray(self.model.distribution(self.state)[0])

    def top(self, prefix: str, k: int, hurried: bool = False) -> Found:
        """With no `prefix`, only words that hold a letter.

        A `hurried` search settles for a few words after one step of the model. The step that led
        to its state counts as that of the first.
        """
        lexicon = self.words.lexicon
        return self.among(lexicon.starting_with(prefix) if prefix else lexicon.lettered, k)

    def nearest(self, units: Ids) -> tuple[State, Ids]:
        """The state after as many of `units` as the search has read, and the rest of them."""
        return self.state, units

    def among(self, places: NDArray[np.int64], k: int) -> Found:
        """The likeliest of some words of the lexicon."""
        chances, words = self.chances[places], self.words.lexicon.words
        best = largest(chances, k) if len(places) else np.empty(0, np.int64)
        return Found({words[places[i]]: float(chances[i]) for i in best}, float(chances.sum()))

    def tokens(self, k: int, hidden: set[str]) -> dict[str, float]:
        """The likeliest words and marks, `</s>` and `<unk>` too unless they are `hidden`."""
        (ids,), (chances,) = self.model.top(self.state, k + 2)
        pairs = zip((self.words.lexicon.words[i] for i in ids), chances.tolist(), strict=True)
        return dict([pair for pair in pairs if pair[0] not in hidden][:k])


@dataclass
class _Step:
    """Beginnings of words that the model has read together, a row for each."""

    paths: list[tuple[int, ...]]
    texts: list[bytes]
    state: State
    # The probability of each beginning followed by each unit.
    chances: Chances
    extended: set[tuple[int, int]] = field(default_factory=set)


class _Branch(NamedTuple):
    chance: float
    step: int
    row: int
    unit: int


class UnitSearch(Search):
    """Best first, through the tree of units: no word is likelier than its own beginning.

    The tree is kept, so the search after one more letter has little left to ask the model.
    """

    def __init__(self, model: LanguageModel, words: Words, state: State) -> None:
        super().__init__(model, words, state)
        self._steps = [_Step([()], [b""], state, model.distribution(state))]
        self._asked = False

    @cached_property
    def chances(self) -> Chances:
        """To spell out every word would take too long, so these ignore the text so far."""
        return self.words.frequencies

    def top(self, prefix: str, k: int, hurried: bool = False) -> Found:
        wanted = bool if prefix else has_letter
        return self._search(prefix.encode(errors="replace"), k, wanted, hurried)

    def nearest(self, units: Ids) -> tuple[State, Ids]:
        known = (
            (len(path), number, row)
            for number, step in enumerate(self._steps)
            for row, path in enumerate(step.paths)
            if path == tuple(units[: len(path)].tolist())
        )
        read, number, row = max(known)
        return self._steps[number].state[np.array([row])], units[read:]

    def tokens(self, k: int, hidden: set[str]) -> dict[str, float]:
        words = self._search(b"", k, lambda word: word not in {"", *hidden}, False).words
        end = {} if END_WORD in hidden else {END_WORD: float(self._steps[0].chances[0, END])}
        return likeliest(words | end, k)

    def _search(self, prefix: bytes, k: int, wanted: Callable[[str], bool], hurried: bool) -> Found:
        units, width = self.words.units, _HURRIED_WIDTH if hurried else max(_WIDTH, 4 * k)
        found: dict[str, float] = {}
        waiting: list[_Branch] = []
        floor = total = 0.0
        seen, due = 0, len(self._steps) + self._asked
        self._asked = True
        for _ in range(_MOST_STEPS + len(prefix)):
            for number, step in enumerate(self._steps[seen:], seen):
                rows, chances, mass = self._fitting(step, prefix)
                if not rows:
                    continue
                total += mass
                for chance, row, unit in _best(rows, chances, units.closes, floor, 4 * width):
                    if chance <= floor:
                        break
                    word = (step.texts[row] + units.spellings[unit]).decode(errors="replace")
                    if wanted(word) and units.is_usual((*step.paths[row], unit)):
                        found = likeliest(found | {word: chance}, k)
                        floor = min(found.values()) if len(found) == k else 0.0
                for chance, row, unit in _best(rows, chances, ~units.closes, floor, 4 * width):
                    if (row, unit) not in step.extended:
                        waiting.append(_Branch(chance, number, row, unit))
            seen = len(self._steps)
            waiting = sorted((branch for branch in waiting if branch.chance > floor), reverse=True)
            if not waiting or (hurried and seen >= due and len(found) >= min(k, _ENOUGH)):
                break
            # Only rows of one state can be read together.
            chosen = [branch for branch in waiting if branch.step == waiting[0].step][:width]
            waiting = list(set(waiting).difference(chosen))
            self._extend(self._steps[chosen[0].step], chosen)
        return Found(found, total)

    def _fitting(self, step: _Step, prefix: bytes) -> tuple[list[int], Chances, float]:
        """The rows that fit `prefix`, their chances of units that do, and of those that end it."""
        rows = [
            row for row, text in enumerate(step.texts) if prefix.startswith(text[: len(prefix)])
        ]
        chances, mass = step.chances[rows], 0.0
        chances[:, : BYTES.stop] = 0
        for own, row in zip(chances, rows, strict=True):
            if rest := prefix[len(step.texts[row]) :]:
                ending, shorter = self.words.going_on(rest)
                own[:] = 0
                own[ending], own[shorter] = step.chances[row, ending], step.chances[row, shorter]
                mass += float(own.sum() if len(rest) == 1 else own[ending].sum())
        return rows, chances, mass if prefix else float(step.paths == [()])

    def _extend(self, step: _Step, branches: list[_Branch]) -> None:
        model, units = self.model, self.words.units
        step.extended |= {(row, unit) for _, _, row, unit in branches}
        branches = [own for own in branches if units.is_usual((*step.paths[own.row], own.unit))]
        if not branches:
            return
        chances, _, rows, ids = map(np.array, zip(*branches, strict=True))
        state = model.after(step.state[rows], ids.astype(np.int32))
        self._steps.append(
            _Step(
                [(*step.paths[row], unit) for _, _, row, unit in branches],
                [step.texts[row] + units.spellings[unit] for _, _, row, unit in branches],
                state,
                model.distribution(state) * chances[:, None],
            )
        )


def likeliest(words: dict[str, float], k: int) -> dict[str, float]:
    return {word: words[word] for word in nlargest(k, words, key=words.__getitem__)}


def _best(
    rows: list[int], chances: Chances, wanted: NDArray[np.bool_], floor: float, most: int
) -> list[tuple[float, int, int]]:
    """The chance, row and unit of the `wanted` units that are above `floor`, likeliest first."""
    places = np.flatnonzero((chances > floor) & wanted)
    if not len(places):
        return []
    values = chances.ravel()[places]
    best = largest(values, most)
    own, units = np.divmod(places[best], chances.shape[1])
    return list(zip(values[best].tolist(), [rows[i] for i in own], units.tolist(), strict=True))
