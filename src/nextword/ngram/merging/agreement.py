"""The refusal of members whose words are not alike.

A model of raw text records its tokenizer. An ARPA file or a model of tokenized text does not, so
its words are judged by their unigram probabilities.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.models import largest
from nextword.base.vocabulary import END
from nextword.data.text.units import kind_of
from nextword.ngram.editing.origin import rules_of
from nextword.ngram.editing.unpacked import power
from nextword.ngram.model import NgramModel
from nextword.store.results import Result

# Shares of the unigrams' probability: of a trait that is an accident, and of one that is a habit.
_STRAY, _USUAL = 0.005, 0.02
# So many of the likeliest words are looked at.
_WORDS = 5000
_MARKS = frozenset(".,;:!?。、，")


def refuse_unlike(bases: Sequence[Result], models: Sequence[NgramModel]) -> None:
    for first, second in pairwise(bases):
        units = first.vocabulary, second.vocabulary
        if (units[0].is_open or units[1].is_open) and units[0].digest != units[1].digest:
            raise NextwordError(
                f"'{first.path}' has {kind_of(units[0])} and '{second.path}' has other units "
                f"({kind_of(units[1])}): build one's corpus with the other as its `--vocab`."
            )
    raw = [base for base in bases if not rules_of(base).tokenized]
    for first, second in pairwise(raw):
        ours, theirs = rules_of(first).as_dict(), rules_of(second).as_dict()
        for name in ours:
            if ours[name] != theirs[name]:
                raise NextwordError(
                    f"'{first.path}' and '{second.path}' have different tokenizers: {name} is "
                    f"{ours[name]} in one and {theirs[name]} in the other. Build one of their "
                    "corpora again with the other's settings."
                )
    if len(raw) < len(bases):
        _refuse_unlike_words(bases, models)


def _refuse_unlike_words(bases: Sequence[Result], models: Sequence[NgramModel]) -> None:
    def refuse(trait: Callable[[str], bool], what: str, cause: str, sure: Sequence[bool]) -> None:
        shares = [_share(model, trait) for model in models]
        usual = next((b for b, share in zip(bases, shares, strict=True) if share > _USUAL), None)
        for base, share, matters in zip(bases, shares, sure, strict=True):
            if usual and matters and share < _STRAY:
                raise NextwordError(
                    f"'{usual.path}' has {what} and '{base.path}' has not, so they differ in "
                    f"{cause}: build one of them again from text that is written like the other's."
                )

    # A script with no case, or a list of numbers, is at odds with nothing.
    cased = [_share(model, lambda word: word.lower() != word.upper()) > 0.5 for model in models]
    refuse(lambda word: _is_word(word) and word != word.lower(), "capitals", "letter case", cased)
    refuse(
        lambda word: _is_word(word) and word != word.upper(), "small letters", "letter case", cased
    )
    refuse(lambda word: word.startswith("▁"), "subwords", "their units", [True] * len(bases))
    spoken = [rules_of(base).style == "speech" and not rules_of(base).tokenized for base in bases]
    refuse(_MARKS.__contains__, "punctuation", "their tokenizers", spoken)


def _is_word(word: str) -> bool:
    """Not a tag such as `<NUM>`, `[noise]` or `UNK`, which has its own case in any text."""
    return word[0].isalpha() and word.upper() not in ("UNK", "N")


def _share(model: NgramModel, trait: Callable[[str], bool]) -> float:
    unigrams = power(model.trie.log10_probabilities[END + 1 : len(model.vocabulary)])
    chosen = largest(unigrams, _WORDS) if len(unigrams) else np.empty(0, int)
    marked = np.array([trait(model.vocabulary.words[END + 1 + i]) for i in chosen.tolist()], bool)
    return float(unigrams[chosen[marked]].sum() / (unigrams[chosen].sum() or 1))
