import tracemalloc

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END
from nextword.data.corpus.stored import Corpus
from nextword.neural.shuffle import Shuffle
from nextword.neural.spans import FRESH, SpanSampler, spans_in_order


def shuffle(size, seed=0):
    return Shuffle(size, np.random.default_rng(seed))


def numbered(size):
    """A text whose ids tell their places."""
    return Tokens.document(np.arange(2, size + 2, dtype=np.int32))


@given(st.integers(1, 3000), st.integers(0, 9))
def test_a_shuffle_is_a_permutation(size, seed):
    assert sorted(shuffle(size, seed).take(0, size).tolist()) == list(range(size))


def test_neighbours_in_a_shuffle_are_as_far_apart_as_by_chance():
    order = shuffle(100_003).take(0, 100_003) / 100_003
    assert np.abs(np.diff(order)).mean() == pytest.approx(1 / 3, abs=0.01)
    assert np.histogram(order[:200], 5, (0, 1))[0].min() > 20


def test_ten_billion_examples_are_shuffled_in_a_few_megabytes():
    tracemalloc.start()
    places = shuffle(10**10).take(5 * 10**9, 5 * 10**9 + 1000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 << 20
    assert len(np.unique(places)) == 1000
    assert 2**32 < places.max() < 10**10


def test_windows_hold_the_document_so_far_and_nothing_else(tiny_corpus):
    text = Tokens.lines(Corpus.open(tiny_corpus).split("test").ids)
    expected = []
    for sentence in text.blocks(1):
        before = [END, *sentence.ids.tolist()]
        expected += [[*before[i::-1], 0, 0, 0][:4] for i in range(len(sentence))]
    cut = list(spans_in_order(text, history=6, length=7, runs=5))
    windows = torch.cat([spans.windows(spans.recent(4)[..., None]) for spans in cut])
    assert windows[: len(text), :, 0].tolist() == expected
    assert torch.cat([spans.targets for spans in cut])[: len(text)].tolist() == text.ids.tolist()


def test_a_batch_is_cut_from_a_memory_map_without_copying_it(tmp_path):
    with (tmp_path / "ids").open("wb") as file:
        file.truncate(2**30)
    text = Tokens.document(np.memmap(tmp_path / "ids", np.int32, "r"))
    tracemalloc.start()
    spans = SpanSampler(text, 16, 16, 1024, 0).cut(5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert spans.ids.shape == (64, 32) and peak < 8 << 20


@pytest.mark.parametrize("size", [1, 5, 640, 1001])
def test_each_epoch_visits_every_token(size):
    made = SpanSampler(numbered(size), 3, 8, 32, 0)
    steps = made.steps_per_epoch
    for first in (0, steps):
        seen = torch.cat([made.cut(step).targets for step in range(first, first + steps)])
        assert len(seen.unique()) == size
        assert len(seen) < size + 32


def test_a_batch_depends_on_its_step_and_seed_alone(tiny_corpus):
    text = Corpus.open(tiny_corpus).split("train")
    unbroken = SpanSampler(text, 20, 8, 64, 0)
    for step in range(200):
        spans = unbroken.cut(step)
    resumed = SpanSampler(text, 20, 8, 64, 0).cut(199)
    assert torch.equal(resumed.ids, spans.ids)
    assert torch.equal(resumed.reach, spans.reach)
    assert not torch.equal(SpanSampler(text, 20, 8, 64, seed=1).cut(199).ids, spans.ids)


def test_processes_share_a_batch_without_overlap():
    made = SpanSampler(numbered(1024), 3, 8, 64, 0)
    shares = [made.cut(5, rank, 2).targets for rank in range(2)]
    assert torch.equal(torch.cat(shares), made.cut(5).targets)
    assert len(torch.cat(shares).unique()) == 64


def test_some_runs_start_afresh_at_their_sentence():
    text = Tokens.document(np.tile(np.array([2, 3, 4, 5, END], np.int32), 4000))
    spans = SpanSampler(text, 10, 4, 8000, 0).cut(0)
    fresh = (spans.reach <= 5).all(1)
    assert fresh.float().mean() == pytest.approx(FRESH, abs=0.002)
    places = torch.tensor([0, 5, 1, 2, 3, 4])[spans.ids[:, 10:]]
    assert torch.equal(spans.reach[fresh], places[fresh])
