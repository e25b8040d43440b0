"""The search, held to slow and obvious versions."""

import math

import numpy as np
import pytest
from numba import njit

from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END
from nextword.data.corpus.stored import Corpus
from nextword.ngram.estimate import estimate
from nextword.ngram.settings import Settings
from nextword.store.runtime import Runtime
from nextword.uses.speech.ctc.automaton import Automaton, step
from nextword.uses.speech.ctc.hotwords import Hotwords, follow
from tests.uses.speech.frames import LETTERS, every_text, said, spoken

# Words seen once are unknown, so <unk> is as likely as a class should be.
TINY = ["a ab b", "ab a", "b ba a", "ab ab b", "a ba", "bab a b", "b aab"]


@njit
def step_once(automaton, state, word):
    return step(automaton, state, word)


@njit
def follow_once(hotwords, state, letter):
    return follow(hotwords, state, letter)


@pytest.mark.parametrize(
    "settings", [Settings(order=1), Settings(order=4), Settings(order=4, prune=(0, 1, 2))]
)
def test_the_automaton_gives_the_models_scores(tiny_corpus, settings):
    corpus = Corpus.open(tiny_corpus)
    model = estimate(corpus.split("train"), corpus.vocabulary, settings, Runtime(1), quiet=True)
    ids, automaton = corpus.split("test").ids[:400], Automaton.of(model)
    state, scores = automaton.start, []
    for word in ids:
        score, state = step_once(automaton, state, word)
        state = automaton.start if word == END else state
        scores.append(score)
    assert scores == pytest.approx(model.log_probabilities(Tokens.document(ids)), abs=1e-4)


@pytest.mark.parametrize(
    ("labels", "texts"),
    [
        (["<pad>", "|", "A", "B"], ["", " ", "a", "b"]),
        (["", "▁a", "b", "▁ba"], ["", " a", "b", " ba"]),
    ],
)
def test_a_wide_beam_finds_the_text_that_trying_every_alignment_finds(model_of, labels, texts):
    model, (lm_weight, bonus, penalty) = model_of(TINY), (0.7, 0.4, 0.3)
    decoder = model.decoder(labels, weights=[lm_weight, bonus, penalty], beam=2000)
    for seed in range(6):
        frames = np.log(np.random.default_rng(seed).dirichlet([2] * 4, 6))
        heard = every_text(frames.tolist(), texts)
        scored = model.score(list(heard))
        totals = lm_weight * math.log(10) * scored.log10_probability + list(heard.values())
        totals += bonus * (scored.tokens - 1) - penalty * scored.oov
        best = decoder.decode(frames, nbest=5)
        assert best.text == list(heard)[totals.argmax()]
        assert best.features[0] == pytest.approx(
            math.log(10) * scored.log10_probability[totals.argmax()], abs=1e-3
        )
        # Where two texts meet, the loser's alignments leave the sum.
        assert totals.max() - 0.7 < best.score < totals.max() + 1e-3
        assert list(heard)[totals.nlargest(2).index[1]] in [t.text for t in best.alternatives]


def test_alignments_are_summed(model):
    """The blank wins each frame, but most alignments hold the letter."""
    frames = np.log([[0.6, 1e-9, 0.4]] * 2)
    best = model.decoder(["<pad>", "|", "A"], weights=[0, 0, 0]).decode(frames)
    assert (best.text, best.score) == ("a", pytest.approx(math.log(0.64), abs=1e-4))


def test_the_model_settles_what_the_frames_leave_open(model):
    frames = said(LETTERS, *"THE|OLD|", {"K": 0.7, "C": 0.3}, *"AT")
    assert model.decoder(LETTERS, weights=[0, 0, 0]).decode(frames).text == "the old kat"
    assert model.decoder(LETTERS).decode(frames).text == "the old cat"


def test_looking_ahead_lets_a_beam_of_one_choose_before_the_word_ends(model):
    frames = said(LETTERS, {"Z": 0.7, "H": 0.3}, *"UNGRY")
    assert model.decoder(LETTERS, beam=1).decode(frames).text == "hungry"


def test_a_word_outside_the_vocabulary_is_heard(model):
    assert model.decoder(LETTERS).decode(spoken("the old zebra")).text == "the old zebra"


def test_chunks_of_any_size_give_the_same_transcript(model, lines):
    frames, decoder = spoken(" ".join(lines[:60]), noise=2.5), model.decoder(LETTERS)
    whole, stream = decoder.decode(frames, nbest=3), decoder.stream(nbest=3)
    for chunk in np.split(frames, [0, 1, 2, 9, 500, 501]):
        stream.feed(chunk)
        assert stream.so_far().text[:8] in whole.text or len(chunk) < 9
    parts = stream.finish()
    assert (parts.words, parts.score) == (whole.words, whole.score)
    assert [t.text for t in parts.alternatives] == [t.text for t in whole.alternatives] != []


def test_a_long_utterance_keeps_only_the_events_of_its_text(model, lines):
    text = " ".join(lines)
    stream = model.decoder(LETTERS).stream()
    stream.feed(spoken(text, noise=1.2))
    assert len(stream._search._work.events) < 6 * len(text)
    assert stream.finish().text == text


def test_words_have_their_frames(model):
    words = model.decoder(LETTERS).decode(spoken("the cat")).words
    assert words == [("the", 0, 5), ("cat", 8, 13)]


def test_flat_frames_and_impossible_blanks_still_give_a_transcript(model):
    assert math.isfinite(model.decoder(LETTERS).decode(np.zeros((30, len(LETTERS)))).score)
    certain = np.where(np.eye(len(LETTERS))[[LETTERS.index(c) for c in "QXZ"]], 0, -np.inf)
    assert model.decoder(LETTERS).decode(certain).text == "qxz"


@pytest.mark.parametrize("units", ["subwords", "characters"])
def test_a_model_of_units_scores_a_text_as_score_does(model_of, lines, units):
    model = model_of(lines, units=units)
    decoder = model.decoder(LETTERS)
    best = decoder.decode(said(LETTERS, *"THE|OLD|", {"K": 0.7, "C": 0.3}, *"AT|SAW|A|HEN"))
    assert best.text == "the old cat saw a hen"
    expected = math.log(10) * model.score([best.text]).log10_probability[0]
    assert best.features == pytest.approx((expected, 6, 0), abs=1e-3)
    assert decoder.decode(spoken("a jazzy hen") * 3).text == "a jazzy hen"


def test_only_finished_phrases_keep_their_bonus():
    hotwords = Hotwords.of(["ab cd", "cd"], 0.0)

    def bonus(text):
        state, total = np.int32(0), 0.0
        for letter in f" {text} ":
            total -= hotwords.loans[state]
            state = np.int32(follow_once(hotwords, state, np.int32(ord(letter))))
            total += hotwords.payments[state]
        return total - hotwords.loans[state]

    assert [bonus(text) for text in ("ab", "ab c", "abcd", "xcd", "ab cde")] == pytest.approx(
        [0] * 5
    )
    assert bonus("ab cd") > bonus("cd") > 0
    assert bonus("ab ab cd") == pytest.approx(bonus("ab cd"))
    assert bonus("cd cd x cd") == pytest.approx(3 * bonus("cd"))


def test_hotwords_win_where_they_are_nearly_heard_and_nowhere_else(model, caplog):
    decoder = model.decoder(LETTERS, hotwords=["Kátz", "old-hem", "R2D2"])
    assert "R2D2" in caplog.text
    name = said(LETTERS, *"THE|", {"K": 0.1, "C": 0.9}, *"AT", {"Z": 0.1, "<pad>": 0.9})
    assert model.decoder(LETTERS).decode(name).text == "the cat"
    assert decoder.decode(name).text == "the katz"
    for before, word in (("OLD", "hem"), ("GREY", "hen")):
        frames = said(LETTERS, *f"THE|{before}|HE", {"M": 0.4, "N": 0.6})
        assert decoder.decode(frames).words[-1].text == word
