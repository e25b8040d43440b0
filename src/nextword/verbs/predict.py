"""The next word, the rest of a word, a keyboard, and sampled text."""

from collections.abc import Iterable
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END, END_WORD, UNKNOWN, UNKNOWN_WORD
from nextword.data.text.encode import BREAK, TextEncoder
from nextword.data.text.units import BYTES, WORD_END
from nextword.uses.keyboard.completion import Completer
from nextword.uses.keyboard.following import Searches
from nextword.uses.keyboard.keyboard import Keyboard, Running
from nextword.uses.keyboard.memory import Memory
from nextword.uses.keyboard.search import Found, Words
from nextword.uses.keyboard.typed import begun_word
from nextword.uses.keyboard.word_list import listed_phrases
from nextword.verbs.casing import refuse_other_case
from nextword.verbs.load import WordModel

# Words and phrases, or the path of a file that lists them.
OwnWords = Iterable[str] | PathLike[str]
# A sampled word ends after so many units.
_LONGEST_WORD = 40

_indexed: WeakKeyDictionary[TextEncoder, Words] = WeakKeyDictionary()


def predict(
    opened: WordModel,
    text: str,
    k: int,
    partial: bool = False,
    words_only: bool = False,
    unknown: bool = False,
    words: OwnWords | None = None,
) -> list[dict[str, Any]]:
    """The `k` likeliest whole words and marks after `text`, the user's own `words` among them.

    With `partial`, the last word of `text` is only begun, and the probabilities are shares among
    the words that fit. `words_only` hides `</s>`, and `unknown` shows `<unk>`.
    """
    if k < 1:
        raise NextwordError("Ask for one prediction or more.")
    model, encoder, known = opened.language_model, opened.encoder, _words_of(opened)
    typed = begun_word(text, encoder.tokenizer) if partial else ""
    before, hidden = text[: len(text) - len(typed)], {END_WORD} if words_only else set()
    hidden |= set() if unknown else {UNKNOWN_WORD}
    if typed:
        completer = Completer(known, encoder, Searches(model, known, encoder).after)
        found = completer.complete(before, typed, k)
    else:
        if partial:
            search = Searches(model, known, encoder).after(text, False)
        else:
            search = known.after(model, model.read(_context(opened, text)))
        found = Found(search.tokens(k, hidden), 1.0)
    if words is not None:
        memory = Memory()
        memory.list_phrases(listed_phrases(words))
        found = memory.revise(found, before.split()[-1:], typed, k)
    total = max(found.total, sum(found.words.values())) if typed else 1.0
    return [{"word": word, "probability": p / (total or 1)} for word, p in found.words.items()]


def keyboard(
    opened: WordModel,
    words: OwnWords | None = None,
    memory: Path | None = None,
    running: Running = nullcontext,
) -> Keyboard:
    """A keyboard that knows the user's own `words`, and what an earlier one saved in `memory`."""
    learnt = Memory.open(memory) if memory else Memory()
    made = Keyboard(opened.language_model, _words_of(opened), opened.encoder, learnt, running)
    if words is not None:
        made.add_words(words)
    return made


def generate(
    opened: WordModel,
    text: str = "",
    sentences: int = 1,
    seed: int = 0,
    temperature: float = 1.0,
    max_words: int = 100,
) -> list[str]:
    """Sentences that carry on from `text`, as words with spaces between. None holds `<unk>`."""
    if not temperature > 0 or seed < 0:
        raise NextwordError("The temperature must be above 0, and the seed 0 or more.")
    model, units, random = opened.language_model, opened.encoder.units, np.random.default_rng(seed)
    state = model.read(_context(opened, text))
    # Bytes are left out, since few runs of them are characters.
    first = BYTES.stop if model.vocabulary.is_open else END + 1
    closer = model.vocabulary.ids[WORD_END] if model.vocabulary.is_open else UNKNOWN
    lines: list[str] = []
    tokens = [BREAK, *opened.encoder.tokens(text)]
    words = tokens[len(tokens) - tokens[::-1].index(BREAK) :]
    begun: list[int] = []
    while len(lines) < sentences:
        chances = model.distribution(state)[0].copy()
        chances[UNKNOWN] = chances[END + 1 : first] = 0
        chances[closer] *= bool(begun)
        chances[END] *= not begun and (bool(words) or not chances[END + 1 :].any())
        chances = (chances / chances.max()) ** (1 / temperature)
        unit = random.choice(len(chances), p=chances / chances.sum())
        unit = END if len(words) >= max_words else closer if len(begun) >= _LONGEST_WORD else unit
        state = model.after(state, np.array([unit], np.int32))
        begun.append(unit)
        if unit == END:
            lines.append(" ".join(words))
            words, begun = [], []
        elif units.closes[unit]:
            words += units.join(np.array(begun, np.int32))
            begun = []
    return lines


def _words_of(opened: WordModel) -> Words:
    if opened.encoder not in _indexed:
        _indexed[opened.encoder] = Words(opened.encoder.units)
    return _indexed[opened.encoder]


def _context(opened: WordModel, text: str) -> Ids:
    context = opened.encoder.context(text)
    refuse_other_case(opened, context, text)
    return context
