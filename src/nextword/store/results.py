"""Result folders: a JSON description beside arrays that can be memory-mapped."""

import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.vocabulary import Vocabulary
from nextword.store.checksums import CHECKSUMS, changed, checksum, listing
from nextword.store.held import HeldFile
from nextword.store.replace import refuse_inputs, replacing_folder

FORMAT = 1
DESCRIPTION = "nextword.json"
VOCABULARY = "vocabulary.txt"
# The other two files of an open vocabulary.
SENTENCEPIECE, LEXICON = "sentencepiece.model", "lexicon.txt"
# The pipeline adds a receipt, named by its fingerprint, to a finished result.
RECEIPT = re.compile(r"[0-9a-f]{12}\.json")
# Opening checks so many bytes against their checksums, in about a twentieth of a second.
CHECKED_ON_OPENING = 128 << 20
_MAKERS = {"corpus": "corpus", "graph": "graph", "tree": "tree", "model": "train"}
# File managers leave these in any folder that they show.
_LITTER = {".DS_Store", "Thumbs.db"}


@dataclass(frozen=True)
class Result:
    """A finished corpus, tree, graph or model. `details` holds what its kind chose to record.

    It reads the files that it `held` on opening, whatever has become of `path` since.
    """

    path: Path
    type: str
    kind: str
    settings: dict[str, Any]
    details: dict[str, Any]
    files: dict[str, int]
    held: Mapping[str, HeldFile] = field(default_factory=dict, repr=False, compare=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process opens the folder for itself."""
        return open_result, (self.path,)

    def read(self, name: str) -> bytes:
        return bytes(self.held[name].view())

    def array(self, name: str) -> NDArray[Any]:
        """A read-only map of `name`.npy."""
        view = self.held[f"{name}.npy"].view()
        header = io.BytesIO(view) if isinstance(view, bytes) else view
        try:
            np.lib.format.read_magic(header)
            shape, fortran, dtype = np.lib.format.read_array_header_1_0(header)
            flat = np.frombuffer(view, dtype, math.prod(shape), header.tell())
        except (ValueError, TypeError, SyntaxError, TokenError):  # the header is Python source
            raise damaged(self.path, f"{name}.npy cannot be read") from None
        return flat.reshape(shape, order="F" if fortran else "C")

    def json(self, name: str) -> Any:
        return json.loads(self.read(f"{name}.json"))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        others = (SENTENCEPIECE, LEXICON) if SENTENCEPIECE in self.files else ()
        vocabulary = Vocabulary(*map(self.read, (VOCABULARY, *others)))
        if vocabulary.digest != self.details["vocabulary"]:
            raise damaged(self.path, f"{VOCABULARY} has been changed")
        return vocabulary

    @property
    def submodels(self) -> list["Result"]:
        """The models that this one is built on."""
        return [self.inner(f"part-{i}") for i in range(self.details.get("parts", 0))]

    def inner(self, folder: str) -> "Result":
        """The result in a folder of this one."""
        within = (name for name in self.held if name.startswith(f"{folder}/"))
        held = {name.removeprefix(f"{folder}/"): self.held[name] for name in within}
        result = _parse(self.path / folder, self.read(f"{folder}/{DESCRIPTION}"))
        return replace(result, held=held)

    @property
    def is_in_place(self) -> bool:
        """Whether `path` still holds this very result."""
        paths = {name: self.path / name for name in self.held.keys() & {DESCRIPTION, CHECKSUMS}}
        return all(p.is_file() and p.read_bytes() == self.read(name) for name, p in paths.items())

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
        if vocabulary.is_open:
            (self.path / SENTENCEPIECE).write_bytes(vocabulary.sentencepiece)
            (self.path / LEXICON).write_bytes(vocabulary.lexicon)
        self.details["vocabulary"] = vocabulary.digest

    def so_far(self, type: str, kind: str) -> Result:
        """What has been written, to read before it is finished."""
        held = {name: HeldFile(self.path / name) for name in _file_names(self.path)}
        files = {name: file.size for name, file in held.items()}
        return Result(self.path, type, kind, self.settings, self.details, files, held)

    def next_submodel(self) -> Path:
        """The place of one more model that this one is built on."""
        self.details["parts"] = self.details.get("parts", 0) + 1
        return self.path / f"part-{self.details['parts'] - 1}"

    def add_submodel(self, model: Result) -> None:
        """Copy `model` in, so that this folder works anywhere."""
        copy = self.next_submodel()
        for name in [DESCRIPTION, *model.files]:
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            with (copy / name).open("wb") as file:
                file.writelines(model.held[name].chunks())


def write_json(path: Path, value: Any) -> None:
    text = json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False)
    path.write_text(text + "\n", encoding="utf-8")


def is_result(path: Path) -> bool:
    return (path / DESCRIPTION).is_file()


def open_result(path: Path, *types: str, checked: float = CHECKED_ON_OPENING) -> Result:
    """Open a result of one of `types`, or of any type if none is named.

    Its smallest files, up to `checked` bytes in all, are compared with their checksums.
    """
    folder = _identity(path)
    result, held = describe(path, *types), {}
    for name in [DESCRIPTION, *result.files]:
        with suppress(FileNotFoundError, IsADirectoryError, NotADirectoryError):
            held[name] = HeldFile(path / name)
    if _identity(path) != folder:  # it was built again meanwhile
        return open_result(path, *types, checked=checked)
    for name, size in result.files.items():
        if name not in held or held[name].size != size:
            raise damaged(path, f"{name} is missing or has been changed")
    # The first release stored no checksums.
    if CHECKSUMS in held and (name := next(changed(held, checked), "")):
        raise damaged(path, f"{name} does not match its checksum in {CHECKSUMS}")
    return replace(result, held=held)


def describe(path: Path, *types: str) -> Result:
    """What a result says of itself. Its files are neither checked nor opened."""
    wanted = " or ".join(types) or "result"
    if not path.exists():
        raise NextwordError(f"There is no {wanted} at '{path}'.")
    if not is_result(path):
        makers = " or ".join(f"`nextword {_MAKERS[type]}`" for type in types if type in _MAKERS)
        advice = f" Make one with {makers}." if makers else ""
        raise NextwordError(
            f"'{path}' is not a nextword {wanted}: it holds no {DESCRIPTION}.{advice}"
        )
    result = _parse(path, (path / DESCRIPTION).read_bytes())
    if types and result.type not in types:
        raise NextwordError(f"'{path}' is a {result.type}, where a {wanted} is needed.")
    return result


@contextmanager
def building(
    out: Path, type: str, kind: str, settings: Mapping[str, Any], inputs: Iterable[Path] = ()
) -> Iterator[Draft]:
    """A draft that replaces `out` if the block ends well."""
    refuse_inputs(out, inputs)
    _refuse_foreign(out)
    if is_result(out) and (held := describe(out).type) != type:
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
        }
        _seal(scratch, description)
        _refuse_foreign(out)  # again, for a file saved there during a long build


def _identity(folder: Path) -> int | None:
    return folder.stat().st_ino if folder.exists() else None


def _seal(folder: Path, description: dict[str, Any]) -> None:
    """Write the description, which gives the size of every other file, and then the checksums."""
    names = _file_names(folder)
    sums = {name: checksum(HeldFile(folder / name)) for name in names} | {DESCRIPTION: 0}
    sizes = {name: (folder / name).stat().st_size for name in names}
    sizes[CHECKSUMS] = len(listing(sums))  # which does not depend on their values
    write_json(folder / DESCRIPTION, description | {"files": sizes})
    sums[DESCRIPTION] = checksum(HeldFile(folder / DESCRIPTION))
    (folder / CHECKSUMS).write_bytes(listing(sums))


class _Unrecorded(NextwordError, LookupError):
    """A lookup's error too, since that is how a template asks whether a key is there."""


class _Recorded(dict[str, Any]):
    """A part of the description at `path`. Readers look up only what was written."""

    path: Path

    def __missing__(self, key: str) -> Any:
        raise _Unrecorded(*damaged(self.path, f"{DESCRIPTION} lacks '{key}'").args)


def _parse(path: Path, content: bytes) -> Result:
    try:
        description = json.loads(content)
        if (version := description.pop("format")) > FORMAT:
            raise NextwordError(
                f"'{path}' has format {version}, and this nextword reads up to {FORMAT}: "
                "upgrade nextword."
            )
        for part in ("settings", "details"):
            description[part] = _Recorded(description[part])
            description[part].path = path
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
    ours = {DESCRIPTION, *describe(out).files} if is_result(out) else set()
    for path in out.rglob("*"):
        name = path.relative_to(out).as_posix()
        known = name in ours or path.name in _LITTER or (ours and RECEIPT.fullmatch(name))
        if not known and not (ours and path.is_dir()):
            raise NextwordError(
                f"The output '{out}' holds '{name}', which nextword did not write: "
                "move that, or name another folder."
            )
