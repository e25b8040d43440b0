"""What the Snakefile asks of the package: the steps, and which of their results still hold."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.logging import logger

from nextword.base.errors import NextwordError, explain
from nextword.pipeline import files
from nextword.pipeline.digests import Checksums
from nextword.pipeline.layout import FOLDERS, PARAMS, REPORTS, SCOREBOARD, STATE, TIMINGS, folder_of
from nextword.pipeline.locks import hold_project
from nextword.pipeline.project.upgrade import check_version
from nextword.pipeline.receipts import Receipt, check_intact, read_receipt, unpublished
from nextword.pipeline.run.job import PLAN, Plan, saved_plan
from nextword.pipeline.run.logs import log_tail
from nextword.pipeline.steps import Step
from nextword.pipeline.tracking.tracker import Tracker

# The parameters as they were read. dvc.yaml compares them with the file once Snakemake has ended.
PARAMS_READ = STATE / PARAMS.name
PUBLISHED = [REPORTS / "metrics.json", REPORTS / "index.html"]
_DOING = {"imported": "Storing", "merge": "Merging", "prune": "Pruning", "distill": "Distilling"}


class Run:
    """A cluster's jobs load the Snakefile again. They take the plan as the first load saved it."""

    def __init__(self, workflow: Any, version: int = 1) -> None:
        self._workflow = workflow
        self._current: set[str] = set()
        self._withdrawn: list[str] = []
        self._noticed = False
        self._dry_run = workflow.output_settings.dryrun
        self._tracker: Tracker | None = None
        try:
            check_version(version)
            self.plan = self._make_plan() if workflow.is_main_process else saved_plan()
        except (NextwordError, OSError) as error:
            sys.exit(f"nextword: {explain(error)}")
        self._steps = {(s.name, s.fingerprint): s for s in self.plan.steps.values()}
        # Long chains of steps start first, so that no core is left to finish one alone.
        self._ahead = dict.fromkeys(self.plan.steps, 0)
        for path, step in reversed(self.plan.steps.items()):
            self._ahead[path] += step.resources.length
            for upstream in step.upstream:
                self._ahead[upstream] = max(self._ahead[upstream], self._ahead[path])

    @property
    def receipts(self) -> list[str]:
        return list(self.plan.steps)

    @property
    def exports(self) -> list[str]:
        """The receipt of the exports and then each file, if there are any."""
        for step in self.plan.steps.values():
            if step.rule == "export":
                return [str(step.receipt), *(str(step.folder / f) for f in step.settings["files"])]
        return []

    def result(self, folder: str) -> Callable[[Any], str]:
        """An input for a user's rule: the receipt of the result in `folder`, with wildcards."""
        receipts = {Path(path).parent: path for path in self.plan.steps}

        def receipt(wildcards: Any) -> str:
            wanted = Path(folder.format_map(dict(wildcards.items())))
            if wanted not in receipts:
                sys.exit(f"nextword: A rule reads '{wanted}', which {PARAMS} does not build.")
            return receipts[wanted]

        return receipt

    def reads(self, *folders: str, rule: str = "report") -> Callable[[Any], list[Any]]:
        """A step's upstream receipts in `folders`. The time of a current one does not count."""

        def receipts(wildcards: Any) -> list[Any]:
            self._notice_forcing()
            upstream = self._step(wildcards, rule).upstream
            listed = [p for p in upstream if any(map(Path(p).parent.match, folders))]
            return [ancient(path) if path in self._current else path for path in listed]

        return receipts

    def title(self, wildcards: Any) -> str:
        """The message of a step that builds a corpus, a graph or a model."""
        step = self._step(wildcards)
        if step.rule != "train":
            return f"Building the {step.label}"
        return f"{_DOING.get(step.settings.get('kind', step.action), 'Training')} {step.name}"

    def threads(self, wildcards: Any) -> int:
        return self._step(wildcards).resources.threads

    def mem_mb(self, wildcards: Any) -> int:
        return self._step(wildcards).resources.mem_mb

    def gpus(self, wildcards: Any) -> int:
        return self._step(wildcards).resources.gpus

    def priority(self, wildcards: Any) -> int:
        return self._ahead[str(self._step(wildcards).receipt)]

    def start(self) -> None:
        self._started = time.time()
        if self._tracking:
            self._tracker = Tracker()

    def finish(self) -> None:
        """Wait for MLflow, then end with the cause of each failure, or with the results."""
        if self._tracker:
            self._tracker.finish()
        failures = [log_tail(step, self._started) for step in self.plan.steps.values()]
        for failure in filter(None, failures):
            logger.error(f"\n{failure}\n")
        if PARAMS.read_bytes() != PARAMS_READ.read_bytes():
            logger.warning(f"{PARAMS} was edited during the run: run again to follow it.")
        elif all(step.receipt.exists() for step in self.plan.steps.values()):
            logger.info((folder_of("report") / SCOREBOARD).read_text("utf-8"))
            for path in self.exports[1:]:
                logger.info(f"Exported {path} ({Path(path).stat().st_size:,} bytes).")
            logger.info(f"Open {PUBLISHED[1]}, or run `nextword dashboard`.")

    def _step(self, wildcards: Any, rule: str = "report") -> Step:
        """`rule` tells apart the two rules that have no wildcards."""
        if not wildcards:
            return next(step for step in self.plan.steps.values() if step.rule == rule)
        return self._steps[
            Path(wildcards.get("folder") or wildcards.name).name, wildcards.fingerprint
        ]

    def _make_plan(self) -> Plan:
        from nextword.pipeline.plan.planner import plan_project

        if self._workflow.config:
            raise NextwordError(
                "Settings come only from params.yaml, where DVC sees them: "
                "edit it, or use `nextword preset` or `dvc exp run -S`."
            )
        self._lock = None if self._dry_run else hold_project()
        content, checksums = PARAMS.read_bytes(), Checksums()
        params, steps = plan_project(content, checksums, self._workflow.cores, self._dry_run)
        self._tracking = params.run.tracking
        plan = Plan.of(steps)
        self._review(plan, checksums)
        if self._dry_run:
            return plan
        for path in self._withdrawn:
            Path(path).unlink()
        checksums.save()
        files.save(PLAN, plan)
        PARAMS_READ.write_bytes(content)
        _make_folders(steps)
        return plan

    def _review(self, plan: Plan, checksums: Checksums) -> None:
        """Find the results that are current, and the receipts that no longer hold."""
        current: dict[str, Receipt] = {}
        for path, step in plan.steps.items():
            if not step.receipt.exists():
                continue
            receipt = read_receipt(step.receipt)
            stale = receipt.is_stale(current[p] for p in step.upstream if p in current)
            # An export may have been moved to where it is used.
            gone = step.rule == "export" and not all(
                (step.folder / n).exists() for n in receipt.wrote
            )
            if stale or gone or (step.rule == "report" and unpublished(receipt, checksums)):
                self._withdrawn.append(path)
                continue
            check_intact(step.folder, receipt, checksums)
            if current.keys() >= set(step.upstream):
                current[path] = receipt
            elif step.rule != "report":
                plan.reusable[path] = receipt
        self._current = set(current)

    def _notice_forcing(self) -> None:
        """Whatever reads a forced step has to follow it, and `ancient` would stop that.

        Snakemake says what is forced only after the Snakefile has loaded.
        """
        if self._noticed or not self._workflow.is_main_process:
            return
        self._noticed, dag = True, self._workflow.dag
        rules = {rule.name for rule in dag.forcerules}
        forced: set[str] = set()
        for path, step in self.plan.steps.items():
            if path in dag.forcefiles or step.rule in rules or forced & set(step.upstream):
                forced.add(path)
                self.plan.reusable.pop(path, None)
        self._current -= forced
        if self._dry_run:
            dag.forcefiles.update(self._withdrawn)  # as if they had been removed
        else:
            files.save(PLAN, self.plan)


def _make_folders(steps: list[Step]) -> None:
    """DVC wants each of its outputs to exist, and warns of each that is empty."""
    tops = [folder_of(rule) for rule in FOLDERS]
    plain = [folder_of(rule, rule) for rule in ("corpus", "graph")]
    for folder in (TIMINGS, REPORTS / "curves", *tops, *plain):
        folder.mkdir(parents=True, exist_ok=True)
    for folder in tops:
        if any(step.folder == folder for step in steps):
            (folder / ".keep").unlink(missing_ok=True)  # a result holds nothing but its own files
        elif not any(folder.iterdir()) and all(step.folder.parent != folder for step in steps):
            (folder / ".keep").touch()
