"""An ARPA file as a model folder."""

from pathlib import Path

from nextword.base.vocabulary import Vocabulary
from nextword.store.results import Result, building, open_result
from nextword.store.runtime import Runtime

# The most that the model just read may hold in memory.
_BYTES_AN_NGRAM = 16


def store_arpa(
    path: Path, out: Path, runtime: Runtime, vocabulary: Vocabulary | None = None
) -> Result:
    """The model scores as the file does, with the ids of `vocabulary` if it has its words."""
    from nextword.ngram.arpa.reader import read_arpa
    from nextword.ngram.editing.origin import save_imported
    from nextword.ngram.editing.unpacked import has_every_suffix
    from nextword.ngram.scratch import Scratch

    with building(out, "model", "ngram", {}, [path]) as draft:
        model = read_arpa(path, runtime, vocabulary, draft.path.parent)
        scratch = Scratch(draft.path.parent, runtime)
        scratch.reserve(_BYTES_AN_NGRAM * sum(model.sizes), len(model.vocabulary))
        # Few files lack any, and to look is much quicker than to add them.
        if not has_every_suffix(model, scratch):
            del model
            model = read_arpa(path, runtime, vocabulary, draft.path.parent, suffixes=True)
        save_imported(model, draft)
    return open_result(out)
