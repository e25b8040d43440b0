"""Documents: all that the corpus code sees of a user's inputs."""

from dataclasses import dataclass

SPLITS = ("train", "valid", "test")


@dataclass(frozen=True)
class Passage:
    """Closed lines of one document: its paragraphs or, in tokenized text, its sentences."""

    lines: bytes
    opens_document: bool
    language: str | None = None


@dataclass(frozen=True)
class TextOptions:
    """What the user says of the inputs. `threads` share the work of decompressing."""

    tokenized: bool = False
    encoding: str | None = None
    language: str | None = None
    threads: int = 1
