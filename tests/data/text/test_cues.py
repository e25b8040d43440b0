import random

import pytest

from nextword.data.text.cues import Cues
from nextword.data.text.symbols import phrase_cues, read_phrases

SCRAPS = """$ € £ ¥ ₹ ₽ ₩ ¢ ° °C ½ ⅞ 1/2 3/16 km m m² ft yd g lb oz ha Hz MW GB TB cm million
    Dr St. No. Ave. Mill (555) 555-0142 8:00 p.m. o'clock 7 41 1905 .5 - the"""
GAPS = ("", " ", " ", " ", "\t", "\xa0", "\u202f", "\u3000", "\n", "\n")


def test_the_lines_with_a_cue_are_all_that_phrases_change():
    chance, scraps = random.Random(0), SCRAPS.split()
    text = "".join(chance.choice(scraps) + chance.choice(GAPS) for _ in range(60_000)) + "\n"
    read = Cues(phrase_cues()).rewrite(text.encode(), read_phrases).decode()
    assert read.split("\n") == read_phrases(text).split("\n") != text.split("\n")


@pytest.mark.parametrize(
    ("lines", "rewritten"),
    [
        ("", ""),
        ("no cue\n\n", "no cue\n\n"),
        ("a$\n\nb\n€c\n17 m\n17 n\n", "A$\n\nb\n€C\n17 M\n17 n\n"),
    ],
)
def test_other_lines_are_left_alone(lines, rewritten):
    assert Cues(["$", "€", "0 m"]).rewrite(lines.encode(), str.upper).decode() == rewritten
