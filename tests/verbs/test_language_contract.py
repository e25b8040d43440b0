"""What every language model must do, whatever its kind."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from typing import Literal, get_args, get_origin, get_type_hints

import numpy as np
import pytest

from nextword.base.models import LanguageModel, State
from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END, END_WORD
from nextword.data.corpus.stored import Corpus
from nextword.metrics.perplexity import perplexity
from nextword.store.results import open_result
from nextword.store.runtime import Runtime
from nextword.verbs.export import export
from nextword.verbs.kinds import KINDS
from nextword.verbs.load import WordModel
from nextword.verbs.train import train
from nextword.verbs.trees import build_tree
from tests.corpora import write_corpus

CPU = Runtime(threads=1, device="cpu")
SMALL = {"dim": 16, "context": 3, "hidden": 32, "pointer": 40, "max_epochs": 3, "ngrams": 2000}
# What a kind cannot be trained without.
BASES = {
    "mix": ["arpa", "hlbl"],
    "merge": ["arpa", "pruned"],
    "prune": ["ngram"],
    "distill": ["ngram"],
}
LANGUAGE_KINDS = [
    name
    for name, kind in KINDS.items()
    if issubclass(get_type_hints(kind.imported().load)["return"], LanguageModel)
]


def small(kind):
    known = KINDS[kind].imported().Settings.names()
    return {key: value for key, value in SMALL.items() if key in known}


def variants(kind):
    """The kind as it comes, with each other value of each of its switches, and on each tree."""
    bases = BASES.get(kind, [])
    yield kind, (kind, small(kind), None, bases)
    for field in fields(KINDS[kind].imported().Settings):
        choices = get_args(field.type) if get_origin(field.type) is Literal else ()
        for value in (True, False) if field.type is bool else choices:
            if value != field.default:
                settings = small(kind) | {field.name: value}
                yield f"{kind}-{field.name}-{value}", (kind, settings, None, bases)
    for tree in TREES if KINDS[kind].tree else ():
        yield f"{kind}-{tree}", (kind, small(kind), tree, bases)


# name: kind, settings, the model it is learnt from
TREES = {
    "random": ("random", {}, None),
    "joined": ("learned", {"copies": 3, "rule": "adaptive", "epsilon": 0.3}, "hlbl-random"),
}
# name: kind, settings, tree, bases
MODELS = dict(variant for kind in LANGUAGE_KINDS for variant in variants(kind)) | {
    "unigram": ("ngram", {"order": 1}, None, []),
    "mix-hidden": ("mix", {"cache": True}, None, ["ngram", "lstm"]),
    "pruned": ("ngram", {"order": 3, "prune": [0, 1, 2]}, None, []),
}


class Models:
    """Builds each model once, on first use."""

    def __init__(self, corpus, folder):
        self.corpus, self.folder = corpus, folder

    def path(self, name):
        out = self.folder / ("model.arpa" if name == "arpa" else name)
        if out.exists():
            return out
        if name == "arpa":
            export(self.open("ngram"), out)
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
def models(tiny_corpus, tmp_path_factory):
    return Models(tiny_corpus, tmp_path_factory.mktemp("models"))


@pytest.fixture(scope="module", params=MODELS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def model(models, name):
    return models.open(name).language_model


@pytest.fixture(scope="module")
def text(tiny_corpus):
    return Corpus.open(tiny_corpus).split("test")


def check_steps(model, ids):
    """Step through the rows of `ids`, a document each, and hold every step to the bulk scores."""
    texts, length = ids.shape
    bulk = model.log_probabilities(Tokens(ids.ravel(), np.arange(texts + 1) * length))
    state = model.start(texts)
    for tokens, expected in zip(ids.T, bulk.reshape(ids.shape).T, strict=True):
        distribution = model.distribution(state)
        assert distribution.shape == (texts, len(model.vocabulary))
        assert distribution.min() > 0
        assert distribution.sum(1) == pytest.approx(1, abs=1e-4)
        assert np.log(distribution[range(texts), tokens]) == pytest.approx(expected, abs=1e-3)
        total, weights = np.full(distribution.shape, 0.01, np.float32), 1.0 + np.arange(texts)
        model.add_distribution(state, weights, total)
        np.testing.assert_allclose(total, 0.01 + weights[:, None] * distribution, rtol=1e-4)
        words, probabilities = model.top(state, 5)
        assert probabilities == pytest.approx(-np.sort(-distribution)[:, :5], rel=1e-3)
        assert probabilities == pytest.approx(np.take_along_axis(distribution, words, 1), rel=1e-3)
        scores, state = model.advance(state, tokens)
        assert scores == pytest.approx(expected, abs=1e-3)


def test_steps_give_the_bulk_scores(model, text):
    ids = np.stack([text.ids[start : start + 130] for start in text.documents[:3]])
    ids[:, -1] = END
    check_steps(model, ids)


def test_threads_that_share_a_model_get_the_answers_of_one(models, name, model, text):
    def answers(model, start):
        ids = text.ids[start : start + 50 + start % 7]
        state = model.advance(model.read(ids), ids[:1])[1]
        scores = model.log_probabilities(Tokens.document(ids))
        return np.concatenate([scores, *model.distribution(state), *model.top(state, 9)[1]])

    shared, starts = models.open(name).language_model, range(0, 400, 10)
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda start: answers(shared, start), starts))
    for start, found in zip(starts, together, strict=True):
        np.testing.assert_allclose(found, answers(model, start), rtol=1e-5)


def test_reading_a_context_is_stepping_through_it(model, text):
    ids = np.tile(text.ids, 3)
    scores = model.log_probabilities(Tokens.document(ids))
    for place in (0, 1, 2, 9, 10, 11, 150, len(ids) - 2):
        first, state = model.advance(model.read(ids[:place]), ids[place : place + 1])
        second, _ = model.advance(state, ids[place + 1 : place + 2])
        assert [*first, *second] == pytest.approx(scores[place : place + 2], abs=1e-3)


def test_a_beam_may_copy_and_reorder_texts_and_go_back_to_a_state(model, text):
    state = model.start(3)
    for tokens in text.ids[:21].reshape(3, 7).T:
        _, state = model.advance(state, tokens)
    before, rows, tokens = model.distribution(state), np.array([2, 0, 2, 2]), text.ids[3:7]
    scores, _ = model.advance(state[rows], tokens)
    assert scores == pytest.approx(np.log(before[rows, tokens]), abs=1e-3)
    model.advance(state, tokens[:3])
    assert np.array_equal(model.distribution(state), before)


def test_a_state_stops_growing(model, text):
    def size(state):
        return sum(map(size, state.columns)) if isinstance(state, State) else np.prod(state.shape)

    def size_after(tokens):
        return size(model.advance(model.read(np.resize(text.ids, tokens)), text.ids[:1])[1])

    assert size_after(5_000) == size_after(10_000)


@pytest.fixture(scope="module")
def markov(tmp_path_factory):
    """Models of a text from a known chain, and the chain's own perplexity on the test split."""
    random, words = np.random.default_rng(0), [END_WORD, *"abcdefg"]
    chances = random.dirichlet(np.full(len(words), 0.4), len(words))
    chances[:, 0] = [0, *[0.15] * (len(words) - 1)]
    chances /= chances.sum(1, keepdims=True)

    def sample(sentences):
        path, ends = [0], 0
        while ends < sentences:
            path.append(random.choice(len(words), p=chances[path[-1]]))
            ends += path[-1] == 0
        lines = " ".join(words[word] for word in path[1:]).split(END_WORD)[:-1]
        return [lines], np.log(chances[path[:-1], path[1:]])

    (train, _), (valid, _), (test, scores) = sample(2500), sample(200), sample(500)
    folder = tmp_path_factory.mktemp("markov")
    return Models(write_corpus(folder / "corpus", train, valid, test), folder), perplexity(scores)


@pytest.mark.parametrize("kind", LANGUAGE_KINDS)
def test_it_comes_close_to_the_true_source_and_never_passes_it(kind, markov):
    """A wrong gradient stops short of the source, and only a leak can do better."""
    models, best = markov
    text = Corpus.open(models.corpus).split("test")
    assert 0.995 < perplexity(models.open(kind).model.log_probabilities(text)) / best < 1.15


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


def test_a_copy_elsewhere_scores_as_the_model_did_in_training(models, name, model, text, tmp_path):
    shutil.copytree(models.path(name), tmp_path / "copy")
    copy = WordModel.open(tmp_path / "copy", CPU).language_model
    assert np.array_equal(copy.log_probabilities(text), model.log_probabilities(text))
    if curve := open_result(tmp_path / "copy").json("curve"):
        valid = copy.log_probabilities(Corpus.open(models.corpus).split("valid"))
        best = min(point["valid_perplexity"] for point in curve)
        assert perplexity(valid) == pytest.approx(best, rel=0.01)


@pytest.mark.parametrize("words", [0, 1, 2])
def test_the_smallest_vocabularies(words, tmp_path):
    names = ["<unk>", "a", "b"][: words + 1]
    lines = [" ".join(names[i % len(names) :] * (1 + i % 3)) for i in range(12)]
    models = Models(write_corpus(tmp_path / "corpus", [lines]), tmp_path)
    ids = Corpus.open(models.corpus).split("test").ids
    for name in [*LANGUAGE_KINDS, "unigram", "pruned", "hlbl-joined", "mix-cache-True"]:
        check_steps(models.open(name).language_model, np.append(ids[:4], np.int32(END))[None])
