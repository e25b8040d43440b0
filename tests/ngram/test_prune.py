import filecmp
from pathlib import Path

import numpy as np
import pytest

import nextword
from nextword.ngram import scratch
from nextword.ngram.arpa.writer import _spell
from nextword.ngram.editing import tree
from nextword.ngram.editing.unpacked import Unpacked
from nextword.ngram.pruning import marginals
from nextword.ngram.pruning.refit import refit
from nextword.ngram.pruning.selection import subtree
from tests.ngram.slow import ONE_THREAD, arpa_score, context_sums, is_closed, model_of, zipf_lines

ROOM = scratch.Scratch(None, ONE_THREAD)


@pytest.fixture
def chain(monkeypatch):
    """A small trigram model, its marginals, and the exact share of each three words in its text."""
    model = model_of(zipf_lines(0, 40, 5), order=3)
    size = len(model.vocabulary)
    pairs = np.indices((size, size), np.int32).reshape(2, -1).T
    following = np.vstack([model.distribution(model.read(pair)) for pair in pairs])
    following = following.reshape(size, size, size)
    shares = np.full((size, size), 1 / size**2)
    for _ in range(300):
        shares = (shares[:, :, None] * following).sum(axis=0)
    monkeypatch.setattr(marginals, "STEPS", 60)
    whole = Unpacked.of(model, ROOM)
    found = marginals.marginals_of(whole, ROOM, lambda: None)
    return model, whole, found, pairs, shares[:, :, None] * following


def test_marginals_are_those_of_the_steady_state(chain):
    model, whole, found, _, triples = chain
    start, starts = len(model.vocabulary), whole.tree.starts
    for n in 1, 2, 3:
        rows, _ = _spell(model.trie, n, *starts[n - 1 : n + 1], np.zeros(start + 2, np.int64))
        shares = triples.sum(axis=tuple(range(3 - n)))
        expected = shares[tuple(np.where(rows == start, 1, rows).T)] * (rows[:, -1] != start)
        assert found.ngrams[starts[n - 1] : starts[n]] == pytest.approx(expected, rel=1e-3)


def test_no_other_probabilities_are_nearer_to_the_whole_model(chain):
    model, whole, found, pairs, triples = chain
    kept = np.arange(whole.tree.size) % 3 == 0
    kept[: whole.tree.contexts] = True
    smaller, old = subtree(whole.tree, kept, ROOM)

    def cross_entropy(probabilities):
        pruned = Unpacked.normalised(smaller, probabilities, ROOM).packed(model.vocabulary, ROOM)
        rows = np.vstack([pruned.distribution(pruned.read(pair)) for pair in pairs])
        return -(triples.ravel() * np.log(rows.ravel())).sum()

    own = marginals.Marginals(found.ngrams[old], found.contexts)
    best = refit(smaller, whole.probabilities[old], own, 50, ROOM).model.probabilities
    least = cross_entropy(best.copy())
    assert least < cross_entropy(whole.probabilities[old]) - 1e-3
    for x in range(0, smaller.size, 2):
        for factor in 0.98, 1.02:
            nudged = np.where(np.arange(len(best)) == x, best * np.float32(factor), best)
            assert cross_entropy(nudged) > least - 2e-6


@pytest.mark.parametrize("smoothing", ["kneser-ney", "katz"])
def test_it_has_so_many_of_the_ngrams_with_their_contexts_and_suffixes(shop, smoothing):
    shop.ngram("a", zipf_lines(0, 400, 20), zipf_lines(1, 400, 20), 4, smoothing)
    whole = shop.entries("a")
    for count in 23, 24, 150, 600:
        assert sum(shop.run("prune", "a.arpa", "--ngrams", count, "-o", "b")["ngrams"]) == count
        pruned = shop.entries("b")
        assert is_closed(pruned)
        assert pruned.keys() <= whole.keys()
        assert np.allclose(context_sums(pruned), 1, atol=1e-4)
    shop.run("prune", "a", "--ngrams", 10**6, "-o", "b")
    assert shop.perplexity("b", "a-corpus") == pytest.approx(shop.perplexity("a", "a-corpus"))


def test_it_beats_pruning_by_counts(shop):
    shop.ngram("a", zipf_lines(0, 3000, 200), zipf_lines(1, 1000, 200))
    options = "--set", "order=3", "--set", "prune=[0,2,3]"
    count = sum(shop.run("train", "ngram", "a-corpus", *options, "-o", "counted")["ngrams"])
    shop.run("prune", "a", "--ngrams", count, "-o", "b")
    assert shop.perplexity("b", "a-corpus") < shop.perplexity("counted", "a-corpus")


def test_the_exported_file_is_just_within_the_size(shop):
    Path("text.txt").write_text("\n".join(zipf_lines(0, 1500, 400)))
    shop.run("corpus", "text.txt", "--set", "held_out=0", "-o", "corpus")
    shop.run("train", "ngram", "corpus", "-o", "a")
    for size, most in {
        "12K": 12_000,
        "0.05M": 50_000,
        "100KiB": 102_400,
        "200000": 200_000,
    }.items():
        shop.run("prune", "a", "--size", size, "-o", "b")
        shop.entries("b")
        assert 0.995 * most <= Path("b.arpa").stat().st_size <= most
    assert Path("b.arpa").read_text().startswith("# nextword: <unk>")


def test_words_outside_a_list_become_the_unknown_word(shop):
    shop.ngram("a", [line.replace("w9", "<unk>") for line in zipf_lines(0, 300, 14)])
    listed = ["w0", "w1", "w2", "w3", "w5", "w7"]
    Path("list.txt").write_text("\r\n".join([*listed, "absent"]))
    nextword.prune("a", "b", vocab="list.txt")
    whole, pruned = shop.entries("a"), shop.entries("b")
    kept = {*listed, "<s>", "</s>", "<unk>"}
    assert pruned.keys() == {ngram for ngram in whole if kept.issuperset(ngram)}
    rest = [ngram[0] for ngram in whole if len(ngram) == 1 and ngram[0] not in kept - {"<unk>"}]
    for ngram in pruned:
        words = rest if ngram[-1] == "<unk>" else ngram[-1:]
        expected = sum(10 ** arpa_score(whole, (*ngram[:-1], word))[0] for word in words)
        assert 10 ** pruned[ngram][0] == pytest.approx(expected, rel=1e-4)
    assert np.allclose(context_sums(pruned), 1, atol=1e-5)


def test_threads_blocks_and_memory_change_no_byte(shop, cli, monkeypatch):
    shop.ngram("a", zipf_lines(0, 500, 60), zipf_lines(2, 50, 60), order=4)
    shop.ngram("b", zipf_lines(1, 200, 90))
    shop.entries("b")

    def build(name, *options):
        cli("merge", "a", "b.arpa", "--corpus", "a-corpus", "-o", "all", *options)
        cli("prune", "all", "--size", "30K", "-o", name, *options)

    build("roomy", "--threads", 1)
    monkeypatch.setattr(scratch, "_SMALL", 1)
    monkeypatch.setattr(scratch, "BLOCK", 50)
    monkeypatch.setattr(tree, "BLOCK", 50)
    build("tight", "--threads", 3, "--memory", "1M")
    assert filecmp.cmp("roomy/nextword.sfv", "tight/nextword.sfv", shallow=False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--ngrams", 16], "vocabulary alone takes 17 n-grams"),
        (["--size", "100"], "vocabulary alone takes about"),
        (["--size", "270"], "vocabulary alone takes about"),
        (["--size", "big"], "'big' is not a size"),
        (["--size", "1M", "--ngrams", 50], "not allowed with"),
        (["--vocab", "upper.txt"], "letter case"),
        ([], "give --ngrams, --size or --vocab"),
    ],
)
def test_mistakes(shop, cli, arguments, message):
    shop.ngram("a", zipf_lines(0, 200, 14))
    Path("upper.txt").write_text("W1\nW2\n")
    assert message in cli("prune", "a", *arguments, "-o", "b", fails=True)
    assert not Path("b").exists()


def test_a_model_of_unigrams_either_fits_or_is_refused(shop, cli):
    shop.ngram("a", zipf_lines(0, 200, 14), order=1)
    shop.entries("a")
    size = Path("a.arpa").stat().st_size
    for model in "a", "a.arpa":
        assert shop.run("prune", model, "--size", size + 5, "-o", "b")["ngrams"] == [17]
        refusal = cli("prune", model, "--size", size - 20, "-o", "c", fails=True)
        assert "vocabulary alone" in refusal
