import numpy as np
import pytest

from nextword.base.errors import NextwordError
from nextword.data.corpus.stored import Corpus
from nextword.neural.serial.shortlists import held_out_hits
from nextword.ngram.settings import Settings
from nextword.store.runtime import Runtime
from nextword.verbs.load import load_model
from nextword.verbs.train import train
from tests.corpora import write_corpus
from tests.steps import distribution_after

CPU = Runtime(threads=1, device="cpu")
SMALL = {"dim": 8, "hidden": 16, "max_epochs": 1, "shortlist": 4, "batch_size": 256}


@pytest.fixture(scope="module")
def result(tiny_corpus, tmp_path_factory):
    return train("serial", tiny_corpus, tmp_path_factory.mktemp("serial") / "model", SMALL, CPU)


def test_only_the_shortlist_differs_from_the_ngram(result, tiny_corpus):
    model, ids = load_model(result, CPU), Corpus.open(tiny_corpus).split("test").ids
    for place in range(12):
        ours, theirs = (
            distribution_after(model, ids[:place]),
            distribution_after(model.base, ids[:place]),
        )
        changed = ours != theirs
        assert changed.sum() == 4
        assert theirs[changed].min() >= theirs[~changed].max() * (1 - 1e-6)
        assert ours[changed].sum() == pytest.approx(theirs[changed].sum())


def test_recall_is_the_share_of_validation_words_in_their_shortlist(result, tiny_corpus):
    base, ids = load_model(result, CPU).base, Corpus.open(tiny_corpus).split("valid").ids
    listed = [ids[place] in base.top(base.read(ids[:place]), 4)[0] for place in range(len(ids))]
    assert result.details["shortlist_recall"] == pytest.approx(np.mean(listed), abs=0.01)


def test_training_shortlists_have_not_seen_their_sentence(tmp_path):
    # Counts that had seen a sentence would know its second word from its first.
    data = Corpus.open(write_corpus(tmp_path / "c", [[f"a{i} b{i} the end" for i in range(200)]]))
    text = data.split("train")
    found = held_out_hits(text, data.vocabulary, Settings(order=3), 2, 10**6, CPU)
    assert (found.words == text.ids[found.places, None]).any(1).all()
    assert not (found.places % 5 == 1).any()
    assert (found.places % 5 == 3).sum() == 200


def test_a_large_corpus_gives_a_bounded_number_of_examples(tiny_corpus):
    data = Corpus.open(tiny_corpus)
    found = held_out_hits(data.split("train"), data.vocabulary, Settings(order=3), 99, 1000, CPU)
    assert 700 < len(found.places) < 1200
    assert found.places.max() > 0.8 * len(data.split("train"))


def test_a_given_ngram_model_is_copied_in(tiny_corpus, tmp_path):
    base = train("ngram", tiny_corpus, tmp_path / "base", {"order": 2}, CPU)
    result = train("serial", tiny_corpus, tmp_path / "model", SMALL, CPU, bases=[base.path])
    assert result.settings["order"] == 2
    assert result.submodels[0].files == base.files


def test_another_kind_of_base_is_refused(result, tiny_corpus, tmp_path):
    with pytest.raises(NextwordError, match="one n-gram model"):
        train("serial", tiny_corpus, tmp_path / "model", SMALL, CPU, bases=[result.path])


def test_one_sentence_cannot_be_held_out(tmp_path):
    with pytest.raises(NextwordError, match="more sentences"):
        train("serial", write_corpus(tmp_path / "corpus", [["a b c"]]), tmp_path / "model", {}, CPU)
