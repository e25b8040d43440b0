"""One unknown word is not as likely as all of them together."""

import random
from pathlib import Path

import numpy as np
import pytest

import nextword
from nextword.data.sources.download import local_file
from nextword.data.sources.resolve import EXCERPT
from tests.ngram.slow import arpa_entries, arpa_score, histories

CASES = Path(__file__).parent / "cases"
SENTENCES = [
    "He was born in London and studied law at Oxford .",
    "The first part of the book describes the history of the country .",
    "Most people believe that water should remain under public control .",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("unknown")


@pytest.fixture(scope="module")
def model(folder):
    corpus = nextword.build_corpus(local_file(EXCERPT), folder / "corpus", threads=1)
    return nextword.train("ngram", corpus, folder / "model", order=2)


@pytest.fixture(scope="module")
def arpa(model, folder):
    model.export(folder / "model.arpa")
    return folder / "model.arpa"


@pytest.fixture(scope="module")
def misspelt():
    """Pairs of a sentence and a copy with a letter of one word doubled."""
    rng, pairs = random.Random(0), []
    for words in map(str.split, SENTENCES):
        for place, word in enumerate(words):
            if len(word) > 3:
                at = rng.randrange(1, len(word))
                wrong = [*words[:place], word[: at + 1] + word[at:], *words[place + 1 :]]
                pairs.append((" ".join(words), " ".join(wrong)))
    return pairs


def test_a_misspelling_lowers_the_score(model, misspelt):
    right, wrong = (model.score(lines).log10_probability for lines in zip(*misspelt, strict=True))
    assert (wrong < right).all()


def test_it_does_so_for_a_plain_reader_of_our_export(arpa, misspelt):
    entries = arpa_entries(arpa)

    def score(line):
        line = " ".join(word if (word,) in entries else "<unk>" for word in line.split())
        return sum(arpa_score(entries, (h[-1], word))[0] for word, h in histories([line]))

    assert all(score(wrong) < score(right) for right, wrong in misspelt)


def test_our_reader_undoes_the_exports_charge(model, arpa, folder, misspelt):
    again, lines = nextword.load(arpa), [wrong for _, wrong in misspelt]
    np.testing.assert_allclose(again.score(lines), model.score(lines), rtol=1e-5)
    perplexities = (m.evaluate(folder / "corpus")["perplexity"] for m in (model, again))
    assert next(perplexities) == pytest.approx(next(perplexities), rel=1e-6)
    for _ in range(2):  # the second replaces a file that opens with our comment
        again.export(folder / "again.arpa")
    ours, theirs = arpa_entries(arpa), arpa_entries(folder / "again.arpa")
    np.testing.assert_allclose([theirs[ngram] for ngram in ours], [*ours.values()], atol=1e-6)


@pytest.mark.parametrize("settings", [{}, {"style": "speech"}, {"max_vocab": 2000}], ids=str)
def test_english_comes_before_gibberish_and_other_languages(settings, tmp_path):
    corpus = nextword.build_corpus(local_file(EXCERPT), tmp_path / "corpus", threads=1, **settings)
    model = nextword.train("ngram", corpus, tmp_path / "model", order=3)
    perplexities = model.score(CASES / "filter.txt").perplexity
    assert perplexities[:4].max() < perplexities[4:9].min()


def test_a_model_of_tokenized_text_charges_nothing(tiny_corpus, tmp_path):
    model = nextword.train("ngram", tiny_corpus, tmp_path / "model", order=2)
    assert model.score(["a <unk>", "a yak", "a xqzzyvvk"]).log10_probability.nunique() == 1
    model.export(tmp_path / "model.arpa")
    assert (tmp_path / "model.arpa").read_text().startswith("\\data\\")


@pytest.mark.parametrize("words_only", [False, True])
@pytest.mark.parametrize("unknown", [False, True])
def test_predict_shows_the_marks_only_as_asked(model, words_only, unknown):
    words = [*model.predict("It is a .)", 300, words_only=words_only, unknown=unknown).word]
    assert len(words) == 300
    assert ("<unk>" in words, "</s>" in words) == (unknown, not words_only)


def test_one_word_in_the_wrong_case_is_refused_only_by_a_model_of_one_case(model, cli):
    assert "upper case" in cli("predict", CASES / "upper.arpa", "lamp", fails=True)
    assert len(model.predict("BETWEEN")) == 10


@pytest.mark.parametrize(("rarity", "chosen"), [(0, "Marlington"), (1, "xqzjkwvxqz")])
def test_rescoring_charges_spelling_as_a_part_of_rarity(model, cli, tmp_path, rarity, chosen):
    lists, out = tmp_path / "lists.tsv", tmp_path / "chosen.txt"
    lists.write_text("u\t-1\tHe was born in xqzjkwvxqz\nu\t-2\tHe was born in Marlington\n")
    cli("rescore", model.path, lists, "--weights", 1, 0, 0, rarity, "-o", out)
    assert out.read_text() == f"u He was born in {chosen}\n"
