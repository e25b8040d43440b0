"""Corpora of subwords and characters, and what is measured on them."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor

import nextword
from nextword import NextwordError
from nextword.data.corpus.stored import Corpus
from nextword.data.text.units import Units
from tests.corpora import story
from tests.data.corpus.reading import contents

UNITS = ["words", "subwords", "characters"]
TEST = ["the old zebra saw a 猫", "a catdog met the naïve hen"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A corpus and a trigram for each sort of unit."""
    folder = tmp_path_factory.mktemp("units")
    texts = ("\n".join(lines).replace("<unk>", f"w{n}") for n, lines in enumerate(story(0, 30)))
    (folder / "a.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    (folder / "test.txt").write_text("\n".join(TEST))
    for units in UNITS:
        build(folder, folder / units, units=units)
        nextword.train("ngram", folder / units, folder / f"{units}-3", order=3, threads=1)
    return folder


def build(folder, out, **settings):
    settings = {"test": folder / "test.txt", "threads": 1} | settings
    return Corpus.open(nextword.build_corpus(folder / "a.jsonl", out, **settings))


def documents(corpus, split):
    block, text = corpus.words(split), corpus.split(split)
    spellings = ["</s>", *block.words.decode().split("\n")]
    ends = np.cumsum(text.ids == 1)[text.documents[1:] - 1]
    return [spellings[number] for number in block.numbers], ends.tolist()


@pytest.mark.parametrize("units", UNITS[1:])
def test_the_splits_hold_the_same_words_whatever_the_units(folder, units):
    words, other = Corpus.open(folder / "words"), Corpus.open(folder / units)
    for split in ("train", "valid", "test"):
        assert documents(other, split) == documents(words, split)
        assert 0 not in other.split(split).ids
    assert (
        other.counts.tolist()
        == np.bincount(other.split("train").ids, minlength=len(other.counts)).tolist()
    )
    assert other.result.settings["units"] == units


@given(st.lists(st.text(st.sampled_from("the<unk/s>▁▅\xa0猫0xA☃"), min_size=1), min_size=1))
def test_any_word_is_spelt_and_read_back(folder, words):
    for name in UNITS[1:]:
        units = Units(Corpus.open(folder / name).vocabulary)
        ids, edges = units.split(words)
        assert units.join(ids) == words
        assert np.flatnonzero(units.closes[ids]).tolist() == (edges[1:] - 1).tolist()
        assert ids.min() > 1


def test_units_come_from_training_alone_and_a_rerun_gives_the_same_bytes(folder, tmp_path):
    first = Corpus.open(folder / "subwords")
    assert contents(build(folder, tmp_path / "a", units="subwords", threads=2)) == contents(first)
    (tmp_path / "other.txt").write_text("qqq qqq qqq qqq\n" * 50)
    other = build(folder, tmp_path / "b", units="subwords", test=tmp_path / "other.txt")
    assert other.vocabulary.sentencepiece == first.vocabulary.sentencepiece


@pytest.mark.parametrize("units", UNITS)
def test_bits_a_byte_are_the_scores_of_the_lines_on_any_corpus(folder, units):
    model, lines = nextword.load(folder / f"{units}-3"), TEST
    bits = -model.score(lines).log10_probability.sum() * math.log2(10)
    size = sum(len(line.encode()) + 2 for line in lines)
    for corpus in UNITS:
        assert model.evaluate(folder / corpus)["bits_per_byte"] == pytest.approx(bits / size, 1e-5)


def test_tokenized_words_have_no_bits_a_byte(folder, tmp_path):
    corpus = build(folder, tmp_path / "corpus", tokenized=True).result.path
    model = nextword.train("ngram", corpus, tmp_path / "model", order=2, threads=1)
    assert model.evaluate(corpus)["bits_per_byte"] is None


def test_characters_that_recur_are_no_leak(folder):
    model = nextword.load(folder / "characters-3")
    words = nextword.load(folder / "words-3").evaluate(folder / "words", "valid")
    assert model.evaluate(folder / "words", "valid")["left_out"] == words["left_out"]


def test_an_export_is_read_with_its_sentencepiece_model(folder, tmp_path):
    model = nextword.load(folder / "subwords-3")
    model.export(tmp_path / "a.arpa.gz")
    model.export(tmp_path / "a.arpa.gz")
    pieces = SentencePieceProcessor(model_file=str(tmp_path / "a.model"))
    assert pieces.id_to_piece(list(range(len(pieces)))) == model.vocabulary
    expected = model.score(TEST[:1])
    assert len(pieces.encode(TEST[0])) + 1 == expected.tokens[0]
    found = nextword.load(tmp_path / "a.arpa.gz").score(TEST[:1])
    assert found.log10_probability[0] == pytest.approx(expected.log10_probability[0])

    (tmp_path / "a.model").write_text("my notes")
    with pytest.raises(NextwordError, match="SentencePiece"):
        nextword.load(tmp_path / "a.arpa.gz")
    with pytest.raises(NextwordError, match="exists"):
        model.export(tmp_path / "a.arpa")
    assert (tmp_path / "a.model").read_text() == "my notes"


def test_max_vocab_counts_the_units(folder, tmp_path):
    assert len(build(folder, tmp_path / "a", units="subwords", max_vocab=300).vocabulary) == 300
    assert len(build(folder, tmp_path / "b", units="characters", max_vocab=270).vocabulary) == 270


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"units": "subwords", "max_vocab": 5000}, "too short for 5,000 subwords"),
        ({"units": "characters", "max_vocab": 100}, "raise it"),
        ({"units": "subwords", "vocab": ["words-3"]}, "leave out --vocab"),
        ({"vocab": ["words-3", "subwords-3"]}, "different units"),
    ],
)
def test_units_that_cannot_be_had_are_refused(folder, tmp_path, settings, message):
    settings = settings | {"vocab": [folder / name for name in settings.get("vocab", [])]}
    with pytest.raises(NextwordError, match=message):
        build(folder, tmp_path / "corpus", **settings)


def test_a_corpus_takes_the_units_of_a_model_or_adds_its_words(folder, tmp_path):
    (tmp_path / "domain.txt").write_text(
        "the old quokka saw a quokka\na quoll saw the hen\nthe hen"
    )

    def domain(name, **settings):
        given = {"vocab": folder / name, "held_out": 0, "threads": 1}
        out = nextword.build_corpus(tmp_path / "domain.txt", tmp_path / "c", **given, **settings)
        return Corpus.open(out).vocabulary

    spelt, general = domain("subwords-3"), nextword.load(folder / "words-3").vocabulary
    assert spelt.words == nextword.load(folder / "subwords-3").vocabulary
    assert {"quokka", "garden"} <= spelt.whole_words.keys()
    assert domain("words-3", add_words=True).words == [*general, "quokka", "quoll"]
    assert domain("words-3", add_words=True, min_count=2).words == [*general, "quokka"]
