"""Making a project, choosing its preset, and clearing results that it no longer asks for."""

import itertools
import shutil
import subprocess
from pathlib import Path

from nextword.base.errors import NextwordError, nearest
from nextword.pipeline.digests import Checksums
from nextword.pipeline.layout import FOLDERS, PARAMS, folders_on_disk, require_project
from nextword.pipeline.locks import hold_project
from nextword.store.replace import replacing_file

_PACKAGE = Path(__file__).parents[2]
# A wheel carries these files (see pyproject.toml). In a checkout they are the repository's own.
_TEMPLATE = _PACKAGE / "_project" if (_PACKAGE / "_project").is_dir() else _PACKAGE.parents[1]
_PRESETS = Path("workflow/presets")
TEMPLATE_FILES = (
    ".dvc/.gitignore",
    ".dvc/config",
    ".dvcignore",
    ".gitignore",
    "Snakefile",
    "data/README.md",
    "dvc.yaml",
    "params.yaml",
    "profiles/*/*.yaml",
    "reports/README.md",
    "workflow/*/*.smk",
    "workflow/*/*.yaml",
)


def init(folder: Path, preset: str | None = None) -> None:
    """Make `folder` a project under git and DVC. It may hold other files, and none is replaced."""
    originals = {
        path.relative_to(_TEMPLATE): path
        for pattern in TEMPLATE_FILES
        for path in sorted(_TEMPLATE.glob(pattern))
    }
    if preset is not None:
        originals[PARAMS] = _find_preset(preset, _TEMPLATE)
    if shutil.which("git") is None:
        raise NextwordError("A project needs git, which is not installed.")
    for name in originals:
        if (folder / name).exists() or (folder / name).is_symlink():
            raise NextwordError(f"'{folder}' already has {name}: name another folder.")
    for name, original in originals.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, folder / name)
    if not (folder / ".git").exists():
        _first_commit(folder, list(map(str, originals)))


def _first_commit(folder: Path, names: list[str]) -> None:
    """DVC compares each experiment with a commit."""

    def git(*arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)

    unknown = git("var", "GIT_AUTHOR_IDENT").returncode != 0
    author = ["-c", "user.name=nextword", "-c", "user.email=nextword@localhost"] * unknown
    commit = [*author, "commit", "--message", "Start a nextword project"]
    for command in (["init"], ["add", "--force", *names], commit):
        if (done := git(*command)).returncode:
            cause = done.stderr.strip().rpartition("\n")[2]
            raise NextwordError(f"The files are in '{folder}', but git made no commit: {cause}")


def presets(project: Path) -> dict[str, Path]:
    """The project's presets, with any of its own making; elsewhere, those of the package."""
    folder = project / _PRESETS if (project / _PRESETS).is_dir() else _TEMPLATE / _PRESETS
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def choose_preset(name: str) -> Path | None:
    """Replace `params.yaml`. Unless it was itself a preset, it is kept at the path returned."""
    require_project()
    chosen, old = _find_preset(name, Path()), PARAMS.read_bytes()
    kept = None
    if all(old != path.read_bytes() for path in presets(Path()).values()):
        copies = (Path(f"params.old-{number}.yaml") for number in itertools.count(1))
        kept = next(path for path in copies if not path.exists())
        kept.write_bytes(old)
    with replacing_file(PARAMS) as scratch:
        shutil.copyfile(chosen, scratch)
    return kept


def _find_preset(name: str, project: Path) -> Path:
    known = presets(project)
    if name not in known:
        raise NextwordError(
            f"Unknown preset '{name}': did you mean '{nearest(name, known)}'? "
            f"The presets are {', '.join(known)}."
        )
    return known[name]


def clean(dry_run: bool = False) -> list[Path]:
    """Remove the pipeline's results, and its checkpoints, that `params.yaml` has no step for."""
    from nextword.pipeline.plan.planner import plan_project
    from nextword.pipeline.receipts import holds_only_its_result
    from nextword.pipeline.run.job import UNFINISHED
    from nextword.pipeline.timings import JOURNALS, timing_path

    require_project()
    with hold_project():
        _, steps = plan_project(PARAMS.read_bytes(), Checksums(), cores=1)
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
