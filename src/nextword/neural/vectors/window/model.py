"""Word vectors from ranking windows, after Collobert and Weston (2008).

A scorer must put the true middle word of each window above random rivals. Nothing is normalized,
so this is no language model: it gives vectors, and the evidence of a window about its middle.
"""

import math
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from nextword.base.conversion import Limits
from nextword.base.settings import BaseSettings, Count, Positive, Seed
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END
from nextword.data.corpus.stored import Corpus
from nextword.neural.vectors.window.ranking import Calibration, HeldOut, windows_at
from nextword.neural.vectors.window.scorers import Bilinear, Mlp, Scorer
from nextword.store import gpu
from nextword.store.arrays import word_counts
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime
from nextword.store.weights import load_weights, save_weights

Width = Annotated[int, Limits(ge=1, le=2048)]

_VALID_WINDOWS, _TEST_WINDOWS = 4096, 20_000


class Settings(BaseSettings):
    # `mlp` is the 2008 network. `bilinear` is faster and gives better vectors.
    scorer: Literal["mlp", "bilinear"] = "mlp"
    # Features of a word.
    dim: Width | None = None
    # Words on each side of the middle.
    context: Annotated[int, Limits(ge=1, le=20)] = 5
    # Hidden units of `mlp`.
    hidden: Width = 100
    # Random words that each true word is ranked against.
    rivals: Width = 32
    # Words with more than this share of the text are thinned out; 1 keeps them all.
    subsample: Positive | None = None
    # Passes over the thinned text.
    max_epochs: Count | None = None
    # Adagrad's rate at the first step. It falls linearly to zero.
    learning_rate: Positive = 0.12
    # Windows in a step, rounded up to whole groups.
    batch_size: Annotated[int, Limits(ge=1, le=65536)] | None = None
    # Chooses the first weights, the windows and their rivals.
    seed: Seed = 0


class _Defaults(NamedTuple):
    dim: int
    subsample: float
    max_epochs: int


_DEFAULTS = {"mlp": _Defaults(50, 1e-4, 6), "bilinear": _Defaults(128, 6e-5, 7)}


class WindowModel:
    def __init__(self, result: Result, scorer: Scorer) -> None:
        self.vocabulary, self.counts = result.vocabulary, word_counts(result)
        self.calibration = Calibration(*result.details["calibration"].values())
        self.scorer = scorer

    def word_vectors(self) -> NDArray[np.float32]:
        """Centred, since what all words share tells none apart. An unseen word has zeros."""
        vectors = self.scorer.word_vectors().cpu().numpy()
        # Otherwise the many rare words, which have learnt least, would decide the centre.
        weights = np.sqrt(self.counts, dtype=np.float32)
        centred: NDArray[np.float32] = vectors - np.einsum("w,wd", weights / weights.sum(), vectors)
        centred[self.counts == 0] = 0
        return centred

    @gpu.scoring
    def evidence(self, sentence: Ids, gap: int) -> NDArray[np.float64]:
        """log P(word | its window) / P(word), up to a constant, for each word in place `gap`."""
        # In the training text, a sentence follows the end of another.
        text = Tokens.document(np.concatenate([[END], sentence], dtype=np.int32))
        window = windows_at(text, np.array([gap + 1]), self.scorer.side)
        context = self.scorer.contexts(torch.tensor(window[0], device=self._candidates.device))
        scores = torch.cat(
            [self.scorer.scores(context, c)[0] for c in self._candidates.split(2048)]
        )
        return self.calibration.evidence(scores.cpu().numpy(), self.counts)

    @gpu.scoring
    def rank_windows(self, text: Tokens) -> dict[str, float]:
        held_out = HeldOut(text, self.counts, self.scorer.side, _TEST_WINDOWS)
        return held_out.accuracies(self.scorer) | {"windows": len(held_out.windows)}

    @cached_property
    def _candidates(self) -> torch.Tensor:
        words = torch.arange(len(self.vocabulary), device=self.scorer.features.device)
        return self.scorer.candidates(words)


def train(data: Corpus, settings: Settings, job: Job) -> None:
    from nextword.neural.vectors.window.batches import WindowSampler
    from nextword.neural.vectors.window.learner import BilinearLearner, WindowLearner

    kind = WindowLearner if settings.scorer == "mlp" else BilinearLearner
    usual = _DEFAULTS[settings.scorer]
    epochs = settings.max_epochs or usual.max_epochs
    counts, side = data.counts, settings.context
    # With no validation split, the calibration's two numbers are fitted on training windows.
    valid = data.split("valid")
    ranked = HeldOut(valid if len(valid) else data.split("train"), counts, side, _VALID_WINDOWS)

    # In a small vocabulary every word is common, and none should be thinned for that alone.
    subsample = settings.subsample or max(usual.subsample, 2 / int(np.count_nonzero(counts)))
    keep = np.minimum(np.sqrt(subsample * counts.sum() / np.maximum(counts, 1)), 1)
    kept = keep * counts.astype(np.float64)
    # At least 200 steps an epoch where the text allows.
    wanted = settings.batch_size or int(min(8192, 1 + kept.sum() / 200))
    groups = math.ceil(wanted / kind.layout.group)
    job.draft.settings |= settings.as_dict() | {
        "dim": settings.dim or usual.dim,
        "max_epochs": epochs,
        "subsample": subsample,
        "batch_size": groups * kind.layout.group,
    }

    # One thread until the loop starts, so that the first weights never vary.
    Runtime(threads=1, device="cpu").use_torch()
    torch.manual_seed(settings.seed)
    scorer, text = _scorer(job.draft.settings, len(counts)), data.split("train")
    batches = WindowSampler(
        text, keep, kept, kind.layout, side, groups, settings.rivals, settings.seed
    )
    rate, threads = settings.learning_rate, job.runtime.threads
    job.services.fit(kind(scorer, batches, ranked if len(valid) else None, epochs, rate, threads))
    job.draft.details["calibration"] = ranked.calibrate(scorer)._asdict()
    save_weights(scorer, job.draft)


def load(result: Result, runtime: Runtime) -> WindowModel:
    device = runtime.use_torch()
    scorer = _scorer(result.settings, len(result.vocabulary))
    load_weights(scorer, result)
    return WindowModel(result, gpu.placed(scorer, device))


def _scorer(values: dict[str, Any], words: int) -> Scorer:
    if values["scorer"] == "mlp":
        return Mlp(words, values["dim"], values["context"], values["hidden"])
    return Bilinear(words, values["dim"], values["context"])
