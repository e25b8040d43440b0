import json
import math
import random
import subprocess
import sys

import pytest

from nextword.data.sources import readers
from tests.corpora import DAYS, story

LINES = story(2, documents=5)[0]


def scored(cli, model, path):
    return [json.loads(line) for line in cli("score", model, "--json", path).splitlines()]


def test_predict_lists_what_the_grammar_allows(cli, trigram):
    rows = json.loads(cli("predict", trigram, "the old cat saw a dog on", "-k", 7, "--json"))
    assert {row["word"] for row in rows} == set(DAYS)
    assert sum(row["probability"] for row in rows) > 0.9


def test_predict_completes_a_word(cli, trigram):
    rows = json.loads(cli("predict", trigram, "a dog on t", "--partial", "--json"))
    assert {row["word"] for row in rows[:2]} == {"tuesday", "thursday"}
    assert rows[2]["word"] == "the"
    assert sum(row["probability"] for row in rows) == pytest.approx(1)
    assert cli("predict", trigram, "a dog on zz", "--partial", "--json") == "[]\n"


def test_generate_follows_its_seed_and_its_prompt(cli, trigram):
    def sample(seed):
        return cli("generate", trigram, "the purple cat", "-n", 5, "--seed", seed)

    assert sample(1) == sample(1) != sample(2)
    assert sample(1).startswith("the purple cat ")
    assert len(sample(1).splitlines()) == 5
    assert "<unk>" not in sample(1)


def test_scores_add_up_to_the_perplexity(cli, trigram, tiny_corpus, tmp_path):
    (tmp_path / "test.txt").write_text("\n".join(line for d in story(2, 5) for line in d))
    rows = scored(cli, trigram, tmp_path / "test.txt")
    total = {key: sum(row[key] for row in rows) for key in rows[0]}
    expected = json.loads(cli("evaluate", trigram, tiny_corpus, "--json"))
    assert total["tokens"] == expected["tokens"]
    assert total["oov"] / total["tokens"] == pytest.approx(expected["oov_rate"])
    mean = total["log10_probability"] / total["tokens"]
    assert 10**-mean == pytest.approx(expected["perplexity"])


def test_a_row_for_each_line_however_it_is_read(cli, trigram, tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("cat\n\nthe zebra\n")
    (tmp_path / "b.txt").write_bytes(b"\xef\xbb\xbfcat\r\n\r\nthe zebra")
    rows = scored(cli, trigram, tmp_path / "a.txt")
    assert [(row["tokens"], row["oov"]) for row in rows] == [(2, 0), (1, 0), (3, 1)]
    assert all(math.isfinite(row["log10_probability"]) for row in rows)
    monkeypatch.setattr(readers, "BLOCK_BYTES", 4)
    assert scored(cli, trigram, tmp_path / "b.txt") == rows


def test_filtering_standard_input(trigram):
    text = f"{LINES[0]}\nbarn the on a cat cat\n{LINES[1]}\n"
    command = [sys.executable, "-m", "nextword", "score", trigram, "--max-perplexity", "20"]
    assert subprocess.check_output(command, input=text, text=True).splitlines() == LINES[:2]


def test_upper_case_text_for_a_lower_case_arpa_file(cli, trigram, tmp_path):
    cli("export", trigram, "-o", arpa := tmp_path / "model.arpa")
    (tmp_path / "upper.txt").write_text("\n".join(LINES).upper())
    (tmp_path / "lower.txt").write_text("\n".join(LINES))
    assert "lower case" in cli("score", arpa, tmp_path / "upper.txt", fails=True)
    lowered = cli("score", arpa, tmp_path / "upper.txt", "--lowercase")
    assert lowered == cli("score", arpa, tmp_path / "lower.txt")


def write_lists(path, seed):
    """Each list has the truth and a copy with two words swapped, which wins half the time."""
    rng, rows = random.Random(seed), ["utterance\tscore\ttext\treference"]
    for number, truth in enumerate(story(seed, 1, sentences=40)[0]):
        first, second, *rest = truth.split()
        wrong = " ".join([second, first, *rest])
        lead = rng.random() * (-1) ** number
        rows += [f"u{number}\t0\t{truth}\t{truth}", f"u{number}\t{lead}\t{wrong}\t{truth}"]
    path.write_text("\n".join(rows))
    return path


def test_rescoring_finds_the_grammatical_hypothesis(cli, trigram, tmp_path):
    lists, tune = write_lists(tmp_path / "a.tsv", 5), write_lists(tmp_path / "b.tsv", 6)
    out = tmp_path / "chosen.txt"
    rates = json.loads(cli("rescore", trigram, lists, "--tune", tune, "-o", out, "--json"))
    truths = story(5, 1, sentences=40)[0]
    assert rates["wer_before"] == pytest.approx(2 * 20 / len(" ".join(truths).split()))
    assert rates["wer_after"] == rates["wer_oracle"] == 0
    assert 0 < rates["wer_before_interval"][0] < rates["wer_before"]
    assert out.read_text().splitlines() == [f"u{n} {text}" for n, text in enumerate(truths)]
    assert "replace the input" in cli(
        "rescore", trigram, lists, "--tune", tune, "-o", tune, fails=True
    )


def test_librispeechs_published_error_rates(cli, trigram, public_data, tmp_path):
    archive = public_data / "speech/librispeech-dev-10best.tar.xz"
    subprocess.run(["tar", "xf", archive, "-C", tmp_path], check=True)
    arguments = tmp_path / "dev_clean", "--weights", 0, 0, 0, 0, "--json"
    rates = json.loads(cli("rescore", trigram, *arguments))
    found = [rates[key] for key in ("wer_before", "wer_after", "wer_oracle")]
    assert found == pytest.approx([0.0612, 0.0612, 0.0404], abs=5e-5)


def test_score_reads_the_encoding_that_is_named(cli, trigram, tmp_path):
    (tmp_path / "a").write_text("the кот saw a dog\n", "cp1251")
    kept = cli("score", trigram, tmp_path / "a", "--encoding", "cp1251", "--max-perplexity", 1e30)
    assert kept == "the кот saw a dog\n"


@pytest.mark.parametrize(
    ("text", "word"), [("She couldn'", "couldn't"), ("Come to-", "to-morrow"), ("Come to", "to")]
)
def test_a_word_is_completed_after_its_apostrophe_or_hyphen(cli, tmp_path, text, word):
    lines = "She couldn't come to town - not 'yet'.\nCome to town to-morrow.\n"
    (tmp_path / "text.txt").write_text(lines * 3)
    cli("corpus", tmp_path / "text.txt", "-o", tmp_path / "corpus", "--set", "held_out=0")
    cli("train", "ngram", tmp_path / "corpus", "-o", tmp_path / "model", "--set", "order=2")
    rows = json.loads(cli("predict", tmp_path / "model", text, "--partial", "--json"))
    assert rows[0]["word"] == word
