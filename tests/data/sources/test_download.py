import hashlib
import json
import random
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from nextword.base.errors import NextwordError
from nextword.data.sources import web
from nextword.data.sources.download import fetch
from nextword.data.sources.folder import fetch_source
from nextword.data.sources.resolve import Source, resolve
from nextword.data.sources.source_file import SourceFile

BODY = random.Random(0).randbytes(20_500)
CHECKSUM = "sha256:" + hashlib.sha256(BODY).hexdigest()


@pytest.fixture
def part(site):
    site.files["/file"] = BODY
    return SourceFile("file", CHECKSUM, len(BODY), f"{site.url}/file")


def ranges(site):
    return [headers["Range"] for _, headers in site.requests]


@pytest.mark.parametrize(
    "faults",
    [
        [],
        ["cut"] * 20,
        ["silent cut"] * 3,
        ["cut", "no ranges"],
        ["cut", "wrong range"],
        ["wrong"],
        ["long"],
        ["cut", "wrong"],
        [(429, "0"), (503, "soon"), (500, "0")],
    ],
)
def test_faults_that_pass_are_survived(site, part, tmp_path, faults):
    site.faults["/file"] = list(faults)
    fetch(part, tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == BODY
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_later_run_resumes_and_a_finished_file_is_not_fetched_again(site, part, tmp_path):
    site.faults["/file"] = ["cut", "cut"] + [(503, "0")] * 8
    with pytest.raises(NextwordError, match="503"):
        fetch(part, tmp_path / "out/file", tmp_path / "partial")
    assert not (tmp_path / "out").exists()
    site.requests.clear()
    for _ in range(2):
        fetch(part, tmp_path / "out/file", tmp_path / "partial")
    assert ranges(site) == ["bytes=2000-"]
    assert (tmp_path / "out/file").read_bytes() == BODY


def test_wrong_bytes_leave_nothing(site, part, tmp_path):
    site.faults["/file"] = ["wrong"] * 2
    with pytest.raises(NextwordError, match="checksum"):
        fetch(part, tmp_path / "file")
    assert list(tmp_path.iterdir()) == []


def test_waits_double_and_honour_retry_after(site, part, tmp_path, monkeypatch):
    waits = []
    monkeypatch.setattr(web, "_FIRST_WAIT", 1)
    monkeypatch.setattr(web.time, "sleep", waits.append)
    site.faults["/file"] = [(503, "0"), (429, "30"), (503, "0")]
    fetch(part, tmp_path / "file")
    assert [wait for wait in waits if wait] == [1, 30, 4]


def test_separate_jobs_share_the_connection_cap(site, tmp_path):
    site.add_xml_dump("20260101", [f"a{n}.xml.bz2" for n in range(8)])
    parts = resolve(Source(wiki="xxwiki", mirror=site.url))
    site.delay = 0.05
    with ThreadPoolExecutor(8) as jobs:
        list(jobs.map(lambda part: fetch(part, tmp_path / part.name), parts))
    assert 1 < site.most_open <= 3


@pytest.mark.parametrize("contact", ["ann@example.org", "Аня <ann@example.org>\r\n"])
def test_every_request_names_the_client_and_its_contact(site, tmp_path, monkeypatch, contact):
    monkeypatch.setenv("NEXTWORD_CONTACT", contact)
    site.add_xml_dump("20260101", ["a.xml.bz2"])
    site.faults["/xxwiki/20260101/a.xml.bz2"] = ["cut"]
    fetch_source(Source(wiki="xxwiki", mirror=site.url), tmp_path)
    (agent,) = {headers["User-Agent"] for _, headers in site.requests}
    assert agent.startswith("nextword/0.") and "ann@example.org" in agent


@pytest.mark.parametrize("contact", ["", " "])
def test_a_host_that_requires_a_contact_is_not_called_without_one(site, monkeypatch, contact):
    monkeypatch.setenv("NEXTWORD_CONTACT", contact)
    with pytest.raises(NextwordError, match="set NEXTWORD_CONTACT"):
        web.user_agent(Source().mirror)
    monkeypatch.setattr(web, "_REQUIRE_A_CONTACT", (".127.0.0.1",))
    with pytest.raises(NextwordError, match="set NEXTWORD_CONTACT"):
        resolve(Source(wiki="xxwiki", mirror=site.url))
    assert site.requests == []


def test_a_server_that_refuses_connections_is_given_up(site, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        part = SourceFile("file", CHECKSUM, url=f"http://127.0.0.1:{deaf.getsockname()[1]}/file")
        with pytest.raises(NextwordError, match="cannot be reached"):
            fetch(part, tmp_path / "file")


def test_another_file_is_never_replaced(part, tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(NextwordError, match="move it away"):
        fetch(part, tmp_path / "file")
    assert (tmp_path / "file").read_text() == "mine"


def test_a_pinned_part_that_was_deleted_lists_the_dates(site, tmp_path):
    site.add_xml_dump("20260101", ["a.xml.bz2"])
    [part] = resolve(Source(wiki="xxwiki", mirror=site.url))
    site.files.clear()
    site.add_xml_dump("20260601", ["b.xml.bz2"])
    with pytest.raises(NextwordError, match="Its dates are: 2026-06-01"):
        fetch(part, tmp_path / "file")


def test_a_folder_keeps_the_date_that_newest_resolved_to(site, tmp_path):
    site.add_xml_dump("20260101", ["a1.xml.bz2", "a2.xml.bz2"])
    assert len(fetch_source(Source(wiki="xxwiki", mirror=site.url, parts=1), tmp_path)) == 1
    site.add_xml_dump("20260201", ["b.xml.bz2"])
    for mirror in (site.url, site.url + "/"):
        rows = fetch_source(Source(wiki="xxwiki", mirror=mirror), tmp_path)
        assert [row["date"] for row in rows] == ["2026-01-01"] * 2
    with pytest.raises(NextwordError, match="holds another dump"):
        fetch_source(Source(wiki="xxwiki", mirror=site.url, date=20260201), tmp_path)


def test_the_default_input_needs_no_download(tmp_path):
    [part] = resolve(Source())
    fetch(part, tmp_path / "dump")
    assert (tmp_path / "dump").read_bytes().startswith(b"BZh")


def test_a_local_file_that_changed_is_refused(tmp_path):
    (tmp_path / "a").write_text("one")
    [part] = resolve(Source(path=str(tmp_path / "a")))
    (tmp_path / "a").write_text("two")
    with pytest.raises(NextwordError, match="has changed"):
        fetch(part, tmp_path / "copy")
    assert not (tmp_path / "copy").exists()


def test_the_command(cli, site, part, tmp_path):
    site.add_content_export("2026-02-01", ["a.xml.bz2"])
    rows = json.loads(cli("fetch", "xxwiki", "--mirror", site.url, "-o", tmp_path, "--json"))
    assert [(row["file"], row["date"]) for row in rows] == [(f"{tmp_path}/a.xml.bz2", "2026-02-01")]
    assert "needs a checksum" in cli("fetch", part.url, "-o", tmp_path, fails=True)
    cli("fetch", part.url, "--checksum", CHECKSUM, "-o", tmp_path)
    assert (tmp_path / "file").read_bytes() == BODY
