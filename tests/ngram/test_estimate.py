import logging
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from nextword.base.errors import NextwordError
from nextword.base.settings import parse_settings
from nextword.ngram import estimate
from nextword.ngram.estimation import slices
from nextword.ngram.estimation.discounts import BINS, choose_discounts
from nextword.ngram.estimation.slices import Budget, Slices
from nextword.ngram.settings import Settings
from nextword.store.runtime import Runtime
from nextword.verbs.load import load_model
from nextword.verbs.train import train
from tests.corpora import write_corpus
from tests.ngram.slow import ONE_THREAD, encode, histories, model_of, smoothed, zipf_lines
from tests.steps import distribution_after

sentences = st.lists(st.sampled_from(["a", "b", "c", "d", "<unk>"]), max_size=9).map(" ".join)
texts = st.builds(list.__mul__, st.lists(sentences, min_size=1, max_size=12), st.integers(1, 7))
smoothings = st.sampled_from(["kneser-ney", "katz"])
prunings = st.sampled_from([(), (0, 1), (0, 0, 1), (0, 1, 2), (0, 100)])


def check_against_slow(lines, unseen_lines, **values):
    """Every context of both texts sums to 1 and gives each word what the slow model does."""
    with pytest.MonkeyPatch.context() as patch:
        chosen = []
        patch.setattr(
            estimate,
            "choose_discounts",
            lambda *a: chosen.append(choose_discounts(*a)) or chosen[0],
        )
        model = model_of(lines, " ".join(unseen_lines).split(), **values)
    words, everything = model.vocabulary.words, lines + unseen_lines
    slow = smoothed(
        lines, words, Settings(**values), lambda n, c: chosen[0][n - 1, min(c, BINS - 1)]
    )
    scores = model.log_probabilities(encode(everything, model.vocabulary))
    expected = [slow(word, context) for word, context in histories(everything)]
    assert np.exp(scores) == pytest.approx(expected, rel=1e-5)
    for context in sorted({context for _, context in histories(everything)})[:150]:
        distribution = distribution_after(model, model.vocabulary.encode(context[1:]))
        assert distribution.sum() == pytest.approx(1, abs=1e-6)
        np.testing.assert_allclose(distribution, [slow(word, context) for word in words], rtol=1e-5)


@given(texts, st.lists(sentences, max_size=3), st.integers(1, 8), smoothings, prunings)
@example([""], ["a"], 3, "kneser-ney", ())
@example(["a a", "a <unk>"] * 7, [], 2, "katz", ())
def test_tiny_and_repetitive_texts_match_the_slow_model(lines, unseen, order, smoothing, prune):
    check_against_slow(lines, unseen, order=order, smoothing=smoothing, prune=prune[:order])


@pytest.mark.parametrize("smoothing", ["kneser-ney", "katz"])
@pytest.mark.parametrize("prune", [(), (0, 1, 2)])
def test_many_slices_match_the_slow_model(smoothing, prune, monkeypatch):
    monkeypatch.setattr(Budget, "of", lambda *_: Budget(150, 2, spill=True))
    lines, unseen = zipf_lines(0, 400, 40), zipf_lines(1, 20, 45)
    check_against_slow(lines, unseen, order=4, smoothing=smoothing, prune=prune)


@pytest.mark.parametrize("smoothing", ["kneser-ney", "katz"])
def test_bytes_do_not_depend_on_slices_threads_or_spilling(smoothing, tmp_path, monkeypatch):
    lines = zipf_lines(2, 600, 300) + ["w1 w1 w1 w1 w1 w1"] * 200
    corpus = write_corpus(tmp_path / "corpus", [lines])
    budgets = [Budget(10**6, 1, False), Budget(200, 3, True), Budget(900, 2, False)]
    folders = []
    for budget in budgets:
        monkeypatch.setattr(Budget, "of", lambda *_, budget=budget: budget)
        settings = {"smoothing": smoothing, "prune": [0, 0, 0, 1]}
        model = train("ngram", corpus, tmp_path / str(budget.size), settings, ONE_THREAD)
        folders.append({path.name: path.read_bytes() for path in model.path.iterdir()})
    assert folders[0] == folders[1] == folders[2]


def test_a_very_common_word_is_cut_into_several_slices():
    model = model_of(lines := [f"the w{i} the w{i + 1}" for i in range(2000)], order=1)
    ids = encode(lines, model.vocabulary).ids
    cut = Slices(ids, len(model.vocabulary), 500)
    _, edges = cut.route(ids[:-1], ids[1:])
    assert np.diff(edges)[1:].max() < 2.5 * 500
    assert len(cut.groups(2)) < len(cut.groups(3)) == len(cut)


def test_the_budget_spills_then_sheds_threads_then_refuses():
    runtime = Runtime(threads=16, memory=500 << 20)
    assert not Budget.of(10**5, 10**4, 5, runtime).spill
    assert Budget.of(2 * 10**7, 10**5, 5, runtime).spill
    assert 1 <= Budget.of(10**9, 10**6, 5, runtime).threads < 16
    assert Budget.of(10**5, 10**4, 5, replace(runtime, memory=1)).size == slices.LEAST_SIZE
    with pytest.raises(NextwordError, match=r"--memory (\d+)M") as refusal:
        Budget.of(10**10, 10**6, 5, runtime)
    enough = refusal.value.args[0].split("--memory ")[1].split()[0]
    assert Budget.of(10**10, 10**6, 5, Runtime.of(16, memory=enough)).threads == 1


def test_discounts_follow_the_papers():
    tallies = np.array([[0, 1000, 300, 120, 60, 36, 24, 99]] * 2)
    y = 1000 / (1000 + 2 * 300)
    modified = [0, 1 - 2 * y * 0.3, 2 - 3 * y * 0.4, *[3 - 4 * y * 0.5] * 5]
    assert choose_discounts(tallies, "kneser-ney")[1] == pytest.approx(modified)
    common, seen = 6 * 24 / 1000, tallies[1]
    ratios = {r: ((r + 1) * seen[r + 1] / seen[r] / r - common) / (1 - common) for r in range(1, 6)}
    katz = choose_discounts(tallies, "katz")
    assert katz[1] == pytest.approx([r * (1 - ratios.get(r, 1)) for r in range(BINS)])
    assert not katz[0].any()


@pytest.mark.parametrize(
    "lines",
    [
        ["a b", "b c", "c", "a a c"],
        zipf_lines(3, 300, 200) * 2,
        zipf_lines(3, 600, 12),
    ],
    ids=["four short lines", "every line twice", "a capped vocabulary"],
)
def test_unusable_discounts_fall_back_and_say_so(lines, caplog):
    with caplog.at_level(logging.WARNING):
        check_against_slow(lines, [], order=3)
    assert "0.5, 1 and 1.5" in caplog.text


def test_a_literal_unk_is_counted_like_any_word():
    lines = zipf_lines(4, 200, 50)
    renamed = [" ".join("<unk>" if w == "w2" else w for w in line.split()) for line in lines]
    named, unknown = model_of(lines, order=3), model_of(renamed, ["w2"], order=3)
    expected = named.log_probabilities(encode(lines, named.vocabulary))
    assert unknown.log_probabilities(encode(renamed, unknown.vocabulary)) == pytest.approx(expected)


@pytest.mark.parametrize("settings", [{"order": 8}, {"order": 4, "prune": [0, 0, 5]}])
def test_a_stored_model_is_small(settings, tmp_path):
    lines = zipf_lines(5, 2000, 500)
    result = train("ngram", write_corpus(tmp_path / "c", [lines]), tmp_path / "m", settings)
    model, built = load_model(result, ONE_THREAD), model_of(lines, **settings)
    assert result.files["entries.npy"] + result.files["contexts.npy"] < 15 * sum(model.sizes)
    scores = [m.log_probabilities(encode(lines, m.vocabulary)) for m in (model, built)]
    np.testing.assert_allclose(*scores, atol=1e-5)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"prune": [1, 1]}, "--min-count"),
        ({"prune": [0, 2, 1]}, "must not fall"),
        ({"order": 2, "prune": [0, 0, 1]}, "order is 2"),
        ({"order": 17}, "<= 16"),
    ],
)
def test_impossible_settings_are_explained(values, message):
    with pytest.raises(NextwordError, match=message):
        parse_settings(Settings, values)
