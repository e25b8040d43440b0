"""The project that the first release made, brought up to date."""

import json
import tarfile
from pathlib import Path

import pytest

from nextword.pipeline.project.template import template
from tests.pipeline.projects import PARAMS, Project, text

RELEASE = Path(__file__).parents[2] / "releases/format-1.tar.xz"


@pytest.fixture
def old(tmp_path, monkeypatch):
    with tarfile.open(RELEASE) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path / "project")
    return Project(tmp_path / "project")


def upgrade(cli):
    return {row["path"]: row["outcome"] for row in json.loads(cli("upgrade", "--json"))}


def test_it_is_refused_until_upgraded_and_then_builds_what_was_announced(old, cli):
    assert old.run("snakemake", fails=True).splitlines()[1:] == [
        "nextword: An earlier nextword made this project: run `nextword upgrade` in it."
    ]
    old.edit("tree: huffman, dim: 8, max_epochs: 1", "order: 2")
    old.edit("kind: hlbl", "kind: ngram")
    results, params = old.contents("data/models"), Path("params.yaml").read_bytes()
    outcomes = upgrade(cli)
    for path, original in template().items():
        assert path.read_bytes() == (params if path.name == "params.yaml" else original)
    assert not [*Path().rglob("*.old-*"), *Path().rglob("*.new")]
    assert old.contents("data/models") == results
    assert {row["state"] for row in json.loads(cli("verify", "--json"))} == {"ok"}

    # The server of its download is gone, so a run that fetched it again would fail.
    announced = {path for path, outcome in outcomes.items() if "builds it again" in outcome}
    assert len(old.announced()) == len(announced)
    assert old.built_by() == announced
    assert "data/corpus" in announced
    assert upgrade(cli) == {}


def test_every_edit_is_kept_or_set_aside(old, cli):
    names = ["Snakefile", "workflow/rules/data.smk", ".gitignore", ".dvc/config", "data/README.md"]
    for name in names:
        Path(name).write_text(Path(name).read_text() + "# mine\n")
    edited = {name: Path(name).read_text() for name in names}
    Path("Snakefile.old-1").write_text("older")
    outcomes = upgrade(cli)
    assert "Snakefile.old-2" in outcomes["Snakefile"]
    assert Path("Snakefile.old-1").read_text() == "older"
    assert Path("Snakefile.old-2").read_text() == edited["Snakefile"]
    assert Path("workflow/rules/data.smk.old-1").read_text() == edited["workflow/rules/data.smk"]
    assert Path(".gitignore").read_text().endswith("# mine\n")
    assert [Path(name).read_text() for name in names[3:]] == [edited[name] for name in names[3:]]
    assert all(Path(name).read_bytes() == template()[Path(name)] for name in names[:2])


def test_an_input_that_git_already_holds_is_named_and_no_other_is_added(old, cli):
    Path("params.yaml").write_text(PARAMS.replace("text.txt", "[public.txt, private.txt]"))
    Path("public.txt").write_text(text())
    Path(".gitignore").write_text(Path(".gitignore").read_text() + "*.tmp\n")
    old.run("git init --quiet")
    old.commit()
    Path("private.txt").write_text(text(seed=1))
    outcomes = upgrade(cli)
    assert "a push publishes it" in outcomes["public.txt"]
    assert "private.txt" not in outcomes
    assert "private.txt" not in old.run("git add --all && git ls-files")
    assert ".gitignore" not in upgrade(cli)


def test_a_later_project_is_left_alone(old, cli):
    old.edit("Run(workflow)", "Run(workflow, version=99)", "Snakefile")
    before = old.contents(".")
    assert "A later nextword" in cli("upgrade", fails=True)
    assert old.contents(".") == before
