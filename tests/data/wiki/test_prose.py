import re
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from nextword.base.errors import NextwordError
from nextword.base.settings import parse_settings
from nextword.data.wiki.articles import Settings
from nextword.data.wiki.prose.passes import Renderer
from nextword.data.wiki.tally import Tally
from nextword.data.wiki.templates import languages as tables
from nextword.data.wiki.templates.rules import compile_rule


def load(name):
    return YAML(typ="safe").load(Path(__file__).with_name(name))


RENDERERS = {}


def prose(wikitext, language="en", tally=None):
    if language not in RENDERERS:
        RENDERERS[language] = Renderer(language, {}, {})
    return RENDERERS[language].prose(wikitext, "Orvale", tally or Tally())


@pytest.mark.parametrize("case", load("cases.yaml"), ids=lambda case: case["name"])
def test_faults_of_other_extractors(case):
    text = prose(case["wikitext"], case.get("language", "en"))
    assert [words for words in case["keeps"] if words not in text] == []
    assert [words for words in case["drops"] if words in text] == []


@pytest.mark.parametrize(
    ("language", "wikitext", "expected"),
    [(language, *pair) for language, pairs in load("exact.yaml").items() for pair in pairs],
)
def test_exact_text(language, wikitext, expected):
    assert prose(wikitext, language) == expected


def test_each_dropped_sentence_is_counted_once_with_its_causes():
    tally = Tally()
    prose(
        "It cost {{A|1}} or {{a|2}} for <math>x</math> mills. Fine. So {{A|3}} went.", tally=tally
    )
    assert (tally.sentences_dropped, tally.blamed) == (2, {"a": 2, "(formula)": 1})


def test_a_users_rules_win():
    rules = {"Local_Coin": "${amount|1:number} crowns", "convert": "<drop>", "lang-*": ""}
    text = "It cost {{local coin|4000}}{{lang-fr|non}}. It is {{convert|3|m}} high."
    assert Renderer("en", {}, rules).prose(text, "", Tally()) == "It cost 4,000 crowns."


@pytest.mark.parametrize(
    ("rule", "hint"),
    [("<silnet>", "<silent>"), ("silent", "<silent>"), ("{1} m", "$1"), ("${1:numbr}", ":number")],
)
def test_a_mistaken_rule_is_named(rule, hint):
    with pytest.raises(NextwordError, match=f"'höhe'.*{re.escape(hint)}"):
        parse_settings(Settings, {"templates": {"höhe": rule}})


@pytest.mark.parametrize("language", tables.LANGUAGES)
def test_every_built_in_rule_is_valid_and_can_be_reached(language):
    for name, rule in tables.default_table(language).items():
        assert name == tables.normal_name(name)
        assert compile_rule(rule)


def test_a_rule_that_doubles_its_argument_cannot_explode():
    text = "Fine. It is " + "{{twice|" * 19 + "word" + "}}" * 19 + "."
    assert Renderer("en", {}, {"twice": "$1 $1"}).prose(text, "", Tally()).count("word") < 2000


def test_templates_may_nest_past_the_limit():
    depth = sys.getrecursionlimit()
    assert prose("Fine. It is " + "{{nowrap|" * depth + "x" + "}}" * depth + " deep.") == "Fine."


MARKUP = """
    {{ }} {{{ }}} [[ ]] [ ] {| |} | = '' ''' ( ) , ; : * . -{ }- & < > __ a B 1 。 は
    <ref> </ref> <ref/> <!-- --> <nowiki> </nowiki> <math> </math> <sup> </sup> <br>
    <table> </table> <div> <li> &amp; &#1; &#xD800; [[File: [[de: [http://a == zh-cn:
    {{lang|fr| {{convert|1| {{val| {{uc: {{lc: {{IPA| {{IPAc-en}} {{x}} {{x|1}} {{sfn}}
    {{asof| {{quote| {{formatnum: <poem> </poem> <tabber> </tabber> |-| <x> </x> {{ش|
"""
PIECES = [*MARKUP.split(), " ", "\n", "\n\n", "\n ", "\t", "\xa0"]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["en", "zh"]))
def test_no_wikitext_crashes_or_leaks_a_mark(pieces, language):
    text = prose("".join(pieces), language)
    assert not re.search(r"[\x00-\x09\x0b-\x1f]|  |^\s|\s$|\s\n|\n\s", text)
    text.encode()


WORDS = st.text(st.characters(categories=["Ll", "Lu", "Lo", "Nd"]), min_size=1, max_size=8)
GLUE = st.sampled_from([" ", ", ", ". ", " (", ") ", "'", " - ", ": ", " ; ", " & ", " < ", "() "])
PARAGRAPHS = st.tuples(st.lists(st.tuples(WORDS, GLUE).map("".join)).map("".join), WORDS)


@settings(max_examples=150)
@given(st.lists(PARAGRAPHS.map("".join), min_size=1, max_size=4))
def test_plain_prose_is_unchanged(paragraphs):
    assert prose("\n\n".join(paragraphs)) == "\n".join(paragraphs)


@pytest.mark.parametrize(
    "unit",
    ["{{", "[[", "{{a|", "[[File:a|", "<ref>", "<!--\n\n", "[http://a ", "{|\n", "-{", "a {{x}} "],
)
def test_markup_left_open_takes_linear_time(unit):
    def cost(copies):
        started = time.process_time()
        prose(unit * copies, "zh")
        return time.process_time() - started

    # Quadratic work would take 400 times as long. Only this process's own time is compared.
    assert cost(100_000) < 100 * cost(5_000) + 0.1
