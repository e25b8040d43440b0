"""Projects on a tiny corpus, driven by the real tools as a user drives them."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

from nextword.pipeline import files
from nextword.pipeline.digests import Checksums
from nextword.pipeline.plan.planner import plan_project
from nextword.pipeline.project.template import init
from nextword.pipeline.run.job import PLAN, Plan, run_step
from tests.corpora import story

PARAMS = """\
corpus:
  source: text.txt
  tokenized: true
models:
  bigram: {kind: ngram, order: 2}
  trigram:
    kind: ngram
    order: 3
run:
  tracking: false
"""
CORPUS = {"data/corpus"}
BIGRAM = {"data/models/bigram", "data/scores/bigram"}
TRIGRAM = {"data/models/trigram", "data/scores/trigram"}
REPORT = {"data/report"}
WRITING = "Writing reports/index.html"


def remaking(*models):
    """What a dry run announces for those models."""
    steps = (f"{verb} {name}" for verb in ("Training", "Scoring") for name in models)
    return sorted([*steps, WRITING])


def text(seed=0):
    return "".join(f"{line}\n" for document in story(seed, documents=30) for line in document)


class Project:
    def __init__(self, path):
        self.path = path
        unset = ("MLFLOW_TRACKING_URI", "SNAKEMAKE_PROFILE", "DVC_ROOT", "PYTHONDONTWRITEBYTECODE")
        self.env = {key: value for key, value in os.environ.items() if key not in unset} | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            # Snakemake's SLURM plugin calls scontrol at every start. It must reach no cluster.
            "SLURM_CONF": os.devnull,
            "DVC_SITE_CACHE_DIR": str(path.parent / "dvc-site"),
            "GIT_AUTHOR_NAME": "Tester",
            "GIT_AUTHOR_EMAIL": "tester@example.org",
            "GIT_COMMITTER_NAME": "Tester",
            "GIT_COMMITTER_EMAIL": "tester@example.org",
        }

    @classmethod
    def new(cls, path, params=PARAMS):
        init(path)
        (path / "params.yaml").write_text(params)
        (path / "text.txt").write_text(text())
        return cls(path)

    def copy(self, path):
        shutil.copytree(self.path, path)
        return Project(path)

    def __truediv__(self, name):
        return self.path / name

    def start(self, command, **options):
        """Start a shell command, in a process group of its own."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        settings = pipes | {"cwd": self.path, "env": self.env, "start_new_session": True}
        return subprocess.Popen(command, shell=True, **settings | options)

    def run(self, command, fails=False, **options):
        process = self.start(command, **options)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        return output

    def build_here(self, *rules, gpus=0):
        """Run the planned jobs, or those of some rules, in this process. It starts no tool, and
        so is several times quicker."""
        with chdir(self.path), patch.dict(os.environ):
            steps = plan_project(Path("params.yaml").read_bytes(), Checksums(), cores=1)[1]
            files.save(PLAN, Plan.of(steps))
            for step in steps:
                if step.rule in (rules or [step.rule]) and not step.receipt.exists():
                    run_step(step.rule, step.receipt, 1, 1000, gpus)
        return {str(step.folder): step for step in steps}

    def announced(self, options=""):
        """What a dry run says that it would do."""
        output = self.run(f"snakemake --dry-run {options}")
        return sorted(re.findall(r"^Job [1-9]\d*: (.*)", output, re.MULTILINE))

    def built_by(self, command=None):
        """The result folders that `command` builds, or else `build_here`."""
        before = self._builds()
        self.run(command) if command else self.build_here()
        return {name for name, stamp in self._builds().items() if before.get(name) != stamp}

    def _builds(self):
        return {
            path.parent.relative_to(self.path).as_posix(): path.stat().st_mtime_ns
            for pattern in ("data/*/nextword.json", "data/*/*/nextword.json")
            for path in self.path.glob(pattern)
        }

    def stamps(self):
        """When each file was last written, but for the caches that the two tools always keep."""
        files = (path for path in self.path.rglob("*") if path.is_file())
        caches = self / ".dvc/tmp", self / ".snakemake/iocache"
        return {p: p.stat().st_mtime_ns for p in files if not any(map(p.is_relative_to, caches))}

    def edit(self, old, new, name="params.yaml"):
        content = (self / name).read_text()
        assert old in content
        (self / name).write_text(content.replace(old, new))

    def commit(self):
        self.run("git add --all && git commit --quiet --message step")

    def receipt(self, folder):
        (path,) = (self / folder).glob("[0-9a-f]" * 12 + ".json")
        return path

    @property
    def metrics(self):
        return json.loads((self / "reports/metrics.json").read_bytes())

    def contents(self, folder):
        files = (path for path in (self / folder).rglob("*") if path.is_file())
        return {path.relative_to(self.path): path.read_bytes() for path in files}
