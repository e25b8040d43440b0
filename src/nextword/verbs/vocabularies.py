"""What `--vocab` gives a corpus: its words and, from a model or a corpus, its tokenizer."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from nextword.base.errors import NextwordError
from nextword.base.vocabulary import Vocabulary
from nextword.data.corpus.settings import MAX_VOCABULARY, Settings
from nextword.data.text.units import kind_of
from nextword.ngram.word_list import read_vocabulary
from nextword.store.results import is_result, open_result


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
