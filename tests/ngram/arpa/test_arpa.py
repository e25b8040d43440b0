import gzip
import math
import random

import numpy as np
import pytest

from nextword.base.errors import NextwordError
from nextword.base.vocabulary import Vocabulary
from nextword.ngram.arpa import reader as arpa_reader
from nextword.ngram.arpa import writer as arpa_writer
from nextword.ngram.arpa.lines import parse_lines
from nextword.ngram.arpa.reader import read_arpa
from nextword.ngram.arpa.writer import write_arpa
from nextword.store.runtime import Runtime
from tests.ngram.slow import (
    ONE_THREAD,
    arpa_entries,
    arpa_score,
    encode,
    histories,
    model_of,
    zipf_lines,
)

# "rain falls" is not listed, though a 3-gram begins with it.
SAMPLE = """\\data\\
ngram 1=6
ngram 2=3
ngram 3=2

\\1-grams:
-1.2\t<unk>\t-0.1
-99\t<s>\t-0.5
-0.7\t</s>
-0.6\train\t-0.3
-0.8\tfalls\t0.25
-0.9\t\\o/

\\2-grams:
-0.2\t<s> rain\t-0.4
-0.3\tfalls </s>
-1.5e-1\tfalls rain

\\3-grams:
-0.05\train falls </s>
-0.1\t<s> rain falls

\\end\\
"""
LINES = ["rain falls", "falls rain falls rain", "", "<unk> \\o/ rain rain falls"]


def read(tmp_path, content):
    (path := tmp_path / "given.arpa").write_bytes(content)
    return read_arpa(path, ONE_THREAD)


def check_scores(model, entries, lines):
    text = encode(lines, model.vocabulary)
    expected = [arpa_score(entries, (*h, word)[-model.order :])[0] for word, h in histories(lines)]
    assert model.log_probabilities(text) / math.log(10) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: b"Made by hand.\nThe mark is: \\data\\\n\\1-grams:\nngram 1=n\n\n" + text,
        lambda text: text.replace(b"\t", b"   "),
        lambda text: text.replace(b"\n", b" \r\n"),
        lambda text: text.replace(b"\n", b"\n\n  "),
        lambda text: text.replace(b"\n\n", b"\n").rstrip(),
        lambda text: (
            text.replace(b"<unk>", b"<UNK>").replace(b"=", b" = ").replace(b"-99", b"-inf")
        ),
        lambda text: b"\xef\xbb\xbf" + text + b"A closing remark.\n",
        gzip.compress,
    ],
    ids=["plain", "preamble", "spaces", "crlf", "loose", "tight", "spellings", "bom", "gzip"],
)
def test_every_form_of_a_file_gives_its_scores(change, tmp_path):
    (plain := tmp_path / "plain.arpa").write_text(SAMPLE)
    check_scores(read(tmp_path, change(SAMPLE.encode())), arpa_entries(plain), LINES)


def test_without_unk_an_unknown_word_scores_as_in_kenlm(tmp_path, caplog):
    content = SAMPLE.replace("-1.2\t<unk>\t-0.1\n", "").replace("1=6", "1=5")
    check_scores(read(tmp_path, content.encode()), arpa_entries(tmp_path / "given.arpa"), LINES)
    assert "no <unk>" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2=3", "2=4", "line 3: the header promises 4 2-grams, but there are 3"),
        ("3=2", "3=1", "line 4: the header promises 1 3-grams, but there are 2"),
        ("1=6", "1=999999999999999", "line 2: the header promises"),
        ("ngram 2", "ngram 4", "line 3: expected 'ngram 2=COUNT'"),
        ("-0.3\tfalls </s>", "-0,3\tfalls </s>", "line 16: expected a log10 probability"),
        ("-0.3\tfalls </s>", "0.3\tfalls </s>", "line 16: expected a log10 probability"),
        ("-0.3\tfalls </s>", "-0.3\tfalls", "line 16: .* 2 words"),
        ("-0.3\tfalls </s>", "-0.3\tfalls rain rain", "line 16: .* 2 words"),
        ("-0.3\tfalls </s>", "-0.3\tfalls snow", "line 16: 'snow' is not among the 1-grams"),
        ("-0.3\tfalls </s>", "-0.3\tfalls rain", "lists 'falls rain' twice"),
        ("\\o/", "rain", "lists 'rain' twice"),
        ("\\3-grams:", "\\4-grams:", "line 19: expected '.3-grams:'"),
        ("\\end\\", "", "cut short"),
        ("-0.1\t<s> rain falls\n\n\\end\\\n", "", "line 20: the file is cut short"),
        ("\\data\\", "data", "neither a model folder nor an ARPA file"),
        ("</s>", "stop", "no 1-gram </s>"),
        ("rain", "r\udce9in", "not UTF-8"),
        pytest.param("\\o/", "o" * (3 << 20), "line 12: the line is longer than", id="long"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(old, new, message, tmp_path):
    with pytest.raises(NextwordError, match=message):
        read(tmp_path, SAMPLE.replace(old, new).encode(errors="surrogateescape"))


def test_numbers_are_read_as_python_reads_them():
    good = ["0", "-0.0", "-.5", "-5.", "+1.25", "-1e-05", "-2.5E+1", "-0.12345678901234567890123"]
    bad = ["-", ".", "1e", "1.2.3", "nan", "inf", "-inx", "1x", "--1"]
    lines = parse_lines("".join(f"{text} word\n" for text in good + bad).encode(), 1)
    expected = [*map(float, good), *[math.nan] * len(bad)]
    np.testing.assert_allclose(lines.log10_probabilities, expected, rtol=1e-7)


@pytest.mark.parametrize("name", ["model.arpa", "model.arpa.gz"])
@pytest.mark.parametrize("settings", [{"order": 1}, {"order": 5, "prune": (0, 0, 1)}])
def test_a_model_survives_writing_and_reading(settings, name, tmp_path, monkeypatch):
    monkeypatch.setattr(arpa_writer, "_LINES_AT_ONCE", 50)
    monkeypatch.setattr(arpa_reader, "_BLOCK_BYTES", 700)
    monkeypatch.setattr(arpa_reader, "_LONGEST_PREAMBLE", 100)
    lines = [*zipf_lines(0, 200, 80), f"naïve {'long' * 30} 語 -1.5 \\end\\"]
    model, runtime = model_of(lines, ["never"], **settings), Runtime(threads=2)
    write_arpa(model, path := tmp_path / name, runtime)
    check_scores(model, arpa_entries(path), lines)
    again = read_arpa(path, runtime)
    assert again.vocabulary.lines == model.vocabulary.lines
    check_scores(again, arpa_entries(path), lines)


def test_every_bit_of_every_number_survives_an_export(tmp_path):
    edges = np.float32(2.0) ** np.arange(-120, 10, dtype=np.float32)
    sizes = 10 ** np.random.default_rng(0).uniform(-12, 2.9, 20_000)
    near = [np.nextafter(edges, np.float32(to)) for to in (0, 1e9)]
    values = -np.concatenate([[0, 3.1e-07, 99], edges, *near, sizes], dtype=np.float32)
    rows = (f"{value!r} w{i} {-value!r}" for i, value in enumerate(values.tolist()))
    header = ["\\data\\", f"ngram 1={len(values) + 1}", "ngram 2=1", "\\1-grams:", "-1 </s>"]
    text = "\n".join([*header, *rows, "\\2-grams:", "-1 w0 w1", "\\end\\"])
    write_arpa(read(tmp_path, text.encode()), tmp_path / "out.arpa", ONE_THREAD)
    entries = arpa_entries(tmp_path / "out.arpa")
    written = np.array([entries[f"w{i}",] for i in range(len(values))], np.float32)
    assert (written == np.column_stack([values, -values])).all()


def test_ngrams_may_be_shuffled_and_have_lost_their_contexts(tmp_path):
    lines, rng = zipf_lines(1, 150, 30), random.Random(0)
    write_arpa(model_of(lines, order=5), path := tmp_path / "model.arpa", ONE_THREAD)
    entries = {g: v for g, v in arpa_entries(path).items() if len(g) == 1 or rng.random() < 0.6}
    orders = [[g for g in rng.sample(list(entries), len(entries)) if len(g) == n] for n in range(6)]
    text = ["\\data\\", *(f"ngram {n}={len(orders[n])}" for n in range(1, 6))]
    for n in range(1, 6):
        text += [
            f"\\{n}-grams:",
            *(f"{entries[g][0]} {' '.join(g)} {entries[g][1]}" for g in orders[n]),
        ]
    check_scores(read(tmp_path, "\n".join([*text, "\\end\\"]).encode()), entries, lines)


def test_a_vocabulary_of_the_same_words_gives_the_ids(tmp_path):
    (path := tmp_path / "model.arpa").write_text(SAMPLE)
    same, other = Vocabulary.of(["\\o/", "falls", "rain"]), Vocabulary.of(["rain", "snow", "falls"])
    assert read_arpa(path, ONE_THREAD, other).vocabulary.words[2:] == ["rain", "falls", "\\o/"]
    model = read_arpa(path, ONE_THREAD, same)
    assert model.vocabulary is same
    check_scores(model, arpa_entries(path), LINES)


def test_other_tools_files_score_as_they_say(public_data):
    paths = sorted((public_data / "arpa").iterdir())
    assert paths
    for path in paths:
        entries = arpa_entries(path)
        lines = [" ".join(w for w in ngram if w not in ("<s>", "</s>")) for ngram in entries]
        check_scores(read_arpa(path, ONE_THREAD), entries, lines)
