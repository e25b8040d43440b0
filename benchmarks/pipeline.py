"""The default pipeline from a fresh clone, as a new user runs it."""

import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.support.harness import Figure, benchmark, main, run, scratch

LIMIT_MINUTES = 5


def clone() -> Path:
    return scratch() / "clone"


def clear(*options: str) -> None:
    """Put the clone back as it was after the install."""
    run(["git", "-C", clone(), "checkout", "."])
    run(["git", "-C", clone(), "clean", "-fdx", "--exclude=.venv", *options])


def digests(project: Path) -> dict[Path, str]:
    files = [project / "reports/metrics.json", *(project / "data/models").rglob("*")]
    return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files if path.is_file()}


@benchmark
def cold_run() -> Iterator[Figure]:
    if not clone().exists():
        run(["git", "clone", Path(__file__).parents[1], clone()])
    clear()
    run(["git", "-C", clone(), "pull"])
    run(["make", "-C", clone(), "install", f"PYTHON={sys.executable}"])
    minutes = run(["make", "-C", clone()]).seconds / 60
    yield Figure(
        "`make` in a fresh clone, after the install",
        f"{minutes:.1f} min",
        f"{len(list((clone() / 'data/models').iterdir()))} models; Numba's cache is cold; one run",
        f"{LIMIT_MINUTES} min or less",
        minutes <= LIMIT_MINUTES,
    )
    idle = run(["make", "-C", clone()]).seconds
    yield Figure("`make` with nothing to do", f"{idle:.1f} s", "one run")


@benchmark
def second_run() -> Iterator[Figure]:
    """Needs the clone that `cold_run` leaves."""
    before = digests(clone())
    clear("--exclude=__pycache__")
    run(["make", "-C", clone()])
    after = digests(clone())
    same = sum(after.get(path) == digest for path, digest in before.items())
    yield Figure(
        "A second run from nothing: the models' files and metrics.json",
        f"{same} of {len(before)} have the same bytes",
        "the same clone, with every result removed; Numba's cache is warm",
        "all the same",
        after == before,
    )


if __name__ == "__main__":
    main()
