"""What only a real GPU can show."""

import numpy as np
import pytest
import torch

from nextword.base.errors import NextwordError
from nextword.base.tokens import Tokens
from nextword.data.corpus.stored import Corpus
from nextword.neural.layers import softmax
from nextword.store import gpu
from nextword.store.runtime import Runtime
from nextword.training import checkpoints, replay, steps
from nextword.training.processes import run_ranks
from nextword.verbs.load import load_model
from tests.training.learners import assert_alike, weights
from tests.training.ranks import sum_on_the_gpu

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
]
CPU, GPU = Runtime(1, "cpu"), Runtime(1, "cuda")


class Killed(Exception):
    pass


def test_a_gpu_trains_the_cpus_model(variant, tmp_path, monkeypatch):
    monkeypatch.setattr(gpu, "fast_bfloat16", lambda _: False)
    monkeypatch.setattr(softmax, "_MOST_LOGITS", 4000)  # as if the vocabulary were large
    found, expected = (variant.certain().train(tmp_path / on.device, on) for on in (GPU, CPU))
    # A rounding error can change which false triples tempt its bases.
    assert_alike(found, expected, 0.2 if variant.kind == "plausibility" else variant.tolerance)


def test_a_gpu_scores_as_the_cpu_does(variant, tmp_path):
    def scores(runtime):
        model = load_model(result, runtime)
        if hasattr(model, "score_tails"):
            return [model.score_tails(np.array([0, 1]), np.array([0, 6]))]
        text = Corpus.open(variant.data).split("test")
        if hasattr(model, "rank_windows"):
            return [model.evidence(text.ids[:5], 2), *model.rank_windows(text).values()]
        step, state = model.advance(model.start(2), text.ids[:2])
        return [model.log_probabilities(text), step, model.distribution(state)]

    result = variant.train(tmp_path / "model", GPU)
    torch.testing.assert_close(scores(GPU), scores(CPU), rtol=1e-3, atol=1e-3)


def test_graphs_take_the_steps_that_eager_code_takes(variant, tmp_path, monkeypatch):
    replayed = variant.train(tmp_path / "replayed", GPU)
    monkeypatch.setattr(replay, "_EAGER_UPDATES", 10**9)
    eager = variant.train(tmp_path / "eager", GPU)
    torch.testing.assert_close(weights(replayed), weights(eager), rtol=0, atol=0)


def test_a_killed_run_resumes_to_the_same_bytes(variant, tmp_path, monkeypatch, caplog):
    def kill(point):
        if point["epoch"] > 1:
            raise Killed

    monkeypatch.setattr(checkpoints, "INTERVAL_SECONDS", 0)
    monkeypatch.setattr(steps, "_GPU_UPDATES", 1)
    variant = variant._replace(settings=variant.settings | {"max_epochs": 3})
    unbroken = variant.train(tmp_path / "unbroken", GPU)
    with pytest.raises(Killed):
        variant.train(tmp_path / "resumed", GPU, logger=kill)
    resumed = variant.train(tmp_path / "resumed", GPU)
    assert "Resuming" in caplog.text
    torch.testing.assert_close(weights(resumed), weights(unbroken), rtol=0, atol=0)


def test_the_training_split_stays_off_the_card(variants, tmp_path, monkeypatch):
    def stop(point):
        raise Killed

    split, many = Corpus.split, Tokens.document(np.full(2**28, 5, np.int32))
    monkeypatch.setattr(Corpus, "split", lambda c, n: many if n == "train" else split(c, n))
    monkeypatch.setattr("nextword.training.watch.Watch._check", lambda *_, **__: stop(None))
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    with pytest.raises(Killed):
        variants["nplm"].train(tmp_path / "model", GPU)
    assert 0 < torch.cuda.max_memory_allocated() - before < many.ids.nbytes / 4


@pytest.fixture
def fill_the_card():
    """Leaves this process so many more bytes."""

    def leave(room):
        torch.cuda.empty_cache()
        total = torch.cuda.get_device_properties(0).total_memory
        torch.cuda.set_per_process_memory_fraction((torch.cuda.memory_reserved() + room) / total)

    yield leave
    torch.cuda.set_per_process_memory_fraction(1.0)


def test_a_full_card_names_the_setting_and_a_lower_one_trains(variants, tmp_path, fill_the_card):
    small = variants["nplm"]
    large = small._replace(settings=small.settings | {"batch_size": 2**16, "hidden": 2**14})
    fill_the_card(2**29)
    with pytest.raises(NextwordError, match=r"out of memory: lower .*'batch_size'"):
        large.train(tmp_path / "model", GPU)
    assert small.train(tmp_path / "model", GPU).kind == "nplm"


def test_a_card_that_fills_during_a_capture_says_so_too(
    variants, tmp_path, fill_the_card, monkeypatch
):
    def greedy(module, batch):
        if torch.cuda.is_current_stream_capturing():
            torch.empty(2**30, device="cuda")
        return update(module, batch)

    update = steps.Steps.update
    monkeypatch.setattr(steps.Steps, "update", greedy)
    fill_the_card(2**29)
    with pytest.raises(NextwordError, match="out of memory"):
        variants["lbl"].train(tmp_path / "model", GPU)


def test_a_model_too_large_for_the_card_says_to_use_the_cpu(variants, tmp_path, fill_the_card):
    variant = variants["complex"]
    variant = variant._replace(settings=variant.settings | {"dim": 2**15})
    result = variant.train(tmp_path / "model", GPU)
    fill_the_card(2**20)
    with pytest.raises(NextwordError, match=r"out of memory: use --device cpu"):
        load_model(result, GPU)


def test_a_process_joins_and_leaves_an_nccl_group():
    assert run_ranks(["cuda:0"], sum_on_the_gpu, None) == ("nccl", 3.0)
