"""The kind `merge`: static interpolation, as in SRILM's `-mix-lm`.

The merged model has every n-gram of every member, with the weighted sum of the members'
probabilities of it. Its back-off weights then make each context sum to 1.
"""

import logging
from collections.abc import Sequence
from functools import partial

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.progress import progress
from nextword.base.settings import BaseSettings, Positive
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END, UNKNOWN, Vocabulary
from nextword.data.corpus.stored import Corpus
from nextword.data.text.block import Translator
from nextword.ngram.editing.origin import open_bases, save_with_origin
from nextword.ngram.editing.tree import Floats, Tree, each
from nextword.ngram.editing.unpacked import Unpacked
from nextword.ngram.kind import load as load
from nextword.ngram.merging.agreement import refuse_unlike
from nextword.ngram.merging.union import Flags, Member, unite
from nextword.ngram.merging.weights import Weights, fit_weights
from nextword.ngram.merging.words import translations, union_of
from nextword.ngram.model import NgramModel
from nextword.ngram.scratch import Scratch
from nextword.store.job import Job

logger = logging.getLogger(__name__)

# A few dozen weights need no more validation tokens than this.
_FITTING_TOKENS = 50_000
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
    text = None if settings.weights else _fitting_text(corpus, models, vocabulary)
    scratch = Scratch(job.draft.path.parent, job.runtime)
    scratch.reserve(words=len(vocabulary) + sum(len(model.vocabulary) for model in models))

    total = sum(sum(model.sizes[1:]) for model in models)
    with progress("Merging", total * 3 // 2, " n-grams") as bar:
        tree, members = unite(models, translations(models, vocabulary), scratch, bar.update)
        if text:
            weights, means = fit_weights(tree, members, *text, settings.by_context)
        else:
            means = list(settings.weights) or [1 / len(models)] * len(models)
            weights = Weights.constant(means, tree.order)
        probabilities = members[0].probabilities
        size = tree.starts[1]
        unigrams = np.stack([member.probabilities[:size] for member in members])
        probabilities[:size] = (weights.at(1, members, slice(0)) * unigrams).sum(axis=0)
        for n in range(2, tree.order + 1):
            each(partial(_mix, tree, members, weights, n, probabilities), tree.families(n), scratch)
            bar.update(int(tree.starts[n] - tree.starts[n - 1]) // 2)
        del members
        merged = Unpacked.normalised(tree, probabilities, scratch).packed(vocabulary, scratch)
    save_with_origin(merged, job.bases, job.draft)
    job.draft.details["weights"] = [round(mean, 4) for mean in means]


def _mix(
    tree: Tree, members: Sequence[Member], weights: Weights, n: int, mixed: Floats, contexts: slice
) -> None:
    children, counts = tree.children_of(contexts)
    rows = np.broadcast_to(weights.at(n, members, contexts), (len(members), len(counts)))
    pairs = zip(rows, members, strict=True)
    mixed[children] = sum(np.repeat(row, counts) * m.probabilities[children] for row, m in pairs)


def _fitting_text(
    corpus: Corpus | None, models: Sequence[NgramModel], vocabulary: Vocabulary
) -> tuple[Ids, Flags] | None:
    """Sentences from all over the validation split, in the union's ids, and the tokens that count.

    `<unk>` counts only if it is the same words to every member.
    """
    if corpus is None or not len(corpus.split("valid")):
        logger.warning("There is no validation split to fit weights on, so they are equal.")
        return None
    ids = Translator(vocabulary).ids(corpus.words("valid"))[0]
    if 2 * np.count_nonzero(ids == UNKNOWN) > np.count_nonzero(ids != END):
        raise NextwordError(
            f"Most words in the validation split of '{corpus.result.path}' are unknown to the "
            "models: build it with their tokenizer and letter case (`nextword corpus --vocab`)."
        )
    ids = Tokens.document(ids).sample(_FITTING_TOKENS)
    alike = all(model.vocabulary.digest == corpus.vocabulary.digest for model in models)
    return ids, (ids != UNKNOWN) | alike
