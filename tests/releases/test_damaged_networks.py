"""The first release stored no checksums, so only the readers stand between damage and a kernel."""

import tarfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from jinja2 import Template

import nextword
from nextword.base.tokens import Tokens
from nextword.store.results import open_result
from nextword.store.runtime import Runtime
from nextword.verbs.load import WordModel

NETWORKS = [
    "hlbl",
    "hlbl-joined",
    "nplm",
    "nplm-tree",
    "lbl",
    "serial",
    "mix",
    "mix-cache",
    "mlp",
    "bilinear",
    "skipgram",
]
READ = "tree.npy", "counts.npy", "gate.npy", "vectors.npy", "weights.safetensors", "nextword.json"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@contextmanager
def overwritten(path, at, new):
    old = path.read_bytes()
    at %= len(old)
    path.write_bytes((old[:at] + new + old[at + len(new) :])[: len(old)])
    yield
    path.write_bytes(old)


@pytest.mark.parametrize("name", ["hlbl", "hlbl-joined", "nplm-tree", "huffman"])
@pytest.mark.parametrize("child", [10**9, -(10**9), 0, 1], ids=["node", "word", "root", "loop"])
def test_a_tree_that_leads_astray_is_refused(stored, name, child, tmp_path):
    with (
        overwritten(stored / name / "tree.npy", -4, np.int32(child).tobytes()),
        pytest.raises(nextword.NextwordError, match=rf"{name}' is damaged: tree\.npy"),
    ):
        if name == "huffman":
            nextword.train("hlbl", stored / "corpus", tmp_path / "model", tree=stored / name)
        nextword.load(stored / name)


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("hlbl", "weights.safetensors"),
        ("nplm", "counts.npy"),
        ("mlp", "counts.npy"),
        ("mix-cache", "counts.npy"),
        ("mix-cache", "gate.npy"),
        ("skipgram", "vectors.npy"),
    ],
)
def test_what_cannot_be_a_count_or_a_weight_is_refused(stored, name, file):
    with (
        overwritten(stored / name / file, -8, b"\xff" * 8),
        pytest.raises(nextword.NextwordError, match=f"is damaged: {file}"),
    ):
        nextword.load(stored / name)


def test_a_token_beyond_the_vocabulary_is_not_looked_up(stored):
    model = WordModel.open(stored / "hlbl", Runtime(device="cpu")).model
    with pytest.raises(IndexError):
        model.log_probabilities(Tokens.document(np.array([2] * 31 + [10**9], np.int32)))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # a damaged weight may overflow
@pytest.mark.parametrize("name", NETWORKS)
def test_any_damage_ends_in_an_answer_or_a_clear_error(stored, name):
    random, refused = np.random.default_rng(0), 0
    word = nextword.load(stored / name).vocabulary[5]
    for path in (stored / name / file for file in READ if (stored / name / file).exists()):
        # Half of the damage falls on the header, where one digit or letter changes its meaning.
        for span in [120, path.stat().st_size] * 10:
            new = bytes([random.choice(list(b"0123456789fiu>\x00\x7f\xff"))])
            with overwritten(path, random.integers(span), new):
                try:
                    model = nextword.load(stored / name, threads=1)
                    if model.kind in ("window", "skipgram"):
                        model.similar(word)
                    else:
                        model.score(word), model.predict(word)
                except nextword.NextwordError:
                    refused += 1
    assert refused >= 10


def test_a_missing_detail_is_damage_unless_a_page_only_asks_for_it(stored):
    details = open_result(stored / "nplm").details
    assert Template("{{ details.tree is defined }}").render(details=details) == "False"
    with pytest.raises(nextword.NextwordError, match="lacks 'tree'"):
        details["tree"]
