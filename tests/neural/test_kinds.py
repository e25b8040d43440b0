"""Training `nplm`, `lbl` and `serial`. What all language models share is in the contract test."""

import subprocess
import sys

import numpy as np
import pytest

from nextword.base.errors import NextwordError
from nextword.data.corpus.stored import Corpus
from nextword.metrics.perplexity import perplexity
from nextword.neural import nplm
from nextword.neural.settings import resolve
from nextword.store.results import Draft, open_result
from nextword.store.runtime import Runtime
from nextword.verbs.load import load_model
from nextword.verbs.train import train
from tests.corpora import VERBS, story, write_corpus
from tests.steps import distribution_after

CPU, BEST = Runtime(threads=1, device="cpu"), Runtime(threads=1)
SMALL = {"dim": 16, "max_epochs": 3, "batch_size": 256, "learning_rate": 0.02}
BRIEF = SMALL | {"max_epochs": 1}
PAPER = {"activation": "tanh", "normalize": False, "tied": False, "summary": 0, "dropout": 0}
VARIANTS = [
    ("nplm", {"hidden": 32, "context": 10, "samples": 20}),
    ("nplm", {"hidden": 32, "direct": True, "output": "full", **PAPER}),
    ("nplm", {"hidden": 0, "direct": True}),
    ("lbl", {"samples": 20}),
    ("lbl", {"weights": "diagonal", "output": "full"}),
    ("serial", {"hidden": 32, "shortlist": 12}),
]


@pytest.mark.gpu
@pytest.mark.parametrize(("kind", "settings"), VARIANTS)
def test_it_finds_the_certain_words_and_cannot_foresee_the_random_ones(
    kind, settings, tiny_corpus, tmp_path
):
    result = train(kind, tiny_corpus, tmp_path / "model", SMALL | settings, BEST)
    text = Corpus.open(tiny_corpus).split("test")
    scores = load_model(result, BEST).log_probabilities(text)
    words = np.array(result.vocabulary.words)[text.ids]
    # "a" always follows a verb, and the verb is one of eight, drawn evenly.
    assert perplexity(scores[words == "a"]) < 2
    assert 7.7 < perplexity(scores[np.isin(words, VERBS)]) < 11
    assert scores == pytest.approx(load_model(result, CPU).log_probabilities(text), abs=1e-3)


def test_the_summary_remembers_a_documents_cast(tiny_corpus, tmp_path):
    text, scores = Corpus.open(tiny_corpus).split("test"), []
    for summary in (0, 64):
        settings = SMALL | {"hidden": 32, "summary": summary, "max_epochs": 6, "dropout": 0.1}
        result = train("nplm", tiny_corpus, tmp_path / "model", settings, CPU)
        scores.append(perplexity(load_model(result, CPU).log_probabilities(text)))
    assert scores[1] < 0.98 * scores[0]


@pytest.mark.parametrize("kind", ["nplm", "lbl", "serial"])
def test_defaults_survive_two_short_sentences(kind, tmp_path):
    corpus = write_corpus(tmp_path / "corpus", [["a b", "b"]])
    result = train(kind, corpus, tmp_path / "model", {}, CPU)
    assert None not in result.settings.values()
    distribution = distribution_after(load_model(result, CPU), np.array([], np.int32))
    assert distribution.sum() == pytest.approx(1)


def test_larger_corpora_get_larger_batches_and_less_decay(tmp_path):
    sizes = [400_000, 2_000_000, 100_000_000]
    chosen = [resolve(nplm.Settings(), size, Draft(tmp_path, {})) for size in sizes]
    assert [settings.batch_size for settings in chosen] == [512, 1024, 8192]
    assert chosen[0].weight_decay > chosen[1].weight_decay > chosen[2].weight_decay


def test_a_users_zero_is_not_replaced_by_a_default(tmp_path):
    given = nplm.Settings(dropout=0.0, weight_decay=0.0)
    settings = resolve(given, 1000, Draft(tmp_path, {}), dropout=0.3)
    assert settings.dropout == settings.weight_decay == 0


def test_a_network_with_no_path_to_the_output_is_refused(tiny_corpus, tmp_path):
    with pytest.raises(NextwordError, match="set 'direct' to true"):
        train("nplm", tiny_corpus, tmp_path / "model", {"hidden": 0}, CPU)


def test_prediction_imports_no_compiler_and_no_training_code(tiny_corpus, tmp_path):
    train("nplm", tiny_corpus, tmp_path / "model", SMALL | {"max_epochs": 1, "hidden": 8}, CPU)
    script = (
        "import sys; from nextword.cli.main import main;"
        f"assert not main(['predict', {str(tmp_path / 'model')!r}, 'the old']);"
        "assert not {'torch._dynamo', 'sympy', 'pytorch_lightning', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def weights(result):
    return (result.path / "weights.safetensors").read_bytes()


def test_the_same_seed_gives_the_same_bytes_in_another_process(tiny_corpus, tmp_path):
    settings = {"dim": 16, "hidden": 32, "max_epochs": 1, "samples": 20, "seed": 7}
    command = [sys.executable, "-m", "nextword", "train", "nplm", tiny_corpus, "--device=cpu"]
    command += [f"--set={key}={value}" for key, value in settings.items()]
    subprocess.run([*command, "--threads=2", "-o", tmp_path / "a"], check=True, capture_output=True)
    here = train("nplm", tiny_corpus, tmp_path / "b", settings, Runtime(threads=2, device="cpu"))
    assert weights(here) == weights(open_result(tmp_path / "a"))


@pytest.mark.parametrize("kind", ["nplm", "lbl", "serial"])
def test_the_seed_moves_the_weights_and_the_test_split_does_not(kind, tmp_path):
    def trained(test, seed):
        corpus = write_corpus(tmp_path / "corpus", story(0, 4), story(1, 1), story(test, 1))
        return weights(train(kind, corpus, tmp_path / "model", BRIEF | {"seed": seed}, CPU))

    assert trained(test=2, seed=0) == trained(test=3, seed=0) != trained(test=2, seed=1)


@pytest.mark.parametrize("kind", ["nplm", "lbl", "serial"])
def test_a_wild_learning_rate_stops_and_writes_nothing(kind, tiny_corpus, tmp_path):
    with pytest.raises(NextwordError, match=r"step \d+.*learning_rate"):
        train(kind, tiny_corpus, tmp_path / "model", BRIEF | {"learning_rate": 1e6}, CPU)
    assert not (tmp_path / "model").exists()
