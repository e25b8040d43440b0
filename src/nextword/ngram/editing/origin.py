"""What a model that is made of other n-gram models takes over from them."""

from collections.abc import Sequence

import numpy as np

from nextword.base.errors import NextwordError
from nextword.data.text.tokenizer import Tokenizer
from nextword.ngram.editing.unpacked import power
from nextword.ngram.model import NgramModel
from nextword.store.arrays import word_counts
from nextword.store.job import Job
from nextword.store.results import Draft, Result

# An ARPA file has no counts. Its unigrams stand for those of a text of this length.
_TOKENS = 10**7


def open_bases(job: Job, verb: str) -> list[NgramModel]:
    for base in job.bases:
        if "ngrams" not in base.details:
            raise NextwordError(
                f"`{verb}` takes n-gram models and ARPA files, and '{base.path}' is a {base.kind} "
                "model: `nextword distill` makes an n-gram model of any language model."
            )
    return [job.services.load(base) for base in job.bases]


def rules_of(base: Result) -> Tokenizer:
    return Tokenizer.stored(base.details["tokenizer"])


def of_raw_text(base: Result) -> bool:
    """Whether its `<unk>` is charged for spelling, and so lowered in an export."""
    return not rules_of(base).tokenized or bool(base.details.get("of_raw_text"))


def save_with_origin(model: NgramModel, bases: Sequence[Result], draft: Draft) -> None:
    """Store `model`, with the tokenizer of the first of `bases` that reads raw text."""
    model.save(draft)
    draft.save_vocabulary(model.vocabulary)
    counts = np.zeros(len(model.vocabulary), np.int64)
    for base in bases:
        np.add.at(counts, model.vocabulary.encode(base.vocabulary.words), word_counts(base))
    draft.save_array("counts", counts)
    reader = min(bases, key=lambda base: rules_of(base).tokenized)
    draft.details["tokenizer"] = reader.details["tokenizer"]
    if rules_of(reader).tokenized and any(map(of_raw_text, bases)):
        draft.details["of_raw_text"] = True


def save_imported(model: NgramModel, draft: Draft) -> None:
    """Store a model that was read from an ARPA file."""
    model.save(draft)
    draft.save_vocabulary(model.vocabulary)
    unigrams = power(model.trie.log10_probabilities[: len(model.vocabulary)])
    draft.save_array("counts", np.ceil(unigrams * _TOKENS).astype(np.int64))
    draft.save_json("curve", [])
    draft.settings = {"order": model.order}
    tokenizer = Tokenizer(tokenized=True).as_dict()
    draft.details |= {"tokenizer": tokenizer, "imported": True, "of_raw_text": model.of_raw_text}
