from pathlib import Path

import numpy as np
import pytest

import nextword
from tests.corpora import story, write_corpus
from tests.ngram.slow import arpa_score, context_sums, is_closed, zipf_lines

WORDS = [f"w{rank}" for rank in range(14)]


def others(seed, count):
    """Text of the same words in other habits."""
    return [" ".join(line.split()[::-1]) for line in zipf_lines(seed, count, 14)]


def test_every_ngram_has_the_weighted_sum_of_the_members(shop):
    shop.ngram("a", zipf_lines(0, 150, 14), order=4, words=WORDS)
    shop.ngram("b", others(1, 60), order=2, smoothing="katz", words=WORDS[::-1])
    shop.ngram("c", others(2, 30), order=1, words=WORDS)
    members, weights = [shop.entries(name) for name in "abc"], [0.5, 0.3, 0.2]
    shop.run("merge", "a", "b.arpa", "c.arpa", "--weights", *weights, "-o", "all")
    merged = shop.entries("all")
    assert merged.keys() == {ngram for member in members for ngram in member}
    for ngram in merged.keys() - {("<s>",)}:
        expected = np.dot(weights, [10 ** arpa_score(member, ngram)[0] for member in members])
        assert 10 ** merged[ngram][0] == pytest.approx(expected, rel=1e-4)
    assert context_sums(merged) == pytest.approx([1] * len(context_sums(merged)), abs=1e-5)


def test_words_that_a_member_lacks_share_its_unknown_word(shop):
    rare = [line.replace("w3", "<unk>").replace("w5", "own") for line in zipf_lines(0, 100, 10)]
    shop.ngram("a", rare)
    shop.ngram("b", others(1, 100))
    shop.run("merge", "a", "b", "--weights", 0.999999, 0.000001, "-o", "all")
    first, merged = shop.entries("a"), shop.entries("all")
    lacked = {ngram for ngram in merged if len(ngram) == 1} - first.keys()
    assert lacked == {(word,) for word in ["w3", "w5", *WORDS[10:]]}
    shared = sum(10 ** merged[ngram][0] for ngram in [*lacked, ("<unk>",)])
    assert shared == pytest.approx(10 ** first["<unk>",][0], rel=1e-3)
    # After such a word, the member speaks as it does after <unk>.
    assert merged["w3", "w1"][0] == pytest.approx(arpa_score(first, ("<unk>", "w1"))[0], abs=1e-3)
    assert np.allclose(context_sums(merged), 1, atol=1e-5)


def test_fitted_weights_beat_every_constant_pair(shop):
    valid = zipf_lines(5, 150, 14) + others(6, 50)
    shop.ngram("a", zipf_lines(0, 300, 14), valid, words=WORDS)
    shop.ngram("b", others(1, 300), words=WORDS)
    scores = {}
    for weight in 0.5, 0.6, 0.7, 0.8, 0.9:
        shop.run("merge", "a", "b", "--weights", weight, 1 - weight, "-o", "given")
        scores[weight] = shop.perplexity("given", "a-corpus")
    merge = "merge", "a", "b", "--corpus", "a-corpus", "-o"
    constant = shop.run(*merge, "constant", "--set", "by_context=false")
    assert constant["weights"][0] == pytest.approx(min(scores, key=scores.get), abs=0.06)
    shop.run(*merge, "fitted")
    fitted, plain = (shop.perplexity(name, "a-corpus") for name in ("fitted", "constant"))
    assert fitted < plain <= min(scores.values()) + 1e-4
    assert np.allclose(context_sums(shop.entries("fitted")), 1, atol=1e-5)


def test_weights_do_not_depend_on_the_vocabulary_of_the_corpus(shop):
    shop.ngram("a", zipf_lines(0, 200, 14))
    shop.ngram("b", others(1, 200))
    Path("train.txt").write_text("\n".join(others(2, 50)))
    Path("valid.txt").write_text("\n".join(others(3, 80)))
    text, found = ("corpus", "train.txt", "--valid", "valid.txt", "--test", "valid.txt"), []
    for size in 4, 100:
        shop.run(*text, "--tokenized", "--max-vocab", size, "-o", "corpus")
        found.append(shop.run("merge", "a", "b", "--corpus", "corpus", "-o", "all")["weights"])
    assert found[0] == found[1]
    assert found[0][1] > 0.7


def test_a_file_without_some_suffixes_is_merged_as_it_scores(shop):
    shop.ngram("a", zipf_lines(0, 100, 14), order=4)
    entries = shop.entries("a")
    needed = {ngram[:n] for ngram in entries if len(ngram) == 4 for n in range(1, 5)}
    kept = [g for g in entries if len(g) == 1 or (g in needed and g[0] in ("w1", "<s>"))]
    sections = [[g for g in kept if len(g) == n] for n in range(1, 5)]
    text = "\\data\\\n" + "".join(f"ngram {len(own[0])}={len(own)}\n" for own in sections)
    for own in sections:
        text += f"\\{len(own[0])}-grams:\n"
        text += "".join(f"{entries[g][0]} {' '.join(g)} {entries[g][1]}\n" for g in own)
    Path("gaps.arpa").write_text(text + "\\end\\\n")
    gaps = {ngram: entries[ngram] for ngram in kept}
    shop.run("merge", "gaps.arpa", "gaps.arpa", "--weights", 0.5, 0.5, "-o", "all")
    merged = shop.entries("all")
    assert is_closed(merged)
    assert not is_closed(gaps)
    for ngram in merged:
        assert merged[ngram][0] == pytest.approx(arpa_score(gaps, ngram)[0], abs=1e-4)


def test_members_that_are_not_alike_are_refused_with_the_cause(shop, cli):
    lines = [
        line.replace(" o", " O").replace(" f", " F") + "."
        for document in story(0, 10)
        for line in document
    ]
    Path("text.txt").write_text("\n".join(lines).replace("<unk>", "rat"))
    corpora = {"written": [], "speech": ["--style", "speech"], "letters": ["--units", "characters"]}
    for name, options in corpora.items():
        shop.run("corpus", "text.txt", *options, "--set", "held_out=0", "-o", "corpus")
        shop.run("train", "ngram", "corpus", "--set", "order=2", "-o", name)
        shop.entries(name)
    shop.ngram("upper", [line.upper().replace("<UNK>", "RAT") for line in lines])

    def refusal(*members):
        return cli("merge", *members, "--weights", 0.5, 0.5, "-o", "all", fails=True)

    assert "style is written in one and speech in the other" in refusal("written", "speech")
    assert "'written.arpa' has capitals and 'speech' has not" in refusal("written.arpa", "speech")
    assert "letter case" in refusal("upper", "written.arpa")
    assert "has characters and 'written' has other units" in refusal("letters.arpa", "written")
    assert not Path("all").exists()
    # What is made of exports of raw text still charges an unknown word for its spelling.
    Path("new.txt").write_text("the old zebra\n")
    for name in "speech", "letters":
        shop.run("merge", *[f"{name}.arpa"] * 2, "--weights", 0.5, 0.5, "-o", "all")
        merged, own = (nextword.load(m).score(Path("new.txt")) for m in ("all", f"{name}.arpa"))
        assert merged.log10_probability[0] == pytest.approx(own.log10_probability[0], abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a", "a", "--weights", 0.5, 0.6], "must add up to 1, not 1.1"),
        (["a", "a", "--weights", 1.5, -0.5], "expected float > 0"),
        (["a", "a", "--weights", "nan", 1], "'weights' cannot be"),
        (["a", "a", "--weights", 1], "give 2 weights, not 1"),
        (["a", "--weights", 1], "two models or more"),
        (["a", "a"], "--corpus --weights is required"),
        (["a", "a", "--corpus", "foreign"], "unknown to the models"),
        (["a", "mixed", "--weights", 0.5, 0.5], "`nextword distill` makes an n-gram model"),
    ],
)
def test_mistakes(shop, cli, arguments, message):
    shop.ngram("a", zipf_lines(0, 30, 14))
    shop.run("mix", "a", "a", "--corpus", "a-corpus", "-o", "mixed")
    write_corpus(Path("foreign"), story(0, 1))
    assert message in cli("merge", *arguments, "-o", "all", fails=True)
