"""A keyboard's suggestions, for a text that is being typed."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.base.models import LanguageModel
from nextword.data.text.encode import BREAK, TextEncoder
from nextword.uses.keyboard.completion import Completer
from nextword.uses.keyboard.following import Searches, Tokenized
from nextword.uses.keyboard.memory import MOST_TOKENS, Memory
from nextword.uses.keyboard.search import Found, Words, likeliest
from nextword.uses.keyboard.typed import begun_word
from nextword.uses.keyboard.word_list import listed_phrases

# What every call of the model is made within, such as a number of threads.
Running = Callable[[], AbstractContextManager[object]]
# A word that was offered and not taken may have been overlooked, so it keeps so much of its chance.
_PASSED_OVER = 0.02
# The model is asked for so many words more than are shown, of which some have been passed over.
_SPARE = 3
# A keystroke waits for one step of a model of units. The next one carries the search on.
_HURRIED = True


class Keyboard:
    """Follows one text, suggests its next word, and learns the words and phrases that are typed.

    It is for one typist, and one thread at a time.
    """

    _before: str

    def __init__(
        self,
        model: LanguageModel,
        words: Words,
        encoder: TextEncoder,
        memory: Memory,
        running: Running,
    ) -> None:
        self._running = running
        self._completer = Completer(words, encoder, Searches(model, words, encoder).after, _HURRIED)
        self._tokenizer = encoder.tokenizer
        # The memory keeps words as they were typed, whatever the model's style.
        written = encoder.tokenizer.as_dict() | {"style": "written", "tokenized": False}
        self._written = TextEncoder(encoder.vocabulary, written)
        self._memory, self._text = memory, ""
        self._begin()

    @property
    def text(self) -> str:
        """The text so far. Set it after any edit; what is deleted is unlearnt."""
        return self._text

    @text.setter
    def text(self, text: str) -> None:
        self._text, self._typed = text, begun_word(text, self._tokenizer)
        before = text[: len(text) - len(self._typed)]
        if before != self._before:
            self._before = before
            self._offered.clear()
            self._remember(before)

    def type(self, characters: str) -> None:
        """Add to the text."""
        self.text += characters

    def backspace(self, count: int = 1) -> None:
        self.text = self._text[: max(len(self._text) - count, 0)]

    def suggest(self, k: int = 3) -> list[str]:
        """The `k` likeliest words to take the place of the one begun, or to follow a space."""
        if k < 1:
            raise NextwordError("Ask for one suggestion or more.")
        typed = self._typed
        shown = (words for begun, words in self._offered.items() if typed[:-1].startswith(begun))
        passed = {typed}.union(*shown) if typed else set()
        words = self.ranked(k + min(len(passed), _SPARE)).words
        best = likeliest({w: p * (_PASSED_OVER if w in passed else 1) for w, p in words.items()}, k)
        self._offered[typed] = list(best)
        return list(best)

    def ranked(self, k: int) -> Found:
        """The likeliest words by the model and the memory, whatever has been offered."""
        with self._running():
            found = self._completer.complete(self._before, self._typed, k)
        return self._memory.revise(found, self._memory.tokens, self._typed, k)

    def accept(self, word: str) -> None:
        """Put `word` and a space in place of the word that is begun."""
        self.text = f"{self._before}{word} "

    def finish(self) -> str:
        """End the text, as when a message is sent. Its words stay learnt, and it is returned."""
        text = self._text
        self._remember(text + "\n")
        if len(self._memory.tokens) > 1.1 * MOST_TOKENS:
            self._memory = self._memory.without()
        self._begin()
        return text

    def learn(self, text: str) -> None:
        """Learn from the person's earlier writing."""
        self._set_aside()
        self._memory.add(self._written.tokens(text + "\n"))
        self._begin(self._text)

    def add_words(self, words: Iterable[str] | PathLike[str]) -> None:
        """Offer these words and phrases too. A path, or one string, names a file of them."""
        self._memory.list_phrases(listed_phrases(Path(words) if isinstance(words, str) else words))

    def forget(self, word: str) -> None:
        """Unlearn a word, such as a misspelling. The model's words and the text's stay."""
        self._set_aside()
        self._memory = self._memory.without(word)
        self._begin(self._text)

    def save(self, path: str | PathLike[str]) -> None:
        """Write all that has been learnt. It is plain text, with the latest sentences typed."""
        self._memory.save(Path(path))

    def _set_aside(self) -> None:
        self._memory.cut(self._start)

    def _begin(self, text: str = "") -> None:
        if self._memory.tokens[-1:] != [BREAK]:
            self._memory.add([BREAK])
        # The memory's tokens from here on are those of the text.
        self._start, self._tokenized = len(self._memory.tokens), Tokenized(self._written)
        self._before = ""
        # What was shown at each stage of the word that is begun.
        self._offered: dict[str, list[str]] = {}
        self.text = text

    def _remember(self, text: str) -> None:
        same = self._tokenized.follow(text, False)
        self._memory.cut(self._start + same)
        self._memory.add(self._tokenized.tokens[same:])
