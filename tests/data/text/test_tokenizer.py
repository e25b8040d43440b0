import pytest

from nextword.data.text.tokenizer import Tokenizer


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("“Don’t,” said Ann's well-known cook.", "\" Don't , \" said Ann's well-known cook ."),
        ("The U.S. paid $1,024.50 at 10:30...", "The U.S. paid $ 1,024.50 at 10:30 ..."),
        ("<s>a</s> <unk>", "< s > a < / s > < unk >"),
        ("10\xa0km\u2009away\u200bnow\u2028then", "10 km away now then"),
        ("cafe\u0301 hy\xadphen \ufeffx\u200e", "caf\xe9 hyphen x"),
        ("हिन्दी भाषा।", "हिन्दी भाषा ।"),
        ("می\u200cروم", "می\u200cروم"),
        ("👩\u200d🔬", "👩 🔬"),
        ("м'яч, ļūti", "м'яч , ļūti"),
        ("東京で日本語を勉強。", "東京 で 日本語 を 勉強 。"),
        ("ภาษาไทยง่ายมาก", "ภาษา ไทย ง่าย มาก"),
    ],
)
def test_written_style(text, tokens):
    assert Tokenizer().words(text) == tokens.split(" ")


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("“Don’t!” said the boys' well-known cook.", "don't said the boys well known cook"),
        (
            "Mr. & Mrs. Drum met Dr Amr in the U.S.",
            "mister and missus drum met doctor amr in the u s",
        ),
        ("0, 13, 40, 101", "zero thirteen forty one hundred one"),
        ("2,500,017", "two million five hundred thousand seventeen"),
        ("1905, 1900, 1984", "nineteen oh five nineteen hundred nineteen eighty four"),
        (
            "2005 2019 1,984",
            "two thousand five twenty nineteen one thousand nine hundred eighty four",
        ),
        ("1st 12th 20th 23rd 100th", "first twelfth twentieth twenty third one hundredth"),
        ("the 1980s", "the nineteen eighties"),
        ("3.05% of B52", "three point zero five percent of b fifty two"),
        ("007", "zero zero seven"),
        ("9" * 5000, " ".join(["nine"] * 5000)),
        ("-- _ ?!", ""),
    ],
    ids=lambda text: text[:20],
)
def test_speech_style(text, tokens):
    assert Tokenizer(style="speech").words(text) == tokens.split()


def test_digits_stay_in_other_languages_or_on_request():
    assert Tokenizer(style="speech", language="de").words("Im Jahr 1905.") == ["im", "jahr", "1905"]
    assert Tokenizer(style="speech", spell_out=False).words("Mr. X, 3.5%") == ["mr", "x", "3.5"]


def test_turkish_has_two_letters_i():
    assert Tokenizer(style="speech", language="tr").words("IŞIK İzmir") == ["ışık", "izmir"]


@pytest.mark.parametrize(
    ("script", "tokens"),
    [("simplified", "汉语 ， 汉语"), ("traditional", "漢語 ， 漢語"), ("both", "漢語 ， 汉语")],
)
def test_chinese_scripts(script, tokens):
    assert Tokenizer(language="zh", chinese_script=script).words("漢語，汉语") == tokens.split()


def test_tokenized_text_is_split_at_ascii_white_space_alone():
    words = Tokenizer(tokenized=True).words(" A,\tb\x0bc 1\xa0000\u2009x\r")
    assert words == ["A,", "b", "c", "1\xa0000\u2009x"]
