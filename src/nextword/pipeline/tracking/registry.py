"""MLflow's registry: the latest version of each name is the model that the project now holds."""

import json
import tempfile
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from nextword.pipeline import files
from nextword.store.results import describe
from nextword.verbs.kinds import find_kind

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

_ARTIFACT = "model"
_EXAMPLES = {
    "corpus": {"text": ["The war ended in May."]},
    "graph": {"head": ["Colin"], "relation": ["father"], "tail": ["James"]},
}


def register(client: "MlflowClient", folder: Path, run: "Run", digest: str) -> None:
    """Add a version for the model in `folder`, unless the latest is that already."""
    name, run_id = folder.name, run.info.run_id
    if not client.search_registered_models(f"name = '{name}'"):
        client.create_registered_model(name)
    latest = client.search_model_versions(f"name = '{name}'", 1, ["version_number DESC"])
    if latest and latest[0].run_id == run_id:
        return
    with tempfile.TemporaryDirectory() as scratch:
        _save(folder, digest, Path(scratch))
        client.log_artifacts(run_id, str(Path(scratch, _ARTIFACT)), _ARTIFACT)
    client.create_model_version(name, f"{run.info.artifact_uri}/{_ARTIFACT}", run_id)


def _save(folder: Path, digest: str, scratch: Path) -> None:
    import pandas as pd
    from mlflow.models import ModelSignature
    from mlflow.pyfunc import save_model
    from mlflow.types import ColSpec, Schema

    from nextword.pipeline.tracking import pyfunc

    files.save(scratch / "pointer.json", pyfunc.Pointer(str(Path.cwd()), str(folder), digest))
    example = pd.DataFrame(_EXAMPLES[find_kind(describe(folder).kind).data])
    save_model(
        str(scratch / _ARTIFACT),
        loader_module=pyfunc.__name__,
        data_path=str(scratch / "pointer.json"),
        signature=ModelSignature(Schema([ColSpec("string", str(name)) for name in example])),
        input_example=example,
        pip_requirements=[_requirement()],
    )


def _requirement() -> str:
    """This very package, for an environment that MLflow builds: from where it was installed."""
    installed = metadata.distribution("nextword")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if "vcs_info" in origin:
        return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return str(origin.get("url", f"nextword=={installed.version}"))
