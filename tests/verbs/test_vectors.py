import json
import sys

import numpy as np
import pytest

from nextword.base.errors import NextwordError
from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END, Vocabulary
from nextword.neural.vectors.skipgram import SkipGram
from nextword.store.runtime import Runtime
from nextword.verbs.load import WordModel
from nextword.verbs.train import train
from nextword.verbs.vectors import export_vectors, guess, similar
from tests.corpora import ANIMALS, DAYS, VERBS

CPU = Runtime(threads=1, device="cpu")


@pytest.fixture(scope="module")
def models(tiny_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors")
    train("window", tiny_corpus, folder / "mlp", {}, CPU)
    train("window", tiny_corpus, folder / "bilinear", {"scorer": "bilinear"}, CPU)
    train("ngram", tiny_corpus, folder / "ngram", {"order": 3}, CPU)
    return folder


def words(output):
    return {row["word"] for row in json.loads(output)}


@pytest.mark.parametrize("name", ["mlp", "bilinear", "ngram"])
def test_guess_fills_a_blank_or_an_unknown_word(models, cli, name):
    def ask(*sentences):
        return cli("guess", models / name, *sentences, "-k", 3, "--json", "--threads", 1)

    blank = ask("the old cat ___ a dog in the yard")
    assert words(blank) < set(VERBS)
    assert ask("the old cat scrommed a dog in the yard") == blank
    several = ask("the grey wug saw a hen in the attic", "the old fox fed a wug on monday")
    assert words(several) < set(ANIMALS)
    assert words(ask("the old cat saw a dog on _")) < set(DAYS)


def test_a_language_models_guess_follows_the_probability_of_the_whole_sentence(models):
    opened = WordModel.open(models / "ngram", CPU)
    vocabulary, counts = opened.model.vocabulary, opened.result.array("counts")
    sentences = ["the old ___ saw a dog in the yard on monday", "the grey hen fed a ___"]

    def likelihood(sentence, word):
        ids = np.append(vocabulary.encode(sentence.replace("___", word).split()), np.int32(END))
        return np.exp(opened.model.log_probabilities(Tokens.document(ids)).sum(dtype=np.float64))

    known = vocabulary.words[END + 1 :]
    joint = np.array([[likelihood(sentence, word) for word in known] for sentence in sentences])
    expected = joint.prod(0) / counts[END + 1 :]
    rows = guess(opened, sentences, len(known))
    assert {row["word"]: row["probability"] for row in rows} == pytest.approx(
        dict(zip(known, expected / expected.sum(), strict=True)), rel=1e-3
    )


@pytest.mark.parametrize(
    ("sentences", "message"),
    [
        (["the cat saw a dog"], "no unknown word"),
        (["the wug saw a blick"], "several unknown words (blick, wug)"),
        (["the wug saw a dog", "the cat saw a blick"], "share no unknown word"),
        (["THE ___ SAW"], "knows no word"),
        ([" "], "Give a sentence"),
    ],
)
def test_guess_says_what_it_lacks(models, cli, sentences, message):
    assert message in cli("guess", models / "mlp", *sentences, fails=True)


def test_words_are_tokenized_as_the_corpus_was(models):
    opened = WordModel.open(models / "bilinear", CPU)
    speech = WordModel.open(models / "bilinear", CPU)
    speech.result.details["tokenizer"] = {"style": "speech"}
    assert similar(speech, "Monday!", 3) == similar(opened, "monday", 3)
    assert guess(speech, ["The cat ____ a dog."]) == guess(opened, ["the cat ___ a dog"])
    with pytest.raises(NextwordError, match="2 tokens"):
        similar(speech, "old cat", 3)


def test_similar_says_what_it_lacks(models, cli):
    assert "did you mean 'monday'" in cli("similar", models / "mlp", "mondy", fails=True)
    assert "no word vectors" in cli("similar", models / "ngram", "monday", fails=True)


def test_only_skipgram_needs_gensim(models, tiny_corpus, tmp_path, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    (tmp_path / "pairs.txt").write_text("monday friday 9\nmonday cat 1\ncat dog 8\n")
    scores = json.loads(cli("evaluate", models / "mlp", tmp_path / "pairs.txt", "--json"))
    assert scores["coverage"] == 1
    cli("export", models / "mlp", "-o", tmp_path / "words.vec")
    assert "\nmonday " in (tmp_path / "words.vec").read_text()
    refusal = cli("train", "skipgram", tiny_corpus, "-o", tmp_path / "model", fails=True)
    assert "needs Python 3.13" in refusal


@pytest.mark.parametrize("name", ["words.vec", "words.txt", "words.bin", "words.bin.gz"])
def test_gensim_loads_an_export_and_finds_the_same_neighbours(tmp_path, name, gensim):
    known = [
        "cat",
        "猫",
        "no\xa0break",
        "line\u2028break",
        "007",
        "#",
        *map("w{}".format, range(40)),
    ]
    vocabulary = Vocabulary.of(known)
    vectors = np.random.default_rng(0).standard_normal((len(vocabulary), 8), np.float32)
    model = SkipGram(vocabulary, vectors)
    export_vectors(model, tmp_path / name)
    loaded = gensim.KeyedVectors.load_word2vec_format(tmp_path / name, binary=".bin" in name)
    assert loaded.index_to_key == known
    assert np.array_equal(loaded.vectors, vectors[END + 1 :])
    for word in known:
        ours = {
            row["word"]: row["similarity"]
            for row in similar(WordModel(tmp_path, model, None, CPU), word)
        }
        assert ours == pytest.approx(dict(loaded.most_similar(word, topn=10)), abs=1e-6)


def test_evaluate_takes_a_file_of_pairs(models, cli, tmp_path):
    pairs = tmp_path / "pairs.csv"
    pairs.write_text("Monday,friday,9\ncat,on,1\ncat,tiger,8\nlion,tiger,8\n")
    scores = json.loads(cli("evaluate", models / "bilinear", pairs, "--json"))
    assert scores == pytest.approx({"spearman": 1, "coverage": 0.5, "pairs": 4})
    pairs.write_text("chat,chien,9\nchat,lundi,1\n")
    assert "0% of its lines" in cli("evaluate", models / "bilinear", pairs, fails=True)


@pytest.mark.parametrize(
    ("command", "name", "theirs"),
    [
        ("export", "words.vec", b"2 3\ncat 1 2 3\ndog 4 5 6\n"),
        ("export", "words.txt", b"my words\n"),
        ("map", "map.html", b"<!doctype html>\n<title>Map of words: mine</title>"),
        ("map", "map.png", b"\x89PNG\r\n\x1a\n a photograph"),
        ("map", "map.svg", b'<?xml version="1.0"?><svg><title>Mine</title></svg>'),
        ("map", "map.pdf", b"%PDF-1.4\n/Title (Mine)"),
    ],
    ids=["vec", "txt", "html", "png", "svg", "pdf"],
)
def test_only_a_file_of_ours_is_replaced(models, cli, tmp_path, command, name, theirs):
    arguments = command, models / "bilinear", "-o", tmp_path / name
    cli(*arguments)
    cli(*arguments)
    (tmp_path / name).write_bytes(theirs)
    assert "name another file" in cli(*arguments, fails=True)
    assert (tmp_path / name).read_bytes() == theirs


def test_an_export_replaces_that_of_a_smaller_vocabulary(tmp_path):
    for words in (["the", "cat"], ["the", "cat", "sat"]):
        vocabulary = Vocabulary.of(words)
        model = SkipGram(vocabulary, np.ones((len(vocabulary), 4), np.float32))
        export_vectors(model, tmp_path / "words.vec")
    assert "\nsat " in (tmp_path / "words.vec").read_text()
