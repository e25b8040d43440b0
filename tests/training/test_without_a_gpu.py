"""The code that a GPU runs, checked where there is none."""

from contextlib import nullcontext

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from nextword.base.errors import NextwordError
from nextword.data.corpus.stored import Corpus
from nextword.store import gpu
from nextword.store.runtime import Runtime
from nextword.training.loop import _training_process
from nextword.training.replay import send
from nextword.verbs.load import load_model
from nextword.verbs.train import ModelBuilder
from tests.training.learners import assert_alike, learner_of

CPU, META = Runtime(1, "cpu"), torch.device("meta")
aten = torch.ops.aten


@pytest.fixture(autouse=True)
def in_float32(monkeypatch):
    monkeypatch.setattr(gpu, "fast_bfloat16", lambda _: False)


def test_the_gpus_way_trains_the_cpus_model(variant, tmp_path, monkeypatch):
    def fit_the_gpus_way(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(gpu, "used", lambda _: True)
            return fit(*arguments)

    fit = ModelBuilder.fit
    variant = variant._replace(settings=variant.settings | {"max_epochs": 2})
    # A GPU draws its masks in another way.
    if variant.kind in ("nplm", "lbl", "lstm", "transformer", "serial"):
        variant = variant._replace(settings=variant.settings | {"dropout": 0})
    expected = variant.train(tmp_path / "cpu", CPU)
    monkeypatch.setattr(ModelBuilder, "fit", fit_the_gpus_way)
    assert_alike(variant.train(tmp_path / "gpu", CPU), expected, variant.tolerance)


def test_no_default_depends_on_the_devices(variant, tmp_path, monkeypatch):
    variant = variant._replace(
        settings={k: v for k, v in variant.settings.items() if k != "batch_size"}
    )
    expected = learner_of(variant, tmp_path / "model", CPU, monkeypatch).plan
    # Three processes on GPUs, but for the one that sets the learner up.
    monkeypatch.setattr(ModelBuilder, "load", lambda _, model: load_model(model, CPU))
    monkeypatch.setattr(gpu, "choose_device", torch.device)
    build = ModelBuilder.build

    def build_for_gpus(builder, *arguments):
        builder.runtime = Runtime(1, "cuda", devices=3)
        build(builder, *arguments)

    monkeypatch.setattr(ModelBuilder, "build", build_for_gpus)
    assert learner_of(variant, tmp_path / "model", CPU, monkeypatch).plan == expected


class LikeAGpu(TorchDispatchMode):
    """Holds meta tensors to a GPU's rules, or those of a CUDA graph. Their values read as ones."""

    def __init__(self, graph):
        super().__init__()
        self.graph, self.calls = graph, 0

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        tensors = [own for own in tree_leaves((args, kwargs)) if isinstance(own, torch.Tensor)]
        devices = {own.device for own in tensors if own.ndim or own.is_meta}
        devices |= {kwargs["device"]} if kwargs.get("device") else set()
        if META not in devices:
            return operator(*args, **kwargs)
        self.calls += 1
        if len(devices) > 1:
            copies = operator.overloadpacket in (aten._to_copy, aten.to, aten.copy_)
            indexes = operator is aten.index.Tensor and args[0].is_meta
            assert (copies or indexes) and not self.graph, f"{operator} meets two devices"
            if kwargs.get("device", META) != META or args[1:2] == (torch.device("cpu"),):
                return torch.ones(args[0].shape, dtype=kwargs.get("dtype") or args[0].dtype)
        if operator.overloadpacket in (aten._local_scalar_dense, aten.item):
            assert not self.graph, "a value is read"
            return 1
        return operator(*args, **kwargs)


def test_an_update_stays_on_the_device_and_reads_no_value(learner):
    def update(batch, rate):
        learner.module.zero_grad()
        learner.loss(batch).backward()
        for optimizer in optimizers:
            for group in optimizer.param_groups:
                group["lr"] = rate
            optimizer.step()

    learner.module.to(META).train()
    learner.prepare(META)
    # PyTorch's fused optimizers refuse meta tensors.
    optimizers = [own for own in learner.optimizers() if not own.defaults.get("fused")]
    for step in range(2):
        batch, rate = send(learner.batch(step, 0, 1), META), torch.ones((), device=META)
        with LikeAGpu(graph=step > 0) as watched:
            update(batch, rate)
    assert watched.calls > 20
    assert all(weight.grad.is_meta for weight in learner.module.parameters())


def test_scoring_meets_no_tensor_on_another_device(variant, tmp_path, monkeypatch):
    result = variant.train(tmp_path / "model", CPU)
    monkeypatch.setattr(gpu, "choose_device", lambda _: META)
    model = load_model(result, CPU)
    with LikeAGpu(graph=False) as watched:
        if hasattr(model, "score_tails"):
            scores = model.score_tails(np.array([0, 1]), np.array([0, 6]))
            assert scores.shape == (2, result.details["entities"])
        elif hasattr(model, "rank_windows"):
            text = Corpus.open(variant.data).split("test").head(100)
            assert model.rank_windows(text)["windows"]
            assert model.evidence(text.ids[:5], 2).shape == (len(model.vocabulary),)
        else:
            text = Corpus.open(variant.data).split("test")
            assert model.log_probabilities(text).shape == text.ids.shape
            _, state = model.advance(model.start(2), text.ids[:2])
            assert model.distribution(state).shape == (2, len(model.vocabulary))
            assert model.top(state, 3)[0].shape == (2, 3)
    assert watched.calls > 5


def test_a_full_gpu_names_the_settings_to_lower(variants, tmp_path, monkeypatch):
    def fail(*_):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 GiB.")

    monkeypatch.setattr(torch.Tensor, "backward", fail)
    with pytest.raises(NextwordError, match=r"GPU is out of memory: lower .*'batch_size'"):
        variants["lbl"].train(tmp_path / "model", CPU)


def test_a_gpu_is_asked_for_repeatable_sums(monkeypatch):
    """Left to itself, a GPU adds in whatever order its threads arrive."""
    monkeypatch.setattr(torch.cuda, "device", lambda _: nullcontext())
    with _training_process(torch.device("cuda")):
        assert torch.are_deterministic_algorithms_enabled()
    assert not torch.are_deterministic_algorithms_enabled()
