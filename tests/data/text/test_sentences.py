import random
import re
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
        ("en", ['The keeper said, "The lamp is out." ', "Nobody answered him."]),
        ("en", ['It is 12" wide. ', "It is oak. ", 'The shelf is 30" long. ', "It is pine."]),
        ("en", ["He loved the '90s. ", "She did not. ", "The boys' room was cold. ", "They left."]),
        ("en", ["She said, “We start at dawn. ", "Bring rope. ", "Tell no one.” ", "She left."]),
        ("en", ["He left. ", "'Mr. Lee is out. ", "Go!' ", '"Who?" she asked--Mr. Orr knew.']),
        ("en", ['They sang "Stop! In the Rain" twice (c. 1900; sic!) by the sea (28 m). ', "Yes."]),
        ("en", ["The class is at 9 a.m. Monday in the hall. ", "It ends at 5 p.m. ", "We go."]),
        ("en", ["It was late (very late. Too late.) ", "We went home."]),
        ("fr", ["Il dit : « Viens ici. ", "Pars ! » ", "« Quoi ? » dit-il."]),
        ("de", ["Sie rief: „Komm her. ", "Geh nicht.“ ", "»Gut«, sagte er."]),
        (
            "de",
            ["Beim 1. FC Ulm war es ihr 17. Versuch. ", "Ende 12. Jahrhundert kam Otto II. Rot."],
        ),
        (
            "de",
            ["Es erschien 1990. ", "Kritiker kamen am 3. ", "Danach stand es 3:1. ", "Ulm lag."],
        ),
        ("de", ["Die Zahl stieg auf 120. ", "Experten sahen die 2. Bundesliga."]),
        ("tr", ["Şehri II. Mehmet aldı. ", "Sonra 2. Dünya Savaşı başladı."]),
        ("uk", ["Це писав Ю. Ф. Орел. ", "— Хто? — спитав він."]),
        ("zh", ["他说：“走吧。", "别回头。”", "“好。”"]),
        ("ja", ["「行く。」と言った。", "はい。"]),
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


def test_a_line_that_ends_in_a_title_runs_on():
    lines = '"Father," she said, putting her cup down on the table, "this is Mr.\nHolloway!"'
    assert sentence_lines(unwrap(f"{lines}\n\nHe bowed."), "en").splitlines() == [
        lines.replace("\n", " "),
        "He bowed.",
    ]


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


def sentences_of(text):
    return [line.strip() for line in sentence_lines(text, "en").splitlines()]


def story(paragraphs):
    """Narrative and speech, in which no two paragraphs wrap alike."""
    rng = random.Random(0)
    words = re.findall(r"\b[a-z]{3,}", PROSE)

    def sentence():
        return " ".join(rng.choices(words, k=rng.randint(4, 25))).capitalize() + "."

    told = (" ".join(sentence() for _ in range(rng.randint(1, 6))) for _ in range(paragraphs))
    return [each for text in told for each in (text, '"Ask Mr. Lee," she said.')]


@pytest.mark.parametrize("paragraphs", [10, 150])
@pytest.mark.parametrize("width", [40, 60, 72, 110])
def test_wrapped_paragraphs_need_no_blank_lines(width, paragraphs):
    text = ["Chapter I", *story(paragraphs)]
    wrapped = "\n".join(textwrap.fill(each, width) for each in text)
    assert sentences_of(unwrap(wrapped)) == sentences_of("\n".join(text))


def test_wrapped_text_is_joined_beside_text_that_is_not():
    text = story(200)
    wrapped = [textwrap.fill(each, 70) for each in text]
    assert unwrap("\n".join(wrapped + text)).startswith(text[0])
    assert unwrap("\n".join(wrapped + text)).endswith("\n".join(text[100:]))


LINES = textwrap.wrap(" ".join(story(40)), 50)
BARE = [re.sub(r"[^\w ]", "", line.lower()) for line in LINES]


@pytest.mark.parametrize(
    "lines",
    [
        pytest.param(BARE, id="transcript"),
        pytest.param([line.title() for line in BARE], id="titles"),
        pytest.param([line[0].upper() + line[1:] for line in LINES], id="blank verse"),
        pytest.param(
            [line + ",. "[i % 3].strip() for i, line in enumerate(BARE)], id="lower-case verse"
        ),
        pytest.param([f"ok. {line[: 5 + i * 7 % 45]}x" for i, line in enumerate(BARE)], id="chat"),
        pytest.param(sentences_of("\n".join(story(40))), id="sentences"),
    ],
)
def test_many_lines_that_were_not_wrapped_stay_apart(lines):
    text = "\n".join([*lines, "the end"])
    assert unwrap(text) == text
