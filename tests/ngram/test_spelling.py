import math
import sys
from itertools import product

import numpy as np
import pytest

from nextword.base.vocabulary import Vocabulary
from nextword.ngram.spelling import Spelling


def lines(words):
    return "".join(f"{word}\n" for word in words).encode()


def test_the_spellings_of_all_words_share_one_probability():
    spelling = Spelling(Vocabulary.of(["a", "b", "ab", "ba", "aab", "bb"]))
    # "?" stands for every character that the vocabulary lacks.
    words = ["".join(letters) for size in range(11) for letters in product("ab?", repeat=size)]
    others = np.array([word.count("?") for word in words]) * math.log(sys.maxunicode + 1)
    total = np.exp(spelling.log_probabilities(lines(words)) + others).sum()
    assert 0.99 < total < 1.0001


def test_a_word_is_likelier_the_more_it_looks_like_the_rare_ones():
    stems = ["walk", "talk", "jump", "look", "work", "park", "mark", "cook"]
    spelling = Spelling(Vocabulary.of(s + end for s in stems for end in ("", "s", "ed", "ing")))
    scores = spelling.log_probabilities(lines(["parking", "larking", "kgnirla", "ларкинг"]))
    assert (np.diff(scores) < 0).all()


@pytest.mark.parametrize("words", [[], ["one"], ["語", "😀"]])
def test_the_smallest_vocabularies_spell_any_word_without_a_warning(words, caplog):
    scores = Spelling(Vocabulary.of(words)).log_probabilities(lines(["x", "語😀" * 500]))
    assert np.isfinite(scores).all()
    assert 0 > scores[0] > scores[1]
    assert not caplog.text
