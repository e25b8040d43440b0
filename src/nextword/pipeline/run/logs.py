"""The end of a failed job's log, which the run repeats last."""

from pathlib import Path

from nextword.pipeline.layout import DATA
from nextword.pipeline.steps import Step

_LINES_SHOWN = 4


def log_of(step: Step) -> Path:
    """As its rule names it. Snakemake wants in that name every wildcard that the output has."""
    if not step.name:
        return Path(f"logs/{step.rule}.log")
    named = step.folder.relative_to(DATA) if step.rule in ("corpus", "graph") else None
    return Path("logs", f"{named or Path(step.rule, step.name)}.{step.fingerprint}.log")


def log_tail(step: Step, since: float) -> str | None:
    """How the log of a step ends, if its job has run since then and left no receipt."""
    log = log_of(step)
    if step.receipt.exists() or not log.exists() or log.stat().st_mtime < since:
        return None
    lines = log.read_text("utf-8", "replace").splitlines()[-_LINES_SHOWN:]
    ending = lines or ["It is empty: the disk is full, or the job was killed for want of memory."]
    return "\n  ".join([f"{step.folder} was not built. Its log, {log}, ends:", *ending])
