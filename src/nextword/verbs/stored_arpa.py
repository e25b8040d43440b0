"""An ARPA file as a model folder."""

from pathlib import Path

from nextword.base.vocabulary import Vocabulary
from nextword.store.results import Result, building, open_result
from nextword.store.runtime import Runtime


def store_arpa(
    path: Path, out: Path, runtime: Runtime, vocabulary: Vocabulary | None = None
) -> Result:
    """The model scores as the file does, with the ids of `vocabulary` if it has its words."""
    from nextword.ngram.arpa.reader import read_arpa
    from nextword.ngram.editing.origin import save_imported

    with building(out, "model", "ngram", {}, [path]) as draft:
        model = read_arpa(path, runtime, vocabulary, draft.path.parent, suffixes=True)
        save_imported(model, draft)
    return open_result(out)
