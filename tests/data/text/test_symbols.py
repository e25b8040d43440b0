import pytest

from nextword.base.vocabulary import Vocabulary
from nextword.data.corpus.settings import Settings
from nextword.data.text.block import read_block
from nextword.data.text.encode import TextEncoder
from nextword.data.text.tokenizer import Tokenizer

SPEECH = Tokenizer(style="speech")
SAID = {
    "$49.95, $1, $0.50": "forty nine dollars ninety five one dollar fifty cents",
    "$3 million or £2.5bn": "three million dollars or two point five billion pounds",
    "$5–$10 million dollars": "five to ten million dollars",
    "€40, 40 €, -$5": "forty euros forty euros minus five dollars",
    "in 2005 $1999": "in two thousand five one thousand nine hundred ninety nine dollars",
    "8:00, 10:05, 8:00 p.m.": "eight o'clock ten oh five eight p m",
    "9:30-14:00": "nine thirty to fourteen hundred",
    "-5, −40 °C, -.5": "minus five minus forty degrees celsius minus point five",
    "COVID-19 ended.5 came": "covid nineteen ended five came",
    "2/3, ¾, 1 1/2, 2½": "two thirds three quarters one and a half two and a half",
    "9/11 and 24/7": "nine eleven and twenty four seven",
    "1914-18, 10–20%": "nineteen fourteen to eighteen ten to twenty percent",
    "2020-05-03": "may third twenty twenty",
    "12 m², 1 km, 5ft": "twelve square meters one kilometer five feet",
    "Call 555-0142": "call five five five zero one four two",
    "on Mill Dr. near St. Paul": "on mill drive near saint paul",
    "Dr. Lee of 5th St. saw Mt. Orr": "doctor lee of fifth street saw mount orr",
    "No. 5, #1, 3×4=12": "number five number one three times four equals twelve",
}


@pytest.mark.parametrize(("text", "said"), SAID.items())
def test_symbols_are_read_as_a_person_would(text, said):
    assert SPEECH.words(text) == said.split()


def test_a_block_of_lines_is_read_as_each_line_is():
    lines = [*SAID, "$3", "million on Mill", "Dr.", "Lee 5", "km"]
    numbers, table = read_block("\n".join([*lines, ""]).encode(), SPEECH)
    words = ["\n", *table.lines.decode().split("\n")]
    read = " ".join(words[number] for number in numbers).split("\n")[:-1]
    assert [line.split() for line in read] == list(map(SPEECH.words, lines))


def test_a_model_of_the_first_release_keeps_the_reading_that_it_learnt():
    stored = {"tokenized": False, "language": "en", "style": "speech", "spell_out": True}
    encoder = TextEncoder(Vocabulary(["<unk>", "</s>"]), stored)
    assert encoder.words("$49.95") == ["forty", "nine", "point", "nine", "five"]
    assert Settings().tokenizer(None, stored) == encoder.tokenizer
    assert Settings(style="speech").tokenizer("en", {}) == SPEECH
