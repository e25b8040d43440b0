import pytest

from nextword.base.errors import NextwordError
from tests.data.corpus.reading import all_documents, articles, documents


@pytest.fixture
def split(build, write):
    """The documents of each split of some articles, with no word lost to <unk>."""

    def run(texts, **settings):
        words = write("words", "\n".join(" ".join(texts).split()))
        corpus = build(write("a.jsonl", texts), tokenized=True, vocab=words, **settings)
        return all_documents(corpus) | {"by": corpus.result.details["card"]["split_by"]}

    return run


def lines(texts):
    return [line for text in texts for line in text.split("\n")]


def test_documents_are_dealt_out_whole_and_in_order(split):
    texts = articles(1000)
    splits = split(texts)
    assert splits["by"] == "documents"
    assert sorted(splits["train"] + splits["valid"] + splits["test"]) == sorted(texts)
    assert splits["train"] == sorted(splits["train"], key=texts.index)
    assert 70 < len(splits["valid"]) < 130
    assert 70 < len(splits["test"]) < 130


def test_adding_articles_anywhere_moves_none(split):
    texts = articles(600)
    before, after = split(texts[::3]), split(texts[::-1])
    for name in ("train", "valid", "test"):
        assert set(before[name]) < set(after[name])


def test_past_the_cap_appending_articles_moves_none(split):
    before, after = (split(articles(count), max_held_out=200) for count in (300, 900))
    assert (before["valid"], before["test"]) == (after["valid"], after["test"])
    assert 200 <= sum(len(line.split()) + 1 for line in lines(after["test"])) < 230


@pytest.mark.parametrize(("count", "sentences"), [(300, 3), (3, 2000), (3, 20)])
def test_copies_stay_together(count, sentences, split):
    texts = articles(count, sentences)
    once = split(texts)
    twice = split(texts + [text.replace(" ", "  ") for text in texts])
    for name in ("train", "valid", "test"):
        assert twice[name] == once[name] * 2


def test_copies_stay_together_past_the_cap(split):
    splits = split(articles(300) * 2, max_held_out=200)
    assert set(splits["train"]).isdisjoint(splits["valid"] + splits["test"])


def test_one_long_file_is_cut_in_blocks(split):
    (text,) = articles(1, 20_000)
    splits = split([text])
    assert splits["by"] == "blocks"
    assert sorted(lines(splits["train"] + splits["valid"] + splits["test"])) == sorted(
        lines([text])
    )
    assert 1000 < len(lines(splits["test"])) < 3000
    assert all(run in text and len(lines([run])) % 50 == 0 for run in splits["test"])


def test_a_document_longer_than_the_cap_is_trained_on(split):
    long = articles(40, 30)
    assert set(long) < set(split(long + articles(200), max_held_out=100)["train"])


def test_four_lines_fill_three_splits(split):
    splits = split(["a b\nb c\nc a\na c"])
    assert [len(lines(splits[name])) for name in ("train", "valid", "test")] == [2, 1, 1]


def test_repeated_lines_reach_training(split):
    splits = split(["\n".join(["a b", "b c", "c a"] * 100)])
    assert set(lines(splits["train"])) == {"a b", "b c", "c a"}
    assert len(lines(splits["test"])) == 30


def test_two_lines_cannot_be_split(split):
    with pytest.raises(NextwordError, match=r"too few sentences.*--valid and --test"):
        split(["a b\nb c"])


def test_given_splits_are_kept_and_their_overlap_is_reported(build, write):
    train, valid = write("a", "a b\n\nb c\n"), write("b", "a b\n")
    test = write("c", "a b\n\nb a\nc x\na y\n")
    corpus = build(train, valid=[valid], test=[test], tokenized=True, keep_blank_lines=True)
    assert documents(corpus, "train") == ["a b\n\nb c"]
    card = corpus.result.details["card"]
    assert card["splits"]["valid"]["overlap"] == 1
    assert card["splits"]["test"] == {
        "documents": 1,
        "sentences": 5,
        "tokens": 13,
        "oov_rate": 2 / 13,
        "overlap": 1 / 4,
    }


def test_a_split_that_is_not_given_is_taken_from_the_input(build, write):
    corpus = build(write("a", articles(100)), test=[write("b", "w1")], tokenized=True)
    splits = all_documents(corpus)
    assert splits["test"] == ["w1"]
    assert 0 < len(splits["valid"]) == 100 - len(splits["train"])


def test_an_empty_given_split_is_an_error(build, write):
    with pytest.raises(NextwordError, match="--valid is empty"):
        build(write("a", articles(100)), valid=[write("b", "\n")])
