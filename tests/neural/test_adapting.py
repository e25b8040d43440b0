"""`train KIND CORPUS --from MODEL`"""

import pytest
import torch

from nextword.data.corpus.stored import Corpus
from nextword.store.results import open_result
from nextword.store.runtime import Runtime
from nextword.verbs.evaluate import evaluate
from nextword.verbs.train import train
from tests.corpora import story, write_corpus
from tests.training.learners import weights

CPU = Runtime(1, "cpu")
SMALL = {"dim": 16, "hidden": 16, "max_epochs": 2, "batch_size": 256}


@pytest.fixture(scope="module")
def bases(tiny_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bases")
    for kind in ("lstm", "nplm"):
        train(kind, tiny_corpus, folder / kind, SMALL, CPU)
    return folder


def retold(seed, documents):
    """The same grammar, but no sentence says where."""
    return [[line.split(" in ")[0] for line in lines] for lines in story(seed, documents)]


@pytest.fixture(scope="module")
def words(tiny_corpus):
    return Corpus.open(tiny_corpus).vocabulary.words


@pytest.mark.parametrize("kind", ["lstm", "nplm"])
def test_it_beats_both_the_base_and_training_afresh(kind, bases, words, tmp_path):
    corpus = write_corpus(tmp_path / "corpus", retold(3, 4), retold(4, 3), retold(5, 5), words)
    adapted = train(kind, corpus, tmp_path / "adapted", {}, CPU, bases=[bases / kind])
    afresh = train(kind, corpus, tmp_path / "afresh", adapted.settings, CPU)
    ours, *others = (
        evaluate(model, corpus, "test", CPU)["perplexity"]
        for model in (adapted.path, afresh.path, bases / kind)
    )
    assert ours < min(others)
    assert adapted.settings["dim"] == 16


def test_the_base_is_kept_where_training_only_harms(bases, words, tmp_path, caplog):
    backwards = [[" ".join(line.split()[::-1]) for line in lines] for lines in story(3, 4)]
    corpus = write_corpus(tmp_path / "corpus", backwards, story(4, 3), words=words)
    settings = {"learning_rate": 0.2}
    adapted = train("lstm", corpus, tmp_path / "adapted", settings, CPU, bases=[bases / "lstm"])
    assert "weights are kept" in caplog.text
    torch.testing.assert_close(weights(adapted), weights(open_result(bases / "lstm")))


def test_a_base_that_does_not_fit_is_refused_with_advice(bases, tiny_corpus, tmp_path, cli):
    def refusal(kind, corpus, *options):
        command = "train", kind, corpus, "-o", tmp_path / "model", "--from", bases / "lstm"
        return cli(*command, *options, fails=True)

    other = write_corpus(tmp_path / "other", [["a b c"]])
    assert "corpus --vocab" in refusal("lstm", other)
    assert "give one that `train transformer` made" in refusal("transformer", tiny_corpus)
    assert "has 'dim' at 16" in refusal("lstm", tiny_corpus, "--set", "dim=8")
    assert "one model" in refusal("lstm", tiny_corpus, "--from", bases / "nplm")
    assert not (tmp_path / "model").exists()
