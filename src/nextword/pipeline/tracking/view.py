"""The view that the dashboard's link opens, in the form that MLflow's Share button saves."""

import json
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mlflow import MlflowClient

_KEY = "scoreboard"
_HEADLINES = ("bits_per_byte", "perplexity", "keystrokes_saved", "mrr", "hits_at_1", "hits_at_10")
_COSTS = ("train_seconds", "size_bytes")
_CURVES = ("valid_perplexity", "valid_mrr", "train_loss")
_SECTIONS = ("Scores", "Curves", "Model metrics")
_SECTION = {"display": True, "columns": 2, "cardHeight": 300}


def save_view(client: "MlflowClient", experiment: str) -> str:
    """Save the experiment's headline scores, best first, and return the path that shows them."""
    runs = [run.data.metrics for run in client.search_runs([experiment])]
    logged = {key for metrics in runs for key in metrics}
    scores = [key for key in (*_HEADLINES, *_COSTS) if key in logged]
    # Bits a byte rank models of any vocabulary, but a run that lacks them would come last.
    ranks = "bits_per_byte" in logged and all(
        "bits_per_byte" in metrics for metrics in runs if "perplexity" in metrics
    )
    order = "mrr" if "mrr" in logged else "bits_per_byte" if ranks else "perplexity"
    charts = [_chart(key, "BAR", "Scores") for key in scores]
    charts += [_chart(key, "LINE", "Curves") for key in _CURVES if key in logged]
    view = {
        "orderByKey": f"metrics.`{order}`",
        "orderByAsc": order != "mrr",
        "selectedColumns": [*(f"metrics.`{key}`" for key in scores), "params.`kind`"],
        "runsHiddenMode": "FIRST_20_RUNS",
        "compareRunCharts": charts,
        "compareRunSections": [{"uuid": s, "name": s} | _SECTION for s in _SECTIONS],
        "viewMaximized": True,
        "isAccordionReordered": True,
    }
    client.set_experiment_tag(experiment, f"mlflow.sharedViewState.{_KEY}", json.dumps(view))
    # Without the last part MLflow shows its view of LLM traces, which has no runs.
    return (
        f"/#/experiments/{experiment}/runs?viewStateShareKey={_KEY}&workflowType=machine_learning"
    )


def _chart(metric: str, type: str, section: str) -> dict[str, Any]:
    chart = {"uuid": metric, "type": type, "metricKey": metric, "metricSectionId": section}
    return chart | {"isGenerated": True, "deleted": False, "xAxisKey": "step", "lineSmoothness": 0}
