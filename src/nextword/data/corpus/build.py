"""A corpus in one call."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from nextword.data.corpus.gather import gather, given_vocabulary
from nextword.data.corpus.settings import Settings
from nextword.data.corpus.shards import tokenize_part
from nextword.store.results import Result, building, open_result
from nextword.store.runtime import Runtime


def build_corpus(
    inputs: Sequence[Path],
    out: Path,
    settings: Settings,
    runtime: Runtime,
    valid: Sequence[Path] = (),
    test: Sequence[Path] = (),
    vocab: Path | None = None,
) -> Result:
    """Build the corpus `out`. A split that is not given is taken from `inputs`."""
    vocabulary = given_vocabulary(vocab, settings)
    sources = [*inputs, *valid, *test, *([vocab] if vocab else [])]
    with (
        building(out, "corpus", "corpus", {}, sources) as draft,
        TemporaryDirectory(dir=draft.path) as scratch,
    ):
        part = tokenize_part(inputs, Path(scratch) / "part", settings, runtime, valid, test, vocab)
        gather([part], draft, settings, runtime, vocabulary)
    return open_result(out)
