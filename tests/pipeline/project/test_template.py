import json
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

from nextword.pipeline.layout import FOLDERS

ROOT = Path(__file__).parents[3]


def files_in(folder):
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {name.as_posix() for name in names if name.parts[0] != ".git"}


def git(folder, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=folder, text=True)


def test_init_commits_its_own_files_and_leaves_the_users_alone(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    (tmp_path / "diary.txt").write_text("private")
    cli("init", tmp_path, "--preset", "umls")
    assert git(tmp_path, "status", "--porcelain", "--ignored") == "!! diary.txt\n"
    assert "umls.tar.gz" in (tmp_path / "params.yaml").read_text()
    assert "analytics = false" in (tmp_path / ".dvc/config").read_text()


def test_init_overwrites_nothing(tmp_path, cli):
    (tmp_path / "params.yaml").write_text("mine")
    assert "already has params.yaml" in cli("init", tmp_path, fails=True)
    assert files_in(tmp_path) == {"params.yaml"}
    assert (tmp_path / "params.yaml").read_text() == "mine"


def test_a_preset_replaces_the_parameters_and_keeps_edited_ones(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "nextword init" in cli("preset", "enwiki", fails=True)
    cli("init", ".")
    listed = {row["preset"] for row in json.loads(cli("preset", "--json"))}
    assert listed >= {"simplewiki", "enwiki", "zhwiki", "wikitext-2", "wn18rr", "bengio"}
    assert "did you mean 'zhwiki'" in cli("preset", "zh-wiki", fails=True)

    Path("params.yaml").write_text("mine")
    cli("preset", "enwiki")
    cli("preset", "zhwiki")
    assert "wiki: zhwiki" in Path("params.yaml").read_text()
    assert [path.read_text() for path in Path().glob("params.old-*")] == ["mine"]


def test_the_wheel_carries_just_what_init_copies(tmp_path, cli):
    # With neither --sdist nor --wheel, the wheel is made from the source archive.
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,), (source,) = tmp_path.glob("*.whl"), tmp_path.glob("*.tar.gz")
    with tarfile.open(source) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    assert {name for name in packed if name.startswith(("data/", "tests/"))} == {"data/README.md"}
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    command = [sys.executable, "-m", "nextword", "init", tmp_path / "from-wheel"]
    subprocess.run(command, check=True, cwd=tmp_path / "site")

    cli("init", tmp_path / "from-checkout")
    expected = files_in(tmp_path / "from-checkout")
    assert files_in(tmp_path / "site/nextword/_project") == expected
    assert files_in(tmp_path / "from-wheel") == expected


def test_dvc_keeps_every_result():
    for folder in FOLDERS.values():
        top = folder.removesuffix("/{name}")
        assert f"- {top}: {{persist: true}}" in (ROOT / "dvc.yaml").read_text()


def test_git_takes_the_recipe_and_no_text_wherever_that_lies(tmp_path, cli, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    cli("init", tmp_path)
    places = [".", "my texts", "data", "data/mine", "docs", "src", "reports", "profiles/people"]
    places += ["workflow/local", "exports", *(f.format(name="a") for f in FOLDERS.values())]
    texts = [f"{place}/{name}" for place in places for name in ("a.txt", "b.csv", "notes")]
    recipe = ["dvc.lock", "sources.lock", "reports/metrics.json", "data/mine.dvc"]
    recipe += ["workflow/local/a.smk", "workflow/scripts/a.py", "profiles/mine/config.yaml"]
    for name in texts + recipe:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("words")
    (tmp_path / "my texts/.gitignore").write_text("!*.txt\n")
    git(tmp_path, "add", "--all")
    assert git(tmp_path, "diff", "--cached", "--name-only").splitlines() == sorted(recipe)
