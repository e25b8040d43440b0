"""The kind `prune`."""

from itertools import compress

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.vocabulary import END, Vocabulary
from nextword.ngram.editing.origin import of_raw_text, open_bases, save_with_origin
from nextword.ngram.editing.unpacked import Unpacked
from nextword.ngram.kind import load as load
from nextword.ngram.pruning.limit import Limit
from nextword.ngram.pruning.limit import Settings as Settings
from nextword.ngram.pruning.selection import Flags
from nextword.ngram.pruning.shrink import shrink
from nextword.ngram.pruning.words import with_only
from nextword.ngram.scratch import Scratch
from nextword.ngram.word_list import read_vocabulary
from nextword.store.job import Job
from nextword.store.results import Result


def train(_: None, settings: Settings, job: Job) -> None:
    if len(job.bases) != 1:
        raise NextwordError(f"`prune` takes one model, not {len(job.bases)}.")
    (base,), (model,) = job.bases, open_bases(job, "prune")
    vocabulary, kept = model.vocabulary, None
    if job.vocab:
        kept = _listed(base, read_vocabulary(job.vocab))
        vocabulary = Vocabulary.of(compress(vocabulary.words, kept))
    limit = Limit.of(settings, vocabulary, of_raw_text(base))
    if limit is None and kept is None:
        raise NextwordError("Say how far to prune: give --ngrams, --size or --vocab.")
    scratch = Scratch(job.draft.path.parent, job.runtime)
    scratch.reserve(words=len(model.vocabulary))

    def unpacked() -> Unpacked:
        whole = Unpacked.of(model, scratch)
        return whole if kept is None else with_only(whole, kept, scratch)

    pruned = shrink(unpacked(), limit, scratch) if limit else unpacked().packed(vocabulary, scratch)
    save_with_origin(pruned, job.bases, job.draft)
    job.draft.details["sketch"] = base.details.get("sketch")


def _listed(base: Result, words: Vocabulary) -> Flags:
    if base.vocabulary.is_open:
        raise NextwordError(
            f"'{base.path}' has subwords or characters, which spell any word: leave out --vocab."
        )
    kept = np.array([word in words.ids for word in base.vocabulary.words])
    # A stray number or mark is in both, whatever the case of the letters.
    if 10 * np.count_nonzero(kept[END + 1 :]) < min(len(words), len(kept)) - END - 1:
        raise NextwordError(
            f"Hardly any word of --vocab is in '{base.path}': write the list in the model's "
            "language and letter case."
        )
    return kept
