from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END
from nextword.mixture import cache

SMALL = ((0, 3), (0, 6), (1, 6), (2, 6))


def followers_by_hand(before, history, window):
    padded = [END] * history + before
    now = padded[len(before) :]
    recent = range(max(0, len(before) - window), len(before))
    return [before[i] for i in recent if padded[i : i + history] == now]


@given(st.lists(st.lists(st.integers(0, 3), max_size=25), min_size=1, max_size=3))
def test_counts_and_followers_equal_a_plain_search(documents):
    documents = [[*document, END] for document in documents]
    text = Tokens(np.concatenate(documents, dtype=np.int32), np.cumsum([0, *map(len, documents)]))
    with patch.multiple(cache, CACHES=SMALL, MEMORY=8, _BLOCK=5):
        rows = zip(*cache.cache_counts(text), strict=True)
        for document in documents:
            for position, word in enumerate(document):
                before, (hits, totals) = document[:position], next(rows)
                expected = [followers_by_hand(before, *shape) for shape in SMALL]
                assert hits.tolist() == [words.count(word) for words in expected]
                assert totals.tolist() == [len(words) for words in expected]
                found = cache.cache_followers(np.array([before[-8:]], np.int32))
                assert [words[words >= 0].tolist() for words in found] == expected
