"""The files behind a user's inputs: folders are walked and archives unpacked."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from mimetypes import guess_type
from pathlib import Path
from tempfile import mkdtemp

from nextword.base.errors import NextwordError
from nextword.data.sources.archives import unpack
from nextword.data.sources.documents import SPLITS, Passage
from nextword.data.sources.formats import ARCHIVE, Format, open_input
from nextword.data.sources.source_file import visible_files
from nextword.store.results import DESCRIPTION

logger = logging.getLogger(__name__)

_SPLIT_NAMES = {"train": "train", "valid": "valid(ation)?|val|dev", "test": "test"}
_NOTICE = re.compile(r"readme|licen[cs]e", re.IGNORECASE)
_BESIDE_DUMPS = re.compile(r"multistream-index|(md5|sha1)sums")
_NOT_TEXT = re.compile(r"image/|audio/|video/|font/|application/(pdf|msword|vnd\.|rtf|epub)")


@dataclass(frozen=True)
class InputFile:
    """A file that is open until the next one is asked for."""

    path: Path
    format: Format
    passages: Iterator[Passage]
    split: str


def open_inputs(
    inputs: Sequence[Path],
    valid: Sequence[Path],
    test: Sequence[Path],
    scratch: Path,
    tokenized: bool,
    threads: int,
) -> Iterator[InputFile]:
    """Each file in turn. An input is for training, unless it is a benchmark's folder."""

    def files_under(root: Path, given: str) -> Iterator[InputFile]:
        for path, split in _listed(root, given):
            with open_input(path, tokenized, threads) as (found, passages):
                if found is not ARCHIVE:
                    yield InputFile(path, found, passages, split)
                    continue
            if path != root:
                raise NextwordError(f"'{path}' is an archive: unpack it, or name it by itself.")
            folder = Path(mkdtemp(dir=scratch), path.name)
            if not unpack(path, folder):
                raise NextwordError(f"'{path}' holds no text files.")
            yield from files_under(folder, given)

    for given, paths in zip(SPLITS, (inputs, valid, test), strict=True):
        for path in paths:
            yield from files_under(path, given)


def _listed(root: Path, given: str) -> list[tuple[Path, str]]:
    """The files of `root`, each with its split. Those for training come first."""
    files = text_files(root)
    if not files and root.is_dir():
        raise NextwordError(f"'{root}' holds no text files.")
    splits = (given == "train" and _named_splits(files, root)) or dict.fromkeys(files, given)
    return sorted(splits.items(), key=lambda item: SPLITS.index(item[1]))


def text_files(path: Path) -> list[Path]:
    """Leave out pictures, a dump's index, and our own results, such as this corpus's last build."""
    if path.is_dir():
        files = visible_files(path)
        results = {file.parent for file in files if file.name == DESCRIPTION}
        files = [file for file in files if results.isdisjoint(file.parents)]
        others = {file for file in files if _NOT_TEXT.match(guess_type(file)[0] or "")}
    else:
        files, others = [path], set()
    others.update(file for file in files if _BESIDE_DUMPS.search(file.name))
    if others:
        logger.warning("Left out what is not text: '%s' (%d in all).", min(others), len(others))
    return [file for file in files if file not in others]


def _named_splits(files: Sequence[Path], root: Path) -> dict[Path, str] | None:
    """The split of each file, if all but the notices name one, and not all the same one."""
    named = {}
    for file in files:
        if split := _split_of(file.relative_to(root)):
            named[file] = split
        elif not _NOTICE.match(file.name):
            return None
    return named if {"train"} < set(named.values()) else None


def _split_of(name: Path) -> str | None:
    """The split that a name such as `wiki.valid.tokens` or `test/a.txt` stands for."""
    for piece in reversed(re.split(r"[^a-z]+", name.as_posix().lower())):
        for split, pattern in _SPLIT_NAMES.items():
            if re.fullmatch(pattern, piece):
                return split
    return None
