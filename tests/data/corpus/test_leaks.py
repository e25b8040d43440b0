import re
import shutil
from itertools import permutations

import numpy as np
import pytest

from nextword.base.errors import NextwordError
from nextword.data.corpus.stored import Corpus
from nextword.store.runtime import Runtime
from nextword.verbs.evaluate import evaluate
from nextword.verbs.kinds import KINDS
from nextword.verbs.load import load_model
from nextword.verbs.speech.rescore import rescore
from nextword.verbs.train import train
from nextword.verbs.trees import build_tree
from tests.corpora import write_corpus
from tests.data.corpus.reading import documents, edited, prose

ONE_THREAD = Runtime(threads=1)
OLD, NEW = prose(200, 10), prose(200, 10, first=200)
TITLED = [edited(text, 0, seed) for seed, text in enumerate(OLD)]
QUICK = {"max_epochs": 1, "dim": 8}


@pytest.fixture
def corpus(build, write):
    """Builds corpora that share a vocabulary."""
    words = write("words", "\n".join(f"w{number}" for number in range(300)))

    def run(texts, **settings):
        return build(write("a.jsonl", texts), tokenized=True, vocab=words, **settings)

    return run


@pytest.fixture
def model(tmp_path):
    def run(kind, corpus, settings=None, **inputs):
        out = tmp_path / f"{kind}-of-{corpus.result.path.name}"
        return train(kind, corpus.result.path, out, settings, ONE_THREAD, **inputs)

    return run


def scores(model, corpus):
    return evaluate(model.path, corpus.result.path, "test", ONE_THREAD)


@pytest.mark.parametrize("most", [1 << 18, 500], ids=["whole", "sampled"])
def test_training_text_is_refused_and_new_text_is_not(most, corpus, model, monkeypatch):
    monkeypatch.setattr("nextword.data.corpus.sketch.MAX_SHINGLES", most)
    old = corpus(OLD)
    ngram = model("ngram", old)
    (size,) = (size for name, size in ngram.files.items() if name.startswith("sketch"))
    assert size < 5 * most
    shutil.rmtree(old.result.path)
    tagged = ["\n".join(f"tag {line}" for line in text.split("\n")) for text in OLD]
    for texts in (TITLED, tagged):
        with pytest.raises(NextwordError, match=r"% of the test split .* as --test"):
            scores(ngram, corpus(texts))
    for texts in (NEW, OLD, OLD + NEW):
        assert scores(ngram, corpus(texts)).items() >= {"overlap": 0, "left_out": 0}.items()


def test_a_lesser_share_is_left_out(corpus, model, write, build):
    ngram = model("ngram", corpus(OLD, held_out=0))
    mixed = corpus(
        [f"{new}\n" + "\n".join(old.split("\n")[:3]) for new, old in zip(NEW, OLD, strict=True)]
    )
    found = scores(ngram, mixed)
    fresh = [text.rsplit("\n", 3)[0] for text in documents(mixed, "test")]
    wanted = scores(ngram, corpus(NEW, test=[write("fresh.jsonl", fresh)]))
    assert (found["perplexity"], found["tokens"]) == (wanted["perplexity"], wanted["tokens"])
    assert found["left_out"] + found["tokens"] == len(mixed.split("test"))
    assert found["overlap"] == found["left_out"] / len(mixed.split("test"))


def test_a_lesser_share_that_a_sample_cannot_point_out_is_refused(corpus, model, monkeypatch):
    monkeypatch.setattr("nextword.data.corpus.sketch.MAX_SHINGLES", 800)
    with pytest.raises(NextwordError, match="too good"):
        scores(model("ngram", corpus(OLD)), corpus(TITLED[:120] + NEW))


def rebroken(texts, words):
    """The same words in lines of one length."""
    return [re.sub(rf"((?:\S+ ){{{words}}})", r"\1\n", " ".join(text.split())) for text in texts]


@pytest.mark.parametrize("most", [1 << 18, 500], ids=["whole", "sampled"])
@pytest.mark.parametrize("words", [5, 11, 70])
def test_training_text_is_refused_wherever_it_is_broken(words, most, corpus, model, monkeypatch):
    monkeypatch.setattr("nextword.data.corpus.sketch.MAX_SHINGLES", most)
    for learnt, given in permutations([OLD, rebroken(OLD, words)]):
        ngram = model("ngram", corpus(learnt, held_out=0))
        with pytest.raises(NextwordError, match=r"\b([789]\d|100)% of the test split"):
            scores(ngram, corpus(given))
        assert scores(ngram, corpus(rebroken(NEW, words)))["overlap"] < 0.01


def test_rebroken_text_is_known_in_a_wider_vocabulary_and_by_a_mixture(corpus, model, build, write):
    base = model("ngram", corpus(OLD, held_out=0))
    mixture = model("mix", corpus(NEW), {"cache": True}, bases=[base.path])
    words = write("wider", "\n".join(f"w{number}" for number in range(999, -1, -1)))
    given = [write("given.jsonl", rebroken(OLD[:20], 5))]
    wider = build(write("b.jsonl", NEW), test=given, tokenized=True, vocab=words)
    assert scores(mixture, wider)["overlap"] > 0.9


def test_another_style_is_refused_before_a_leak_is_named(corpus, model, build, write, caplog):
    ngram = model("ngram", build(write("a.jsonl", OLD), held_out=0))
    texts = [f"{new}\n{old.splitlines()[0]}" for new, old in zip(NEW, OLD, strict=True)]
    other = build(write("b.jsonl", texts), style="speech", spell_out=False, max_vocab=100)
    with pytest.raises(NextwordError, match="different vocabularies"):
        scores(ngram, other)
    assert "left out" not in caplog.text


def test_given_splits_are_only_measured(corpus, model, write, caplog):
    ngram, seen = model("ngram", corpus(OLD, held_out=0)), [write("seen.jsonl", OLD[:9])]
    given = corpus(NEW, valid=seen, test=seen)
    assert scores(ngram, given).items() >= {"overlap": 1, "left_out": 0}.items()
    assert "100% of the test split" in caplog.text
    mixture = model("mix", given, {"cache": True}, bases=[ngram.path])
    assert mixture.details["valid_overlap"] == 1


def test_a_training_split_is_only_measured(corpus, model, caplog):
    ngram = model("ngram", corpus(OLD, held_out=0))
    for texts, least, most in [(NEW, 0, 0), (TITLED, 0.02, 1)]:
        found = evaluate(ngram.path, corpus(texts, held_out=0).result.path, "train", ONE_THREAD)
        assert least <= found["overlap"] <= most
        assert ("of the train split" in caplog.text) == bool(least)


def test_a_corpus_stored_without_a_sketch_is_sketched_from_its_ids(build, write, model, tmp_path):
    stored = Corpus.open(write_corpus(tmp_path / "stored", [text.split("\n") for text in OLD]))
    ngram = model("ngram", stored)
    assert scores(ngram, stored).items() >= {"overlap": 1, "left_out": 0}.items()
    with pytest.raises(NextwordError, match="too good"):
        scores(ngram, build(write("a.jsonl", TITLED), tokenized=True, vocab=ngram.path))


def test_rescoring_measures_its_references(corpus, model, write, caplog):
    def lists(name, texts):
        rows = (
            f"u{i}\t{said}\t{score}\t{line}\n"
            for i, line in enumerate(texts[0].upper().split("\n"))
            for said, score in [(f"W1 {line}", 0), (line, -1)]
        )
        return write(name, "utterance\ttext\tscore\treference\n" + "".join(rows))

    ngram = model("ngram", corpus(OLD, held_out=0))
    found = rescore(ngram.path, lists("new.tsv", NEW), lists("old.tsv", OLD), lowercase=True)
    assert (found["overlap"], found["tune_overlap"]) == (0, 1)
    assert "old.tsv" in caplog.text
    assert "new.tsv' is training" not in caplog.text
    cut = lists("cut.tsv", rebroken(OLD, 5))
    assert rescore(ngram.path, cut, cut, lowercase=True)["overlap"] > 0.7


def test_a_models_own_corpus_is_only_measured(corpus, model):
    repetitive = corpus(["w1 w2\nw2 w3\nw3 w1"] * 2 + ["\n".join(["w1 w2", "w2 w3"] * 50)])
    found = scores(model("ngram", repetitive), repetitive)
    assert (found["overlap"], found["left_out"]) == (1, 0)


@pytest.mark.parametrize(("kind", "settings"), [("mix", {"cache": True}), ("serial", QUICK)])
def test_a_derived_model_is_not_tuned_or_scored_on_its_base(kind, settings, corpus, model):
    bases, titled = [model("ngram", corpus(OLD)).path], corpus(TITLED)
    with pytest.raises(NextwordError, match="of the valid split"):
        model(kind, titled, settings, bases=bases)
    with pytest.raises(NextwordError, match="of the test split"):
        scores(model(kind, corpus(NEW), settings, bases=bases), titled)


def test_a_learned_tree_hands_on_what_its_model_saw(corpus, model, tmp_path):
    new, base = corpus(NEW), model("lbl", corpus(OLD), QUICK)
    tree = build_tree("learned", new.result.path, tmp_path / "tree", {}, ONE_THREAD, base.path)
    with pytest.raises(NextwordError, match="of the test split"):
        scores(model("hlbl", new, QUICK, tree=tree.path), corpus(TITLED))


ON_A_CORPUS = [
    n for n, kind in KINDS.items() if (kind.data, kind.needs_data) == ("corpus", "always")
]


@pytest.mark.parametrize("kind", ON_A_CORPUS)
def test_with_nothing_held_out_every_kind_trains(kind, corpus, model, request):
    if kind == "skipgram":
        request.getfixturevalue("gensim")
    whole = corpus(OLD, held_out=0)
    if kind == "mix":
        trained = model(kind, whole, {"cache": True}, bases=[model("ngram", whole).path])
        assert trained.details["weights"] == [0.8, 0.2]
    elif kind == "distill":
        trained = model(kind, whole, bases=[model("ngram", whole).path])
    else:
        trained = model(kind, whole, None if kind == "ngram" else QUICK)
    assert not [key for point in trained.json("curve") for key in point if "valid" in key]
    with pytest.raises(NextwordError, match=r"no test split.*held_out=0"):
        scores(trained, whole)
    if kind not in ("window", "skipgram"):
        assert scores(trained, corpus(NEW))["perplexity"] < 100


def test_with_nothing_held_out_the_card_claims_no_rates(corpus):
    card = corpus(OLD, held_out=0).result.details["card"]
    for figures in (card, card["splits"]["valid"], card["splits"]["test"]):
        assert (figures["oov_rate"], figures["overlap"]) == (None, None)


def test_with_nothing_held_out_a_mixture_is_the_mean_of_its_members(corpus, model):
    whole, text = corpus(OLD, held_out=0), corpus(NEW).split("test")
    members = [model("ngram", whole), model("ngram", corpus(OLD[:20]), {"order": 1})]
    mixture = model("mix", whole, bases=[member.path for member in members])
    mixed, *own = (load_model(m, ONE_THREAD).log_probabilities(text) for m in [mixture, *members])
    assert np.exp(mixed) == pytest.approx(np.exp(own).mean(axis=0), rel=1e-5)
