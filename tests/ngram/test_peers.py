"""Agreement with KenLM's programs, and a recogniser that uses our ARPA files."""

import lzma
import math
import re
import shutil
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest

from nextword.base.tokens import Tokens
from nextword.ngram.arpa.reader import read_arpa
from nextword.ngram.arpa.writer import write_arpa
from tests.corpora import story
from tests.ngram.slow import ONE_THREAD, arpa_entries, encode, model_of, zipf_lines


def run(program, *arguments, lines=()):
    if not shutil.which(program):
        pytest.skip(f"{program} is not on the PATH")
    text = "".join(line + "\n" for line in lines).encode()
    return subprocess.run([program, *map(str, arguments)], input=text, capture_output=True)


def query(path, lines):
    """KenLM's log10 probability of each line, or nothing if it cannot load the file."""
    output = run("query", "-v", "sentence", path, lines=lines).stdout
    return [float(total) for total in re.findall(rb"Total: (\S+)", output)]


def line_scores(model, lines):
    text = Tokens.lines(encode(lines, model.vocabulary).ids)
    return np.add.reduceat(model.log_probabilities(text), text.documents[:-1]) / math.log(10)


@pytest.mark.parametrize(
    ("order", "prune", "words", "repeats"),
    [
        (1, (), 3000, 1),
        (2, (), 3000, 1),
        (3, (), 150, 1),
        (5, (), 3000, 1),
        (5, (0, 0, 1), 3000, 1),
        (4, (0, 1, 2), 300, 1),
        (3, (), 3000, 2),
    ],
)
def test_every_entry_equals_that_of_lmplz(order, prune, words, repeats, tmp_path):
    lines, theirs = zipf_lines(order, 1200, words) * repeats, tmp_path / "lmplz.arpa"
    options = ["-o", order, "-S", "20M", "--vocab_estimate", 5000, "-T", tmp_path, "--arpa", theirs]
    run("lmplz", *options, "--discount_fallback", *["--prune", *prune] * bool(prune), lines=lines)
    write_arpa(model_of(lines, order=order, prune=prune), tmp_path / "ours.arpa", ONE_THREAD)
    ours, expected = arpa_entries(tmp_path / "ours.arpa"), arpa_entries(theirs)
    assert ours.keys() == expected.keys()
    np.testing.assert_allclose([ours[ngram] for ngram in expected], [*expected.values()], atol=1e-5)


@pytest.mark.parametrize(
    "settings",
    [{"order": 1}, {"order": 5}, {"order": 3, "smoothing": "katz"}, {"prune": (0, 0, 1, 1000)}],
)
@pytest.mark.parametrize("name", ["model.arpa", "model.arpa.gz"])
def test_kenlm_gives_our_scores_for_our_file(settings, name, tmp_path):
    model = model_of(zipf_lines(0, 300, 100), **settings)
    write_arpa(model, tmp_path / name, ONE_THREAD)
    lines = zipf_lines(1, 50, 120)
    assert query(tmp_path / name, lines) == pytest.approx(line_scores(model, lines), abs=1e-4)


def test_kenlm_keeps_a_word_with_a_no_break_space_whole(tmp_path):
    (path := tmp_path / "given.arpa").write_text(
        "\\data\\\nngram 1=2\n\\1-grams:\n-0.5 </s>\n-0.25 10\u00a0km\u2009/h\n\\end\\\n", "utf-8"
    )
    write_arpa(read_arpa(path, ONE_THREAD), tmp_path / "model.arpa", ONE_THREAD)
    assert query(tmp_path / "model.arpa", ["10\u00a0km\u2009/h"]) == [-0.75]


def test_we_give_kenlms_scores_for_other_tools_files(public_data):
    loaded, rng = 0, np.random.default_rng(0)
    for path in sorted((public_data / "arpa").iterdir()):
        phrases = [" ".join(w for w in g if w not in ("<s>", "</s>")) for g in arpa_entries(path)]
        lines = [*phrases, *map(" ".join, rng.choice([*phrases, "unseen"], (300, 3)))]
        if expected := query(path, lines):
            loaded += 1
            assert line_scores(read_arpa(path, ONE_THREAD), lines) == pytest.approx(
                expected, abs=1e-3
            )
    assert loaded >= 2


def test_the_published_perplexity_on_brown(public_data):
    train, test = (
        lzma.decompress((public_data / "text/brown" / name).read_bytes()).decode().splitlines()
        for name in ("train.txt.xz", "test.txt.xz")
    )
    model = model_of(train, order=3)
    scores = model.log_probabilities(encode(test, model.vocabulary))
    assert math.exp(-scores.mean(dtype=float)) == pytest.approx(203.63, abs=0.05)


@pytest.mark.parametrize("settings", [{"order": 3}, {"order": 5}, {"prune": (0, 0, 1, 1000)}])
def test_pocketsphinx_decodes_speech_with_our_file(settings, tmp_path):
    pocketsphinx = pytest.importorskip("pocketsphinx")
    sentence = "the hungry fox chased a mouse in the garden on monday"
    run("flite", "-voice", "rms", "-t", sentence, "-o", tmp_path / "speech.wav")
    lines = [line for document in story(0, documents=40) for line in document]
    assert sentence not in lines
    model = model_of(lines, **settings)
    write_arpa(model, tmp_path / "model.arpa", ONE_THREAD)
    # The whole dictionary would take seconds to load.
    dictionary = Path(pocketsphinx.Config()["dict"]).read_text().splitlines(keepends=True)
    known = (entry for entry in dictionary if entry.split()[0] in model.vocabulary.ids)
    (tmp_path / "words.dict").write_text("".join(known))
    files = {"lm": str(tmp_path / "model.arpa"), "dict": str(tmp_path / "words.dict")}
    with wave.open(str(tmp_path / "speech.wav")) as speech:
        decoder = pocketsphinx.Decoder(samprate=speech.getframerate(), **files)
        decoder.start_utt()
        decoder.process_raw(speech.readframes(speech.getnframes()), full_utt=True)
        decoder.end_utt()
    assert decoder.hyp().hypstr == sentence
