"""Clearing what a project no longer asks for."""

import shutil
from contextlib import nullcontext
from pathlib import Path

from nextword.pipeline.digests import Checksums
from nextword.pipeline.layout import FOLDERS, PARAMS, folders_on_disk, require_project
from nextword.pipeline.locks import hold_project
from nextword.pipeline.plan.planner import plan_project
from nextword.pipeline.receipts import holds_only_its_result
from nextword.pipeline.run.job import UNFINISHED
from nextword.pipeline.timings import JOURNALS, timing_path


def clean(dry_run: bool = False) -> list[Path]:
    """Remove the pipeline's results, and its checkpoints, that `params.yaml` has no step for."""
    require_project()
    with nullcontext() if dry_run else hold_project():
        _, steps = plan_project(PARAMS.read_bytes(), Checksums(), cores=1, dry_run=dry_run)
        wanted = {step.folder for step in steps}
        on_disk = [folder for rule in FOLDERS for folder in folders_on_disk(rule)]
        results = [f for f in on_disk if f not in wanted and holds_only_its_result(f)]
        resumable = {step.fingerprint for step in steps}
        attempts = [*UNFINISHED.glob("*"), *JOURNALS.glob("*")]
        unwanted = results + [p for p in attempts if resumable.isdisjoint(p.name.split("."))]
        if not dry_run:
            for folder in results:
                timing_path(folder).unlink(missing_ok=True)
            for path in unwanted:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
    return unwanted
