import filecmp
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import nextword
from nextword.base.vocabulary import END
from nextword.ngram.distillation import counts, draws
from nextword.ngram.editing.tree import Tree
from nextword.ngram.model import NgramModel
from nextword.ngram.scratch import Scratch
from tests.corpora import write_corpus
from tests.ngram.slow import ONE_THREAD, context_sums, encode, is_closed, model_of, zipf_lines

ROOM = Scratch(None, ONE_THREAD)
WORDS = [f"w{rank}" for rank in range(70)]


@pytest.fixture
def drawn(tmp_path):
    lines = zipf_lines(0, 100, 70)
    teacher = model_of(lines, order=3)
    ids = encode(lines, teacher.vocabulary).ids
    return (
        teacher,
        ids,
        draws.draw(teacher, ids, draws.Plan(2 * len(ids), 64, 3, 0), tmp_path, ROOM),
    )


def test_draws_are_the_distribution_to_within_a_share_and_exactly_on_average(drawn):
    teacher, _, (contexts, words) = drawn
    expected = np.vstack([teacher.distribution(teacher.read(row[::-1])) for row in contexts])
    found = np.stack([np.bincount(row, minlength=expected.shape[1]) for row in words]) / 64
    assert np.abs(found - expected).max() < 1.001 / 64
    assert found.sum(axis=0) == pytest.approx(expected.sum(axis=0), abs=1.2)


def test_every_place_of_the_text_is_read_and_others_are_sampled(drawn):
    _, ids, (contexts, _) = drawn
    real = Counter((b, END if b == END else a) for a, b in pairwise(ids))
    read = Counter(map(tuple, contexts))
    assert real <= read
    assert len(read) > 1.2 * len(real)


def test_expected_counts_are_those_of_the_draws(drawn):
    teacher, _, (contexts, words) = drawn
    size, longer = len(teacher.vocabulary), Counter(map(tuple, contexts))
    places = counts.Places.of(draws.Draws(contexts, words), size, ROOM)
    found = counts.expect(
        places, 1, places.spans(Tree.of_unigrams(size, size + 1, 0, ROOM), ROOM), size
    )
    parts = defaultdict(list)
    for context, row in zip(contexts, words, strict=True):
        weight = 1 if context[0] == END else longer[tuple(context)] ** -counts._DAMPING
        for word, count in Counter(row).items():
            parts[size if context[0] == END else context[0], word].append(weight * count / 64)
    pairs = list(zip(np.repeat(np.arange(size + 1), found.sizes), found.words, strict=True))
    assert sorted(pairs) == sorted(parts)
    assert found.counts == pytest.approx([sum(parts[pair]) for pair in pairs], rel=1e-5)
    assert found.peaks.sum(axis=1) == pytest.approx([max(parts[pair]) for pair in pairs], rel=1e-5)


@pytest.fixture
def school(shop):
    """A teacher that has read twenty times the text of the corpus."""
    shop.ngram("teacher", zipf_lines(0, 4000, 70), words=WORDS)
    shop.ngram("own", zipf_lines(1, 200, 70), zipf_lines(2, 500, 70), words=WORDS)
    return shop


def test_the_student_learns_what_the_corpus_alone_does_not_teach(school):
    count = len(school.entries("own"))
    nextword.distill("teacher", "own-corpus", "student", ngrams=count, threads=1)
    entries = school.entries("student")
    assert len(entries) == count
    assert is_closed(entries)
    assert np.allclose(context_sums(entries), 1, atol=1e-5)
    best, found, own = (school.perplexity(m, "own-corpus") for m in ("teacher", "student", "own"))
    assert found - best < 0.3 * (own - best)


def test_a_size_is_filled_and_no_validation_split_is_needed(school):
    Path("text.txt").write_text("\n".join(zipf_lines(1, 200, 70)))
    options = "--tokenized", "--vocab", "teacher", "--set", "held_out=0"
    school.run("corpus", "text.txt", *options, "-o", "corpus")
    school.run("distill", "teacher", "corpus", "--size", "200K", "-o", "student")
    school.entries("student")
    assert 199_000 < Path("student.arpa").stat().st_size <= 200_000


def test_a_killed_run_goes_on_and_gives_the_same_bytes(school, cli, monkeypatch):
    monkeypatch.setattr(draws, "_MOST_TEXTS", 8)
    command, calls = ("distill", "teacher", "own-corpus", "-o"), []
    add = NgramModel.add_distribution

    def counted(*arguments):
        calls.append(1)
        if len(calls) == 3 * draws.STRETCH + 10:
            raise KeyboardInterrupt
        add(*arguments)

    cli(*command, "whole", "--threads", 1)
    monkeypatch.setattr(NgramModel, "add_distribution", counted)
    cli(*command, "resumed", fails=True)
    tokens = school.run(*command, "resumed")["settings"]["tokens"]
    assert len(calls) == -(-tokens // (8 * draws.STRETCH)) * draws.STRETCH + 10
    assert filecmp.cmp("whole/nextword.sfv", "resumed/nextword.sfv", shallow=False)
    assert not list(Path().glob(".resumed*"))


def test_mistakes(school, cli):
    def refusal(corpus, *options):
        return cli("distill", "teacher", corpus, *options, "-o", "student", fails=True)

    assert "vocabulary alone takes 73 n-grams" in refusal("own-corpus", "--ngrams", 72)
    assert "different vocabularies" in refusal(write_corpus(Path("other"), [["w1 w2"]]))
