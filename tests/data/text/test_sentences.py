import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nextword.data.text.sentences import is_finished, sentence_lines, split_sentences, unwrap

PROSE = (
    "The ferry left before dawn, and nobody on the quay saw it go. By noon the fog had lifted "
    "from the river, so that the whole town could see the empty berth and wonder about it."
)


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Dr. J. R. Lee paid 3.5 dollars, e.g. in cash. ", "Did he? ", "Yes!"]),
        ("en", ["We took plan B\xa0. ", "They left.\u2009", "We stayed."]),
        ("de", ["Er kam am 3. Mai z. B. mit Dr. Roth. ", "Dann ging er."]),
        ("zh", ["今天下雨。", "2点来吗？", "OK！"]),
        ("ja", ["彼は言った『あ！い！』", "次は本。", "1世紀の本。"]),
        ("hi", ["वह घर गया। ", "फिर सो गया।"]),
        ("ltg", ["Tys beja 1920. godā. ", "Azars ir dziļs."]),
    ],
)
def test_sentences(language, sentences):
    assert split_sentences("".join(sentences), language) == sentences


@given(st.text(st.sampled_from("aB .!?\"'()。«»\n\xa0𠮷") | st.characters(codec="utf-8")))
def test_splitting_loses_nothing_but_white_space(text):
    assert "".join(sentence_lines(text, "en").split()) == "".join(text.split())


def test_a_long_paragraph_is_split_like_a_short_one():
    sentences = ["Dr. Lee left at dawn. ", "Did he? "] * 700
    sentences[900:900] = ["A long " + "long " * 5000 + "day. ", "It ended. " + " " * 20_000]
    assert [s.strip() for s in split_sentences("".join(sentences), "en") if s.strip()] == [
        s.strip() for s in sentences
    ]


@pytest.mark.parametrize(
    ("text", "finished"),
    [("He left.", True), ("Who? ", True), ("He met Dr.", False), ("He", False), ("下雨。", True)],
)
def test_is_finished(text, finished):
    assert is_finished(text, "en") == finished


@pytest.mark.parametrize("width", [50, 72, 100])
def test_wrapped_paragraphs_are_joined(width):
    wrapped = textwrap.fill(PROSE, width)
    assert unwrap(f"A title\n\n{wrapped}\n \n{wrapped}") == f"A title\n{PROSE}\n{PROSE}"


@pytest.mark.parametrize(
    "text",
    [
        "turn on the light in the kitchen and the hall\nwhat is the weather like in the north",
        "The ferry left before dawn on a wet Monday.\nNobody on the quay or the bridge saw it go.",
        "A heading\nThe ferry left before dawn, and nobody on the quay saw it go.",
    ],
)
def test_other_lines_stay_apart(text):
    assert unwrap(text) == text
