"""The files that a project starts with, and its presets."""

import itertools
import shutil
import subprocess
from pathlib import Path

from nextword.base.errors import NextwordError, nearest
from nextword.pipeline.layout import PARAMS, require_project
from nextword.store.replace import replacing_file

_PACKAGE = Path(__file__).parents[2]
# A wheel carries these files (see pyproject.toml). In a checkout they are the repository's own.
_TEMPLATE = _PACKAGE / "_project" if (_PACKAGE / "_project").is_dir() else _PACKAGE.parents[1]
_PRESETS = Path("workflow/presets")
# The repository's .gitignore goes on to admit folders, such as docs/, where a user would keep text.
_OURS_ALONE = b"\n# The package's own source."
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


def template() -> dict[Path, bytes]:
    """Each file of a new project, with its content."""
    found = (path for pattern in TEMPLATE_FILES for path in sorted(_TEMPLATE.glob(pattern)))
    return {p.relative_to(_TEMPLATE): p.read_bytes().partition(_OURS_ALONE)[0] for p in found}


def init(folder: Path, preset: str | None = None) -> None:
    """Make `folder` a project under git and DVC. It may hold other files, and none is replaced."""
    originals = template()
    if preset is not None:
        originals[PARAMS] = _find_preset(preset, _TEMPLATE).read_bytes()
    if shutil.which("git") is None:
        raise NextwordError("A project needs git, which is not installed.")
    for name in originals:
        if (folder / name).exists() or (folder / name).is_symlink():
            raise NextwordError(f"'{folder}' already has {name}: name another folder.")
    for name, original in originals.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(original)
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
    edited = all(old != path.read_bytes() for path in presets(Path()).values())
    kept = set_aside(PARAMS, "params.old-{}.yaml") if edited else None
    with replacing_file(PARAMS) as scratch:
        shutil.copyfile(chosen, scratch)
    return kept


def set_aside(path: Path, pattern: str) -> Path:
    """Copy `path` to the first free name beside it that a number in `pattern` gives."""
    copies = (path.with_name(pattern.format(number)) for number in itertools.count(1))
    return Path(shutil.copyfile(path, next(copy for copy in copies if not copy.exists())))


def _find_preset(name: str, project: Path) -> Path:
    known = presets(project)
    if name not in known:
        raise NextwordError(
            f"Unknown preset '{name}': did you mean '{nearest(name, known)}'? "
            f"The presets are {', '.join(known)}."
        )
    return known[name]
