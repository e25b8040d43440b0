"""A dump in parts, from a wiki on loopback, through a cluster's executor."""

import bz2
import hashlib
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.corpora import story
from tests.data.wiki.dumps import dump, page
from tests.pipeline.projects import Project

NAMES = [f"enwiki-20260101-pages-articles{n}.xml-p{n}00p{n}99.bz2" for n in (1, 2)]
PROFILE = """\
executor: cluster-generic
cluster-generic-submit-cmd: sh submit.sh {rule} {threads} {resources.mem_mb} {resources.runtime} {resources.gpu}
jobs: 2
seconds-between-status-checks: 1
"""  # noqa: E501
SUBMIT = 'echo "$1 $2 $3 $4 $5" >> submitted; sh "$6" >> cluster.log 2>&1 & echo $!\n'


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
    project.run("dvc repro")
    jobs = [line.split() for line in (project / "submitted").read_text().splitlines()]
    assert [job[0] for job in jobs] == ["extract", "tokenize", "corpus", "train", "score", "report"]
    assert all(min(map(int, job[1:4])) > 0 and job[4] == "0" for job in jobs)

    cli("corpus", *dumps, "-o", tmp_path / "corpus")
    cli("train", "ngram", tmp_path / "corpus", "-o", tmp_path / "model")
    local = json.loads(cli("evaluate", tmp_path / "model", tmp_path / "corpus", "--json"))
    assert project.metrics["kn"]["perplexity"] == pytest.approx(local["perplexity"], rel=1e-6)

    # The newest date is pinned, so that loading the Snakefile needs no server.
    mirror.shutdown()
    mirror.server_close()
    assert "Nothing to be done" in project.run("snakemake")
