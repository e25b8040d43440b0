from collections import Counter

import numpy as np
import pytest

from nextword.base.errors import NextwordError
from tests.data.corpus.reading import articles, documents

ARPA = "Made by hand\n\\data\\\nngram 1=4\n\n\\1-grams:\n-1 <s> -1\n-1\tw2\t-0.5\n-1 w1\n-1 </s>\n"


@pytest.fixture
def given(build, write):
    """A corpus that trains on all of `text`."""
    held_out = [write("held-out", "w1 unseen unseen\n")]
    return lambda text, **options: build(write("a", text), valid=held_out, test=held_out, **options)


@pytest.mark.parametrize(
    ("settings", "least", "size"),
    [
        ({"tokenized": True}, 1, None),
        ({}, 2, None),
        ({"min_count": 5}, 5, None),
        ({"max_vocab": 30}, 2, 28),
    ],
)
def test_the_commonest_training_words_are_kept(settings, least, size, given):
    texts = articles(200)
    corpus = given(texts, **settings)
    counted = Counter(" ".join(texts).split())
    expected = [count for _, count in counted.most_common(size) if count >= least]
    assert [counted[word] for word in corpus.vocabulary.words[2:]] == expected
    assert corpus.counts.tolist() == np.bincount(corpus.split("train").ids).tolist()


def test_literal_marks_in_tokenized_text(given):
    corpus = given("w1 <unk> <unk>\nw1 <s> w1 </s> w1\n", tokenized=True)
    assert corpus.vocabulary.words == ["<unk>", "</s>", "w1"]
    assert corpus.counts.tolist() == [4, 2, 4]


def test_literal_marks_in_raw_text_are_characters(given):
    assert documents(given("a </s> <s> a"), "train") == ["a < <unk> s > < s > a"]


@pytest.mark.parametrize(
    "listed",
    [
        "w2\nw1\n",
        "\ufeff<s>\r\n</s>\r\n\r\nw2\r\nw1\r\nw2",
        "w2\t15\nw1 7\n",
        ARPA + "\n\\end\\\n",
        ARPA + "\n\\2-grams:\n-1 w3 w1\n\n\\end\\\n",
    ],
)
def test_a_given_vocabulary(listed, given, write):
    corpus = given("w1 w1 w3", tokenized=True, vocab=write("list", listed))
    assert corpus.vocabulary.words == ["<unk>", "</s>", "w2", "w1"]
    assert corpus.counts.tolist() == [1, 1, 0, 2]


def test_a_result_lends_its_vocabulary_and_its_tokenizer(given):
    general = given("The fox, the hen. A fox, a hen.", style="speech")
    domain = given("THE HEN!", vocab=general.result.path)
    assert domain.vocabulary.digest == general.vocabulary.digest
    assert documents(domain, "train") == ["the hen"]


@pytest.mark.parametrize(
    ("listed", "settings", "message"),
    [
        ("W1\n", {}, "No word .* --vocab has the text's language, case"),
        ("w1\nthe fox ran\n", {}, "Line 2 .* one a line"),
        ("\n", {}, "must list between"),
        ("w1\n", {"max_vocab": 5}, "leave out --max-vocab"),
    ],
)
def test_a_wrong_vocabulary_is_refused(listed, settings, message, given, write):
    with pytest.raises(NextwordError, match=message):
        given("w1 w1", vocab=write("list", listed), **settings)


def test_a_vocabulary_past_the_limit_is_refused(given, monkeypatch):
    monkeypatch.setattr("nextword.data.corpus.words.MAX_VOCABULARY", 20)
    with pytest.raises(NextwordError, match=r"over 20 words.*--max-vocab"):
        given(articles(100))
    assert len(given(articles(100), max_vocab=20).vocabulary) == 20


def test_repeated_vocabularies_give_their_union(build, write):
    text = write("a", "a b\nb c\nc d\nd a\n")
    first = build(text, tokenized=True, vocab=write("first", "b\na\n"))
    both = build(text, tokenized=True, vocab=[first.result.path, write("second", "d\na\nz\n")])
    assert both.vocabulary.words == ["<unk>", "</s>", "b", "a", "d", "z"]


def test_vocabularies_of_two_styles_need_a_choice(build, write):
    text = write("a", articles(30))
    corpora = [
        build(text, language="en", style=style).result.path for style in ("written", "speech")
    ]
    with pytest.raises(NextwordError, match=r"style written and .* has speech"):
        build(text, vocab=corpora)
    assert build(text, vocab=corpora, style="speech").tokenizer["style"] == "speech"
