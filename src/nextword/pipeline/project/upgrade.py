"""Bringing a project that an earlier nextword made up to date."""

import hashlib
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from nextword.base.errors import NextwordError
from nextword.pipeline.layout import PARAMS, require_project
from nextword.pipeline.locks import hold_project
from nextword.pipeline.project.template import set_aside, template
from nextword.pipeline.steps import Step
from nextword.store.replace import replacing_file

# The Snakefile gives `Run` this number. It rises with each release that changes a project's files.
VERSION = 3
# What `sha256sum` prints for the files that the releases wrote, and so for unedited ones.
_RELEASED = Path(__file__).with_name("released.sha256")
# These have to match the package. Any other file may stay as the user has it.
_WORKFLOW = ("Snakefile", "workflow/rules/*", "dvc.yaml", "profiles/default/*")


def check_version(version: int) -> None:
    if version < VERSION:
        raise NextwordError("An earlier nextword made this project: run `nextword upgrade` in it.")
    if version > VERSION:
        raise NextwordError("A later nextword made this project: install that version.")


def upgrade() -> dict[Path, str]:
    """Bring each file that `init` writes to this version, and say what became of it."""
    require_project()
    snakefile = Path("Snakefile").read_bytes() if Path("Snakefile").exists() else b""
    if recorded := re.search(rb"Run\(workflow, version=(\d+)", snakefile):
        check_version(max(int(recorded[1]), VERSION))
    with hold_project():
        done = {path: _update(path, new) for path, new in template().items()}
    return {path: outcome for path, outcome in done.items() if outcome}


def consequences(steps: Sequence[Step]) -> Iterator[tuple[Path, str]]:
    """The results that will be built again, and the user's inputs that git already holds."""
    for step in steps:
        if not step.receipt.exists() and any(step.folder.glob("*.json")):
            yield step.folder, "the next run builds it again"
    for path in sorted({i.path for step in steps for i in step.all_inputs if not i.receipt}):
        tracked = ["git", "--literal-pathspecs", "ls-files", "--error-unmatch", "--", path]
        if subprocess.run(tracked, capture_output=True).returncode == 0:
            yield Path(path), "this input is in git, so a push publishes it: see `git rm --cached`"


def _update(path: Path, new: bytes) -> str | None:
    old = path.read_bytes() if path.exists() else None
    if old is None or (old != new and _digest(old) in _released(path)):
        outcome = "added" if old is None else "replaced"
    elif old == new or path == PARAMS or _released(path) == {_digest(new)}:
        return None
    elif any(map(path.match, _WORKFLOW)):
        outcome = f"replaced; yours is {set_aside(path, path.name + '.old-{}')}"
    elif path.name.endswith("ignore"):
        if old.startswith(new):
            return None
        own = [line for line in old.splitlines() if line not in new.splitlines()]
        new, outcome = new + b"".join(line + b"\n" for line in own), "replaced, with your lines"
    else:
        path = path.with_name(f"{path.name}.new")
        outcome = f"kept; this version's is {path}"
    with replacing_file(path) as scratch:
        scratch.write_bytes(new)
    return outcome


def _released(path: Path) -> set[str]:
    """The digest of each form that the file has had in a release."""
    lines = (line.split("  ") for line in _RELEASED.read_text("utf-8").splitlines())
    return {digest for digest, name in lines if name == path.as_posix()}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
