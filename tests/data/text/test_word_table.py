import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nextword.data.text.word_table import LINE_END, MISSING, WordTable

WORDS = st.builds(
    bytes.__add__,
    st.sampled_from([b"", b"1234567", b"12345678", b"123456789abcdefg", b"x" * 1500]),
    st.binary(max_size=2),
)
TEXTS = st.lists(WORDS | st.sampled_from([b" ", b"\n", b"\t"]), max_size=80).map(
    lambda pieces: b"".join(pieces) + b"\n"
)


def slow_read(text, known, add):
    numbers = []
    for word in re.findall(rb"[^\x00- ]+|\n", text):
        if add and word != b"\n":
            known.setdefault(word, len(known) + 1)
        numbers.append(LINE_END if word == b"\n" else known.get(word, MISSING))
    return numbers


@given(st.lists(st.tuples(TEXTS, st.booleans()), max_size=4))
def test_table_agrees_with_a_dictionary(texts):
    table, known = WordTable(0, 0), {}
    for text, add in texts:
        assert table.read(text, add).tolist() == slow_read(text, known, add)
    assert table.lines == b"".join(word + b"\n" for word in known)
    assert table.select(np.arange(len(known), 0, -1)).split(b"\n")[-2::-1] == list(known)


def test_long_words_with_one_key_stay_apart_and_have_one_order():
    for lines in (b"xa______b\nxb______a\n", b"xb______a\nxa______b\n"):
        table = WordTable.of(lines)
        assert table.keys[1] == table.keys[2]
        assert table.find(lines).tolist() == [1, 2]
        assert table.select(table.ordered(np.array([1, 2]))) == b"xa______b\nxb______a\n"
