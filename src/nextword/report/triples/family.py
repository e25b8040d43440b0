"""What the 1986 network has learnt of the family trees, and how its loss shapes learning."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from nextword.base.settings import parse_settings
from nextword.data.graph import family
from nextword.data.graph.stored import Facts, Graph
from nextword.report.triples.pictures import draw_hinton, draw_losses
from nextword.store.results import Draft, Result
from nextword.store.runtime import Runtime
from nextword.training.loop import fit
from nextword.triples import family_net
from nextword.verbs.triples.evaluate import Trial, trials

_TRAITS = {
    "nationality": np.repeat([0, 1], len(family.ENGLISH)),
    "generation": np.tile(family.GENERATION, 2),
    "branch": np.tile(family.BRANCH, 2),
}
_RACERS = 8


def measure_family(
    result: Result, graph: Graph, draft: Draft, runtime: Runtime
) -> tuple[dict[str, float], list[dict[str, Any]]]:
    """Figures, and a table of how well the features encode each trait. Pictures go in `draft`."""
    features = [_features(trial) for trial in trials(result, graph, runtime)]
    draw_hinton(features[0], draft.path / "hinton.png")
    figures, table = {}, []
    for trait, values in _TRAITS.items():
        alone = [explained(column[:, None], values) for column in features[0].T]
        mean = figures[f"{trait}_r2"] = float(np.mean([explained(f, values) for f in features]))
        best = {"feature": int(np.argmax(alone)) + 1, "alone": max(alone)}
        table.append({"trait": trait, "all": explained(features[0], values), "mean": mean} | best)

    draws, curves = [draw.facts() for draw in graph.draws[:_RACERS]], {}
    for loss in ("cross-entropy", "squared-error"):
        plain = result.settings | {"loss": loss, "noise": 0, "max_epochs": 400}
        curves[loss] = fit(
            _Race(draws, parse_settings(family_net.Settings, plain)), runtime, label=loss
        )
        figures[f"fit_by_{loss.replace('-', '_')}"] = curves[loss][-1]["right"]
    draw_losses(curves, draft.path / "losses.png")
    return figures, table


def _features(trial: Trial) -> NDArray[np.float32]:
    """(24, features): the English, and then their Italian counterparts."""
    ids = [trial.names.entity_ids[name] for name in family.ENGLISH + family.ITALIAN]
    return np.asarray(trial.opened.model.person[0, ids].cpu().numpy())


def explained(features: NDArray[np.float32], values: NDArray[np.int64]) -> float:
    """R² of a linear read-out, each person predicted by a fit to the others. It stops at 0."""
    inputs = np.column_stack([features, np.ones(len(features))])
    hat = inputs @ np.linalg.pinv(inputs)
    errors = (values - hat @ values) / np.maximum(1 - hat.diagonal(), 1e-9)
    return max(0.0, float(1 - np.mean(errors**2) / values.var()))


class _Race(family_net.Training):
    """Gradient descent with momentum, as in 1986. Adam would rescale a vanishing gradient."""

    def __init__(self, draws: Sequence[Facts], settings: family_net.Settings) -> None:
        super().__init__(draws, settings)
        self.plan = replace(self.plan, validate_every=10 * self.plan.steps_per_epoch, clip=1.0)
        self.triples = torch.from_numpy(np.stack([facts.train for facts in draws]))

    def optimizers(self) -> list[torch.optim.Optimizer]:
        rate = 0.2 * len(self.draws)
        return [torch.optim.SGD(self.module.parameters(), rate, momentum=0.9, fused=True)]

    def validate(self) -> dict[str, float]:
        """The share of training questions whose likeliest answer is a right one."""
        heads, relations, tails = self.triples.to(self.device).unbind(2)
        everyone = torch.arange(self.module.person.shape[1], device=self.device)
        said = self.module(heads, relations, everyone.expand(len(heads), -1)).argmax(1)
        same = (heads[..., None] == heads[:, None]) & (relations[..., None] == relations[:, None])
        return {"right": float((same & (said[..., None] == tails[:, None])).any(2).float().mean())}
