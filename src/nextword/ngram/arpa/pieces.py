"""The SentencePiece model that goes with an ARPA file of subwords or characters."""

from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.base.vocabulary import Vocabulary
from nextword.data.sources.files import plain_name
from nextword.data.text.units import vocabulary_of

_OPENING_OF_UNITS = Vocabulary.of(f"<0x{byte:02X}>" for byte in range(256)).lines


def sentencepiece_beside(arpa: Path) -> Path:
    """Where the SentencePiece model of an ARPA file is: `x.model`, for `x.arpa` or `x.arpa.gz`."""
    return arpa.with_name(f"{Path(plain_name(arpa)).stem}.model")


def with_sentencepiece(vocabulary: Vocabulary, arpa: Path) -> Vocabulary:
    """The vocabulary of an ARPA file. It is open if the file is our export of such a model."""
    if not vocabulary.lines.startswith(_OPENING_OF_UNITS):
        return vocabulary
    path = sentencepiece_beside(arpa)
    try:
        units = vocabulary_of(path.read_bytes())
    except (OSError, RuntimeError, ValueError):
        units = None
    if units is None or units.lines != vocabulary.lines:
        raise NextwordError(
            f"'{arpa}' has subwords or characters, and '{path}' is not their SentencePiece model: "
            "put there the one that was exported with it, or give the model's folder."
        )
    return units
