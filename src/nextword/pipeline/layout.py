"""Where a project keeps things. Paths are relative to the project, where Snakemake runs."""

import os
from pathlib import Path

from nextword.base.errors import NextwordError

PARAMS = Path("params.yaml")
SOURCES_LOCK = Path("sources.lock")
REPORTS = Path("reports")
DATA = Path("data")
# The file in data/report with which a run ends.
SCOREBOARD = "scoreboard.txt"
TIMINGS = DATA / "timings"

# The folder of each rule's result. `{name}` is a part of a dump, or an entry of `params.yaml`.
FOLDERS = {
    "fetch": "data/downloads/{name}",
    "extract": "data/articles/{name}",
    "tokenize": "data/tokens/{name}",
    "corpus": "data/corpora/{name}",
    "facts": "data/facts/{name}",
    "graph": "data/graphs/{name}",
    "tree": "data/trees/{name}",
    "train": "data/models/{name}",
    "score": "data/scores/{name}",
    "rescore": "data/rescorings/{name}",
    "decode": "data/decodings/{name}",
    "export": "data/exports",
    "report": "data/report",
}
# The corpus named "corpus" is data/corpus, and the graph named "graph" is data/graph.
_PLAIN = ("corpus", "graph")

# Neither git nor DVC keeps this folder: it holds locks, checkpoints and unfinished downloads.
STATE = Path(".nextword")


def folder_of(rule: str, name: str = "") -> Path:
    return DATA / name if name == rule in _PLAIN else Path(FOLDERS[rule].format(name=name))


def progress_file(receipt: Path) -> Path:
    """Where the job that makes `receipt` says how far it has come."""
    return STATE / "progress" / f"{receipt.parent.name}.{receipt.name}"


def folders_on_disk(rule: str) -> list[Path]:
    """The rule's result folders, whether or not `params.yaml` still asks for them."""
    found = [*Path().glob(FOLDERS[rule].format(name="[!.]*")), *[DATA / rule] * (rule in _PLAIN)]
    return sorted(folder for folder in found if folder.is_dir())


def real_project() -> Path:
    """The project itself, even from the temporary copy in which DVC runs a queued experiment."""
    return Path(os.environ.get("DVC_ROOT", ".")).resolve()


def require_project() -> None:
    if not PARAMS.is_file():
        raise NextwordError(
            f"There is no {PARAMS} here: go to a project, or make one with `nextword init DIR`."
        )
