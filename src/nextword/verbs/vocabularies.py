"""What `--vocab` gives a corpus: its words and, from a model or a corpus, its tokenizer."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from nextword.base.errors import NextwordError
from nextword.base.vocabulary import Vocabulary
from nextword.data.corpus.settings import MAX_VOCABULARY, Settings
from nextword.data.sources.files import open_text
from nextword.data.text.marks import START_WORD
from nextword.data.text.tokenizer import Tokenizer
from nextword.data.text.units import kind_of
from nextword.ngram.arpa.pieces import with_sentencepiece
from nextword.store.results import is_result, open_result

_NUMBER = re.compile(r"-?[0-9][0-9.e+-]*")


def given_vocabulary(paths: Sequence[Path], settings: Settings) -> Vocabulary | None:
    """The words of the first of `paths`, then those that each of the others adds."""
    if not paths:
        return None
    first, *others = given = [read_vocabulary(path) for path in paths]
    for path, vocabulary in zip(paths, given, strict=True):
        if settings.units not in (None, kind := kind_of(vocabulary)):
            raise NextwordError(
                f"'{path}' has {kind}, where `units` asks for {settings.units}: "
                "leave out --vocab to learn those from this text, or `units` to keep these."
            )
        if (first.is_open or vocabulary.is_open) and vocabulary.digest != first.digest:
            raise NextwordError(
                f"'{paths[0]}' and '{path}' have different units, and only whole words can be "
                "joined: give one --vocab. Subwords and characters spell any word."
            )
    if (settings.max_vocab or settings.min_count) and (first.is_open or not settings.add_words):
        advice = "" if first.is_open else ", or add --add-words"
        raise NextwordError(
            f"--vocab fixes the words, so leave out --max-vocab and --min-count{advice}."
        )
    if first.is_open or not others:
        return first
    union = Vocabulary.of({word: None for vocabulary in given for word in vocabulary.words})
    if len(union) > MAX_VOCABULARY:
        raise NextwordError(f"The vocabularies have over {MAX_VOCABULARY:,} words together.")
    return union


def given_tokenizer(paths: Sequence[Path], settings: Settings) -> dict[str, Any]:
    """The rules for raw text of the models and corpora among `paths`, which must agree."""
    rules = {path: open_result(path).details.get("tokenizer") for path in filter(is_result, paths)}
    raw = {path: own for path, own in rules.items() if own and not own.get("tokenized")}
    if settings.tokenized or not raw:
        return {}
    for (first, ours), (second, theirs) in pairwise(raw.items()):
        for name, value in ours.items():
            if theirs.get(name, value) != value and getattr(settings, name) is None:
                raise NextwordError(
                    f"'{first}' has {name} {value} and '{second}' has {theirs[name]}, so their "
                    f"words are not alike: leave one out, or set `{name}` to choose."
                )
    return dict(next(iter(raw.values())))


def read_vocabulary(path: Path) -> Vocabulary:
    """The words of a model, a corpus, an ARPA file, or a list of a word (and its count) a line."""
    if path.is_dir():
        result = open_result(path)
        if "vocabulary" not in result.details:
            raise NextwordError(f"'{path}' has no vocabulary: give a language model or a corpus.")
        return result.vocabulary
    with open_text(path) as file:
        vocabulary = Vocabulary.of(word for word in _listed(file, path) if word != START_WORD)
    if not 2 < len(vocabulary) <= MAX_VOCABULARY:
        raise NextwordError(f"'{path}' must list between 1 and {MAX_VOCABULARY:,} words.")
    return with_sentencepiece(vocabulary, path)


def _listed(lines: Iterable[str], path: Path) -> dict[str, None]:
    """The distinct words of a list or an ARPA file, in order."""
    words: dict[str, None] = {}
    arpa, prose = False, None
    for number, row in enumerate(map(Tokenizer(tokenized=True).words, lines), 1):
        if row == ["\\1-grams:"]:
            words, arpa, prose = {}, True, None
        elif arpa and row == ["\\2-grams:"]:
            break
        elif len(row) > arpa:
            words[row[arpa]] = None
            if not arpa and not all(map(_NUMBER.fullmatch, row[1:])):
                prose = prose or number
    if prose:
        raise NextwordError(
            f"Line {prose} of '{path}' holds several words: a vocabulary has one a line."
        )
    return words
