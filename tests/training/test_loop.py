import pytest
import torch

from nextword.base.errors import NextwordError
from nextword.base.learner import Learner, Plan
from nextword.store.runtime import Runtime
from nextword.training import checkpoints
from nextword.training.loop import fit
from nextword.verbs.train import train

CPU = Runtime(threads=1, device="cpu")


class Killed(Exception):
    pass


class Regression(Learner):
    """Fits y = 3x through dropout, and can be told what validation will say."""

    def __init__(self, learning_rate=0.1, scores=None, killed_at=None, dropout=0.1, **plan):
        torch.manual_seed(0)
        self.module = torch.nn.Sequential(torch.nn.Dropout(dropout), torch.nn.Linear(1, 1))
        self.plan = Plan(
            **{"seed": 0, "steps": 40, "steps_per_epoch": 10, "validate_every": 10} | plan
        )
        self.learning_rate, self.scores, self.killed_at = learning_rate, scores, killed_at
        self.seen, self.validated = [], []

    def batch(self, step, rank, world):
        if step == self.killed_at:
            raise Killed
        self.seen.append(step)
        x = torch.from_numpy(self.random(step).standard_normal((16, 1), "float32"))
        return x, 3 * x

    def loss(self, batch):
        return (self.module(batch[0]) - batch[1]).square().mean()

    def optimizers(self):
        return [torch.optim.Adam(self.module.parameters(), self.learning_rate)]

    def rate(self, step):
        return 1 - step / self.plan.steps

    def validate(self):
        self.validated.append(self.weight)
        error = self.scores[self.seen[-1] // 10] if self.scores else abs(self.weight - 3)
        return {"error": error}

    @property
    def weight(self):
        return self.module[1].weight.item()


def plain_loop(learner):
    learner.prepare(torch.device("cpu"))
    (optimizer,) = learner.optimizers()
    for step in range(learner.plan.steps):
        optimizer.param_groups[0]["lr"] = learner.learning_rate * learner.rate(step)
        optimizer.zero_grad()
        learner.loss(learner.batch(step, 0, 1)).backward()
        optimizer.step()
    return learner.weight


@pytest.mark.gpu
def test_equals_a_plain_loop():
    learner = Regression(dropout=0)
    curve = fit(learner, Runtime(threads=1))
    assert learner.weight == pytest.approx(plain_loop(Regression(dropout=0)), rel=1e-4)
    assert [(point["step"], point["epoch"]) for point in curve] == [
        (10 * n, n) for n in (1, 2, 3, 4)
    ]


def test_stops_early_and_keeps_the_best_weights():
    learner = Regression(scores=[5, 3, 4, 3, 1], monitor="error", patience=2, steps=50)
    assert len(fit(learner, CPU)) == 4
    assert learner.weight == learner.validated[1] != learner.validated[3]


@pytest.mark.parametrize(("killed_at", "resumed_at"), [(7, 7), (10, 9), (11, 11), (34, 34)])
@pytest.mark.parametrize("patience", [None, 2])
def test_a_resumed_run_equals_an_unbroken_one(
    tmp_path, monkeypatch, killed_at, resumed_at, patience
):
    monkeypatch.setattr(checkpoints, "INTERVAL_SECONDS", 0)
    plan = {"scores": [5, 3, 4, 3, 1], "monitor": "error", "patience": patience, "steps": 45}
    unbroken, resumed = Regression(**plan), Regression(**plan)
    expected = fit(unbroken, CPU)
    assert expected[-1]["step"] == (40 if patience else 45)
    with pytest.raises(Killed):
        fit(Regression(killed_at=killed_at, **plan), CPU, checkpoint=tmp_path / "1.pt")
    assert fit(resumed, CPU, checkpoint=tmp_path / "1.pt") == expected
    assert resumed.seen == unbroken.seen[resumed_at:]
    assert resumed.weight == unbroken.weight


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("nplm", {"hidden": 8, "samples": 20}),
        ("lstm", {"hidden": 8, "samples": 20, "pointer": 40}),
        ("hlbl", {}),
        ("window", {"scorer": "bilinear"}),
    ],
)
def test_a_killed_model_resumes_to_the_same_bytes(
    tiny_corpus, tmp_path, monkeypatch, caplog, kind, settings
):
    def kill(point):
        if point["epoch"] > 0.6:
            raise Killed

    monkeypatch.setattr(checkpoints, "INTERVAL_SECONDS", 0)
    settings = settings | {"dim": 8, "max_epochs": 1, "batch_size": 256}
    train(kind, tiny_corpus, tmp_path / "a", settings, CPU)
    with pytest.raises(Killed):
        train(kind, tiny_corpus, tmp_path / "b", settings, CPU, logger=kill)
    resumed = train(kind, tiny_corpus, tmp_path / "b", settings, CPU)
    assert "Resuming" in caplog.text
    for name in resumed.files:
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_a_damaged_checkpoint_starts_afresh(tmp_path, caplog):
    (tmp_path / "1.pt").write_bytes(b"PK\x03\x04 cut short")
    learner = Regression()
    fit(learner, CPU, checkpoint=tmp_path / "1.pt")
    assert learner.seen[0] == 0
    assert "starts afresh" in caplog.text


def test_divergence_names_the_step_and_the_setting():
    with pytest.raises(NextwordError, match=r"step 1: .*'learning_rate'"):
        fit(Regression(learning_rate=1e6), CPU)
