"""`decode` on a folder of frames."""

import json
import math
import shutil

import numpy as np
import pytest

import nextword
from tests.corpora import story
from tests.uses.speech.frames import LETTERS, spoken, write_emissions

TEXTS = [line for line in story(7, 1, 30)[0] if "<unk>" not in line]


@pytest.fixture(scope="module")
def models(tiny_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("decode")
    nextword.train("ngram", tiny_corpus, folder / "ngram", order=3, threads=1)
    nextword.train("nplm", tiny_corpus, folder / "nplm", max_epochs=1, threads=1)
    nextword.mix([folder / "ngram", folder / "nplm"], folder / "mix", corpus=tiny_corpus, threads=1)
    return folder


@pytest.fixture
def emissions(tmp_path):
    return write_emissions(tmp_path / "frames", TEXTS[:10], noise=2.5)


@pytest.mark.parametrize("kind", ["ngram", "nplm", "mix"])
def test_every_kind_helps_alike_on_any_number_of_threads(cli, models, emissions, tmp_path, kind):
    outputs = []
    for threads in (1, 3):
        lists = tmp_path / f"{threads}.tsv"
        options = "--json", "--threads", threads, "--lists", lists, "--nbest", 3
        outputs.append((cli("decode", models / kind, emissions, *options), lists.read_text()))
    assert outputs[0] == outputs[1]
    result = json.loads(outputs[0][0])
    assert result["wer"] < result["wer_greedy"] / 2
    # The lists have the model's own scores, not those of the n-gram that made the lattice.
    rows = [line.split("\t") for line in outputs[0][1].splitlines()[1:]]
    scored = nextword.load(models / kind).score([row[2] for row in rows])
    known = (scored.oov == 0).to_numpy()
    listed = np.array([float(row[3]) for row in rows])[known]
    assert listed == pytest.approx(math.log(10) * scored.log10_probability[known], abs=2e-3)


def test_an_arpa_file_decodes_as_its_model_does(cli, models, emissions, tmp_path):
    cli("export", models / "ngram", "-o", tmp_path / "model.arpa")
    ours, arpa = (
        nextword.load(m).decode(emissions) for m in (models / "ngram", tmp_path / "model.arpa")
    )
    assert ours["transcripts"] == arpa["transcripts"]


def test_an_arpa_file_in_upper_case_with_no_unk_still_hears_new_words(tmp_path):
    arpa = "\\data\\\nngram 1=3\n\n\\1-grams:\n-99\t<s>\n-0.3\t</s>\n-0.3\tCAT\n\n\\end\\\n"
    (tmp_path / "model.arpa").write_text(arpa)
    decoder = nextword.load(tmp_path / "model.arpa").decoder([c.lower() for c in LETTERS])
    assert decoder.decode(spoken("cat act") * 2).text == "CAT ACT"


def test_tuning_helps_on_other_utterances_and_its_weights_can_be_given(cli, models, tmp_path):
    tuning = write_emissions(tmp_path / "tuning", TEXTS[:14], noise=3.2)
    target = write_emissions(tmp_path / "target", TEXTS[14:], noise=3.2, seed=50)
    command = "decode", models / "ngram", target, "--json"
    plain, tuned = json.loads(cli(*command)), json.loads(cli(*command, "--tune", tuning))
    assert tuned["wer"] < plain["wer"]
    given = json.loads(cli(*command, "--weights", *tuned["weights"]))
    assert given["transcripts"] == tuned["transcripts"]


def test_one_clear_utterance_hardly_moves_the_weights(models, emissions, tmp_path):
    model, tuning = nextword.load(models / "ngram"), write_emissions(tmp_path / "one", TEXTS[:1])
    usual = model.decode(emissions)["weights"]
    assert model.decode(emissions, tune=tuning)["weights"] == pytest.approx(usual, abs=0.05)


def test_transcripts_times_and_lists_are_written(cli, models, tmp_path):
    folder = write_emissions(tmp_path / "frames", ["the cat", ""])
    out, times, lists = (tmp_path / name for name in ("out.txt", "words.ctm", "lists.tsv"))
    files = "-o", out, "--times", times, "--frame-seconds", 0.04, "--lists", lists
    assert json.loads(cli("decode", models / "ngram", folder, *files, "--json"))["wer"] == 0
    assert out.read_text() == "u00 the cat\nu01\n"
    assert times.read_text() == "u00 1 0.000 0.200 the\nu00 1 0.320 0.200 cat\n"
    rescored = nextword.load(models / "ngram").rescore(lists, references=out, weights=[0] * 4)
    assert (rescored["utterances"], rescored["wer_after"]) == (2, 0)
    (folder / "ref.txt").unlink()
    assert cli("decode", models / "ngram", folder) == out.read_text()


def test_only_our_own_unchanged_output_is_replaced(cli, models, emissions, tmp_path):
    command, out = ("decode", models / "ngram", emissions, "-o"), tmp_path / "out.txt"
    cli(*command, out, "--weights", 0, 0, 0)
    first = out.read_text()
    cli(*command, out)
    assert out.read_text() != first
    out.write_text(first + "corrected\n")
    copy = shutil.copy(emissions / "ref.txt", tmp_path / "copy.txt")
    for path in (out, copy, emissions / "ref.txt"):
        before = path.read_text()
        assert path.name in cli(*command, path, fails=True)
        assert path.read_text() == before


def test_a_file_of_hotwords_is_read_as_windows_saves_it(cli, models, tmp_path):
    folder = write_emissions(tmp_path / "frames", ["the old kat"])
    np.save(folder / "u00.npy", np.maximum(spoken("the old kat"), spoken("the old cat")))
    (tmp_path / "names.txt").write_text("\r\n Kat \r\n", encoding="utf-16")
    command = "decode", models / "ngram", folder, "--json"
    assert json.loads(cli(*command))["wer"] > 0
    assert json.loads(cli(*command, "--hotwords", tmp_path / "names.txt"))["wer"] == 0


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("labels.json", json.dumps(LETTERS[:-1]), "29 columns, but there are 28 labels"),
        ("labels.json", json.dumps(LETTERS[::-1]), "do not match"),
        ("labels.json", json.dumps([*LETTERS[:2], *"абвгдежзийклмнопрстуфхцчшщ", "a"]), "Cyrillic"),
        ("labels.json", "[", "not JSON"),
        ("ref.txt", "u00 the\n", "no reference for 'u01'"),
        ("u03.npy", "", "u03.npy' is cut short"),
    ],
)
def test_a_faulty_folder_is_refused(cli, models, emissions, name, content, message):
    (emissions / name).write_text(content)
    assert message in cli("decode", models / "ngram", emissions, fails=True)


@pytest.mark.parametrize("weights", [(1, 2), (-1, 0, 0), ("nan", 0, 0)])
def test_impossible_weights_are_refused(cli, models, emissions, weights):
    assert "eights" in cli("decode", models / "ngram", emissions, "--weights", *weights, fails=True)
