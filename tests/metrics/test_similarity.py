import numpy as np
import pytest

from nextword.base.errors import NextwordError
from nextword.base.vocabulary import Vocabulary
from nextword.metrics.similarity import Space
from nextword.metrics.word_sets import WordSet, english_sets, read_word_set
from nextword.neural.vectors.skipgram import SkipGram

PAIRS = WordSet([("cat", "dog"), ("café", "tea"), ("nan", "7"), ("owl", "mill")], [7.5, 6, 1, 0.25])
PLAIN = "cat\tdog\t7.5\ncafé\ttea\t6\nnan\t7\t1\nowl\tmill\t0.25\n"


def random_space(words, dim=3):
    vocabulary = Vocabulary.of(words)
    vectors = np.random.default_rng(0).standard_normal((len(vocabulary), dim), np.float32)
    return Space(SkipGram(vocabulary, vectors))


def keyed(gensim, space):
    vectors = gensim.KeyedVectors(space.vectors.shape[1])
    vectors.add_vectors(space.words, space.vectors)
    return vectors


def read(tmp_path, text):
    (tmp_path / "set.txt").write_bytes(text.encode())
    return read_word_set(tmp_path / "set.txt")


def test_pairs_score_as_in_gensim(gensim):
    path = english_sets()["wordsim353"]
    words = sorted({word for pair in read_word_set(path).items for word in pair})
    space = random_space([word.title() for word in words[::3]] + words[40:] + ["zzz"])
    _, spearman, unknown = keyed(gensim, space).evaluate_word_pairs(path)
    expected = {"spearman": spearman.statistic, "coverage": 1 - unknown / 100, "pairs": 353}
    assert space.score(read_word_set(path)) == pytest.approx(expected)


def test_analogies_score_as_in_gensim(tmp_path, gensim):
    space = random_space([*"abcdefgh", "A"])
    random = np.random.default_rng(1)
    lines = [" ".join(random.choice(list("abcdEFghz"), 4, replace=False)) for _ in range(300)]
    scores = space.score(read(tmp_path, "\n".join([": first", *lines[:99], ": next", *lines[99:]])))
    accuracy, sections = keyed(gensim, space).evaluate_word_analogies(tmp_path / "set.txt")
    asked = len(sections[-1]["correct"]) + len(sections[-1]["incorrect"])
    assert accuracy > 0
    assert scores == pytest.approx(
        {"accuracy": accuracy, "coverage": asked / 300, "questions": 300}
    )


def test_the_default_sets_are_read_whole():
    sizes = {name: len(read_word_set(path).items) for name, path in english_sets().items()}
    assert sizes == {"wordsim353": 353, "simlex999": 999, "analogies": 19544}


def test_a_set_beyond_the_vocabulary_gives_only_its_coverage():
    assert random_space(["cat", "dog"]).score(PAIRS) == {"coverage": 0.25, "pairs": 4}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\t", " ").replace("\n", " \n\n"),
        "# made up\nWord 1,Word 2,Human (mean)\n" + PLAIN.replace("\t", ",") + ",,\n",
        "Ratings;;\n\nfirst;second;rating\n" + PLAIN.replace("\t", ";").replace(".", ","),
        ",a,b,c\n" + "".join(f"{i},{r}\n" for i, r in enumerate(PLAIN.replace("\t", ",").split())),
        "".join(f'"{a}"\t"{b}"\t{r}\n' for a, b, r in map(str.split, PLAIN.splitlines())),
        "word1\tword2\tPOS\tSD\tSimLex999\n"
        + "".join(f"{a}\t{b}\tN\t2\t{r}\n" for a, b, r in map(str.split, PLAIN.splitlines())),
    ],
    ids=["windows", "spaces", "header", "european", "pandas", "r", "more-columns"],
)
def test_pairs_are_read_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == PAIRS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a table of word pairs"),
        ("The cat sat.\nThen the dog came in from the yard.\n", "not a table of word pairs"),
        (PLAIN + "\nfox\then\tn/a\n", "line 6"),
        ("a\tb\tscore\nfox\then\tNaN\n" + PLAIN, "line 2"),
        (PLAIN + "fox\then\t1e999\n", "line 5"),
        (PLAIN.replace("\t", ",") + "fox,hen,7,5\n", "line 5"),
        (PLAIN.replace("\n", "\t3\n"), "the rating may be column 3 or column 4"),
        ("a b c d\n" * 3 + "a b c\n", "line 4"),
    ],
)
def test_an_unclear_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(NextwordError, match=message):
        read(tmp_path, text)
