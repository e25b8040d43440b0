"""The pictures of triple models, as PNG files. They hold no text from a user's data."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from nextword.base.learner import Curve
from nextword.data.graph import family
from nextword.metrics.verdicts import Values

_MOST_BLOCKS = 12


def draw_hinton(features: NDArray[np.float32], path: Path) -> None:
    """A block for each feature, English above Italian. A square's area is its weight's size."""
    order = np.lexsort((family.BRANCH, family.GENERATION))
    blocks = features.T.reshape(-1, 2, len(order))[:_MOST_BLOCKS, :, order]
    rows = math.ceil(len(blocks) / 2)
    figure = Figure(figsize=(10, 2.1 + 0.9 * rows), layout="constrained")
    for number, block in enumerate(blocks):
        axes = figure.add_subplot(rows, 2, number + 1, facecolor="#8a8f96", aspect="equal")
        for (row, column), weight in np.ndenumerate(block):
            side = 0.9 * math.sqrt(abs(weight) / abs(blocks).max())
            corner = column - side / 2, row - side / 2
            axes.add_patch(Rectangle(corner, side, side, fc="white" if weight > 0 else "black"))
        axes.set(xlim=(-0.6, len(order) - 0.4), ylim=(1.6, -0.6), xticks=[], yticks=[])
        axes.set_ylabel(str(number + 1), rotation=0, labelpad=10, va="center", size=12)
        for height, names, shown in (
            (1.0, family.ENGLISH, number < 2),
            (0.0, family.ITALIAN, number >= len(blocks) - 2),
        ):
            if shown:
                labels = axes.secondary_xaxis(height)
                labels.set_xticks(range(len(order)), [names[i] for i in order], rotation=90)
                labels.tick_params(length=0)
    _save(figure, path)


def draw_losses(curves: Mapping[str, Curve], path: Path) -> None:
    figure = Figure(figsize=(10, 3.3), layout="constrained")
    race, pull = figure.subplots(1, 2)
    for loss, curve in curves.items():
        epochs, right = ([point[key] for point in curve] for key in ("epoch", "right"))
        race.plot(epochs, right, label=loss.replace("squared-", "squared "))
    _label(race, "epoch", "training questions answered rightly")
    race.set(ylim=(0, 1.02), xlim=(0, None))
    race.yaxis.set_major_formatter(PercentFormatter(1))
    race.legend(frameon=False)

    # The size of each loss's derivative by the right answer's logit, against a single rival.
    p = np.linspace(0, 1, 200)
    pull.plot(p, 1 - p, p, 2 * p * (1 - p) ** 2)
    _label(pull, "probability given to the right answer", "gradient on its logit")
    pull.set(xlim=(0, 1), ylim=(0, 1.02))
    _save(figure, path)


def draw_reliability(sizes: Values, said: Values, found: Values, path: Path) -> None:
    figure = Figure(figsize=(4.4, 3.8), layout="constrained")
    axes = figure.add_subplot(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
    axes.plot([0, 1], [0, 1], color="#888", linestyle="--", linewidth=1)
    axes.scatter(said, found, s=10 + 250 * sizes / sizes.max(), alpha=0.8, zorder=2)
    _label(axes, "probability given", "share that is true")
    _save(figure, path)


def _label(axes: Axes, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e8eb")


def _save(figure: Figure, path: Path) -> None:
    figure.savefig(path, dpi=130, metadata={"Software": None})
