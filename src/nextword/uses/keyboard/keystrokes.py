"""The keystrokes that a model's suggestions save.

The typist sees the three likeliest words that begin with the letters so far. So a word is offered
once fewer than three of its rivals, the words that are likelier, begin as it does. That takes one
search for each word, not one for each letter: for the three rivals that share most of its start.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextword.base.models import LanguageModel, State
from nextword.base.progress import progress
from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END, END_WORD
from nextword.data.text.block import Block
from nextword.uses.keyboard.lexicon import has_letter
from nextword.uses.keyboard.rivals import Rivals, Targets

Places = NDArray[np.int64]
# A long document is cut into stretches that are read side by side, each after as much context.
_STRETCH = 2048
# Distributions of so many numbers are held at once, for at most so many stretches.
_NUMBERS, _MOST_LANES = 1 << 21, 256


class Typing(NamedTuple):
    """For each word that holds a letter: its length, and the letters typed before it is offered."""

    letters: NDArray[np.int64]
    typed: NDArray[np.int64]

    @property
    def metrics(self) -> dict[str, float | None]:
        if not len(self.letters):
            return {"keystrokes_saved": None, "top_3": None}
        return {
            "keystrokes_saved": float(1 - (self.typed + 1).sum() / (self.letters + 1).sum()),
            "top_3": float((self.typed == 0).mean()),
        }


def type_text(
    model: LanguageModel, text: Tokens, scores: NDArray[np.float32], words: Block
) -> Typing:
    """`scores` are the log-probabilities of `text`, and `words` its spelling."""
    rivals = Rivals(model)
    starts = np.append(0, np.flatnonzero(rivals.units.closes[text.ids])[:-1] + 1)
    spellings = np.array([END_WORD, *words.words.decode().split("\n")[:-1]], object)
    # A literal <unk> stands for a word that had letters.
    counted = np.array([has_letter(word) or word == "<unk>" for word in spellings])[words.numbers]
    chances = np.exp(np.add.reduceat(scores, starts, dtype=np.float64))
    typed = np.array(list(map(len, spellings)))[words.numbers]
    letters = typed.copy()
    word_at = np.full(len(text), -1)
    wanted = counted & (text.ids[starts] > END)
    word_at[starts[wanted]] = np.flatnonzero(wanted)
    for places, state in _states(model, text, word_at >= 0):
        own = word_at[places]
        targets = Targets(list(spellings[words.numbers[own]]), text.ids[places], chances[own])
        typed[own] = rivals.letters_needed(state, targets)
    return Typing(letters[counted], typed[counted])


def _states(
    model: LanguageModel, text: Tokens, wanted: NDArray[np.bool_]
) -> Iterator[tuple[Places, State]]:
    """Each `wanted` place, some at a time, with the model's state there."""
    stretches = np.array(sorted(_stretches(text), key=lambda s: (s[0] - s[2], s[0] - s[1])))
    lanes = min(max(_NUMBERS // len(model.vocabulary), 8), _MOST_LANES)
    with progress("typing", int(wanted.sum()), " words") as bar:
        for group in np.array_split(stretches, -(-len(stretches) // lanes)):
            (places, firsts, stops), state = group.T, model.start(len(group))
            while len(places):
                if len(rows := np.flatnonzero((places >= firsts) & wanted[places])):
                    yield places[rows], state[rows]
                    bar.update(len(rows))
                if not (going := places + 1 < stops).all():
                    places, firsts, stops = places[going], firsts[going], stops[going]
                    state = state[np.flatnonzero(going)]
                if len(places):
                    state, places = model.after(state, text.ids[places]), places + 1


def _stretches(text: Tokens) -> Iterator[tuple[int, int, int]]:
    """Where each one's context starts, where it starts, and where it stops."""
    for start, stop in zip(text.documents[:-1].tolist(), text.documents[1:].tolist(), strict=True):
        yield start, start, min(start + 2 * _STRETCH, stop)
        for first in range(start + 2 * _STRETCH, stop, _STRETCH):
            yield first - _STRETCH, first, min(first + _STRETCH, stop)
