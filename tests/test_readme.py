"""The README's recipes, run as they are typed. tests/pipeline/run/ has that of a project."""

import re
import shlex
from pathlib import Path

import openpyxl
import pytest

import nextword
from tests.corpora import story
from tests.graphs import towns

README = (Path(__file__).parents[1] / "README.md").read_text()


@pytest.fixture
def follow(cli, tmp_path, monkeypatch):
    """Runs the commands under a heading, and gives what the last one printed."""
    monkeypatch.chdir(tmp_path)

    def run(heading):
        block = re.search(rf"(?s)## {heading}.*?```sh\n(.*?)```", README)[1]
        return [cli(*shlex.split(line)[1:]) for line in block.splitlines()][-1]

    return run


def test_from_two_folders_to_one_file_for_a_device(follow):
    for seed, (folder, place) in enumerate({"general": "field", "domain": "fiord"}.items()):
        Path(folder).mkdir()
        for number, lines in enumerate(story(seed, 30)):
            text = "".join(f"{line.capitalize()}.\n" for line in lines).replace("<unk>", "bee")
            Path(folder, f"{number}.txt").write_text(text.replace("field", place))
    assert re.findall(r"fi\w+", follow("Make a model"))[:2] == ["fiord", "field"]
    assert "fiord" in nextword.load("device.arpa").vocabulary


def test_from_a_table_to_suspects_and_suggestions(follow):
    facts = list(towns(60))
    Path("facts.csv").write_text("".join(",".join(fact) + "\n" for fact in facts))
    follow("Find what is wrong")
    assert facts[0][0] in Path("suspects.html").read_text()
    header = next(openpyxl.load_workbook("missing.xlsx").active.values)
    assert header[:5] == ("head", "relation", "tail", "probability", "reason")
