"""Whole words from a model of units, held to the scores of every word that could win."""

import math
from itertools import product

import pytest

from nextword.verbs.score import score_words
from tests.uses.keyboard.conftest import ENDINGS, STEMS

OPEN = [{"units": "subwords", "max_vocab": 330}, {"units": "characters"}]
WORDS = sorted({stem + ending for stem, ending in product(STEMS, ENDINGS)})


def chance(model, context, word):

    rows = score_words(model._words, f"{context} {word}")
    return math.exp(rows[len(context.split())]["log_probability"])


@pytest.mark.parametrize("settings", OPEN)
def test_no_word_is_likelier_than_those_found(trained, settings):
    model, _ = trained("inflected", **settings)
    found = dict(model.predict("Walked talks", 8, words_only=True).values)
    assert len(found) == 8
    for word, probability in found.items():
        assert probability == pytest.approx(chance(model, "Walked talks", word), rel=1e-4)
    others = [chance(model, "Walked talks", word) for word in WORDS if word not in found]
    assert max(others) <= min(found.values())


@pytest.mark.parametrize("settings", OPEN)
@pytest.mark.parametrize("typed", ["w", "wan", "хо", "caf"])
def test_completions_are_the_likeliest_words_that_begin_so(trained, settings, typed):
    model, _ = trained("inflected", **settings)
    found = model.predict(f"Walked {typed}", 4, partial=True)
    chances = [chance(model, "Walked", word) for word in found.word]
    assert all(word.startswith(typed) for word in found.word)
    assert found.probability.values / chances == pytest.approx(
        found.probability[0] / chances[0], 1e-4
    )
    assert found.probability.sum() <= 1 + 1e-9
    others = (word for word in WORDS if word.startswith(typed) and word not in set(found.word))
    assert max(chance(model, "Walked", word) for word in others) <= min(chances) * 1.0001


@pytest.mark.parametrize("settings", OPEN)
def test_a_word_goes_on_after_a_character_that_has_no_unit(trained, settings):
    model, _ = trained("inflected", **settings)
    assert [word[:2] for word in model.predict("Walked ŋw", 3, partial=True).word] == ["ŋw"] * 3
    assert all(word.isalnum() for word in model.predict("Walked ŋ", 3, partial=True).word)


@pytest.mark.parametrize("settings", OPEN)
def test_generated_text_is_of_whole_words(trained, settings):
    model, _ = trained("inflected", **settings)
    lines = model.generate("Walked talks", 20, max_words=6)
    assert lines[0].startswith("Walked talks ")
    assert all(1 <= len(line.split(" ")) == len(line.split()) <= 6 for line in lines)
    assert not set("▁<�") & set("".join(lines))


@pytest.mark.parametrize("settings", OPEN)
def test_a_guess_follows_the_probability_of_the_whole_sentence(trained, settings):
    model, _ = trained("inflected", **settings)
    rows = model.guess("Walked ___ wanting talks", 5)
    whole = 10 ** model.score([f"Walked {word} wanting talks" for word in rows.word])
    ratios = rows.probability / whole.log10_probability
    assert ratios.values == pytest.approx(ratios[0], rel=1e-3)
