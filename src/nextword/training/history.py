"""What a run has seen so far: its curve, its best weights, and when to stop."""

import math
from dataclasses import dataclass, field

import torch

from nextword.base.learner import Curve, Plan


@dataclass
class History:
    """`loss_sum` and `losses` cover the steps since the last point of the curve."""

    step: int = 0
    seconds: float = 0.0
    loss_sum: torch.Tensor = field(default_factory=lambda: torch.zeros((), dtype=torch.float64))
    losses: int = 0
    curve: Curve = field(default_factory=list)
    best_score: float = math.inf
    best_weights: dict[str, torch.Tensor] | None = None
    misses: int = 0

    def add_point(self, point: dict[str, float], plan: Plan, module: torch.nn.Module) -> None:
        self.curve.append(point)
        self.loss_sum, self.losses = torch.zeros_like(self.loss_sum), 0
        if plan.monitor is None:
            return
        score = -point[plan.monitor] if plan.maximize else point[plan.monitor]
        if score >= self.best_score:
            self.misses += 1
            return
        self.best_score, self.misses = score, 0
        self.best_weights = {k: v.to("cpu", copy=True) for k, v in module.state_dict().items()}

    def finished(self, plan: Plan) -> bool:
        out_of_patience = plan.patience is not None and self.misses >= max(plan.patience, 1)
        return self.step >= plan.steps or out_of_patience
