"""A model that was made elsewhere becomes one of the project's results."""

import shutil
from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.store.checksums import CHECKSUMS
from nextword.store.results import building, open_result
from nextword.store.runtime import Runtime
from nextword.verbs.kinds import find_kind
from nextword.verbs.stored_arpa import store_arpa


def import_model(source: Path, data: str, out: Path, runtime: Runtime) -> None:
    """`source` is an ARPA file or a model's folder. `data` is `corpus` or `graph`."""
    model = open_result(source, "model") if source.is_dir() else None
    if (own := find_kind(model.kind).data if model else "corpus") != data:
        raise NextwordError(
            f"'{source}' is a model of a {own}: give its entry `{own}: NAME`, to be scored on."
        )
    if model is None:
        store_arpa(source, out, runtime)
        return
    with building(out, "model", model.kind, model.settings, [source]) as draft:
        draft.details = dict(model.details)
        for name in model.files.keys() - {CHECKSUMS}:
            (draft.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, draft.path / name)
