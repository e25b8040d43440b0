import pytest

from nextword.base.errors import NextwordError
from tests.data.corpus.reading import all_documents, documents, edited, prose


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
    texts = prose(1000)
    splits = split(texts)
    assert splits["by"] == "documents"
    assert sorted(splits["train"] + splits["valid"] + splits["test"]) == sorted(texts)
    assert splits["train"] == sorted(splits["train"], key=texts.index)
    assert 70 < len(splits["valid"]) < 130
    assert 70 < len(splits["test"]) < 130


def test_adding_articles_anywhere_moves_none(split):
    texts = prose(600)
    before, after = split(texts[::3]), split(texts[::-1])
    for name in ("train", "valid", "test"):
        assert set(before[name]) < set(after[name])


def test_past_the_cap_appending_articles_moves_none(split):
    before, after = (split(prose(count), max_held_out=200) for count in (300, 900))
    assert (before["valid"], before["test"]) == (after["valid"], after["test"])
    assert 200 <= sum(len(line.split()) + 1 for line in lines(after["test"])) < 280


@pytest.mark.parametrize(("count", "sentences"), [(300, 3), (3, 2000), (3, 20)])
def test_copies_stay_together(count, sentences, split):
    texts = prose(count, sentences)
    once = split(texts)
    twice = split(texts + [text.replace(" ", "  ") for text in texts])
    for name in ("train", "valid", "test"):
        assert twice[name] == once[name] * 2


def test_copies_stay_together_past_the_cap(split):
    splits = split(prose(300) * 2, max_held_out=200)
    assert set(splits["train"]).isdisjoint(splits["valid"] + splits["test"])


def test_one_long_file_is_cut_in_blocks(split):
    (text,) = prose(1, 20_000)
    splits = split([text])
    assert splits["by"] == "blocks"
    assert sorted(lines(splits["train"] + splits["valid"] + splits["test"])) == sorted(
        lines([text])
    )
    assert 1000 < len(lines(splits["test"])) < 3000
    assert all(run in text and len(lines([run])) % 50 == 0 for run in splits["test"])


def test_a_document_longer_than_the_cap_is_trained_on(split):
    long = prose(40, 30, first=200)
    assert set(long) < set(split(long + prose(200), max_held_out=100)["train"])


def test_four_lines_fill_three_splits(split):
    splits = split(["a b\nb c\nc a\na c"])
    assert [len(lines(splits[name])) for name in ("train", "valid", "test")] == [2, 1, 1]


def test_repeated_lines_reach_training(split):
    splits = split(["\n".join(["a b", "b c", "c a"] * 100)])
    assert set(lines(splits["train"])) == {"a b", "b c", "c a"}
    assert len(lines(splits["test"])) == 30


def test_near_duplicates_share_a_split(split):
    texts = prose(100, 30)
    drafts = [edited(text, 0.05, 3 * i + k) for k in range(3) for i, text in enumerate(texts)]
    splits = split(drafts)
    originals = {
        name: {int(text.split()[1]) // 3 for text in splits[name]}
        for name in ("train", "valid", "test")
    }
    assert sum(map(len, originals.values())) == 100
    assert min(map(len, originals.values())) > 3


def test_appending_drafts_moves_no_original(split):
    texts = prose(200, 10)
    before, after = split(texts), split(texts + [edited(t, 0.02, i) for i, t in enumerate(texts)])
    for name in ("train", "valid", "test"):
        assert after[name][: len(before[name])] == before[name]
        assert len(after[name]) == 2 * len(before[name])


@pytest.mark.parametrize("form", ["a file each", "one file", "one file, five times over"])
def test_drafts_that_are_cut_in_blocks_stay_out_of_training(form, build, write):
    texts = prose(30, 41)
    drafts = [edited(text, 0, k) for k in range(5 if "five" in form else 3) for text in texts]
    if form == "a file each":
        inputs = [write(f"{i}.txt", draft) for i, draft in enumerate(drafts)]
    else:
        inputs = [write("all.txt", "\n".join(drafts))]
    words = write("words", "\n".join(" ".join(drafts).split()))
    splits = all_documents(build(*inputs, tokenized=True, vocab=words))
    assert set(lines(splits["train"])).isdisjoint(lines(splits["valid"] + splits["test"]))
    assert len(set(lines(splits["test"]))) > 20


def test_edited_drafts_that_are_named_one_by_one_share_their_blocks_splits(build, write):
    drafts = [edited(t, 0.08, 3 * i + k) for k in range(3) for i, t in enumerate(prose(40, 59))]
    inputs = [write(f"{i}.txt", draft) for i, draft in enumerate(drafts)]
    words = write("words", "\n".join(" ".join(drafts).split()))
    splits = all_documents(build(*inputs, tokenized=True, vocab=words))
    origins = {line: (i % 40, j) for i, d in enumerate(drafts) for j, line in enumerate(lines([d]))}
    trained = {origins[line] for line in lines(splits["train"])}
    leaked = [origins[line] in trained for line in lines(splits["valid"] + splits["test"])]
    assert len(leaked) > 500
    assert sum(leaked) < 0.05 * len(leaked)


def test_boilerplate_is_trained_on_and_not_held_out(split):
    footer = "\n".join(prose(1, 4, first=999))
    texts = prose(300)
    splits = split([f"{text}\n{footer}\n{i} {footer}" for i, text in enumerate(texts)])
    assert splits["by"] == "documents"
    assert 15 < len(splits["test"]) < 45
    assert set(splits["valid"] + splits["test"]) < set(texts)
    assert sum(len(lines(splits[name])) for name in ("train", "valid", "test")) == 300 * 11


@pytest.mark.parametrize("sentences", [1, 4, 400])
def test_every_path_is_trained_on(sentences, build, write):
    own = prose(40, sentences, first=100)
    inputs = [write("general.jsonl", prose(100)), *(write(f"{i}", t) for i, t in enumerate(own))]
    words = write("words", "\n".join(" ".join(own).split()))
    splits = all_documents(build(*inputs, tokenized=True, vocab=words))
    train, test = set(lines(splits["train"])), set(lines(splits["test"]))
    assert all(train.intersection(lines([text])) for text in own)
    if sentences == 400:
        assert sum(bool(test.intersection(lines([text]))) for text in own) > 30


def test_a_second_path_moves_no_document_of_the_first(build, write):
    texts = prose(200)
    words, first = write("words", "\n".join(" ".join(texts).split())), write("a.jsonl", texts)
    second = write("b.txt", prose(1, 500, first=200)[0])
    before, after = (
        build(*paths, tokenized=True, vocab=words) for paths in ([first], [first, second])
    )
    assert set(documents(before, "test")) < set(documents(after, "test"))


def test_paths_too_short_to_cut_are_held_out_aloud(build, write, caplog):
    corpus = build(*(write(f"{i}", text) for i, text in enumerate(prose(10, 1))), tokenized=True)
    assert [len(texts) for texts in all_documents(corpus).values()] == [8, 1, 1]
    assert "held out whole" in caplog.text


def test_with_nothing_held_out_all_is_trained_on(split):
    texts = prose(50)
    assert split(texts, held_out=0) == {"train": texts, "valid": [], "test": [], "by": "given"}
    assert split(["a b"], held_out=0)["train"] == ["a b"]


def test_two_lines_cannot_be_split(split):
    with pytest.raises(NextwordError, match=r"too few sentences.*--valid and --test.*held_out=0"):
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
        "words": 8,
        "tokens": 13,
        "oov_rate": 2 / 13,
        "overlap": 1 / 4,
    }


def test_a_split_that_is_not_given_is_taken_from_the_input(build, write):
    corpus = build(write("a", prose(100)), test=[write("b", "w1")], tokenized=True)
    splits = all_documents(corpus)
    assert splits["test"] == ["w1"]
    assert 0 < len(splits["valid"]) == 100 - len(splits["train"])


def test_an_empty_given_split_is_an_error(build, write):
    with pytest.raises(NextwordError, match="--valid is empty"):
        build(write("a", prose(100)), valid=[write("b", "\n")])
