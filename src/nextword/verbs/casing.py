"""The refusal of text whose letter case is not the model's."""

import numpy as np

from nextword.base.errors import NextwordError
from nextword.base.tokens import Ids
from nextword.base.vocabulary import END, UNKNOWN
from nextword.data.text.units import BYTES
from nextword.verbs.load import WordModel


def refuse_other_case(opened: WordModel, ids: Ids, sample: str) -> None:
    """Stop if most of `ids` are unknown or bytes, and most of `sample` is known in another case.

    Text that is merely foreign passes: scoring it low is how a corpus is filtered.
    """
    vocabulary = opened.model.vocabulary
    lost = (ids > END) & (ids < BYTES.stop) if vocabulary.is_open else ids == UNKNOWN
    if 2 * np.count_nonzero(lost) <= np.count_nonzero(ids != END):
        return
    ordinary = vocabulary.whole_words if vocabulary.is_open else vocabulary.words[END + 1 :]
    known, words = set(ordinary), opened.encoder.words(sample)
    unknown = [word for word in words if word not in known]
    for case, change in (("lower", str.lower), ("upper", str.upper)):
        if 2 * sum(change(word) in known for word in unknown) <= len(words):
            continue
        # One word may be a rare form, unless the model has hardly any word in another case.
        if len(words) > 1 or sum(change(word) == word for word in ordinary) > 0.9 * len(ordinary):
            raise NextwordError(
                f"Most words of the text are unknown to '{opened.path}', which has them in {case} "
                f"case: change the text to {case} case."
            )
