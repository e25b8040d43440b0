"""What a model cost to make: its own job, and those of everything that it is built on."""

from pathlib import Path

from nextword.pipeline.layout import folder_of
from nextword.pipeline.receipts import find_receipt
from nextword.pipeline.timings import read_timing


def built_on(folder: Path) -> list[Path]:
    """Its members, teacher and tree, and theirs in turn, each once."""
    receipt = find_receipt(folder)
    read = map(Path, receipt.read if receipt else ())
    parents = [path for path in read if path.parent in (folder_of("train"), folder_of("tree"))]
    return list(dict.fromkeys(own for path in parents for own in (path, *built_on(path))))


def own_seconds(folder: Path) -> float:
    """Compiling is left out: which job pays for it is an accident of their order."""
    figures = read_timing(folder).figures
    return round(figures.get("seconds", 0) - figures.get("compile_seconds", 0), 3)


def model_timings(model: Path, scores: Path) -> dict[str, float]:
    """The times and speeds of a model's row. One that was made elsewhere has no known cost."""
    figures = read_timing(model).figures | read_timing(scores).figures
    speeds = {key: value for key, value in figures.items() if key.endswith("_per_second")}
    receipt = find_receipt(model)
    if receipt and "source" in receipt.inputs:
        return speeds
    whole = round(sum(map(own_seconds, (model, *built_on(model)))), 3)
    return speeds | {"train_seconds": whole, "own_seconds": own_seconds(model)}
