import numpy as np
import pytest

from nextword.base.errors import NextwordError
from nextword.base.tokens import Tokens
from nextword.ngram.arpa.writer import write_arpa
from nextword.ngram.model import NgramModel
from nextword.ngram.shortlists import _descending
from nextword.ngram.trie import Trie, pack
from nextword.store.runtime import Runtime
from tests.ngram.slow import encode, histories, model_of, occurrences, zipf_lines
from tests.steps import distribution_after

LINES = zipf_lines(0, 500, 120)


@pytest.fixture(
    scope="module",
    params=[{"order": 1}, {"order": 5}, {"order": 3, "smoothing": "katz", "prune": (0, 0, 1)}],
    ids=str,
)
def model(request):
    return model_of(LINES, ["never"], Runtime(threads=2), **request.param)


@pytest.fixture
def text(model):
    return encode([*LINES[:10], *zipf_lines(1, 20, 150), "never", ""], model.vocabulary)


@pytest.mark.parametrize("k", [1, 10, 1000])
def test_top_words_are_those_of_the_whole_distribution(model, text, k):
    for position in range(0, len(text), 2):
        state = model.read(text.ids[:position])
        (words,), (probabilities,) = model.top(state, k)
        (distribution,) = model.distribution(state)
        assert len(set(words)) == min(k, len(distribution))
        np.testing.assert_allclose(probabilities, distribution[words], rtol=1e-5)
        np.testing.assert_allclose(probabilities, np.sort(distribution)[::-1][:k], rtol=1e-5)


@pytest.mark.parametrize("k", [7, 1000])
def test_shortlists_are_the_top_words_at_each_position(model, text, k):
    words, scores = model.shortlists(text, k)
    for position in range(len(text)):
        distribution = np.log(distribution_after(model, text.ids[:position]))
        assert len(set(words[position])) == min(k, len(distribution))
        np.testing.assert_allclose(scores[position], distribution[words[position]], atol=1e-5)
        np.testing.assert_allclose(scores[position], np.sort(distribution)[::-1][:k], atol=1e-5)
    some = slice(17, 40)
    assert np.array_equal(model.shortlists(text, k, some)[0], words[some])


def test_scores_do_not_depend_on_blocks_or_threads(model, text):
    once = model.log_probabilities(text)
    repeated = model.log_probabilities(Tokens.document(np.tile(text.ids, 700)))
    assert np.isfinite(once).all()
    assert (repeated.reshape(700, -1) == once).all()


def test_no_lookup_leaves_a_damaged_table(tmp_path):
    """Any use either gives numbers or names the damage. A wild read would end the process."""
    whole, rng, refusals = model_of(LINES, order=4), np.random.default_rng(0), []
    text = encode(LINES, whole.vocabulary)
    uses = [
        lambda model: model.log_probabilities(text),
        lambda model: model.shortlists(text, 200),
        lambda model: model.distribution(model.advance(model.start(100), text.ids[:100])[1]),
        lambda model: write_arpa(model, tmp_path / "model.arpa", Runtime(threads=1)),
    ]
    for trial in range(40):
        tables = [table.copy() for table in whole._tables.values()]
        damaged = tables[trial % 2].reshape(-1)
        places = rng.integers(len(damaged), size=4 ** (trial % 7))
        damaged[places] = rng.integers(256, size=len(places))
        for number, use in enumerate(uses):
            try:
                with np.errstate(all="ignore"):
                    use(NgramModel(whole.vocabulary, whole.sizes, *tables, Runtime(threads=1)))
            except NextwordError as error:
                refusals.append((number, "damaged" in str(error)))
    assert set(refusals) == {(number, True) for number in range(len(uses))}


@pytest.mark.parametrize("word", [-5, 1 << 30])
def test_an_id_outside_the_vocabulary_is_refused(model, word):
    ids = np.array([word], np.int32)
    with pytest.raises(NextwordError, match="damaged"):
        model.log_probabilities(Tokens.document(ids))
    with pytest.raises(NextwordError, match="damaged"):
        model.advance(model.start(1), ids)


def test_a_one_word_sentence_is_two_predictions_and_no_text_is_none(model):
    assert len(model.log_probabilities(encode(["w1"], model.vocabulary))) == 2
    assert len(model.log_probabilities(encode([], model.vocabulary))) == 0


def test_a_later_token_moves_no_earlier_prediction(model, text):
    changed = text.ids.copy()
    changed[30] = (changed[30] + 5) % len(model.vocabulary)
    before, after = (model.log_probabilities(Tokens.document(ids)) for ids in (text.ids, changed))
    assert np.array_equal(before[:30], after[:30])
    assert before[30] != after[30]


def test_match_lengths_are_those_of_the_longest_seen_ngrams():
    lines = zipf_lines(1, 50, 120)
    model, seen = model_of(LINES, " ".join(lines).split(), order=4), occurrences(LINES, 4)
    expected = [
        max(
            [
                1,
                *(
                    len(context) + 1 - i
                    for i in range(len(context))
                    if (*context[i:], word) in seen
                ),
            ]
        )
        for word, context in histories(lines)
    ]
    assert model.match_lengths(encode(lines, model.vocabulary)).tolist() == expected
    assert set(expected) == {1, 2, 3, 4}


@pytest.mark.parametrize("size", [1, 3, 4, 5])
def test_tables_hold_integers_of_any_width(size):
    integers, values = np.array([0, 256**size - 1, 256**size // 3]), np.array([-1.5, 0, -99])
    table = np.zeros((4, size + 4), np.uint8)
    pack(integers, values, table)
    trie = Trie.of([3], table, table)
    assert (trie.children & trie.child_mask).tolist() == integers.tolist()
    assert trie.backoffs.tolist() == values.tolist()


@pytest.mark.parametrize("size", [1, 63, 64, 5000])
def test_followers_are_ranked_as_numpy_would_rank_them(size):
    random = np.random.default_rng(size)
    values = random.choice(np.append(random.normal(-2, 3, 900), -np.inf), size).astype(np.float32)
    assert np.array_equal(_descending(values), np.argsort(-values, kind="stable"))
