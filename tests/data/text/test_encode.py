import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nextword.base.vocabulary import END, UNKNOWN, Vocabulary
from nextword.data.text.encode import TextEncoder

VOCABULARY = Vocabulary.of(["He", "he", "left", "met", "Dr", ".", "s", "one", "1\xa0000", "中国"])
TOKENIZERS = [None, {"style": "written"}, {"style": "speech"}, {"language": "zh"}]
PIECES = [
    "He",
    "left",
    ".",
    " ",
    " ",
    "\t",
    "\r",
    "\xa0",
    "1",
    "<s>",
    "</s>",
    "中國",
    "'",
    "\u0301",
]
LINES = st.lists(
    st.sampled_from(PIECES) | st.characters(codec="utf-8", exclude_characters="\n\ufeff")
).map("".join)


def spelt(ids):
    return " ".join(VOCABULARY.words[i] for i in ids)


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(st.lists(LINES, max_size=5))
def test_lines_agree_with_words(tokenizer, lines):
    encoder = TextEncoder(VOCABULARY, tokenizer)
    text = encoder.lines("".join(f"{line}\n" for line in lines).encode())
    known = VOCABULARY.ids | {"</s>": UNKNOWN}
    expected = [[*(known.get(w, UNKNOWN) for w in encoder.words(line)), END] for line in lines]
    assert [block.ids.tolist() for block in text.blocks(1)] == expected


@pytest.mark.parametrize(
    ("tokenizer", "line", "expected"),
    [
        (None, "left", "left </s>"),
        (None, "he <unk> flew", "he <unk> <unk> </s>"),
        (None, "1\xa0000", "1\xa0000 </s>"),
        (None, "\ufeffhe\r\n\r\nleft\r\n", "he </s> </s> left </s>"),
        (None, "<s> he </s> <s> left </s>", "he <unk> <unk> left </s>"),
        ({"style": "written"}, "</s> He", "<unk> <unk> s <unk> He </s>"),
        ({"style": "written"}, "He left. He met", "He left . He met </s>"),
        ({"style": "speech"}, "HE MET 1!", "he met one </s>"),
    ],
)
def test_lines(tokenizer, line, expected):
    assert spelt(TextEncoder(VOCABULARY, tokenizer).lines(line.encode()).ids) == expected


def test_threads_change_nothing(monkeypatch):
    block = b"he left\n\nHe met Dr .\n" * 50 + b"one"
    expected = TextEncoder(VOCABULARY, None).lines(block).ids.tolist()
    monkeypatch.setattr("nextword.data.text.encode._SHARE_BYTES", 40)
    assert TextEncoder(VOCABULARY, None, threads=2).lines(block).ids.tolist() == expected


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(st.lists(LINES, max_size=5))
def test_each_unknown_word_is_given_in_its_place(tokenizer, lines):
    encoder, block = TextEncoder(VOCABULARY, tokenizer), "".join(f"{line}\n" for line in lines)
    text, unknown = encoder.lines_and_unknown_words(block.encode())
    words = [word for line in lines for word in encoder.words(line)]
    expected = [word for word in words if VOCABULARY.ids.get(word, UNKNOWN) <= END]
    assert unknown.decode().split("\n")[:-1] == expected
    assert text.ids.tolist() == encoder.lines(block.encode()).ids.tolist()


@pytest.mark.parametrize(
    ("tokenizer", "text", "expected"),
    [
        ({"style": "written"}, "", ""),
        ({"style": "written"}, "He left. He met Dr.", "He left . </s> He met Dr ."),
        ({"style": "written"}, "He left. ", "He left . </s>"),
        ({"style": "written"}, "He left\n\nHe", "He left </s> He"),
        ({"style": "speech"}, "He left! He", "he left </s> he"),
        (None, "He left . He", "He left . He"),
        (None, "<s> He left\n", "He left </s>"),
    ],
)
def test_context_closes_only_finished_sentences(tokenizer, text, expected):
    assert spelt(TextEncoder(VOCABULARY, tokenizer).context(text)) == expected


def test_context_does_not_import_numba():
    script = (
        "import sys; from nextword.data.text.encode import TextEncoder, Vocabulary;"
        "TextEncoder(Vocabulary.of([]), {'style': 'speech'}).context('He left. He');"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
