"""The kind `merge`."""

import logging
from collections.abc import Sequence

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.settings import BaseSettings, Positive
from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END, UNKNOWN, Vocabulary
from nextword.data.corpus.stored import Corpus
from nextword.data.text.block import Translator
from nextword.ngram.editing.origin import open_bases, save_with_origin
from nextword.ngram.kind import load as load
from nextword.ngram.merging.agreement import refuse_unlike
from nextword.ngram.merging.interpolation import interpolate
from nextword.ngram.merging.weights import FITTING_TOKENS, HeldOut
from nextword.ngram.merging.words import union_of
from nextword.ngram.model import NgramModel
from nextword.ngram.scratch import Scratch
from nextword.store.job import Job

logger = logging.getLogger(__name__)

# Three thirds, written to two decimals, are this far from 1.
_ROUNDING = 0.0101


class Settings(BaseSettings):
    # A weight for each model, adding up to 1. Without them, they are fitted on the corpus.
    weights: tuple[Positive, ...] = ()
    # Fitted weights depend on how well each model knows the context.
    by_context: bool = True

    def __post_init__(self) -> None:
        if self.weights and abs(sum(self.weights) - 1) > _ROUNDING:
            raise ValueError(f"the weights must add up to 1, not {sum(self.weights):g}.")


def train(corpus: Corpus | None, settings: Settings, job: Job) -> None:
    if len(job.bases) < 2:
        raise NextwordError("`merge` needs two models or more.")
    if settings.weights and len(settings.weights) != len(job.bases):
        raise NextwordError(
            f"There are {len(job.bases)} models, so give {len(job.bases)} weights, "
            f"not {len(settings.weights)}."
        )
    models = open_bases(job, "merge")
    refuse_unlike(job.bases, models)
    vocabulary = union_of([model.vocabulary for model in models])
    if corpus and not vocabulary.is_open and corpus.vocabulary.ids.keys() == vocabulary.ids.keys():
        vocabulary = corpus.vocabulary
    given = list(settings.weights) or _held_out(corpus, models, vocabulary, settings.by_context)
    scratch = Scratch(job.draft.path.parent, job.runtime)
    scratch.reserve(words=len(vocabulary) + sum(len(model.vocabulary) for model in models))
    merged, job.draft.details["weights"] = interpolate(models, vocabulary, given, scratch)
    save_with_origin(merged.packed(vocabulary, scratch), job.bases, job.draft)


def _held_out(
    corpus: Corpus | None, models: Sequence[NgramModel], vocabulary: Vocabulary, by_context: bool
) -> HeldOut | list[float]:
    """Sentences from all over the validation split, in the union's ids; or equal weights.

    `<unk>` counts only if it is the same words to every member.
    """
    if corpus is None or not len(corpus.split("valid")):
        logger.warning("There is no validation split to fit weights on, so they are equal.")
        return [1 / len(models)] * len(models)
    ids = Translator(vocabulary).ids(corpus.words("valid"))[0]
    alike = all(model.vocabulary.digest == corpus.vocabulary.digest for model in models)
    if not alike and 2 * np.count_nonzero(ids == UNKNOWN) > np.count_nonzero(ids != END):
        raise NextwordError(
            f"Most words in the validation split of '{corpus.result.path}' are unknown to the "
            "models: build it with their tokenizer and letter case (`nextword corpus --vocab`)."
        )
    ids = Tokens.document(ids).sample(FITTING_TOKENS)
    return HeldOut(ids, (ids != UNKNOWN) | alike, by_context)
