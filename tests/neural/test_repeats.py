import numpy as np

from nextword.base.tokens import Tokens
from nextword.neural.repeats import first_alike


def test_each_token_finds_the_first_that_ends_the_same_opening():
    text = Tokens.lines(np.append(np.random.default_rng(0).integers(4, size=3000), 1).astype("i4"))
    seen, expected = {}, []
    for start, stop in zip(text.documents, text.documents[1:], strict=False):
        for place in range(start, stop):
            expected.append(seen.setdefault(tuple(text.ids[start : place + 1]), place))
    assert first_alike(text).tolist() == expected
