"""MLflow, DVC's experiments and the optional steps, on a project with one small network."""

import json
import os
import shutil
import signal
import socket
import sys
import tarfile
import time
import urllib.request

import mlflow.pyfunc
import pandas as pd
import pytest
from mlflow import MlflowClient

import nextword
from nextword.pipeline.timings import JOURNALS, Journal
from nextword.pipeline.tracking.database import database_uri
from nextword.pipeline.tracking.runs import import_results, open_tracking
from tests.pipeline.projects import Project, text

PARAMS = """\
corpus: {source: text.txt, tokenized: true}
graph: {source: family-trees}
models:
  kn:
    kind: ngram
    order: 2
  net: {kind: lbl, dim: 8, max_epochs: 8, patience: 8}
  family: {kind: rules}
scores: {map: true}
rescore:
  nbest: {path: speech.tar, member: lists.tsv}
  tune: lists.tsv
  models: [kn]
"""
LISTS = """\
utterance\tscore\ttext\treference
a\t-1.0\tthe old saw cat a dog\tthe old cat saw a dog
a\t-1.1\tthe old cat saw a dog\tthe old cat saw a dog
"""
# A job that saves a checkpoint at each step, and is killed as it logs its third point.
KILLED_JOB = """
import os, sys
from nextword.cli.main import main
from nextword.pipeline.timings import Journal
from nextword.training import checkpoints

def add(journal, point, add=Journal.add):
    add(journal, point)
    if len(journal.read()[1]) == 3:
        os.kill(os.getpid(), 9)

checkpoints.INTERVAL_SECONDS, Journal.add = 0, add
main(["step", "train", sys.argv[1], "--threads", "1", "--mem-mb", "1000", "--gpus", "0"])
"""
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def resumed_network(path):
    project = Project.new(path, PARAMS)
    (project / "text.txt").write_text(text().replace("grey", "zyzzyva"))
    (project / "lists.tsv").write_text(LISTS)
    with tarfile.open(project / "speech.tar", "w") as archive:
        archive.add(project / "lists.tsv", "lists.tsv")
    (project / "killed.py").write_text(KILLED_JOB)
    project.commit()
    project.edit("  net:", "  # net:")
    project.build_here()
    project.edit("  # net:", "  net:")
    receipt = project.build_here("corpus")["data/models/net"].receipt
    project.run(f"{sys.executable} killed.py {receipt}", fails=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(path)
        patch.setattr(os, "environ", dict(project.env))
        with open_tracking() as tracking:
            tracking.log_unfinished(Journal(next(JOURNALS.iterdir())), "KILLED")
    assert [run.info.status for run in runs(project)] == ["KILLED"]
    assert "Resuming from step" in project.run("dvc repro")
    project.commit()


@pytest.fixture
def tracked(built_once, tmp_path, monkeypatch):
    project = built_once(resumed_network).copy(tmp_path / "Ann's 100%25 #1 project?")
    monkeypatch.chdir(project.path)
    monkeypatch.setattr(os, "environ", dict(project.env))
    return project


def client(project):
    return MlflowClient(database_uri(project / "mlflow.db"))


def runs(project, name=None):
    store = client(project)
    found = store.search_runs([each.experiment_id for each in store.search_experiments()])
    return [run for run in found if name in (None, run.info.run_name)]


def versions(project, name):
    uri = database_uri(project / "mlflow.db")
    return MlflowClient(uri, uri).search_model_versions(f"name = '{name}'")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def wait_for(server, port):
    while socket.socket().connect_ex(("127.0.0.1", port)):
        assert server.poll() is None, server.stdout.read()
        time.sleep(0.2)


def test_each_model_is_one_finished_run_and_a_resumed_one_continues_its_curve(tracked):
    assert sorted((run.info.run_name, run.info.status) for run in runs(tracked)) == [
        ("family", "FINISHED"),
        ("kn", "FINISHED"),
        ("net", "FINISHED"),
    ]
    (net,), (family,) = runs(tracked, "net"), runs(tracked, "family")
    assert (net.data.params["kind"], net.data.params["dim"]) == ("lbl", "8")
    assert net.data.tags["fingerprint"] == tracked.receipt("data/models/net").stem
    assert net.data.tags["mlflow.source.git.commit"] == tracked.run("git rev-parse HEAD~").strip()
    assert net.data.metrics["perplexity"] == pytest.approx(tracked.metrics["net"]["perplexity"])
    assert "hits_at_10" in family.data.metrics
    assert any(a.path.endswith(".png") for a in client(tracked).list_artifacts(net.info.run_id))

    curve = json.loads((tracked / "data/models/net/curve.json").read_bytes())
    logged = client(tracked).get_metric_history(net.info.run_id, "valid_perplexity")
    assert [(p.step, p.value) for p in logged] == [
        (p["step"], p["valid_perplexity"]) for p in curve
    ]

    groups = [client(tracked).get_experiment(run.info.experiment_id).name for run in (net, family)]
    assert groups == ["text.txt", "family-trees"]
    digests = [run.inputs.dataset_inputs[0].dataset.digest for run in (net, *runs(tracked, "kn"))]
    assert digests[0] == digests[1] != family.inputs.dataset_inputs[0].dataset.digest
    assert import_results() == 0
    assert not any(JOURNALS.iterdir())


def test_the_latest_version_of_a_name_answers_as_the_projects_model_does(tracked):
    def registered(name, version="latest"):
        return mlflow.pyfunc.load_model(f"models:/{name}/{version}")

    # MLflow cannot load a model from under a name with ? or #.
    tracked.path = tracked.path.rename(tracked.path.with_name("Ann's 5%"))
    import_results()  # which follows the project to where it now is
    os.environ["MLFLOW_TRACKING_URI"] = database_uri(tracked / "mlflow.db")
    texts = pd.DataFrame({"text": ["the old cat saw a dog", "", "dog a"]})
    triples = pd.DataFrame({"head": ["Colin"], "relation": ["father"], "tail": ["James"]})
    for name, frame, asked in (("net", texts, texts["text"]), ("family", triples, triples)):
        expected = nextword.load(f"data/models/{name}").score(asked)
        pd.testing.assert_frame_equal(registered(name).predict(frame), expected)
    assert not [*(tracked / "mlruns").rglob("*.npy"), *(tracked / "mlruns").rglob("*.safetensors")]

    first = registered("kn").predict(texts)
    for old, new, same in (("order: 2", "order: 1", False), ("order: 1", "order: 2", True)):
        tracked.edit(old, new)
        tracked.build_here("train")
        import_results()
        assert registered("kn").predict(texts).equals(first) == same
    with pytest.raises(nextword.NextwordError, match="no longer holds this version"):
        registered("kn", 2)


def test_mlflow_serves_a_registered_model(built_once):
    project, port = built_once(resumed_network), free_port()
    server = project.start(
        f"mlflow models serve -m models:/kn/latest --env-manager local -p {port}"
    )
    try:
        wait_for(server, port)
        body = json.dumps({"dataframe_records": [{"text": "the old cat"}]}).encode()
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"http://127.0.0.1:{port}/invocations", body, headers)
        (row,) = json.load(DIRECT.open(request))["predictions"]
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.communicate()
    expected = nextword.load(project / "data/models/kn").score("the old cat")
    assert row == pytest.approx(expected.iloc[0].to_dict())


def test_rescoring_has_its_figures_in_the_models_row(tracked):
    row = tracked.metrics["kn"]
    assert (row["wer_before"], row["wer_after"]) == (pytest.approx(2 / 6), 0)


def test_an_experiment_in_a_copy_logs_to_the_project_and_can_be_compared(tracked):
    # DVC cannot make its copy under a name with ?, # or %25.
    tracked.path = tracked.path.rename(tracked.path.with_name("Ann's 5%"))
    tracked.run("dvc exp run --temp --name longer -S models.kn.order=3")
    old, new = sorted(runs(tracked, "kn"), key=lambda run: run.data.params["order"])
    assert new.data.tags["dvc_experiment"] == "longer"
    assert new.data.tags["pipeline"] != old.data.tags["pipeline"]
    assert len(runs(tracked, "net")) == 1

    changed = json.loads(tracked.run("dvc metrics diff HEAD longer --json"))["reports/metrics.json"]
    assert changed["kn.perplexity"]["new"] == pytest.approx(new.data.metrics["perplexity"])
    plots = json.loads(tracked.run("dvc plots diff HEAD longer --json"))
    assert not plots.get("errors")
    (plot,) = plots["data"]["reports/curves/net.csv"]
    assert {point["rev"] for point in plot["content"]["data"]["values"]} == {"HEAD", "longer"}
    assert [version.run_id for version in versions(tracked, "kn")] == [old.info.run_id]

    # No commit holds a word of the user's.
    tracked.run("dvc exp apply longer && dvc add text.txt")
    tracked.commit()
    assert "zyzzyva" in (tracked / "data/models/kn/vocabulary.txt").read_text()
    history = tracked.run("git log --all --patch --text")
    assert "zyzzyva" not in history
    assert all(f"+++ b/{name}" in history for name in ("dvc.lock", "sources.lock", "text.txt.dvc"))


def test_a_server_that_is_down_stops_nothing_and_its_results_are_logged_later(inside):
    inside.edit("tracking: false", "tracking: true")
    server = f"MLFLOW_TRACKING_URI=http://127.0.0.1:{free_port()}"
    output = inside.run(f"{server} snakemake --forcerun corpus --until corpus")
    assert output.count("MLflow cannot be written") == 1
    assert not (inside / "mlflow.db").exists()

    # Two at once, on a new database.
    script = "from nextword.pipeline.tracking.runs import import_results; print(import_results())"
    both = [inside.start(f"{sys.executable} -c '{script}'") for _ in range(2)]
    assert sorted(process.communicate()[0] for process in both) == ["0\n", "2\n"]
    assert sorted(run.data.params["order"] for run in runs(inside)) == ["2", "3"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_dashboard_opens_on_the_best_scores_with_charts_a_click_away_in_a_browser(tracked):
    from playwright.sync_api import sync_playwright

    port = free_port()
    address = f"http://127.0.0.1:{port}"
    server = tracked.start(f"nextword dashboard --port {port}")
    try:
        link = next(line.split()[-1] for line in server.stdout if line.startswith("  text.txt"))
        wait_for(server, port)
        telemetry = json.load(DIRECT.open(f"{address}/ajax-api/3.0/mlflow/ui-telemetry"))
        assert telemetry["disable_ui_telemetry"] is True
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
                viewport={"width": 1600, "height": 1400}
            )
            page.set_default_timeout(180_000)
            elsewhere = []
            page.route(
                lambda url: not url.startswith(f"{address}/"),
                lambda route: (elsewhere.append(route.request.url), route.abort()),
            )
            # MLflow's chat panel would have the server look for language models on this machine.
            page.route("**/mlflow/assistant/**", lambda route: route.abort())
            page.goto(link)
            ranked = sorted(("kn", "net"), key=lambda name: tracked.metrics[name]["perplexity"])
            page.get_by_role("columnheader", name="perplexity").first.wait_for()
            for place, name in enumerate(ranked):
                row = page.locator(f".ag-row[row-index='{place}']")
                row.get_by_role("link", name=name, exact=True).wait_for()
                row.get_by_text(f"{tracked.metrics[name]['perplexity']:.4f}"[:-2]).wait_for()
            page.locator("label:has(input[value=CHART])").click()
            page.locator(".barlayer .point").first.wait_for(state="attached")
            page.locator(".scatterlayer path.js-line").first.wait_for(state="attached")
        assert elsewhere == []
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.communicate()
