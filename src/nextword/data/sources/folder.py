"""A folder of downloads that remembers what its source resolved to."""

from dataclasses import replace
from pathlib import Path

import msgspec

from nextword.base.errors import NextwordError
from nextword.data.sources.download import fetch_all
from nextword.data.sources.resolve import Source, resolve
from nextword.data.sources.source_file import SourceFile
from nextword.store.replace import replacing_file

PIN = ".nextword-source.json"


class _Pin(msgspec.Struct):
    source: Source
    parts: list[SourceFile]


def fetch_source(source: Source, folder: Path) -> list[dict[str, str | int | None]]:
    """Fetch a source into `folder`. A rerun continues the same dump, though a newer one is out."""
    if folder.exists() and not folder.is_dir():
        raise NextwordError(f"The output '{folder}' is a file: name a folder.")
    files = _pinned_parts(source, folder) if source.wiki else resolve(source)
    return [
        {"file": str(path), "bytes": path.stat().st_size, "date": f.date, "checksum": f.checksum}
        for f, path in zip(files, fetch_all(files, folder), strict=True)
    ]


def _pinned_parts(source: Source, folder: Path) -> list[SourceFile]:
    whole = replace(source, parts=None)
    if (folder / PIN).exists():
        try:
            pin = msgspec.json.decode((folder / PIN).read_bytes(), type=_Pin)
        except msgspec.DecodeError:
            raise NextwordError(f"'{folder / PIN}' is damaged: delete it.") from None
        date = pin.parts[0].date
        if (
            source.wiki != pin.source.wiki
            or source.date not in ("newest", date)
            or source.layout not in ("auto", pin.source.layout)
        ):
            raise NextwordError(
                f"'{folder}' holds another dump ({pin.source.wiki} of {date}): name a new folder."
            )
        if source.mirror == pin.source.mirror:
            return pin.parts[: source.parts]
        whole = replace(whole, date=date, layout=pin.source.layout)
    pin = _Pin(whole, resolve(whole))
    with replacing_file(folder / PIN) as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(pin)))
    return pin.parts[: source.parts]
