"""A recogniser's frames: from a folder, or from Python."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.kernels import kernel
from nextword.uses.speech.ctc.labels import Labels, read_labels
from nextword.uses.speech.nbest import read_references, tidy

# So many numbers are converted at a time.
_BLOCK = 1 << 18
# A blank is always possible, so that no frame can empty the beam.
_LEAST_BLANK = 1e-30
# A label so many nats below the best counts as impossible. Probabilities sum to 1 within so much.
_NEGLIGIBLE, _ROUNDING = 16.0, 0.02
# So many frames show which label is the blank.
_ENOUGH_FRAMES = 500
_LABEL_FILES = ("labels.json", "vocab.json")


def checked(given: Any, labels: Labels, where: str) -> NDArray[np.floating]:
    """An array or a PyTorch tensor as (frames, labels). A batch of one utterance will do."""
    frames = np.asarray(given.detach().cpu().float() if hasattr(given, "detach") else given)
    if frames.ndim == 3 and len(frames) == 1:
        frames = frames[0]
    if frames.ndim <= 2 and frames.shape[:1] == (0,):
        return np.empty((0, len(labels)), np.float32)
    if frames.ndim != 2 or frames.dtype.kind in "biu" or not np.can_cast(frames.dtype, "g"):
        raise NextwordError(
            f"{where} holds {frames.dtype} in the shape {frames.shape}, where floats in the shape "
            "(frames, labels) are needed."
        )
    if frames.shape[1] != len(labels):
        there = f"there are {len(labels)} labels"
        if labels.blank_is_added:
            there = f"there are {len(labels) - 1} labels and a blank after them, as none is <blank>"
        fix = "transpose it" if len(frames) == len(labels) else "give this recogniser's labels"
        raise NextwordError(f"{where} has {frames.shape[1]} columns, but {there}: {fix}.")
    return frames


def probabilities(
    frames: NDArray[np.floating], blank: int, where: str, first: int = 0
) -> Iterator[NDArray[np.float32]]:
    """Blocks of rows that sum to 1, from logits, log-probabilities or probabilities."""
    size = max(_BLOCK // frames.shape[1], 1)
    for start in range(0, len(frames), size):
        with np.errstate(over="ignore"):
            block = np.array(frames[start : start + size], np.float32, order="C")
        if (row := _normalize(block, blank)) < len(block):
            _refuse_faults(block[row].max(keepdims=True), where, first + start + row)
        yield block


@kernel
def _normalize(block: NDArray[np.float32], blank: int) -> int:
    """In place. Gives the number of rows before the first that has no finite best score."""
    for number in range(len(block)):
        row, highest, lowest, total = block[number], -np.inf, np.inf, 0.0
        for score in row:
            highest, lowest, total = max(highest, score), min(lowest, score), total + score
        if math.isnan(total) or not math.isfinite(highest):
            return number
        if lowest < 0 or abs(total - 1) > _ROUNDING:
            total = 0.0
            for label in range(len(row)):
                lag = np.float32(row[label] - highest)
                row[label] = math.exp(lag) if lag > -_NEGLIGIBLE else 0
                total += row[label]
        row *= np.float32(1 / total)
        row[blank] = max(row[blank], _LEAST_BLANK)
    return len(block)


def _refuse_faults(highest: NDArray[np.floating], where: str, first: int = 0) -> None:
    """`highest` has the best score of each frame."""
    if len(faults := np.flatnonzero(~np.isfinite(highest))):
        fault = "NaN" if np.isnan(highest[faults[0]]) else "no finite best score"
        raise NextwordError(
            f"{where} has {fault} in frame {first + faults[0]}: run the recogniser again, "
            "in float32 if it overflowed."
        )


@dataclass(frozen=True)
class Emissions:
    """A folder of ID.npy for each utterance, with its labels and perhaps `ref.txt`."""

    path: Path
    labels: Labels
    names: list[str]
    files: list[Path]
    labels_file: Path
    references: list[str] | None

    @classmethod
    def open(cls, path: Path, encoding: str | None = None) -> "Emissions":
        if not path.is_dir():
            raise NextwordError(f"'{path}' is not a folder of ID.npy files and labels.json.")
        found = (file for file in path.glob("*.npy") if not file.name.startswith("."))
        files = {tidy(file.stem): file for file in sorted(found, key=lambda file: file.stem)}
        if not files:
            inner = ", ".join(sorted({str(file.parent) for file in path.glob("*/*.npy")}))
            raise NextwordError(
                f"'{path}' holds no ID.npy file" + (f": name one of {inner}." if inner else ".")
            )
        if spaced := next((name for name in files if " " in name), None):
            raise NextwordError(f"'{files[spaced]}' has a space in its name: an ID is one word.")
        listed = next((path / name for name in _LABEL_FILES if (path / name).is_file()), None)
        if not listed:
            raise NextwordError(f"'{path}' has no labels.json, to say what each column writes.")
        references = None
        if (truths := path / "ref.txt").is_file():
            said = read_references(truths, encoding)
            if missing := next((name for name in files if name not in said), None):
                raise NextwordError(f"'{truths}' has no reference for '{missing}'.")
            references = [said[name] for name in files]
        return cls(path, read_labels(listed), list(files), list(files.values()), listed, references)

    @property
    def inputs(self) -> list[Path]:
        return [*self.files, self.labels_file, self.path / "ref.txt"]

    def greedy_texts(self) -> list[str]:
        """What the likeliest label of each frame writes."""
        texts, wins = [], np.zeros(len(self.labels), np.int64)
        for file in self.files:
            frames = self.frames(file)
            best = frames.argmax(axis=1)
            _refuse_faults(frames[np.arange(len(best)), best], f"'{file}'")
            wins += np.bincount(best, minlength=len(wins))
            changes = best[np.diff(best, prepend=-1) != 0].tolist()
            texts.append(" ".join("".join(map(self.labels.texts.__getitem__, changes)).split()))
        commonest, total = self.labels.texts[wins.argmax()].strip(), wins.sum()
        is_amiss = wins[self.labels.blank] < 0.01 * total and wins.max() > 0.3 * total
        if commonest and is_amiss and total >= _ENOUGH_FRAMES:
            raise NextwordError(
                f"The frames of '{self.path}' do not match '{self.labels_file}': the blank should "
                f"be their commonest label, but that is column {wins.argmax()}, '{commonest}'. "
                "List the labels in the order of the columns."
            )
        return texts

    def frames(self, file: Path) -> NDArray[np.floating]:
        try:
            stored = np.load(file, "r" if file.stat().st_size > 4 * _BLOCK else None)
        except (ValueError, EOFError):
            raise NextwordError(
                f"'{file}' is cut short, or is not an array of numbers: write it with numpy.save."
            ) from None
        return checked(stored, self.labels, f"'{file}'")
