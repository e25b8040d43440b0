import re
from pathlib import Path


def test_the_readmes_recipe_compares_two_runs(project):
    """On a project that `init` has made already, with smaller models."""
    readme = (Path(__file__).parents[3] / "README.md").read_text()
    commands = re.search(r"(?s)```sh\nnextword init [^\n]*\n(.*?)```", readme)[1]
    project.edit("  bigram:", "  kneser-ney:")
    project.build_here()
    differences = project.run(f"set -e\n{commands}")
    assert re.search(r"metrics\.json\s+kneser-ney\.perplexity\s+[\d.]+\s+[\d.]+", differences)
