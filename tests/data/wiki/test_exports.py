"""Wikis other than the English Wikipedia, as they export themselves."""

import json
from pathlib import Path

import pytest

from tests.data.wiki.dumps import dump, page

EXPORTS = Path(__file__).with_name("exports")
FANDOM = [
    "We sail at dawn.",
    "Captain Orrin is the captain of the Grey Heron.",
    "In the anime he wears a blue coat and carries a brass spyglass.",
    "In the manga he wears a red coat and carries nothing at all.",
    "He is related to Maren and was voiced by Jane Roe in the dub.",
    "He dies in the last episode of the show.",
]
LORE = "The Grey Sea lies west of the capital and is crossed by few ships."


@pytest.fixture
def paragraphs(cli, tmp_path):
    def extract(name, *flags):
        cli("extract", EXPORTS / name, "-o", tmp_path / "out.jsonl", "--threads", 1, *flags)
        articles = map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines())
        return [line for article in articles for line in article["text"].split("\n")]

    return extract


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("fandom.xml", FANDOM),
        (
            "wikisource.xml",
            [
                "The wheel had stopped before the miller woke.",
                "The lamps are lit along the quay,",
                "The boats come slowly home.",
            ],
        ),
        ("german-fragment.xml", ["Sie steht noch."]),
        ("arabic-lead.xml", ["أولم هي مدينة في جنوب ألمانيا. تقع على نهر الدانوب."]),
        (
            "bare-page.xml",
            ["The otter is a mammal that lives by rivers. It eats fish. It sleeps in a holt."],
        ),
    ],
)
def test_only_prose_comes_out(paragraphs, name, expected):
    assert paragraphs(name) == expected


def test_french_dates_and_names_are_as_the_wiki_shows_them(paragraphs):
    text = " ".join(paragraphs("french-dates.xml"))
    shown = ["le 1 juin 1950 à Brive, est", "meurt le 1 juin 1950 à", "en mai 1905 une"]
    shown += ["12 juin 1903 à", "12 juin 1904 à", "3 mai 1902 pour", "1er avril 1921 au"]
    shown += ["Léopold II à", "Louis XIV dans", "Mary Holt à"]
    assert [words for words in shown if words not in text] == []


def test_other_namespaces_can_be_asked_for(paragraphs, cli, tmp_path):
    assert paragraphs("fandom.xml", "--namespaces", "0,112") == [*FANDOM, LORE]
    assert paragraphs("fandom.xml", "--set", "namespaces=[Lore]") == [LORE]
    assert paragraphs("wikisource.xml", "--namespaces", "Page:") == [
        "The river ran low that summer, and the miller sat idle by his door."
    ]
    mistaken = ["extract", EXPORTS / "fandom.xml", "-o", tmp_path / "x", "--namespaces", "Lure"]
    assert "lore (112)" in cli(*mistaken, fails=True)


def test_a_link_loses_the_name_of_an_added_namespace(paragraphs, tmp_path):
    xml = dump([page(1, "A", "By [[Author:John Roe]] and [[author:Ann Orr|Ann]].")])
    added = '<namespace key="102">Author</namespace></namespaces>'
    (tmp_path / "a.xml").write_text(xml.replace("</namespaces>", added))
    assert paragraphs(tmp_path / "a.xml") == ["By John Roe and Ann."]
