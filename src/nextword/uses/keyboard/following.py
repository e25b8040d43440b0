"""Keeping up with a text as it is edited, at a cost that does not grow with its length."""

from collections import deque
from collections.abc import Sequence

from nextword.base.models import LanguageModel, State
from nextword.base.tokens import Ids
from nextword.data.text.encode import TextEncoder
from nextword.uses.keyboard.completion import context_tokens
from nextword.uses.keyboard.search import Search, Words

# Tokens are settled once at least so many characters follow them.
_OPEN = 120
# States are kept after so many of the latest tokens. More new tokens than that are read in bulk.
_STATES = 32
# A text is read afresh from so many of its last words.
_READ = 2048


class Tokenized:
    """The tokens of a text. Only its last few hundred characters are tokenized again."""

    def __init__(self, encoder: TextEncoder) -> None:
        self._encoder, self._settled_text, self._settled = encoder, "", 0
        self.tokens: list[str] = []

    def follow(self, text: str, stand_in: bool) -> int:
        """Bring `tokens` up to date. Gives the number of the first ones that are unchanged."""
        if not text.startswith(self._settled_text):
            self._settled_text, self._settled = "", 0
        rest = text[len(self._settled_text) :]
        tokens = self._encoder.tokens(rest)
        new = context_tokens(tokens, stand_in)
        same = self._settled + shared(self.tokens[self._settled :], new)
        self.tokens[self._settled :] = new
        if len(rest) > 2 * _OPEN:
            cut = max(rest.rfind(gap, 0, -_OPEN) for gap in " \n。") + 1
            later = self._encoder.tokens(rest[cut:])
            if later and tokens[-len(later) :] == later:
                self._settled_text += rest[:cut]
                self._settled += len(tokens) - len(later)
        return same


class Searches:
    """The search after each version of a text. The model reads only what is new."""

    def __init__(self, model: LanguageModel, words: Words, encoder: TextEncoder) -> None:
        self._model = model
        self._words, self._encoder, self._text = words, encoder, Tokenized(encoder)
        # The model's states after the latest tokens, each with the number of tokens before it.
        self._states: deque[tuple[int, State]] = deque(maxlen=_STATES)
        self._last: tuple[str, Search] | None = None

    def after(self, text: str, stand_in: bool) -> Search:
        if self._last and self._last[0] == text:
            return self._last[1]
        same = self._text.follow(text, stand_in)
        tokens, model, states = self._text.tokens, self._model, self._states
        while states and states[-1][0] > same:
            states.pop()
        if not states or len(tokens) - states[-1][0] > _STATES:
            states.clear()
            states.append((len(tokens), model.read(self._ids(tokens[-_READ:]))))
        for length in range(states[-1][0], len(tokens)):
            state, units = states[-1][1], self._ids(tokens[length : length + 1])
            if self._last and self._last[1].state is state:
                state, units = self._last[1].nearest(units)
            for unit in units[:, None]:
                state = model.after(state, unit)
            states.append((length + 1, state))
        if self._last and self._last[1].state is states[-1][1]:
            self._last = text, self._last[1]
        else:
            self._last = text, self._words.after(model, states[-1][1])
        return self._last[1]

    def _ids(self, tokens: list[str]) -> Ids:
        return self._encoder.ids(list(map(self._words.lexicon.case, tokens)))


def shared(first: Sequence[str], second: Sequence[str]) -> int:
    """The length of the longest start that the two have in common."""
    unlike = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(unlike, min(len(first), len(second)))
