"""What the Snakefile asks of the package: the steps, and which of their results still hold."""

import os
import shlex
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from nextword.base.errors import NextwordError, explain
from nextword.pipeline import files
from nextword.pipeline.digests import Checksums
from nextword.pipeline.layout import FOLDERS, PARAMS, REPORTS, STATE, TIMINGS, folder_of, log_of
from nextword.pipeline.locks import hold_project
from nextword.pipeline.receipts import Receipt, check_intact, read_receipt, unpublished
from nextword.pipeline.run.job import PLAN, Plan, saved_plan
from nextword.pipeline.run.logs import last_words
from nextword.pipeline.steps import Step
from nextword.pipeline.timings import provenance
from nextword.pipeline.tracking.tracker import Tracker

# The parameters as they were read. dvc.yaml compares them with the file once Snakemake has ended.
PARAMS_READ = STATE / PARAMS.name
PUBLISHED = [REPORTS / "metrics.json", REPORTS / "index.html"]


class Run:
    """A cluster's jobs load the Snakefile again. They take the plan as the first load saved it."""

    # The shell command of every rule.
    command = (
        f"{shlex.quote(sys.executable)} -m nextword step {{output[0]:q}} --threads {{threads}}"
        " --mem-mb {resources.mem_mb} --gpus {resources.gpu} 2>&1 | tee {log:q} >&2"
    )

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self._settled: set[str] = set()
        self._forcing = False
        self._tracker: Tracker | None = None
        try:
            self.plan = self._make_plan() if workflow.is_main_process else saved_plan()
        except (NextwordError, OSError) as error:
            sys.exit(f"nextword: {explain(error)}")
        self._steps = {(step.rule, step.name): step for step in self.plan.steps.values()}

    @property
    def receipts(self) -> list[str]:
        return list(self.plan.steps)

    def receipt(self, rule: str) -> str:
        """The rule's declared output."""
        return f"{FOLDERS[rule]}/{{fingerprint}}.json"

    def log(self, rule: str) -> str:
        return log_of(rule)

    def upstream(self, rule: str) -> Callable[[Any], list[Any]]:
        """The receipts that a job reads. The time of one that is settled does not count."""

        def receipts(wildcards: Any) -> list[Any]:
            self._notice_forcing()
            listed = self._step(rule, wildcards).upstream
            return [ancient(path) if path in self._settled else path for path in listed]

        return receipts

    def needs(self, rule: str, what: str) -> Callable[[Any], int]:
        """A job's `threads`, `mem_mb` or `gpus`."""
        return lambda wildcards: int(getattr(self._step(rule, wildcards).needs, what))

    def priority(self, rule: str) -> Callable[[Any], int]:
        """Long chains of steps start first, so that no core is left to finish one alone."""
        ahead = dict.fromkeys(self.plan.steps, 0)
        for path, step in reversed(self.plan.steps.items()):
            ahead[path] += step.needs.length
            for upstream in step.upstream:
                ahead[upstream] = max(ahead[upstream], ahead[path])
        return lambda wildcards: ahead[str(self._step(rule, wildcards).receipt)]

    def start(self) -> None:
        self._started = time.time()
        if self._tracking:
            self._tracker = Tracker()

    def finish(self) -> None:
        """Wait for MLflow, then end with the cause of each failure, or with what to open."""
        if self._tracker:
            self._tracker.finish()
        failures = [last_words(step, self._started) for step in self.plan.steps.values()]
        for failure in filter(None, failures):
            print(f"\n{failure}\n", file=sys.stderr)
        if PARAMS.read_bytes() != PARAMS_READ.read_bytes():
            print(f"{PARAMS} was edited during the run: run again to follow it.", file=sys.stderr)
        elif all(step.receipt.exists() for step in self.plan.steps.values()):
            print(f"Open {PUBLISHED[1]}, or run `nextword dashboard`.", file=sys.stderr)

    def _step(self, rule: str, wildcards: Any) -> Step:
        return self._steps[rule, wildcards.get("name", "")]

    def _make_plan(self) -> Plan:
        from nextword.pipeline.plan.planner import plan_project

        if self._workflow.config:
            raise NextwordError(
                "Settings come only from params.yaml, where DVC sees them: "
                "edit it, or use `nextword preset` or `dvc exp run -S`."
            )
        self._lock = hold_project()
        content, checksums = PARAMS.read_bytes(), Checksums()
        params, steps = plan_project(content, checksums, self._workflow.cores)
        self._tracking = params.run.tracking
        tags = provenance() | {"pipeline": steps[-1].fingerprint}
        plan = Plan({str(step.receipt): step for step in steps}, {}, tags)
        self._review(plan, checksums)
        checksums.save()
        files.save(PLAN, plan)
        PARAMS_READ.write_bytes(content)
        _make_folders({step.rule for step in steps})
        return plan

    def _review(self, plan: Plan, checksums: Checksums) -> None:
        """Find the results that are settled, and withdraw each receipt that no longer holds."""
        settled: dict[str, Receipt] = {}
        for path, step in plan.steps.items():
            if not step.receipt.exists():
                continue
            receipt = read_receipt(step.receipt)
            stale = receipt.is_stale(settled[p] for p in step.upstream if p in settled)
            if stale or (step.rule == "report" and unpublished(receipt, checksums)):
                step.receipt.unlink()
                continue
            check_intact(step.folder, receipt, checksums)
            if settled.keys() >= set(step.upstream):
                settled[path] = receipt
            elif step.rule != "report":
                plan.standing[path] = receipt
        self._settled = set(settled)

    def _notice_forcing(self) -> None:
        """Whatever reads a forced step has to follow it, and `ancient` would stop that.

        So file times do count in a forced run, once they are put in the order of the steps.
        Snakemake says what is forced only after the Snakefile has loaded.
        """
        asked = self._workflow.dag_settings
        if self._forcing or not self._workflow.is_main_process:
            return
        if asked.forcerun or asked.forcetargets or asked.forceall:
            self._forcing, self._settled, self.plan.standing = True, set(), {}
            files.save(PLAN, self.plan)
            present = filter(Path.exists, [*map(Path, self.receipts), *PUBLISHED])
            now = time.time()
            for path in present:
                os.utime(path, (now, now))


def _make_folders(used: set[str]) -> None:
    """DVC wants each of its outputs to exist, and warns of each that is empty."""
    for folder in (TIMINGS, REPORTS / "curves", *map(folder_of, FOLDERS)):
        folder.mkdir(parents=True, exist_ok=True)
    for rule in FOLDERS.keys() - used:
        if FOLDERS[rule].endswith("{name}"):
            (folder_of(rule) / ".keep").open("a").close()
