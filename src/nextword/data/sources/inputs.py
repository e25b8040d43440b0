"""The files behind a user's inputs: folders are walked and archives unpacked."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from mimetypes import guess_type
from pathlib import Path
from tempfile import mkdtemp

from nextword.base.errors import NextwordError
from nextword.data.sources.archives import unpack
from nextword.data.sources.documents import SPLITS, Passage, TextOptions
from nextword.data.sources.formats import ARCHIVE, Format, open_input
from nextword.data.sources.readers import UnreadableError
from nextword.data.sources.source_file import visible_files
from nextword.store.results import DESCRIPTION

logger = logging.getLogger(__name__)

_SPLIT_NAMES = {"train": "train", "valid": "valid(ation)?|val|dev", "test": "test"}
_NOTICE = re.compile(r"readme|licen[cs]e", re.IGNORECASE)
_BESIDE_DUMPS = re.compile(r"multistream-index|(md5|sha1)sums")
_MEDIA = re.compile(r"image/|audio/|video/|font/")
# What operating systems and editors leave in folders, and the parts of a saved web page.
_CLUTTER = re.compile(
    r"(?:eh)?thumbs\w*\.db(?::encryptable)?|desktop\.ini|icon\r|~\$.*|.*~|.*:zone\.identifier"
    r"|.*\.(?:lnk|url|webloc|tmp|pyc|css|js|js\.download)",
    re.IGNORECASE,
)
_CLUTTER_FOLDERS = frozenset(["__MACOSX", "$RECYCLE.BIN", "@eaDir", "System Volume Information"])
_UNREAD_SUFFIXES = (".pdf", ".doc", ".rtf", ".odt", ".epub", ".ppt", ".pptx", ".xls", ".ods")
_MOST_NAMED = 5


@dataclass(frozen=True)
class InputFile:
    """A file that is open until the next one is asked for."""

    path: Path
    format: Format
    passages: Iterator[Passage]
    split: str


def open_files(root: Path, given: str, scratch: Path, options: TextOptions) -> Iterator[InputFile]:
    """Each file of one input in turn. It is for the split `given`, unless it is a benchmark."""

    def opened(path: Path, split: str) -> Iterator[InputFile]:
        with open_input(path, options) as (found, passages):
            if found is not ARCHIVE:
                first = list(islice(passages, 1))  # a format that we do not read is refused here
                yield InputFile(path, found, chain(first, passages), split)
                return
        if path != root:
            raise UnreadableError(path, "an archive", "unpack it, or name it by itself.")
        folder = Path(mkdtemp(dir=scratch), path.name)
        if not unpack(path, folder):
            raise NextwordError(f"'{path}' holds no text files.")
        yield from open_files(folder, split, scratch, options)

    listed = _listed(root, given)
    refusals = []
    for path, split in listed:
        try:
            yield from opened(path, split)
        except UnreadableError as error:
            refusals.append(error)
            if len(refusals) == len(listed):
                raise refusals[0] from None
    _say_left_out("what cannot be read", [f"'{e.path}' ({e.what})" for e in refusals])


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
        files = [file for file in files if not results or results.isdisjoint(file.parents)]
        others = {file for file in files if _is_clutter(file.parts[len(path.parts) :])}
    else:
        files, others = [path], set()
    others.update(file for file in files if _BESIDE_DUMPS.search(file.name))
    _say_left_out("what is not text", [f"'{file}'" for file in sorted(others)])
    files = [file for file in files if file not in others]
    unread = [file for file in files if file.suffix.lower() in _UNREAD_SUFFIXES]
    if len(unread) == len(files):
        return files  # to be refused by the name of their format
    _say_left_out("what cannot be read", [f"'{file}'" for file in unread])
    return [file for file in files if file.suffix.lower() not in _UNREAD_SUFFIXES]


def _is_clutter(parts: Sequence[str]) -> bool:
    known = _MEDIA.match(guess_type(f"./{parts[-1]}")[0] or "") or _CLUTTER.fullmatch(parts[-1])
    return bool(known) or not _CLUTTER_FOLDERS.isdisjoint(parts)


def _say_left_out(what: str, names: Sequence[str]) -> None:
    if names:
        logger.warning(
            "Left out %s: %s (%d in all).", what, ", ".join(names[:_MOST_NAMED]), len(names)
        )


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
