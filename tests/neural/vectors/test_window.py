import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from nextword.base.errors import NextwordError
from nextword.base.tokens import Tokens
from nextword.base.vocabulary import UNKNOWN
from nextword.data.corpus.stored import Corpus
from nextword.neural.vectors.window import model as window
from nextword.neural.vectors.window.batches import Layout, WindowSampler
from nextword.neural.vectors.window.ranking import HeldOut, windows_at
from nextword.neural.vectors.window.scorers import Bilinear, Mlp
from nextword.store.job import Job
from nextword.store.results import Draft
from nextword.store.runtime import Runtime
from nextword.training.loop import fit
from nextword.verbs.load import WordModel
from nextword.verbs.train import train
from nextword.verbs.vectors import evaluate_windows, similar
from tests.corpora import DAYS, PLACES, VERBS, story, write_corpus

SCORERS = ["mlp", "bilinear"]
CPU = Runtime(threads=1, device="cpu")


def untrained_learner(corpus, folder, threads=1, **settings):
    learners = []
    job = Job(Draft(folder, {}), Runtime(threads, "cpu"), SimpleNamespace(fit=learners.append))
    window.train(Corpus.open(corpus), window.Settings(**settings), job)
    learners[0].prepare(torch.device("cpu"))
    return learners[0]


def test_mlp_is_the_papers_network_run_on_each_whole_window():
    torch.manual_seed(0)
    mlp = Mlp(words=30, dim=4, side=2, hidden=6)
    mlp.features.data *= 20  # so that some hidden units saturate
    windows, rivals = torch.randint(30, (1, 7, 5)), torch.randint(30, (1, 3))
    weights = torch.cat([mlp.around[:, :8], mlp.middle, mlp.around[:, 8:]], 1)

    def plain(words):
        return mlp.output[0] @ F.hardtanh(weights @ mlp.features[words].flatten() + mlp.bias[0])

    scores = torch.cat(mlp(windows, rivals), -1)[0]
    for words, row in zip(windows[0].tolist(), scores, strict=True):
        middles = [words[2], *rivals[0].tolist()]
        expected = [plain([*words[:2], middle, *words[3:]]) for middle in middles]
        torch.testing.assert_close(row, torch.stack(expected))


def test_a_bilinear_run_scores_like_its_windows_one_by_one():
    torch.manual_seed(0)
    bilinear = Bilinear(words=30, dim=4, side=2)
    bilinear.positions.data.normal_()
    run = torch.randint(30, (9,))
    true, _ = bilinear(run[None, None], torch.zeros(1, 1, dtype=torch.long))
    for words, score in zip(run.unfold(0, 5, 1), true.flatten(), strict=True):
        context = (bilinear.positions * bilinear.features[words[[0, 1, 3, 4]]]).sum(0)
        torch.testing.assert_close(score, context @ bilinear.targets[words[2]])


def test_fused_steps_equal_autograd(tiny_corpus, tmp_path):
    settings = {"scorer": "bilinear", "dim": 19, "rivals": 5, "batch_size": 512}
    fused, plain = (untrained_learner(tiny_corpus, tmp_path, **settings) for _ in range(2))
    (optimizer,) = plain.optimizers()
    for step in range(3):
        optimizer.zero_grad()
        loss = plain.loss(plain.batch(step, 0, 1))
        loss.backward()
        optimizer.step()
        assert fused.fused_step(step, 1.0) == pytest.approx(loss.item(), rel=1e-4)
    torch.testing.assert_close(
        fused.module.state_dict(), plain.module.state_dict(), rtol=1e-3, atol=1e-4
    )


def test_one_thread_and_three_give_the_same_bytes(tiny_corpus, tmp_path):
    weights, settings = [], {"scorer": "bilinear", "batch_size": 1024}
    for threads in (1, 3):
        learner = untrained_learner(tiny_corpus, tmp_path, threads, **settings)
        for step in range(4):
            learner.fused_step(step, 1.0)
        weights.append(learner.module.state_dict())
    torch.testing.assert_close(*weights, rtol=0, atol=0)


def test_processes_share_out_a_batch(tiny_corpus, tmp_path):
    learner = untrained_learner(tiny_corpus, tmp_path, batch_size=512)
    shares = [learner.batch(3, rank, 2)[0] for rank in range(2)]
    assert torch.equal(torch.cat(shares), learner.batch(3, 0, 1)[0])


def numbered_batches(thin_context, keep):
    """Batches from a text whose words are 2, 3, 4 and so on, in documents of several lengths."""
    text = Tokens(np.arange(2, 258, dtype=np.int32), np.array([0, 3, 3, 100, 101, 256]))
    layout = Layout(group=16, stretch=4, thin_context=thin_context, rival_power=1)
    return text, WindowSampler(
        text, keep, np.r_[0, 0, np.ones(256)], layout, side=2, groups=2, rivals=3, seed=0
    )


def test_an_epoch_holds_every_window_once():
    text, batches = numbered_batches(False, np.ones(258))
    epoch = [batches.cut(step)[0].reshape(-1, 5) for step in range(batches.steps_per_epoch)]
    windows = np.concatenate(epoch).tolist()
    assert windows != sorted(windows, key=lambda words: words[2])
    assert sorted(windows) == sorted(windows_at(text, np.arange(256), 2).tolist())
    assert [UNKNOWN, UNKNOWN, 102, UNKNOWN, UNKNOWN] in windows


def test_thinned_windows_skip_words_but_stay_in_their_documents():
    keep = np.where(np.arange(258) % 2, 0.2, 1)
    text, batches = numbered_batches(True, keep)
    runs = np.concatenate([batches.cut(step)[0].reshape(-1, 8) for step in range(100)])
    words = runs[runs != UNKNOWN]
    assert (words % 2).mean() == pytest.approx(0.2 / 1.2, abs=0.03)
    for words in np.lib.stride_tricks.sliding_window_view(runs, 3, axis=1).reshape(-1, 3):
        places = words[words != UNKNOWN] - 2
        assert len(set(np.searchsorted(text.documents, places, "right"))) <= 1
        assert (np.diff(places) > 0).all()


def test_a_scorer_that_tells_nothing_apart_ranks_at_chance_and_gives_no_evidence(tiny_corpus):
    corpus = Corpus.open(tiny_corpus)
    scorer = Bilinear(len(corpus.vocabulary), dim=4, side=5)
    scorer.targets.data.zero_()
    held_out = HeldOut(corpus.split("valid"), corpus.counts, side=5, size=1000)
    assert set(held_out.accuracies(scorer).values()) == {0.5}
    assert held_out.calibrate(scorer) == pytest.approx((0, 0), abs=0.1)


@pytest.mark.parametrize("scorer", SCORERS)
def test_words_drawn_independently_are_ranked_at_chance(tmp_path, scorer):
    """A scorer that saw the middle word in its own context would rank nearly all of them right."""
    random = np.random.default_rng(0)
    splits = ([[" ".join(random.choice(DAYS + VERBS, 3000))]] for _ in range(3))
    corpus = write_corpus(tmp_path / "corpus", *splits)
    settings = {"scorer": scorer, "dim": 16, "hidden": 16}
    model = WordModel.open(train("window", corpus, tmp_path / "model", settings, CPU).path, CPU)
    found = evaluate_windows(model.model, Corpus.open(corpus), "test")
    assert found["ranking_accuracy"] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("scorer", SCORERS)
def test_defaults_put_each_word_nearest_to_one_of_its_class(tiny_corpus, tmp_path, scorer):
    result = train("window", tiny_corpus, tmp_path / "model", {"scorer": scorer}, CPU)
    opened = WordModel.open(result.path, CPU)
    model = opened.model
    assert None not in result.settings.values()
    assert evaluate_windows(model, Corpus.open(tiny_corpus), "test")["ranking_accuracy"] > 0.85
    for words in (DAYS, VERBS, PLACES):
        assert {similar(opened, word, 1)[0]["word"] for word in words} <= set(words)


@pytest.mark.gpu
@pytest.mark.parametrize("scorer", SCORERS)
def test_training_on_the_best_device_is_repeatable(tiny_corpus, tmp_path, scorer):
    learners = [untrained_learner(tiny_corpus, tmp_path, scorer=scorer, max_epochs=2) for _ in "ab"]
    curves = [fit(learner, Runtime(threads=1)) for learner in learners]
    assert curves[0] == curves[1]
    torch.testing.assert_close(*(each.module.state_dict() for each in learners), rtol=0, atol=0)


@pytest.fixture(params=["window", "skipgram"])
def kind(request):
    if request.param == "skipgram":
        request.getfixturevalue("gensim")
    return request.param


def test_a_wild_learning_rate_writes_no_model(tiny_corpus, tmp_path, kind):
    with pytest.raises(NextwordError, match="learning_rate"):
        train(kind, tiny_corpus, tmp_path / "model", {"learning_rate": 1e6}, CPU)
    assert not (tmp_path / "model").exists()


def test_a_word_never_seen_in_training_has_no_vector(tmp_path, kind):
    corpus = write_corpus(tmp_path / "corpus", story(0, 5), words=["zebra", "the", *DAYS])
    model = WordModel.open(
        train(kind, corpus, tmp_path / "model", {"max_epochs": 1}, CPU).path, CPU
    )
    assert {row["word"] for row in similar(model, "the", 100)} == set(DAYS)


def test_skipgram_gives_the_same_bytes_again(tiny_corpus, tmp_path, gensim):
    first, again = (train("skipgram", tiny_corpus, tmp_path / name, {}, Runtime()) for name in "ab")
    assert first.array("vectors").tobytes() == again.array("vectors").tobytes()


def test_the_blas_that_numba_calls_is_loaded_in_time_to_be_held_to_one_thread():
    """Left with its own threads, it makes a step on two cores several times slower."""
    check = (
        "import sys; from nextword.neural.vectors.window.learner import one_blas_thread; "
        "one_blas_thread.__enter__(); sys.modules['scipy.linalg.cython_blas']"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
