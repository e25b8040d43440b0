"""What each column of a recogniser's frames writes."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import regex

from nextword.base.errors import NextwordError
from nextword.data.sources.files import open_text
from nextword.data.text.unspaced import UNSPACED

GivenLabels = Path | Sequence[str] | Mapping[str, int]

# Names of the blank, from the surest to the loosest.
_BLANKS = ("<blank>", "<blk>", "<ctc_blank>", "[blank]", "<b>", "<pad>", "[pad]", "", "<eps>", "ε")
# These are the blank only at either end of the list, as in torchaudio and DeepSpeech.
_PLAIN_BLANKS = ("_", "-", "^")
_SPACES = ("<space>", "<sp>", "[space]")
# The first of these that the labels have parts words.
_BOUNDARIES = ("▁", "Ġ", "|", " ", "_")
_MARK = re.compile(r"<.+>|\[.+\]|⁇")
_UNSPACED = regex.compile(f"[{UNSPACED}]")


@dataclass(frozen=True)
class Labels:
    """The text of each column. A space parts words; the blank and other marks write nothing."""

    texts: tuple[str, ...]
    blank: int
    # Where the labels did not name the blank, which is then the last column, as in NeMo.
    blank_is_added: bool

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def characters(self) -> str:
        return "".join(self.texts)


def read_labels(given: GivenLabels) -> Labels:
    """From a list, a mapping of each label to its column, or a JSON file of either."""
    where = f"'{given}'" if isinstance(given, Path) else "`labels`"
    names = _in_order(_stored(given) if isinstance(given, Path) else given, where)
    blank = _blank(names)
    added = blank == len(names)
    names = [*names[:blank], "", *names[blank + 1 :]]
    names = [" " if name.lower() in _SPACES else name for name in names]
    texts = _with_spaces(["" if _MARK.fullmatch(name) else name for name in names])
    labels = Labels(tuple(unicodedata.normalize("NFC", text) for text in texts), blank, added)
    if " " not in labels.characters and not _UNSPACED.search(labels.characters):
        raise NextwordError(f"{where} has no label that parts words, such as '|', ' ' or '▁'.")
    return labels


def _stored(path: Path) -> Any:
    """Hugging Face keeps the last columns' labels in a second file."""
    labels, more = _json(path), path.with_name("added_tokens.json")
    if isinstance(labels, dict) and len(labels) == 1:  # MMS: {"eng": {...}}
        (inner,) = labels.values()
        labels = inner if isinstance(inner, dict | list) else labels
    if isinstance(labels, dict) and more.is_file() and isinstance(added := _json(more), dict):
        return labels | added
    return labels


def _json(path: Path) -> Any:
    with open_text(path) as file:
        try:
            return json.load(file)
        except json.JSONDecodeError as error:
            raise NextwordError(f"'{path}' is not JSON: {error}.") from None


def _in_order(given: Any, where: str) -> list[str]:
    if isinstance(given, Mapping):
        if any(isinstance(value, Mapping) for value in given.values()):
            raise NextwordError(f"{where} has labels for several languages: keep only one.")
        by_column = {column: name for name, column in given.items() if isinstance(column, int)}
        if sorted(by_column) != [*range(len(given))]:
            raise NextwordError(f"{where} must number its labels from 0, with no gap or repeat.")
        given = [by_column[column] for column in range(len(given))]
    if not (isinstance(given, Sequence) and given and all(isinstance(x, str) for x in given)):
        raise NextwordError(f"{where} must list the labels as strings, or map each to its column.")
    return list(given)


def _blank(names: list[str]) -> int:
    lowered = [name.lower() for name in names]
    named = [lowered.index(name) for name in _BLANKS[:-1] if name in lowered]
    if named:
        return named[0]
    is_greek = "α" in lowered
    if names[0] in _PLAIN_BLANKS or (names[0] == _BLANKS[-1] and not is_greek):
        return 0
    return len(names) - (names[-1] == "_")


def _with_spaces(names: list[str]) -> list[str]:
    if any(name.startswith("##") and name.strip("#") for name in names):  # WordPiece
        return [name[2:] if name.startswith("##") else name and f" {name}" for name in names]
    if any(name.endswith("@@") and name.strip("@") for name in names):  # subword-nmt
        return [name[:-2] if name.endswith("@@") else name and f"{name} " for name in names]
    # Maltese spells with Ġ, but then no longer label begins with it.
    marks = {name[0] for name in names if name and name != "Ġ"}
    boundary = next((mark for mark in _BOUNDARIES if mark in marks), " ")
    return [re.sub(r"\s", " ", name.replace(boundary, " ")) for name in names]
