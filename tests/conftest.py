"""Fixtures for every package. Data is made up here, so tests need no download."""

import gc
import os
from pathlib import Path

# Tests run side by side, and OpenMP's threads would spin while they wait for a core.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.update(DVC_NO_ANALYTICS="1", MLFLOW_DISABLE_TELEMETRY="true")

import pytest
from hypothesis import HealthCheck, settings

from nextword.cli.main import main
from tests.corpora import story, write_corpus

# As in the program: searching the libraries' million objects for cycles takes long.
gc.set_threshold(200_000)

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    if "NEXTWORD_DATA" not in os.environ:
        pytest.skip("NEXTWORD_DATA is not set")
    return Path(os.environ["NEXTWORD_DATA"])


@pytest.fixture(scope="session")
def gensim():
    """Its models, which do not load on Python 3.14."""
    return pytest.importorskip("gensim.models", exc_type=(ImportError, RuntimeError))


@pytest.fixture(scope="session")
def tiny_corpus(tmp_path_factory):
    """The folder of a corpus of about 8,000 training tokens and 50 words."""
    splits = story(0, documents=40), story(1, documents=5), story(2, documents=5)
    return write_corpus(tmp_path_factory.mktemp("tiny") / "corpus", *splits)


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process. Gives its output, or its message with `fails`."""

    def run(*arguments, fails=False):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        captured = capsys.readouterr()
        assert bool(status) == fails, captured.err
        return captured.err if fails else captured.out

    return run
