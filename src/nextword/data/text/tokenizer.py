"""Raw text to tokens."""

import unicodedata
from collections.abc import Callable, Mapping
from itertools import compress
from operator import not_
from typing import Any, Literal

import regex

from nextword.base.settings import BaseSettings, parse_settings
from nextword.data.text.spoken import TITLES_AND_SIGNS, read_aloud
from nextword.data.text.symbols import SHORT_FORMS, read_phrases, read_symbols
from nextword.data.text.unspaced import convert_chinese, space_words

Style = Literal["written", "speech"]
ChineseScript = Literal["simplified", "traditional", "both"]

# In tokenized text, the space and the ASCII control characters part tokens, and nothing else does.
_TOKENIZED = regex.compile(r"[^\x00- ]+")
# Soft hyphens, direction marks and the like. Joiners stay: Persian and Sinhala spell with them.
_INVISIBLE = regex.compile("[\xad\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
_PLAIN_FORMS = {"‘": "'", "’": "'", "“": '"', "”": '"', "‐": "-", "‑": "-", "\0": " "}
_WRITTEN = regex.compile(
    r"""\n
    | (?:\p{L}\.){2,9}(?!\w)                        # U.S.
    | (?!\p{Cf})\w+
      (?:(?:['·-]|(?<=\d)[.,:](?=\d))\w+)*          # don't, well-known, 1,024.5
    | \.\.\. | [^\s\p{Cc}\p{Cf}]""",
    regex.VERBOSE,
)
_SPOKEN = regex.compile(
    r"\n|[\p{L}\p{N}][\w--\p{Pc}]*(?:(?:['·]|(?<=\d)[.,](?=\d))[\w--\p{Pc}]+)*", regex.VERSION1
)
_ABBREVIATIONS = frozenset([*TITLES_AND_SIGNS, *SHORT_FORMS])


class Tokenizer(BaseSettings):
    """The rules of a corpus, which its models keep."""

    # The text is tokens already, a sentence a line.
    tokenized: bool = False
    # The code of the language, as Wikipedia writes it.
    language: str = "en"
    # `speech` lowers case and drops punctuation.
    style: Style = "written"
    # In English speech style, write numbers, titles, & and % as they are said.
    spell_out: bool = True
    # With `spell_out`, also money, times, fractions, ranges, units and signs.
    spell_symbols: bool = True
    # The script that Chinese is converted to.
    chinese_script: ChineseScript = "simplified"

    @classmethod
    def stored(cls, rules: Mapping[str, Any]) -> "Tokenizer":
        """The rules that a result recorded. One that does not name `spell_symbols` predates it."""
        return parse_settings(cls, {"spell_symbols": False, **rules}, "tokenizer")

    @property
    def reads_phrases(self) -> bool:
        return self._reads_aloud and self.spell_symbols

    @property
    def _reads_aloud(self) -> bool:
        return self.style == "speech" and self.spell_out and self.language == "en"

    def words(self, line: str) -> list[str]:
        """The tokens of one line."""
        return _TOKENIZED.findall(line if self.tokenized else self.spaced(self.phrased(line)))

    def phrased(self, text: str) -> str:
        """Raw text after the only rules that look across white space. Its line ends are kept."""
        return read_phrases(text) if self.reads_phrases else text

    def spaced(self, text: str) -> str:
        """`phrased` text as tokens with spaces between them. Its line ends are kept."""
        lines = text.split("\n")
        if not text.isascii():
            lines = _changed(lines, self._normalized, unless=str.isascii)
        if self.style == "written":
            return "\n".join(_changed(lines, _written, unless=str.isalpha))
        lines = self._lowered("\n".join(lines)).split("\n")
        return "\n".join(_changed(lines, self._spoken, unless=_is_said_as_written))

    def letters(self, begun: str) -> str:
        """The start of a word as its token would begin. It is not read aloud: `dr` stays."""
        if self.tokenized:
            return begun
        begun = begun if begun.isascii() else self._normalized(begun).replace(" ", "")
        return begun if self.style == "written" else self._lowered(begun)

    def _lowered(self, text: str) -> str:
        if self.language in ("tr", "az"):
            text = text.replace("I", "ı")
        return text.replace("İ", "i").lower()

    def _spoken(self, text: str) -> str:
        if self._reads_aloud:
            text = read_aloud(read_symbols(text) if self.spell_symbols else text)
        words = _SPOKEN.findall(text)
        return " ".join(map(SHORT_FORMS.get, words, words) if self.reads_phrases else words)

    def _normalized(self, text: str) -> str:
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
        for fancy, plain in _PLAIN_FORMS.items():
            text = text.replace(fancy, plain)
        if self.language == "zh" and self.chinese_script != "both":
            text = convert_chinese(text, self.chinese_script)
        return space_words(text)


def _written(text: str) -> str:
    return " ".join(_WRITTEN.findall(text))


def _is_said_as_written(line: str) -> bool:
    return line.isalpha() and line not in _ABBREVIATIONS


def _changed(
    lines: list[str], change: Callable[[str], str], unless: Callable[[str], bool]
) -> list[str]:
    """Most lines of a list of words need no `change`, so it is given only the others, joined."""
    kept = list(map(unless, lines))
    changed = iter(change("\n".join(compress(lines, map(not_, kept)))).split("\n"))
    return [line if keep else next(changed) for line, keep in zip(lines, kept, strict=True)]
