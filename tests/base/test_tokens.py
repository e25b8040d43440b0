import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nextword.base.models import largest
from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END


@given(st.lists(st.integers(0, 5), min_size=1), st.integers(1, 12))
def test_blocks_hold_every_document_once(lengths, size):
    ids = np.array([word for n in lengths for word in [2 + n] * n + [END]], np.int32)
    pieces = [
        piece.tolist()
        for block in Tokens.lines(ids).blocks(size)
        for piece in np.split(block.ids, block.documents[1:-1])
    ]
    assert pieces == [[2 + n] * n + [END] for n in lengths]


def test_a_head_ends_with_a_sentence():
    head = Tokens.lines(np.array([2, END, 3, 4, END, 5, END], np.int32)).head(3)
    assert (head.ids.tolist(), head.documents.tolist()) == ([2, END, 3, 4, END], [0, 2, 5])


@given(st.lists(st.integers(0, 4), min_size=1), st.integers(1, 9))
def test_largest_equals_a_stable_sort(values, k):
    expected = sorted(range(len(values)), key=lambda i: -values[i])[:k]
    assert largest(np.array(values, float), k).tolist() == expected
