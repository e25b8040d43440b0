"""A dump in parts, from a wiki on loopback, through a cluster's executor and through SLURM."""

import bz2
import hashlib
import json
import os
import re
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from nextword.pipeline.run.job import UNFINISHED
from nextword.pipeline.timings import JOURNALS
from nextword.training.checkpoints import INTERVAL_SECONDS
from tests.corpora import story
from tests.data.wiki.dumps import dump, page
from tests.pipeline.projects import Project
from tests.pipeline.run.slurm import PACKAGES, cluster

NAMES = [f"enwiki-20260101-pages-articles{n}.xml-p{n}00p{n}99.bz2" for n in (1, 2)]
PROFILE = """\
executor: cluster-generic
cluster-generic-submit-cmd: sh submit.sh {rule} {threads} {resources.mem_mb} {resources.runtime} {resources.gpu}
jobs: 2
seconds-between-status-checks: 1
"""  # noqa: E501
SUBMIT = 'echo "$1 $2 $3 $4 $5" >> submitted; sh "$6" >> cluster.log 2>&1 & echo $!\n'
ON_GPUS = """\
corpus: {source: text.txt, tokenized: true}
models: {net: {kind: nplm}}
run: {device: cuda, devices: 2, tracking: false}
"""


def publish_dump(folder):
    folder.mkdir(parents=True)
    files = {}
    for part, name in enumerate(NAMES, 1):
        texts = [" ".join(f"{s.capitalize()}." for s in lines) for lines in story(part, 20)]
        pages = [page(100 * part + i, f"Story {part}-{i}", text) for i, text in enumerate(texts)]
        body = bz2.compress(dump(pages).replace("&lt;unk&gt;", "bee").encode())
        (folder / name).write_bytes(body)
        files[name] = {"size": len(body), "sha1": hashlib.sha1(body).hexdigest()}
    status = {"jobs": {"articlesdump": {"status": "done", "files": files}}}
    (folder / "dumpstatus.json").write_text(json.dumps(status))


@pytest.fixture
def mirror(tmp_path):
    publish_dump(tmp_path / "site/enwiki/20260101")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_parts_scatter_over_a_cluster_and_a_failed_one_is_redone_alone(mirror, tmp_path, cli):
    source = f"{{wiki: enwiki, mirror: 'http://127.0.0.1:{mirror.server_port}'}}"
    params = f"corpus: {{source: {source}}}\nmodels: {{kn: {{kind: ngram}}}}\n"
    project = Project.new(tmp_path / "project", params + "run: {tracking: false}\n")
    (project / "cluster").mkdir()
    (project / "cluster/config.yaml").write_text(PROFILE)
    (project / "submit.sh").write_text(SUBMIT)
    project.env["no_proxy"] = "127.0.0.1"
    dumps = [tmp_path / "site/enwiki/20260101" / name for name in NAMES]

    dumps[1].rename(tmp_path / "hidden")
    assert "Its dates are: 2026-01-01" in project.run("snakemake", fails=True)
    assert project.receipt("data/tokens/part-001").exists()
    (tmp_path / "hidden").rename(dumps[1])

    project.env["SNAKEMAKE_PROFILE"] = "cluster"
    project.run("snakemake --until corpus")
    jobs = [line.split() for line in (project / "submitted").read_text().splitlines()]
    assert [job[0] for job in jobs] == ["extract", "tokenize", "corpus"]
    assert all(min(map(int, job[1:4])) > 0 and job[4] == "0" for job in jobs)

    project.build_here()
    cli("corpus", *dumps, "-o", tmp_path / "corpus")
    cli("train", "ngram", tmp_path / "corpus", "-o", tmp_path / "model")
    local = json.loads(cli("evaluate", tmp_path / "model", tmp_path / "corpus", "--json"))
    assert project.metrics["kn"]["perplexity"] == pytest.approx(local["perplexity"], rel=1e-6)

    # The newest date is pinned, so that loading the Snakefile needs no server.
    mirror.shutdown()
    mirror.server_close()
    assert "Nothing to be done" in project.run("snakemake")


def test_the_slurm_profile_keeps_a_jobs_gpus_on_one_node(tmp_path):
    project = Project.new(tmp_path / "project")
    (project / "workflow/local").mkdir(exist_ok=True)
    rule = 'rule mine:\n  output: "out"\n  resources: gpu=2\n  shell: "true"\n'
    (project / "workflow/local/mine.smk").write_text(rule)
    planned = project.run("snakemake --profile profiles/slurm --dry-run out")
    assert re.search(r"resources: .*nodes=1", planned)


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    if not os.environ.get("NEXTWORD_TEST_SLURM"):
        pytest.skip(f"Set NEXTWORD_TEST_SLURM=1, with Debian's {PACKAGES}")
    with cluster(tmp_path_factory.mktemp("slurm")) as environment:
        yield environment | {"SNAKEMAKE_PROFILE": "profiles/slurm", "no_proxy": "127.0.0.1"}


def on_slurm(project, slurm):
    project.env |= slurm
    project.edit("status-checks: 65", "status-checks: 2", "profiles/slurm/config.yaml")
    return project


def accounted(project, field):
    """That field of each job that SLURM has had from the project."""
    rows = project.run(f"sacct --allocations --noheader --parsable2 --format WorkDir,{field}")
    prefix = f"{project.path}|"
    return [row.removeprefix(prefix) for row in rows.splitlines() if row.startswith(prefix)]


def test_a_job_that_slurm_kills_is_submitted_again_and_resumes(slurm, mirror, tmp_path):
    source = f"{{wiki: enwiki, mirror: 'http://127.0.0.1:{mirror.server_port}'}}"
    models = "{net: {kind: lbl, dim: 8, batch_size: 16, max_epochs: 3}}"
    params = f"corpus: {{source: {source}}}\nmodels: {models}\n"
    project = on_slurm(Project.new(tmp_path / "project", params), slurm)
    run = project.start("dvc repro")

    def wait_until(happened):
        while not happened():
            assert run.poll() is None, run.stdout.read()
            time.sleep(0.02)

    def has_a_curve():
        return any(p.read_text().count("\n") > 1 for p in (project / JOURNALS).glob("net.*"))

    wait_until(has_a_curve)
    job = project.run("squeue --noheader --format %i").strip()
    # Checkpoints go by the clock, and a fast machine would finish before the first.
    project.run(f"scontrol suspend {job}; sleep {INTERVAL_SECONDS}; scontrol resume {job}")
    wait_until(lambda: any((project / UNFINISHED).glob("net.*/[!.]*.pt")))
    project.run(f"scancel {job}")
    output = run.communicate(timeout=1200)[0]
    assert run.returncode == 0, output
    states = [state.split()[0] for state in accounted(project, "State")]
    assert states == ["COMPLETED"] * 5 + ["CANCELLED"] + ["COMPLETED"] * 3
    assert "Resuming from step" in next((project / "logs/train").iterdir()).read_text()

    unbroken = Project.new(tmp_path / "unbroken", params + "run: {tracking: false}\n")
    unbroken.env["no_proxy"] = "127.0.0.1"
    unbroken.run("snakemake")
    expected = unbroken.metrics["net"]["perplexity"]
    assert project.metrics["net"]["perplexity"] == pytest.approx(expected, rel=1e-4)


def test_slurm_grants_a_job_its_gpus_on_one_node(slurm, tmp_path):
    project = on_slurm(Project.new(tmp_path / "project", ON_GPUS), slurm)
    project.start("snakemake --retries 0 --until train").communicate()
    corpus, training = accounted(project, "AllocTRES,SubmitLine")
    assert "gres/gpu" not in corpus
    assert "gres/gpu=2" in training and "--nodes=1" in training
