"""The `exports:` of `params.yaml`: files for other tools, each named with its model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nextword.base.errors import NextwordError
from nextword.data.sources.files import plain_name
from nextword.pipeline.plan.definitions import IMPORTED, Definition
from nextword.pipeline.plan.values import check_name, references
from nextword.verbs.kinds import KINDS

_ARPA, _VECTORS = (".arpa", ".lm"), (".vec", ".txt", ".bin")


def read_exports(values: Mapping[str, Any], models: Mapping[str, Definition]) -> dict[str, str]:
    """What cannot be written is refused now, and not once its model has been trained."""
    exports = {}
    for file, value in values.items():
        where, suffix = f"exports.{file}", Path(plain_name(Path(file))).suffix
        check_name(file, where, "file")
        if suffix not in _ARPA + _VECTORS:
            raise NextwordError(f"'{where}' names no format: end it in .arpa, .vec (text) or .bin.")
        if len(named := references(value, models, where)) != 1:
            raise NextwordError(f"'{where}' takes the name of one model.")
        name, entry = named[0], models[named[0]]
        if entry.data == "graph":
            raise NextwordError(f"'{where}' cannot use '{name}', a model of a graph.")
        is_ngram = entry.kind in KINDS and KINDS[entry.kind].ngram
        if suffix in _ARPA and not is_ngram and entry.kind != IMPORTED:
            raise NextwordError(
                f"'{where}': only an n-gram model has an ARPA form. "
                f"Make one of '{name}' with `{{kind: distill, from: {name}}}`."
            )
        if suffix in _VECTORS and is_ngram:
            raise NextwordError(f"'{where}': '{name}' has no word vectors, so end it in .arpa.")
        exports[file] = name
    return exports
