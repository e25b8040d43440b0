import bz2
import gzip
import json
import lzma
from xml.etree import ElementTree

import pytest

from nextword.base.errors import NextwordError
from nextword.data.sources.files import open_bytes
from nextword.data.sources.formats import is_dump
from nextword.data.wiki import dump as dump_module
from nextword.data.wiki import pages as pages_module
from nextword.data.wiki.dump import find_dumps
from nextword.data.wiki.extract import Settings, extract
from nextword.data.wiki.tally import merge_summaries, read_summary
from nextword.store.runtime import Runtime
from tests.data.wiki.dumps import dump, mills, page, revision


@pytest.fixture(autouse=True)
def small_batches(request, monkeypatch):
    if "public_data" not in request.fixturenames:
        monkeypatch.setattr(dump_module, "BATCH_BYTES", 1000)


@pytest.fixture
def run(tmp_path):
    """Extracts dumps that are given as text, bytes or paths. Returns articles and summary."""

    def run(*dumps, threads=1, **settings):
        paths = []
        for number, content in enumerate(dumps):
            if isinstance(content, str | bytes):
                path = tmp_path / f"dump{number}"
                path.write_bytes(content.encode() if isinstance(content, str) else content)
                content = path
            paths.append(content)
        out = tmp_path / "out.jsonl"
        summary = extract(paths, out, Settings(**settings), Runtime(threads=threads))
        assert summary["pages"] == summary["articles"] + sum(summary["skipped"].values())
        return [json.loads(line) for line in out.read_bytes().splitlines()], summary

    return run


def test_what_is_an_article(run):
    articles, summary = run(
        dump(
            [
                page(1, "Rye: A History", "Rye is old."),
                page(2, "Moved", "#WEITERLEITUNG [[Rye]] now.", extra='<redirect title="Rye"/>'),
                page(3, "Blank", ""),
                page(4, "Diskussion:Rye", "Is it?", ns=1),
                page(5, "Grains", "* [[Rye]]\n* [[Oats]]"),
                page(6, "Style", [revision("a {}", extra="<model>css</model>")]),
            ]
        )
    )
    assert articles == [
        {"id": "1", "title": "Rye: A History", "text": "Rye is old.", "language": "en"}
    ]
    reasons = ["empty", "no_prose", "not_wikitext", "other_namespace", "redirect"]
    assert summary["skipped"] == dict.fromkeys(reasons, 1)


def test_an_old_schema_goes_by_names(run):
    titles = ["Rye: A History", "Diskussion:Rye", "Template talk:Rye"]
    pages = [page(n, title, "Rye is old.", ns=None) for n, title in enumerate(titles)]
    pages.append(page(9, "Moved", "#転送 [[Rye]]\nIt moved.", ns=None))
    articles, summary = run(dump(pages, version="0.3"))
    assert [article["title"] for article in articles] == titles[:1]
    assert summary["skipped"] == {"other_namespace": 2, "redirect": 1}


PLAIN = dump(mills(1, 40))
OLD_OUTPUT = '{"id":"1","title":"Rye","text":"A \\"grass\\".","language":"en"}\n'
FORMS = {
    "bzip2": [bz2.compress(PLAIN.encode())],
    "multistream": [b"".join(bz2.compress(line.encode()) for line in PLAIN.splitlines(True))],
    "gzip": [gzip.compress(PLAIN.encode())],
    "xz": [lzma.compress(PLAIN.encode())],
    "utf-16": [PLAIN.encode("utf-16")],
    "utf-16 big-endian": [f"\ufeff{PLAIN}".encode("utf-16-be")],
    "saved on Windows": ['\ufeff<?xml version="1.0"?>\n<!-- a -->' + PLAIN.replace("\n", "\r\n")],
    "no siteinfo": [dump(mills(1, 40), siteinfo=False)],
    "schema 0.3": [dump(mills(1, 40), version="0.3").replace("<ns>0</ns>", "")],
    "parts": [dump(mills(1, 7)), dump([]), dump(mills(8, 40))],
    "parts joined": [dump(mills(1, 7)) + dump(mills(8, 40))],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_articles_of_the_plain_file(run, form):
    articles, _ = run(*FORMS[form])
    assert [article["text"] for article in articles] == [
        f"Mill {n} is «old»." for n in range(1, 41)
    ]
    assert articles == run(PLAIN)[0]


def test_parts_are_put_in_order_and_a_folder_may_hold_other_files(run, tmp_path):
    folder = tmp_path / "parts"
    folder.mkdir()
    for part, first in [(10, 3), (2, 1)]:
        name = f"enwiki-20260101-pages-articles{part}.xml-p{first}p{first + 1}"
        (folder / name).write_text(dump(mills(first, first + 1)), encoding="utf-8")
    (folder / "enwiki-20260101-pages-articles-multistream-index.txt").write_text("600:1:Mill\n")
    for inputs in ([folder], sorted(folder.iterdir())):
        articles, summary = run(*inputs)
        assert [article["id"] for article in articles] == ["1", "2", "3", "4"]
    assert (summary["wiki"], summary["date"]) == ("enwiki", "2026-01-01")


@pytest.mark.parametrize("revisions", [3, 400])
def test_a_history_gives_its_newest_revision_in_bounded_memory(run, monkeypatch, revisions):
    monkeypatch.setattr(dump_module, "MAX_REVISION_BYTES", 3000)
    history = [revision(f"Draft {n}.", f"{1500 + n}-01-01") for n in range(revisions)]
    history.insert(1, revision("The last word.", "2026-01-01"))
    articles, _ = run(dump([page(1, "Mill", history), page(2, "Rye", "Rye is old.")]))
    assert [article["text"] for article in articles] == ["The last word.", "Rye is old."]


def test_pictures_and_categories_go_by_the_sites_names(run):
    [article], _ = run(dump([page(1, "A", "[[fail:a|b]]Rye [[Klass:Grain]]is [[Old: a tale]].")]))
    assert article["text"] == "Rye is Old: a tale."


def test_any_number_of_workers_gives_the_same_result(run):
    assert run(PLAIN, threads=1) == run(PLAIN, threads=3)
    articles, summary = run(PLAIN, threads=2, max_articles=17)
    assert (articles, summary) == run(dump(mills(1, 17)))
    assert (summary["sentences_dropped"], summary["templates_to_blame"]) == (17, {"coin": 17})


def test_the_summary_stays_beside_its_articles_and_those_of_parts_add_up(run, tmp_path):
    parts = [run(dump(mills(1, 7)))[1], run(dump(mills(8, 40)))[1]]
    whole = run(PLAIN)[1]
    assert merge_summaries(parts) == whole == read_summary(tmp_path / "out.jsonl")
    (tmp_path / "out.jsonl").write_text("{}\n")
    assert read_summary(tmp_path / "out.jsonl") is None


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN[:-200], "dump0' is cut short"),
        (PLAIN.removesuffix("</mediawiki>\n"), "dump0' is cut short"),
        (bz2.compress(PLAIN.encode())[:-20], "dump0' is cut short"),
        (PLAIN.replace("Mill 30 is", "Mill 30 & is"), "the page 'Mill 30' is not XML"),
        (PLAIN.encode("cp1252"), "not XML in UTF-8"),
        (dump([page(1, "Diskussion:Rye", "Is it?", ns=1)]), "no articles .*other_namespace: 1"),
        (dump([]), "no articles"),
        ("Plain text.", "not a MediaWiki XML dump"),
        ("", "not a MediaWiki XML dump"),
    ],
    ids=range(9),
)
def test_a_bad_dump_is_named_and_leaves_the_old_output(run, tmp_path, content, message, threads):
    (tmp_path / "out.jsonl").write_text(OLD_OUTPUT)
    with pytest.raises(NextwordError, match=message):
        run(content, threads=threads)
    assert (tmp_path / "out.jsonl").read_text() == OLD_OUTPUT
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dump0", "out.jsonl"]


def test_limits_on_the_size_of_a_page(run, monkeypatch):
    large = dump([page(1, "Large", "Rye. " * 2000), *mills(2, 2)])
    monkeypatch.setattr(pages_module, "MAX_PAGE_CHARACTERS", 5000)
    assert run(large)[1]["skipped"] == {"too_large": 1}
    monkeypatch.setattr(dump_module, "MAX_REVISION_BYTES", 5000)
    with pytest.raises(NextwordError, match="has a page of over"):
        run(large)


def test_the_language_comes_from_the_dump_unless_given(run):
    chinese = dump([page(1, "A", "他叫-{张三}-。")], language="zh")
    assert run(chinese)[0][0]["text"] == "他叫张三。"
    assert run(chinese, language="ja")[0][0]["text"] == "他叫-{张三}-。"


def test_the_command_takes_rules_compresses_and_spares_other_files(cli, tmp_path):
    path, out = tmp_path / "dump.xml", tmp_path / "out.jsonl.gz"
    path.write_text(PLAIN, encoding="utf-8")
    printed = cli("extract", path, "-o", out, "--set", "templates.coin=$1 coins", "--json")
    assert json.loads(printed)["sentences_dropped"] == 0
    assert b"It cost 7 coins to build." in gzip.decompress(out.read_bytes())
    assert "would replace the input" in cli("extract", path, "-o", path, fails=True)
    (tmp_path / "other.xml").write_text(PLAIN, encoding="utf-8")
    assert "does not hold articles" in cli(
        "extract", path, "-o", tmp_path / "other.xml", fails=True
    )
    assert is_dump(tmp_path / "other.xml") and not is_dump(out)


@pytest.mark.parametrize(
    "record", ['{"id":7,"text":"Mine."}', '{"id":"1","title":"A","text":"Mine.","label":1}']
)
def test_a_user_s_own_json_lines_are_not_replaced(run, tmp_path, record):
    (tmp_path / "out.jsonl").write_text(f"{record}\n")
    with pytest.raises(NextwordError, match="does not hold articles"):
        run(PLAIN)
    assert (tmp_path / "out.jsonl").read_text() == f"{record}\n"


def article_titles(path):
    """The slow, obvious way: the whole file as one tree."""
    with open_bytes(path) as file:
        pages = ElementTree.parse(file).findall("{*}page")
    return [
        page.findtext("{*}title")
        for page in pages
        if page.findtext("{*}ns", "0") == "0"
        and not page.findtext("{*}revision/{*}text").upper().startswith("#REDIRECT")
        and page.find("{*}redirect") is None
    ]


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("bg-utf16.xml.bz2", "bg"),
        ("en-no-siteinfo.xml.bz2", "en"),
        ("en-parts", "en"),
        ("en-sample.xml.bz2", "en"),
        ("en-schema-0.3.xml.xz", "en"),
        ("enwiktionary-20150224-pages-articles-multistream.xml.bz2", "en"),
        ("ja-sample.xml.bz2", "ja"),
        ("ltg-whole-wiki.xml.bz2", "ltg"),
        ("uk-sample.xml.bz2", "uk"),
        ("zh-sample.xml.gz", "zh"),
    ],
)
def test_real_dumps(run, public_data, name, language):
    path = public_data / "wikipedia" / name
    articles, summary = run(path)
    titles = [title for part in find_dumps([path]) for title in article_titles(part)]
    assert summary["language"] == language
    assert summary["licence"] == (None if "no-siteinfo" in name else "CC BY-SA")
    assert len(articles) + summary["skipped"].get("no_prose", 0) == len(titles)
    remaining = iter(titles)
    assert all(article["title"] in remaining for article in articles)
    assert not any(mark in a["text"] for a in articles for mark in ("<ref", "\x01", "\x03"))


def test_a_real_dump_that_is_cut_short(run, public_data):
    with pytest.raises(NextwordError, match=r"ja-cut-short\.xml\.bz2' is cut short"):
        run(public_data / "wikipedia/ja-cut-short.xml.bz2")
