"""One job: it runs a step of the saved plan, and writes the step's receipt last."""

import logging
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import msgspec

from nextword.base.errors import NextwordError
from nextword.base.progress import PROGRESS_FILE
from nextword.pipeline import files
from nextword.pipeline.digests import Checksums, digest
from nextword.pipeline.layout import STATE, progress_file
from nextword.pipeline.locks import wait_for_lock
from nextword.pipeline.plan.imports import package_digest, source_digest
from nextword.pipeline.receipts import Receipt, make_receipt, read_upstream, write_receipt
from nextword.pipeline.resources import BUDGET_SHARE, claimed_gpus
from nextword.pipeline.run import actions
from nextword.pipeline.steps import Input, Step
from nextword.pipeline.timings import JOURNALS, Journal, Timing, provenance, timing_path
from nextword.store.runtime import Runtime

log = logging.getLogger(__name__)

PLAN = STATE / "plan.json"
UNFINISHED = STATE / "unfinished"


class Plan(msgspec.Struct):
    """What jobs read in place of `params.yaml`, which may be edited while they wait.

    `steps` and `reusable` are keyed by the receipt's path. A receipt is `reusable` if its result
    is intact, but an input has first to be built again, perhaps with the same bytes.
    """

    steps: dict[str, Step]
    reusable: dict[str, Receipt]
    tags: dict[str, str]
    package: str

    @classmethod
    def of(cls, steps: list[Step]) -> "Plan":
        tags = provenance() | {"pipeline": steps[-1].fingerprint}
        return cls({str(step.receipt): step for step in steps}, {}, tags, package_digest())


def saved_plan() -> Plan:
    plan = files.load(PLAN, Plan)
    if plan is None:
        raise NextwordError("No run is planned in this folder: start one with `snakemake`.")
    return plan


def run_step(rule: str, receipt: Path, threads: int, mem_mb: int, gpus: int) -> None:
    """Make `receipt` by a step of that rule, with what Snakemake has granted."""
    plan = saved_plan()
    step = plan.steps.get(str(receipt))
    if step is None or step.rule != rule:
        raise NextwordError(f"'{receipt}' is no longer planned: another run has started since.")
    progress = progress_file(receipt).absolute()
    progress.parent.mkdir(exist_ok=True)
    progress.unlink(missing_ok=True)  # a killed job's
    os.environ[PROGRESS_FILE] = str(progress)
    waiting = f"Waiting for a job of an earlier run, which is still writing '{step.folder}'."
    with wait_for_lock(STATE / "jobs" / f"{step.rule}.{step.name}.lock", waiting):
        if receipt.exists():
            return  # that job has finished it
        upstream = read_upstream(step)
        reusable = plan.reusable.get(str(receipt))
        if reusable and not reusable.is_stale(upstream.values()):
            log.warning("'%s' is kept: its inputs came out the same.", step.folder)
            write_receipt(step, reusable)
            return
        budget = int(mem_mb * 2**20 * BUDGET_SHARE)
        memory = min(budget, step.resources.budget or budget)
        gpu = "cuda" if step.resources.needs_gpu else "auto"
        runtime = Runtime(threads, gpu if gpus else "cpu", memory, step.resources.devices)
        with claimed_gpus(gpus, step.resources.shares_gpu):
            _build(step, upstream, runtime, plan)


def _build(step: Step, upstream: dict[str, Receipt], runtime: Runtime, plan: Plan) -> None:
    if package_digest() != plan.package:
        for name, planned in step.code.items():
            if source_digest(name) != planned:
                raise NextwordError(f"nextword's {name} was edited during the run: run again.")
    _check_local_inputs(step)
    timing = Timing(step.name, step.fingerprint, step.dataset, plan.tags, time.time())
    # A checkpoint is good only for the very bytes that it was trained on.
    read = digest([receipt.digest for receipt in upstream.values()])
    attempt = f"{step.name}.{step.fingerprint}.{read}"
    keep, journal = UNFINISHED / attempt, Journal(JOURNALS / f"{attempt}.jsonl")
    earlier, points = journal.read()
    if step.rule == "train":
        journal.begin(timing)
    with ExitStack() as stack:
        inputs = {
            role: [stack.enter_context(_opened(input)) for input in listed]
            for role, listed in step.inputs.items()
        }
        settings = dict(step.settings)
        args = actions.StepArguments(step.folder, settings, inputs, runtime, keep, journal.add)
        if step.rule in ("train", "tree"):
            from numba.core.event import install_timer

            # Numba holds this lock while it compiles a kernel, or loads one from its cache.
            note = partial(args.figures.__setitem__, "compile_seconds")
            stack.enter_context(install_timer("numba:compiler_lock", note))
        getattr(actions, step.action)(args)
    _check_local_inputs(step)
    seconds = time.time() - timing.started + (points[-1]["seconds"] if points else 0)
    timing.figures = args.figures | _pace(journal.read()[1]) | {"seconds": round(seconds, 3)}
    timing.started = earlier.started if earlier else timing.started
    files.save(timing_path(step.folder), timing)
    write_receipt(step, make_receipt(step, upstream))
    journal.path.unlink(missing_ok=True)
    shutil.rmtree(keep, ignore_errors=True)


def _pace(points: list[dict[str, float]]) -> dict[str, float]:
    """The training loop's speed after its first point, by which time everything is compiled."""
    if len(points) < 2 or (seconds := points[-1]["seconds"] - points[0]["seconds"]) <= 0:
        return {}
    return {"epochs_per_second": (points[-1]["epoch"] - points[0]["epoch"]) / seconds}


def _check_local_inputs(step: Step) -> None:
    if local := [input for input in step.all_inputs if input.receipt is None]:
        from nextword.pipeline.plan.inputs import check_local

        checksums = Checksums()
        for input in local:
            check_local(Path(input.path), input.identity, checksums)


@contextmanager
def _opened(input: Input) -> Iterator[Path]:
    """The input's path, or that of its `member` once unpacked."""
    if input.member is None:
        yield Path(input.path)
        return
    from nextword.data.sources.archives import unpacked

    with unpacked(Path(input.path)) as folder:
        if not (folder / input.member).exists():
            raise NextwordError(f"'{input.path}' has no member '{input.member}'.")
        yield folder / input.member
