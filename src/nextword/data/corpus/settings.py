"""The settings of a corpus."""

import logging
from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from nextword.base.conversion import Limits
from nextword.base.settings import BaseSettings, Count, parse_settings
from nextword.data.sources.files import text_codec
from nextword.data.text.tokenizer import ChineseScript, Style, Tokenizer

logger = logging.getLogger(__name__)

MAX_VOCABULARY = 20_000_000

Language = Annotated[str, Limits(pattern=r"^([A-Za-z]{2,3}([-_][A-Za-z0-9]+)*|simple)$")]


class Settings(BaseSettings):
    """A rule of the tokenizer that is left out follows the model of `--vocab`, if there is one."""

    # The text is tokens already: a sentence a line, split at white space.
    tokenized: bool = False
    # In tokenized text, a blank line is a sentence of no words.
    keep_blank_lines: bool = False
    # Such as cp1251. Default: each file's own, of UTF-8, UTF-16 and Windows-1252.
    encoding: str | None = None
    # A code such as en or zh. Default: the language that the input names, or else English.
    language: Language | None = None
    # written (the default), or speech, which lowers case and drops punctuation.
    style: Style | None = None
    # In English speech style, write numbers, titles, & and % as they are said. Default: true.
    spell_out: bool | None = None
    # With spell_out, also money, times, fractions, ranges, units and signs. Default: true.
    spell_symbols: bool | None = None
    # simplified (the default) or traditional, or both to convert nothing.
    chinese_script: ChineseScript | None = None
    # What models predict. Default: the units of --vocab, or else words.
    units: Literal["words", "subwords", "characters"] | None = None
    # The largest vocabulary, counting <unk> and </s>. Of subwords, just so many are learnt.
    max_vocab: Annotated[int, Limits(ge=3, le=MAX_VOCABULARY)] | None = None
    # Rarer words become <unk>; with other units, rarer characters are spelt in bytes.
    # Default: 2 for raw text, 1 for tokenized text and for add_words.
    min_count: Count | None = None
    # The training text's words join those of --vocab.
    add_words: bool = False
    # The share of the text that validation gets, and test too, unless they are given.
    # With 0, all of it is for training.
    held_out: Annotated[float, Limits(ge=0, le=0.2)] = 0.1
    # Each of the two takes no more documents once it has this many tokens.
    max_held_out: Count = 500_000

    # The settings that shape a shard. The others are read only when shards are gathered.
    TEXT_FIELDS: ClassVar = ("keep_blank_lines", "encoding", *Tokenizer.names())

    def __post_init__(self) -> None:
        if self.encoding is not None:
            text_codec(self.encoding)
        if self.keep_blank_lines and not self.tokenized:
            raise ValueError("keep_blank_lines is for tokenized text: add --tokenized.")
        if self.tokenized and self.style == "speech":
            raise ValueError("tokenized text is kept as it is, so it cannot take a style.")

    def tokenizer(self, language: str | None, inherited: Mapping[str, object]) -> Tokenizer:
        """The rules for an input that names `language`."""
        rules: dict[str, object] = {"language": language} if language else {}
        rules |= Tokenizer.stored(inherited).as_dict() if inherited else {}
        for name in Tokenizer.names():
            if getattr(self, name) is not None:
                rules[name] = getattr(self, name)
        if rules.get("style") == "speech" and "language" not in rules:
            logger.warning("The text names no language, so it is read as English: see --language.")
        code = str(rules.get("language", "en")).lower().replace("_", "-")
        rules["language"] = "en" if code == "simple" else code.partition("-")[0]
        return parse_settings(Tokenizer, rules)
