"""The files that `decode` writes: transcripts, n-best lists and the times of words."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.data.sources.files import holds_anything, other_file
from nextword.data.sources.signatures import names_a_format
from nextword.store.replace import beside, refuse_inputs, replacing_file
from nextword.uses.speech.decoder import Transcript

Transcripts = Mapping[str, Transcript]


def refuse_unwritable(out: Path, inputs: Iterable[Path]) -> None:
    """References and corrected transcripts look just like ours, so a checksum tells them apart."""
    if names_a_format(out):
        raise NextwordError(f"`decode` writes lines of plain text: end '{out}' in .txt or .tsv.")
    if out.is_dir():
        raise NextwordError(f"The output '{out}' is a folder: name a file.")
    refuse_inputs(out, inputs)
    mark = beside(out, "sha256")
    if holds_anything(out) and not (mark.is_file() and _digest(out) in mark.read_bytes()):
        raise other_file(out, "unchanged results")


def write_lines(out: Path, lines: Iterable[str]) -> None:
    with replacing_file(out) as scratch:
        with scratch.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(f"{line}\n" for line in lines)
        if scratch != out:
            beside(out, "sha256").write_bytes(_digest(scratch) + b"\n")


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()


def transcript_lines(texts: Mapping[str, str], out: Path | None = None) -> Iterator[str]:
    """Kaldi's form, which `ref.txt` has."""
    gap = "\t" if out and out.suffix.lower() == ".tsv" else " "
    return (f"{name}{gap}{text}".rstrip(" ") for name, text in texts.items())


def list_lines(transcripts: Transcripts) -> Iterator[str]:
    """A table that `rescore` reads."""
    yield "utterance\tscore\ttext\tlm_log_probability"
    for name, best in transcripts.items():
        for each in (best, *best.alternatives):
            yield f"{name}\t{each.score:.3f}\t{each.text}\t{each.features[0]:.3f}"


def time_lines(transcripts: Transcripts, frame_seconds: float) -> Iterator[str]:
    """NIST's CTM: the utterance, a channel, a word's start and length in seconds, and the word."""
    for name, transcript in transcripts.items():
        for word, start, stop in transcript.words:
            length = (stop - start) * frame_seconds
            yield f"{name} 1 {start * frame_seconds:.3f} {length:.3f} {word}"
