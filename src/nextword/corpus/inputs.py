"""The files behind a user's inputs: folders are walked, archives unpacked and dumps extracted."""

import logging
import mimetypes
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from tempfile import mkdtemp

from nextword.sources.archives import is_archive, unpack
from nextword.sources.part import visible_files
from nextword.store.errors import NextwordError
from nextword.store.results import DESCRIPTION
from nextword.store.runtime import Runtime
from nextword.wiki.dump import is_dump

logger = logging.getLogger(__name__)

_SPLIT_NAMES = {"train": "train", "valid": "valid(ation)?|val|dev", "test": "test"}
_NOTICE = re.compile(r"readme|licen[cs]e", re.IGNORECASE)
_NOT_TEXT = re.compile(r"image/|audio/|video/|font/|application/(pdf|msword|vnd\.|rtf|epub)")


def find_files(path: Path, scratch: Path) -> list[tuple[Path, str]]:
    """The files of one input, each with its split: training, unless a benchmark names another."""
    folder = path
    if is_archive(path):
        folder = Path(mkdtemp(dir=scratch)) / path.name
        unpack(path, folder)
    elif not path.is_dir():
        return [(path, "train")]
    files = _text_files(folder) if folder.exists() else []
    if not files:
        raise NextwordError(f"'{path}' holds no text files.")
    splits = {f: _split_of(f.relative_to(folder)) for f in files if not _NOTICE.match(f.name)}
    named = set(splits.values())
    if None not in named and "train" in named and len(named) > 1:
        return [(file, split) for file, split in splits.items() if split]
    return [(file, "train") for file in files]


def extract_dumps(
    files: Sequence[Path], scratch: Path, language: str | None, runtime: Runtime
) -> Iterator[Path]:
    """`files`, with each run of dumps replaced by one file of their articles."""
    for dumps, run in groupby(files, lambda file: file.is_file() and is_dump(file)):
        if dumps:
            from nextword.wiki.extract import Settings, extract

            articles = Path(mkdtemp(dir=scratch)) / "articles.jsonl"
            extract(list(run), articles, Settings(language=language), runtime)
            yield articles
        else:
            yield from run


def _text_files(folder: Path) -> list[Path]:
    """Leave out pictures and the like, and our own results, such as this corpus's last build."""
    files = visible_files(folder)
    results = {file.parent for file in files if file.name == DESCRIPTION}
    files = [file for file in files if results.isdisjoint(file.parents)]
    others = {file for file in files if _NOT_TEXT.match(mimetypes.guess_type(file)[0] or "")}
    if others:
        logger.warning(
            "Left out %d files that are not text, such as '%s'.", len(others), min(others)
        )
    return [file for file in files if file not in others]


def _split_of(name: Path) -> str | None:
    """The split that a name such as `wiki.valid.tokens` or `test/a.txt` stands for."""
    for piece in reversed(re.split(r"[^a-z]+", name.as_posix().lower())):
        for split, pattern in _SPLIT_NAMES.items():
            if re.fullmatch(pattern, piece):
                return split
    return None
