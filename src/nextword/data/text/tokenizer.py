"""Raw text to tokens."""

import unicodedata
from typing import Literal

import regex

from nextword.base.settings import BaseSettings
from nextword.data.text.spoken import read_aloud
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


class Tokenizer(BaseSettings, frozen=True):
    """The rules of a corpus, which its models keep. No rule looks across white space."""

    # The text is tokens already, a sentence a line.
    tokenized: bool = False
    # The code of the language, as Wikipedia writes it.
    language: str = "en"
    # `speech` lowers case and drops punctuation.
    style: Style = "written"
    # In English speech style, write numbers, titles, & and % as they are said.
    spell_out: bool = True
    # The script that Chinese is converted to.
    chinese_script: ChineseScript = "simplified"

    def words(self, line: str) -> list[str]:
        """The tokens of one line."""
        return _TOKENIZED.findall(line if self.tokenized else self.spaced(line))

    def spaced(self, text: str) -> str:
        """Raw text as tokens with spaces between them. Its line ends are kept."""
        if not text.isascii():
            text = self._normalized(text)
        if self.style == "written":
            return " ".join(_WRITTEN.findall(text))
        if self.language in ("tr", "az"):
            text = text.replace("I", "ı")
        text = text.replace("İ", "i").lower()
        if self.spell_out and self.language == "en":
            text = read_aloud(text)
        return " ".join(_SPOKEN.findall(text))

    def _normalized(self, text: str) -> str:
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
        for fancy, plain in _PLAIN_FORMS.items():
            text = text.replace(fancy, plain)
        if self.language == "zh" and self.chinese_script != "both":
            text = convert_chinese(text, self.chinese_script)
        return space_words(text)
