import json
import subprocess
import sys

import pytest

from tests.corpora import story, write_corpus


def perplexity(cli, model, corpus):
    return json.loads(cli("evaluate", model, corpus, "--json"))["perplexity"]


def test_a_mixture_with_a_cache_beats_its_members(cli, trigram, tiny_corpus, tmp_path):
    cli("train", "ngram", tiny_corpus, "-o", tmp_path / "unigram", "--set", "order=1")
    arguments = "--corpus", tiny_corpus, "-o", tmp_path / "mix", "--cache", "--json"
    summary = json.loads(cli("mix", trigram, tmp_path / "unigram", *arguments))
    assert sum(summary["weights"]) == pytest.approx(1, abs=1e-3)
    assert summary["weights"][0] > 10 * summary["weights"][1]
    assert perplexity(cli, tmp_path / "mix", tiny_corpus) < perplexity(cli, trigram, tiny_corpus)


def test_different_vocabularies_are_refused(cli, trigram, tiny_corpus, tmp_path):
    other = write_corpus(tmp_path / "other", [["the cat saw a zebra"]], test=[["the old dog"]])
    cli("train", "ngram", other, "-o", tmp_path / "model")
    mixing = "mix", trigram, tmp_path / "model", "--corpus", tiny_corpus, "-o", tmp_path / "mix"
    assert "corpus --vocab" in cli(*mixing, fails=True)
    assert "corpus --vocab" in cli("evaluate", trigram, other, fails=True)
    assert not (tmp_path / "mix").exists()


def test_a_corpus_with_other_ids_scores_the_same(cli, trigram, tiny_corpus, tmp_path):
    other = write_corpus(tmp_path / "other", story(2, documents=5) + story(0, 40), test=story(2, 5))
    assert perplexity(cli, trigram, other) == perplexity(cli, trigram, tiny_corpus)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "ngrm", "CORPUS", "-o", "OUT"], "did you mean 'ngram'"),
        (["train", "ngram", "CORPUS", "-o", "OUT", "--set", "ordr=3"], "did you mean 'order'"),
        (["train", "ngram", "CORPUS", "-o", "OUT", "--set", "order"], "KEY=VALUE"),
        (["train", "ngram", "CORPUS", "-o", "CORPUS"], "would replace the input"),
        (["train", "ngram", "MODEL", "-o", "OUT"], "is a model, where a corpus is needed"),
        (["train", "ngram", "CORPUS", "-o", "OUT", "--threads", "0"], "1 or more"),
        (["mix", "MODEL", "--corpus", "CORPUS", "-o", "OUT"], "needs two models"),
        (["predict", "OUT", "the"], "There is no model"),
        (["export", "MODEL", "-o", "OUT"], "names no format"),
        (["score", "MODEL", "OUT"], "There is no file"),
    ],
)
def test_a_mistake_is_a_line_or_two(cli, trigram, tiny_corpus, tmp_path, arguments, message):
    paths = {"CORPUS": tiny_corpus, "MODEL": trigram, "OUT": tmp_path / "out"}
    said = cli(*(paths.get(argument, argument) for argument in arguments), fails=True)
    assert message in said
    assert len(said.splitlines()) <= 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"numpy"}), (["predict", "MODEL", "the"], {"torch", "pandas"})],
)
def test_quick_commands_import_nothing_heavy(trigram, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "nextword"]
    command += [trigram if argument == "MODEL" else argument for argument in arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not unwanted & {line.split()[-1] for line in log.splitlines()}


def test_a_training_ends_with_no_report_of_leaks(tiny_corpus, tmp_path):
    command = ["train", "lbl", tiny_corpus, "-o", tmp_path / "model", "--set=max_epochs=1"]
    ended = subprocess.run([sys.executable, "-m", "nextword", *command], capture_output=True)
    assert (ended.returncode, b"leaked" in ended.stderr) == (0, False)


def test_an_output_replaces_only_its_like(cli, trigram, tiny_corpus, tmp_path):
    for _ in range(2):
        cli("export", trigram, "-o", tmp_path / "model.arpa")
    notes = tmp_path / "notes.arpa"
    notes.write_text("mine")
    assert "exists" in cli("export", trigram, "-o", notes, fails=True)
    assert "exists" in cli("audit", "family-trees", "-o", notes, fails=True)
    assert notes.read_text() == "mine"
    lmplz = "\\data\\\nngram 1=3\n\n\\1-grams:\n-1\t<unk>\n0\t<s>\n-0.1\t</s>\n\n\\end\\\n"
    notes.write_text(lmplz)
    assert "exists" in cli("export", trigram, "-o", notes, fails=True)
    assert notes.read_text() == lmplz
    assert "is a model" in cli("graph", "family-trees", "-o", trigram, fails=True)
