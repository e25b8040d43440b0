"""A project of the pipeline, run from nothing, and what each of its jobs cost."""

import json
import shutil
import sys
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from benchmarks.support.harness import Timing, nextword, private_bytes, run


@dataclass
class Cost:
    """Of one job, with its workers. `cpu` has the latest CPU seconds of each process."""

    cpu: dict[int, float] = field(default_factory=dict)
    private_mb: float = 0


def new_project(folder: Path, params: dict) -> Timing:
    shutil.rmtree(folder, ignore_errors=True)
    timing = nextword("init", folder)
    (folder / "params.yaml").write_text(json.dumps(params, default=str))
    return timing


def in_project(folder: Path, *command: object) -> Timing:
    return run(["env", "-C", folder, sys.executable, "-m", *command])


def costs_of_a_run(folder: Path) -> dict[str, Cost]:
    """Run the pipeline. The keys are the jobs' folders under `data/`."""
    costs, ended = defaultdict(Cost), threading.Event()

    def watch() -> None:
        while not ended.wait(0.25):
            for job in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    words = job.cmdline()
                    if words[2:4] == ["nextword", "step"] and job.parent().cmdline() != words:
                        cost = costs[str(Path(words[5]).parent.relative_to("data"))]
                        cost.private_mb = max(cost.private_mb, private_bytes(job.pid) / 2**20)
                        for process in (job, *job.children(recursive=True)):
                            cost.cpu[process.pid] = sum(process.cpu_times()[:2])

    threading.Thread(target=watch, daemon=True).start()
    in_project(folder, "snakemake")
    ended.set()
    return costs
