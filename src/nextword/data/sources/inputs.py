"""The files behind a user's inputs: folders are walked, archives unpacked and dumps extracted."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from mimetypes import guess_type
from pathlib import Path
from tempfile import mkdtemp

from nextword.base.errors import NextwordError
from nextword.data.corpus.stored import SPLITS
from nextword.data.sources.archives import is_archive, unpack
from nextword.data.sources.source_file import visible_files
from nextword.data.wiki.dump import is_dump
from nextword.store.results import DESCRIPTION
from nextword.store.runtime import Runtime

logger = logging.getLogger(__name__)

_SPLIT_NAMES = {"train": "train", "valid": "valid(ation)?|val|dev", "test": "test"}
_NOTICE = re.compile(r"readme|licen[cs]e", re.IGNORECASE)
_BESIDE_DUMPS = re.compile(r"multistream-index|(md5|sha1)sums")
_NOT_TEXT = re.compile(r"image/|audio/|video/|font/|application/(pdf|msword|vnd\.|rtf|epub)")


def find_files(
    inputs: Sequence[Path], valid: Sequence[Path], test: Sequence[Path], scratch: Path
) -> dict[str, list[Path]]:
    """The files of each split. An input is for training, unless it is a benchmark's folder."""
    found: dict[str, list[Path]] = {split: [] for split in SPLITS}
    for given, paths in zip(SPLITS, (inputs, valid, test), strict=True):
        for path in paths:
            root = path
            if is_archive(path):
                root = Path(mkdtemp(dir=scratch)) / path.name
                root.mkdir()
                unpack(path, root)
            files = text_files(root)
            if not files and root.is_dir():
                raise NextwordError(f"'{path}' holds no text files.")
            named = _named_splits(files, root) if given == "train" else None
            for file, split in (named or dict.fromkeys(files, given)).items():
                found[split].append(file)
    return found


def extract_dumps(
    files: Sequence[Path], scratch: Path, language: str | None, runtime: Runtime
) -> Iterator[Path]:
    """`files`, with each run of dumps replaced by one file of their articles."""
    for dumps, run in groupby(files, lambda file: file.is_file() and is_dump(file)):
        if dumps:
            from nextword.data.wiki.extract import Settings, extract

            articles = Path(mkdtemp(dir=scratch)) / "articles.jsonl"
            extract(list(run), articles, Settings(language=language), runtime)
            yield articles
        else:
            yield from run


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
