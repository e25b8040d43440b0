"""The kind `distill`: an n-gram model that has learnt from another language model.

The teacher reads the training text and writes some more (Deoras et al. 2011). At each place, its
whole distribution is counted, not just the next word (Suresh et al. 2021). A network forgets rare
phrases that plain counts keep, so the model of what it expected is merged with the text's own
Kneser-Ney model. That is then pruned to size.
"""

from typing import Annotated

import numpy as np

from nextword.base.conversion import Limits
from nextword.base.errors import NextwordError
from nextword.base.models import LanguageModel
from nextword.base.progress import progress
from nextword.base.settings import Count, Seed
from nextword.data.corpus.stored import Corpus
from nextword.ngram import settings as ngram
from nextword.ngram.distillation.counts import Places
from nextword.ngram.distillation.draws import Plan, draw
from nextword.ngram.distillation.student import Student
from nextword.ngram.estimate import estimate
from nextword.ngram.kind import load as load
from nextword.ngram.merging.interpolation import interpolate
from nextword.ngram.merging.weights import FITTING_TOKENS, HeldOut
from nextword.ngram.model import NgramModel
from nextword.ngram.pruning import limit as limits
from nextword.ngram.pruning.shrink import shrink
from nextword.ngram.scratch import Scratch
from nextword.store.job import Job

# By default the teacher reads all of the training text. It then samples up to so many times that,
# while it has worked out fewer than so many probabilities: ten minutes or so, for an `lstm`.
_MOST_TIMES, _PROBABILITIES = 4, 7e10
# Words drawn at each place: fewer, if that keeps the number of draws down.
_MOST_SHARES, _FEWEST_SHARES, _DRAWS = 256, 16, 2**30
_NGRAMS_A_TOKEN = 2
# The fewest bytes that lines of an ARPA file take, on average.
_LINE_BYTES = 25
# A candidate's least share of text, times the number of n-grams wanted.
_LEAST = 0.02
# The weight of the corpus's own counts, without a validation split.
_OWN_WEIGHT = 0.3


class Settings(limits.Settings):
    # Words in the longest n-gram.
    order: Annotated[int, Limits(ge=2, le=ngram.MAX_ORDER)] = 5
    # Places at which the teacher is asked. Those past the length of the training text are sampled.
    tokens: Count | None = None
    # Merge with the corpus's own counts, by as much as suits the validation split.
    own_counts: bool = True
    seed: Seed = 0


def train(corpus: Corpus, settings: Settings, job: Job) -> None:
    if len(job.bases) != 1:
        raise NextwordError(f"`distill` takes one teacher, not {len(job.bases)}: `mix` them first.")
    (base,), vocabulary, ids = job.bases, corpus.vocabulary, corpus.split("train").ids
    usual = limits.Limit(_NGRAMS_A_TOKEN * len(ids) + len(vocabulary), vocabulary)
    limit = limits.Limit.of(settings, vocabulary, not corpus.tokenizer.get("tokenized")) or usual
    if not isinstance(teacher := job.services.load(base), LanguageModel):
        raise NextwordError(f"'{base.path}' has no probabilities to teach: it is a {base.kind}.")
    scratch = Scratch(job.draft.path.parent, job.runtime)
    scratch.reserve(words=len(vocabulary))
    affordable = min(_MOST_TIMES * len(ids), int(_PROBABILITIES / len(vocabulary)))
    tokens = settings.tokens or max(len(ids), affordable)
    shares = min(max(_DRAWS // tokens, _FEWEST_SHARES), _MOST_SHARES)
    plan = Plan(tokens, shares, settings.order, settings.seed)
    draws = draw(teacher, ids, plan, job.checkpoints or job.draft.path.parent, scratch)
    places = Places.of(draws, len(vocabulary), scratch)

    wanted = limit.most // _LINE_BYTES if limit.in_bytes else limit.most
    valid = corpus.split("valid").sample(FITTING_TOKENS)
    # If too few n-grams are common enough to fill the limit, any will do.
    for least in _LEAST / wanted, _LEAST / wanted / 8, 0:
        student = Student(places, len(vocabulary), least, valid, scratch)
        with progress("Counting", settings.order - 1, " orders") as bar:
            for _ in range(1, settings.order):
                student.grow()
                bar.update()
        if student.model.tree.size >= wanted:
            break
    model = student.model
    del draws, places, student
    if settings.own_counts:
        members = [model.packed(vocabulary, scratch), _counted(corpus, settings.order, job)]
        del model
        given = HeldOut(valid, np.ones(len(valid), bool)) if len(valid) else None
        model, job.draft.details["weights"] = interpolate(
            members, vocabulary, given or [1 - _OWN_WEIGHT, _OWN_WEIGHT], scratch
        )
        del members
    shrink(model, limit, scratch).save(job.draft)
    job.draft.details["teacher"] = base.kind
    job.draft.settings["tokens"] = tokens


def _counted(corpus: Corpus, order: int, job: Job) -> NgramModel:
    text, settings = corpus.split("train"), ngram.Settings(order=order)
    return estimate(text, corpus.vocabulary, settings, job.runtime, True, job.draft.path.parent)
