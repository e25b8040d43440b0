"""What every language model must do, whatever its kind."""

import shutil

import numpy as np
import pytest

from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END
from nextword.data.corpus.stored import Corpus
from nextword.metrics.perplexity import perplexity
from nextword.store.results import open_result
from nextword.store.runtime import Runtime
from nextword.verbs.export import export
from nextword.verbs.load import WordModel
from nextword.verbs.train import train
from nextword.verbs.trees import build_tree
from tests.corpora import write_corpus

CPU = Runtime(threads=1, device="cpu")
SMALL = {"dim": 16, "context": 3, "max_epochs": 3}
# name: kind, settings, tree, bases
MODELS = {
    "kneser-ney": ("ngram", {"order": 4}, None, []),
    "unigram": ("ngram", {"order": 1}, None, []),
    "pruned": ("ngram", {"order": 3, "prune": [0, 1, 2]}, None, []),
    "katz": ("ngram", {"order": 3, "smoothing": "katz"}, None, []),
    "nplm": ("nplm", SMALL, None, []),
    "nplm-tree": ("nplm", SMALL, "huffman", []),
    "lbl": ("lbl", SMALL, None, []),
    "serial": ("serial", SMALL, None, []),
    "hlbl": ("hlbl", SMALL, None, []),
    "hlbl-random": ("hlbl", SMALL, "random", []),
    "hlbl-huffman": ("hlbl", SMALL, "huffman", []),
    "hlbl-learned": ("hlbl", SMALL, "learned", []),
    "hlbl-joined": ("hlbl", SMALL, "joined", []),
    "mix": ("mix", {}, None, ["kneser-ney", "lbl"]),
    "mix-cache": ("mix", {"cache": True}, None, ["arpa", "hlbl"]),
}
# name: kind, settings, the model it is learnt from
TREES = {
    "random": ("random", {}, None),
    "huffman": ("huffman", {}, None),
    "learned": ("learned", {}, "hlbl-random"),
    "joined": ("learned", {"copies": 3, "rule": "adaptive", "epsilon": 0.3}, "hlbl-random"),
}


class Shelf:
    """Builds each model once, on first use."""

    def __init__(self, corpus, folder):
        self.corpus, self.folder = corpus, folder

    def path(self, name):
        out = self.folder / ("model.arpa" if name == "arpa" else name)
        if out.exists():
            return out
        if name == "arpa":
            export(self.open("kneser-ney"), out)
        elif name in TREES:
            kind, settings, base = TREES[name]
            build_tree(kind, self.corpus, out, settings, CPU, base and self.path(base))
        else:
            kind, settings, tree, bases = MODELS[name]
            bases = [self.path(base) for base in bases]
            train(kind, self.corpus, out, settings, CPU, tree and self.path(tree), bases)
        return out

    def open(self, name):
        return WordModel.open(self.path(name), CPU)


@pytest.fixture(scope="module")
def shelf(tiny_corpus, tmp_path_factory):
    return Shelf(tiny_corpus, tmp_path_factory.mktemp("models"))


@pytest.fixture(scope="module", params=MODELS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def model(shelf, name):
    return shelf.open(name).language_model


@pytest.fixture(scope="module")
def text(tiny_corpus):
    return Corpus.open(tiny_corpus).split("test")


def check_distributions(model, ids, positions):
    scores = model.log_probabilities(Tokens.document(ids))
    for position in positions:
        distribution = model.next_distribution(ids[:position])
        assert distribution.shape == (len(model.vocabulary),)
        assert distribution.min() > 0
        assert distribution.sum() == pytest.approx(1, abs=1e-4)
        assert np.log(distribution[ids[position]]) == pytest.approx(scores[position], abs=1e-3)
        words, probabilities = model.top(ids[:position], 5)
        assert probabilities == pytest.approx(np.sort(distribution)[::-1][:5], rel=1e-3)
        assert probabilities == pytest.approx(distribution[words], rel=1e-3)


def test_distributions_sum_to_one_and_agree_with_token_scores(model, text):
    ids = text.ids[: text.documents[1]]
    check_distributions(model, ids, [*range(25), len(ids) // 2, len(ids) - 1])


def test_it_has_learnt_something(model, text):
    assert perplexity(model.log_probabilities(text)) < 0.8 * len(model.vocabulary)


def test_no_later_token_moves_an_earlier_prediction(model, text):
    ids = text.ids.copy()
    ids[30:][ids[30:] != END] = 2
    changed = model.log_probabilities(Tokens(ids, text.documents))
    assert changed[:30] == pytest.approx(model.log_probabilities(text)[:30], abs=1e-5)


def test_documents_score_the_same_alone_and_together(model, text):
    alone = np.concatenate([model.log_probabilities(block) for block in text.blocks(1)])
    assert alone == pytest.approx(model.log_probabilities(text), abs=1e-4)


def test_the_order_of_lines_does_not_matter(model, text):
    def by_line(lines):
        joined = Tokens.lines(np.concatenate(lines))
        return np.split(model.log_probabilities(joined), joined.documents[1:-1])

    lines = [*(line.ids for line in Tokens.lines(text.ids).blocks(1)), np.array([END], np.int32)]
    backwards = by_line(lines[::-1])[::-1]
    assert np.concatenate(backwards) == pytest.approx(np.concatenate(by_line(lines)), abs=1e-4)


def test_a_copy_elsewhere_scores_as_the_model_did_in_training(shelf, name, model, text, tmp_path):
    shutil.copytree(shelf.path(name), tmp_path / "copy")
    copy = WordModel.open(tmp_path / "copy", CPU).language_model
    assert np.array_equal(copy.log_probabilities(text), model.log_probabilities(text))
    if curve := open_result(tmp_path / "copy").json("curve"):
        valid = copy.log_probabilities(Corpus.open(shelf.corpus).split("valid"))
        best = min(point["valid_perplexity"] for point in curve)
        assert perplexity(valid) == pytest.approx(best, rel=0.01)


@pytest.mark.parametrize("words", [0, 1, 2])
def test_the_smallest_vocabularies(words, tmp_path):
    names = ["<unk>", "a", "b"][: words + 1]
    lines = [" ".join(names[i % len(names) :] * (1 + i % 3)) for i in range(12)]
    shelf = Shelf(write_corpus(tmp_path / "corpus", [lines]), tmp_path)
    ids = Corpus.open(shelf.corpus).split("test").ids
    for name in MODELS:
        check_distributions(shelf.open(name).language_model, ids, range(4))
