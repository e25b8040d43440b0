"""The measure, held to a typist who asks for suggestions before every letter."""

import json

import pytest

from nextword.data.corpus.stored import Corpus
from nextword.uses.keyboard import keystrokes
from nextword.uses.keyboard.search import Words


def slow_typist(opened, corpus):
    model, encoder, words = opened.model, opened.encoder, Words(opened.encoder.units)
    block = corpus.words("test")
    spellings = ["\n", *block.words.decode().split("\n")]
    tokens = [spellings[number] for number in block.numbers]
    taps, letters = [], []
    for at, word in enumerate(tokens):
        if any(map(str.isalpha, word)):
            search = words.after(model, model.read(encoder.ids(tokens[:at])))
            offered = (n for n in range(len(word)) if word in search.top(word[:n], 3).words)
            taps.append(next(offered, len(word)) + 1)
            letters.append(len(word) + 1)
    return {"keystrokes_saved": 1 - sum(taps) / sum(letters), "top_3": taps.count(1) / len(taps)}


@pytest.mark.parametrize(
    "settings", [{}, {"units": "subwords", "max_vocab": 330}, {"units": "characters"}]
)
def test_it_equals_a_typist_who_asks_at_every_letter(trained, settings, monkeypatch):
    model, corpus = trained("inflected", **settings)
    expected = slow_typist(model._words, Corpus.open(corpus))
    assert 0.2 < expected["keystrokes_saved"] < 0.9
    for stretch in (2048, 8):
        monkeypatch.setattr(keystrokes, "_STRETCH", stretch)
        found = model.evaluate(corpus, typing=True)
        assert {key: found[key] for key in expected} == pytest.approx(expected)


def test_a_case_worked_by_hand(cli, tmp_path):
    (tmp_path / "train").write_text("aa " * 6 + "ab " * 5 + "ac " * 4 + "add " * 3 + "bee bee , ,")
    (tmp_path / "test").write_text("aa add , bee 12 new")
    corpus, model = tmp_path / "corpus", tmp_path / "model"
    given = "--test", tmp_path / "test", "--set", "held_out=0", "--tokenized"
    cli("corpus", tmp_path / "train", *given, "-o", corpus)
    cli("train", "ngram", corpus, "-o", model, "--set", "order=1")
    found = json.loads(cli("evaluate", model, corpus, "--typing", "--json"))
    # aa is offered at once, add after two letters, bee after one, and new never.
    assert found["keystrokes_saved"] == pytest.approx(1 - (1 + 3 + 2 + 4) / (3 + 4 + 4 + 4))
    assert found["top_3"] == 1 / 4
    assert "corpus" in cli("evaluate", model, tmp_path / "test", "--typing", fails=True)
