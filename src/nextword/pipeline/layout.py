"""Where a project keeps things. Paths are relative to the project, where Snakemake runs."""

import os
from pathlib import Path

from nextword.base.errors import NextwordError

PARAMS = Path("params.yaml")
SOURCES_LOCK = Path("sources.lock")
REPORTS = Path("reports")
DATA = Path("data")
TIMINGS = DATA / "timings"

# The folder of each rule's result. `{name}` is a part of a dump, a tree or a model.
FOLDERS = {
    "fetch": "data/downloads/{name}",
    "extract": "data/articles/{name}",
    "tokenize": "data/tokens/{name}",
    "corpus": "data/corpus",
    "graph": "data/graph",
    "tree": "data/trees/{name}",
    "train": "data/models/{name}",
    "score": "data/scores/{name}",
    "rescore": "data/rescorings/{name}",
    "report": "data/report",
}

# Neither git nor DVC keeps this folder: it holds locks, checkpoints and unfinished downloads.
STATE = Path(".nextword")


def folder_of(rule: str, name: str = "") -> Path:
    return Path(FOLDERS[rule].format(name=name))


def log_of(rule: str) -> str:
    """The pattern of a rule's logs. Snakemake wants in it every wildcard that the output has."""
    if rule == "report":
        return "logs/report.log"
    return f"logs/{rule}/{'{name}.' * ('{name}' in FOLDERS[rule])}{{fingerprint}}.log"


def folders_on_disk(rule: str) -> list[Path]:
    """The rule's result folders, whether or not `params.yaml` still asks for them."""
    found = Path().glob(FOLDERS[rule].format(name="[!.]*"))
    return sorted(folder for folder in found if folder.is_dir())


def real_project() -> Path:
    """The project itself, even from the temporary copy in which DVC runs a queued experiment."""
    return Path(os.environ.get("DVC_ROOT", ".")).resolve()


def require_project() -> None:
    if not PARAMS.is_file():
        raise NextwordError(
            f"There is no {PARAMS} here: go to a project, or make one with `nextword init DIR`."
        )
