import random

import pytest

from nextword import NextwordError
from nextword.uses.keyboard import following
from tests.uses.keyboard.conftest import PROSE, inflected


@pytest.fixture(params=["words", "subwords"])
def model(request, trained):
    return trained("prose", style="speech", units=request.param)[0]


def test_it_learns_words_and_phrases_as_they_are_typed(model):
    keyboard = model.keyboard()
    keyboard.type("We met Zoë Ferreira in the garden. I saw Z")
    assert keyboard.suggest()[0] == "Zoë"
    keyboard.accept("Zoë")
    assert keyboard.text.endswith("I saw Zoë ")
    assert "Ferreira" in keyboard.suggest()


def test_what_is_deleted_is_unlearnt_and_what_is_sent_is_kept(model):
    keyboard = model.keyboard()
    keyboard.type("We met Quillon Quorbe ")
    keyboard.backspace(len("Quorbe "))
    keyboard.type("and Quentin")
    assert keyboard.finish() == "We met Quillon and Quentin"
    keyboard.type("Qu")
    assert set(keyboard.suggest(2)) == {"Quillon", "Quentin"}
    keyboard.forget("quillon")
    assert keyboard.text == "Qu"
    assert {"Quillon", "Quorbe"}.isdisjoint(keyboard.suggest(5))


def test_a_word_that_was_passed_over_gives_way(trained):
    model, _ = trained("inflected")
    keyboard, fresh = model.keyboard(), model.keyboard()
    keyboard.text = "Walked w"
    assert keyboard.suggest(1) == keyboard.suggest(1) == ["walking"]
    keyboard.text = fresh.text = "Walked wa"
    assert keyboard.suggest(1) != fresh.suggest(1) == ["walking"]


def test_a_saved_memory_gives_the_same_suggestions(model, tmp_path):
    keyboard = model.keyboard(words=["Kubernetes 5", "Zoë Ferreira"])
    keyboard.learn("The quokka saw the quokka.\nThe quoll didn't.")
    keyboard.save(tmp_path / "memory.json")
    keyboard.save(tmp_path / "memory.json")
    restored = model.keyboard(memory=tmp_path / "memory.json")
    for text, word in [("The qu", "quokka"), ("a ku", "Kubernetes"), ("Zoë F", "Ferreira")]:
        keyboard.text = restored.text = text
        assert restored.ranked(5).words == keyboard.ranked(5).words
        assert restored.suggest()[0] == word


def test_another_file_is_neither_read_as_a_memory_nor_replaced(model, tmp_path):
    (notes := tmp_path / "notes.json").write_text('{"a": 1}')
    with pytest.raises(NextwordError, match="not a memory"):
        model.keyboard(memory=notes)
    with pytest.raises(NextwordError, match="exists"):
        model.keyboard().save(notes)
    assert notes.read_text() == '{"a": 1}'


@pytest.mark.parametrize("settings", [{}, {"units": "subwords", "max_vocab": 330}])
def test_any_edits_leave_it_as_if_the_text_were_given_at_once(trained, settings, monkeypatch):
    monkeypatch.setattr(following, "_OPEN", 40)
    monkeypatch.setattr("nextword.uses.keyboard.keyboard._HURRIED", False)
    model, rng = trained("inflected", **settings)[0], random.Random(0)
    keyboard, source = model.keyboard(), inflected(5, 8).replace("\n", " ") + PROSE
    length = 0
    while length < len(source):
        length = max(length + rng.choice([1, 2, 9, 30, 30, -3, -20]), 0)
        keyboard.text = source[:length] if rng.random() < 0.95 else source[1:length]
        fresh = model.keyboard()
        fresh.text = keyboard.text
        assert keyboard.ranked(3).words == pytest.approx(fresh.ranked(3).words)
