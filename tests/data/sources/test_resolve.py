import datetime
import lzma

import pytest

from nextword.base.errors import NextwordError
from nextword.base.settings import parse_settings
from nextword.data.sources.resolve import Source, resolve


def names(site, **settings):
    return [part.name for part in resolve(Source(wiki="xxwiki", mirror=site.url, **settings))]


def test_newest_is_the_last_finished_run_of_either_layout(site):
    site.add_xml_dump("20260101", ["january.xml.bz2"])
    site.add_xml_dump("20260301", ["march.xml.bz2"], status="in-progress")
    site.add_content_export("2026-01-01", ["same-day.xml.bz2"])
    site.add_content_export("2026-04-01", ["april.xml.bz2"], finished=False)
    assert names(site) == ["january.xml.bz2"]
    site.add_content_export("2026-02-01", ["x-p10p19.xml.bz2", "x-p2p9.xml.bz2"])
    assert names(site) == ["x-p2p9.xml.bz2", "x-p10p19.xml.bz2"]
    assert names(site, layout="xml") == names(site, date="20260101") == ["january.xml.bz2"]
    assert names(site, layout="content", date="20260101") == ["same-day.xml.bz2"]


def test_parts_sort_by_number_then_page_and_leave_out_what_is_no_dump(site):
    parts = ["a2.xml-p5p9.bz2", "a10.xml-p90p99.bz2", "a10.xml-p100p200.bz2"]
    listed = [*reversed(parts), "a-index2.txt-p5p9.bz2", "../a1.xml.bz2"]
    site.add_xml_dump("20260101", listed, job="articlesmultistreamdump")
    assert names(site) == parts
    assert names(site, parts=2) == parts[:2]


def test_a_real_status_file(site, public_data):
    status = public_data / "wikipedia/dumpstatus-enwiki-20240801.json.xz"
    site.files["/mirror/enwiki/20240801/dumpstatus.json"] = lzma.decompress(status.read_bytes())
    parts = resolve(Source(wiki="enwiki", date=20240801, mirror=f"{site.url}/mirror/"))
    first_pages = [int(part.name.split("-p")[-1].split("p")[0]) for part in parts]
    assert len(parts) == 67 and first_pages == sorted(first_pages)
    assert parts[0].url == f"{site.url}/mirror/enwiki/20240801/{parts[0].name}"
    assert parts[0].checksum == "sha1:36995a67bb0d932ddeddbab49a406047231453ea"


def test_a_missing_date_or_wiki_is_explained(site):
    with pytest.raises(NextwordError, match="lists no dump of 'xxwiki'"):
        names(site)
    site.add_xml_dump("20260101", ["a.xml.bz2"])
    site.add_content_export("2026-02-01", ["b.xml.bz2"])
    with pytest.raises(NextwordError, match="Its dates are 2026-01-01, 2026-02-01"):
        names(site, date="2020-01-01")
    site.files["/xxwiki/20260101/dumpstatus.json"] = b"<html>"
    with pytest.raises(NextwordError, match="damaged"):
        names(site, date="2026-01-01")


@pytest.mark.parametrize(
    "status",
    [
        b"<html>",
        b'{"jobs": {"articlesdump": {"sta',
        b'{"version": "0.8"}',
        b'{"jobs": {"articlesdump": {}}}',
        b'{"jobs": {"articlesdump": {"status": "done", "files": {"b.xml.bz2": {}}}}}',
    ],
    ids=["page", "cut", "no jobs", "no status", "no checksum yet"],
)
def test_newest_passes_over_a_status_file_that_cannot_be_used(site, status, caplog):
    site.add_xml_dump("20260101", ["a.xml.bz2"])
    site.files["/xxwiki/20260201/dumpstatus.json"] = status
    assert names(site) == ["a.xml.bz2"]
    assert "2026-02-01" in caplog.text


def test_a_fault_in_another_job_spoils_no_run(site):
    site.add_xml_dump("20260101", ["a.xml.bz2"])
    path = "/xxwiki/20260101/dumpstatus.json"
    site.files[path] = site.files[path].replace(b'{"art', b'{"other": {"files": []}, "art')
    assert names(site) == ["a.xml.bz2"]


@pytest.mark.parametrize("date", [20261101, "20261101", "2026-11-01", datetime.date(2026, 11, 1)])
def test_a_date_as_yaml_reads_it(date):
    assert parse_settings(Source, {"wiki": "enwiki", "date": date}).date == "2026-11-01"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"wiki": "enwiki", "path": "a"}, "only one"),
        ({"wiki": "../x"}, "not a wiki's name"),
        ({"wiki": "enwiki", "date": "November"}, "neither"),
        ({"url": "https://example.org/a"}, "needs a checksum"),
        ({"url": "https://example.org/a", "checksum": "sha256:12"}, "not an MD5"),
        ({"url": "example.org/a", "checksum": "0" * 32}, "starts with https"),
    ],
)
def test_impossible_sources_are_named(values, message):
    with pytest.raises(NextwordError, match=message):
        parse_settings(Source, values)


def test_a_url_is_named_by_its_path():
    [part] = resolve(Source(url="https://example.org/d/my%20text.gz?x=1", checksum="A" * 32))
    assert (part.name, part.checksum) == ("my text.gz", "md5:" + "a" * 32)


def test_a_folder_gives_its_visible_files_in_order(tmp_path):
    for name in ("b10.txt", "b2.txt", ".DS_Store", ".git/config", "a/z.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    found = [part.name for part in resolve(Source(path=str(tmp_path)))]
    assert found == ["a/z.txt", "b2.txt", "b10.txt"]
