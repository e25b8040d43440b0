"""Result folders: a JSON description beside arrays that can be memory-mapped."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.vocabulary import Vocabulary
from nextword.store.replace import refuse_inputs, replacing_folder

FORMAT = 1
DESCRIPTION = "nextword.json"
VOCABULARY = "vocabulary.txt"
# The pipeline adds a receipt, named by its fingerprint, to a finished result.
RECEIPT = re.compile(r"[0-9a-f]{12}\.json")
_MAKERS = {"corpus": "corpus", "graph": "graph", "tree": "tree", "model": "train"}
# File managers leave these in any folder that they show.
_LITTER = {".DS_Store", "Thumbs.db"}


@dataclass(frozen=True)
class Result:
    """A finished corpus, tree, graph or model. `details` holds what its kind chose to record."""

    path: Path
    type: str
    kind: str
    settings: dict[str, Any]
    details: dict[str, Any]
    files: dict[str, int]

    def array(self, name: str) -> NDArray[Any]:
        """A read-only map of `name`.npy."""
        return np.asarray(np.load(self.path / f"{name}.npy", mmap_mode="r"))

    def json(self, name: str) -> Any:
        return json.loads((self.path / f"{name}.json").read_bytes())

    @cached_property
    def vocabulary(self) -> Vocabulary:
        vocabulary = Vocabulary((self.path / VOCABULARY).read_bytes())
        if vocabulary.digest != self.details["vocabulary"]:
            raise damaged(self.path, f"{VOCABULARY} has been changed")
        return vocabulary

    @property
    def submodels(self) -> list["Result"]:
        """The models that this one is built on."""
        return [open_result(self.path / f"part-{i}") for i in range(self.details.get("parts", 0))]

    @property
    def size(self) -> int:
        """Bytes on disk."""
        return sum(self.files.values())


@dataclass
class Draft:
    """A result that is being written. Every file left in `path` becomes part of it."""

    path: Path
    settings: dict[str, Any]
    details: dict[str, Any] = field(default_factory=dict)

    def save_array(self, name: str, array: NDArray[Any]) -> None:
        np.save(self.path / f"{name}.npy", np.ascontiguousarray(array), allow_pickle=False)

    def save_json(self, name: str, value: Any) -> None:
        write_json(self.path / f"{name}.json", value)

    def save_vocabulary(self, vocabulary: Vocabulary) -> None:
        (self.path / VOCABULARY).write_bytes(vocabulary.lines)
        self.details["vocabulary"] = vocabulary.digest

    def next_submodel(self) -> Path:
        """The place of one more model that this one is built on."""
        self.details["parts"] = self.details.get("parts", 0) + 1
        return self.path / f"part-{self.details['parts'] - 1}"

    def add_submodel(self, model: Result) -> None:
        """Copy `model` in, so that this folder works anywhere."""
        copy = self.next_submodel()
        for name in [DESCRIPTION, *model.files]:
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(model.path / name, copy / name)


def write_json(path: Path, value: Any) -> None:
    text = json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False)
    path.write_text(text + "\n", encoding="utf-8")


def is_result(path: Path) -> bool:
    return (path / DESCRIPTION).is_file()


def open_result(path: Path, *types: str) -> Result:
    """Open a result of one of `types`, or of any type if none is named."""
    wanted = " or ".join(types) or "result"
    if not path.exists():
        raise NextwordError(f"There is no {wanted} at '{path}'.")
    if not is_result(path):
        makers = " or ".join(f"`nextword {_MAKERS[type]}`" for type in types if type in _MAKERS)
        advice = f" Make one with {makers}." if makers else ""
        raise NextwordError(
            f"'{path}' is not a nextword {wanted}: it holds no {DESCRIPTION}.{advice}"
        )
    result = _describe(path)
    if types and result.type not in types:
        raise NextwordError(f"'{path}' is a {result.type}, where a {wanted} is needed.")
    for name, size in result.files.items():
        if not (path / name).is_file() or (path / name).stat().st_size != size:
            raise damaged(path, f"{name} is missing or has been changed")
    return result


@contextmanager
def building(
    out: Path, type: str, kind: str, settings: Mapping[str, Any], inputs: Iterable[Path] = ()
) -> Iterator[Draft]:
    """A draft that replaces `out` if the block ends well."""
    refuse_inputs(out, inputs)
    _refuse_foreign(out)
    if is_result(out) and (held := _describe(out).type) != type:
        raise NextwordError(f"The output '{out}' is a {held}: name another folder for the {type}.")
    with replacing_folder(out) as scratch:
        draft = Draft(scratch, dict(settings))
        yield draft
        description = {
            "format": FORMAT,
            "type": type,
            "kind": kind,
            "settings": draft.settings,
            "details": draft.details,
            "files": {name: (scratch / name).stat().st_size for name in _file_names(scratch)},
        }
        write_json(scratch / DESCRIPTION, description)
        _refuse_foreign(out)  # again, for a file saved there during a long build


def _describe(path: Path) -> Result:
    try:
        description = json.loads((path / DESCRIPTION).read_bytes())
        if (version := description.pop("format")) > FORMAT:
            raise NextwordError(
                f"'{path}' has format {version}, and this nextword reads up to {FORMAT}: "
                "upgrade nextword."
            )
        return Result(path, **description)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise damaged(path, f"{DESCRIPTION} cannot be read") from None


def damaged(path: Path, cause: str) -> NextwordError:
    return NextwordError(
        f"'{path}' is damaged: {cause}. Restore it (`dvc checkout`), or delete it and build again."
    )


def _file_names(folder: Path) -> list[str]:
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if not p.is_dir())


def _refuse_foreign(out: Path) -> None:
    """Stop unless everything in `out` was written by us."""
    if not out.exists():
        return
    if not out.is_dir():
        raise NextwordError(f"The output '{out}' is a file: name a folder.")
    ours = {DESCRIPTION, *_describe(out).files} if is_result(out) else set()
    for path in out.rglob("*"):
        name = path.relative_to(out).as_posix()
        known = name in ours or path.name in _LITTER or (ours and RECEIPT.fullmatch(name))
        if not known and not (ours and path.is_dir()):
            raise NextwordError(
                f"The output '{out}' holds '{name}', which nextword did not write: "
                "move that, or name another folder."
            )
