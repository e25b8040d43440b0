"""The words that `--vocab` names."""

import re
from collections.abc import Iterable
from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.base.vocabulary import Vocabulary
from nextword.data.corpus.settings import MAX_VOCABULARY
from nextword.data.sources.files import open_text
from nextword.data.text.marks import START_WORD
from nextword.data.text.tokenizer import Tokenizer
from nextword.ngram.arpa.pieces import with_sentencepiece
from nextword.store.results import open_result

_NUMBER = re.compile(r"-?[0-9][0-9.e+-]*")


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
