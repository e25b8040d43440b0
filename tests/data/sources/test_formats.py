import gzip
import io
import zipfile

import docx
import pandas as pd
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from nextword.base.errors import NextwordError
from nextword.data.sources import readers
from nextword.data.sources.documents import TextOptions
from nextword.data.sources.formats import plain_lines
from nextword.data.sources.inputs import open_files
from nextword.data.text.sentences import sentence_lines

SAID = ["We left the café—before dawn.", "Nobody saw us."]
TEXTS = {
    "page.html": """<!DOCTYPE html><html><head><title>Site</title><style>p {margin: 0}</style>
        </head><body><nav><a>Home</a><button>Go</button></nav><!-- a --><p>We <b>le</b>ft the
        café&mdash;before dawn.<script>x()</script></p><div>Nobody saw us.</div><p hidden>No</p>""",
    "menus.html": """<ul><li>1. <a href="#a">Start</a></li><li><a href="b">Back</a> | <a href="c">Up
        </a></ul><p>We left <a href="d">the café</a>—before dawn.<p><a id="e">Nobody saw us.</a>""",
    "scraped.csv": "text,stars\nWe <i>left</i> the café&mdash;before dawn.<br />Nobody saw us.,5\n",
    "fragment": "<p>We left the café—before dawn.<br>Nobody saw us.</p>",
    "film.srt": "1\n00:00:00,000 --> 00:00:00,900\n<i>We left</i>\nthe café—before\n\n"
    "2\n00:00:01,000 --> 00:00:01,900\n{\\an8}dawn.\n- ANN: Nobody saw us.\n\n"
    "3\n00:00:02,000 --> 00:00:02,900\n[door slams]\n",
    "film.vtt": "WEBVTT\nKind: captions\n\nintro\n00:00.000 --> 00:00.900 align:start\n"
    "<v Ann>We<00:00.100><c> left</c><00:00.200> the café&mdash;before dawn.\n\nNOTE a note\n\n"
    "next\n00:01.000 --> 00:01.900\nWe left the café—before dawn.\nNobody saw us.\n",
    "film.ass": "[Script Info]\nScriptType: v4.00+\n\n[Events]\n"
    "Dialogue: 0,0:00:00.00,0:00:00.90,Default,,0,0,0,,{\\i1}We left\\Nthe café—before dawn.\n"
    "Comment: 0,0:00:00.00,0:00:00.90,Default,,0,0,0,,Check this.\n"
    "Dialogue: 0,0:00:01.00,0:00:01.90,Default,,0,0,0,,Nobody saw us.\n",
    "reviews.csv": 'id,url,text\n1,https://a.org,"{}"\n2,b,\n3,c,{}\n'.format(*SAID),
    "from-excel.txt": "Id\tText\n1\t{}\n2\t{}\n".format(*SAID),
    "cirrus.json": "".join(f'{{"index": {{"_id": "1"}}}}\n{{"text": "{s}"}}\n' for s in SAID),
}
SAVED = {
    "plain": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
}


@pytest.fixture
def read(tmp_path):
    """The sentences of a new file or, given no content, of what is there."""

    def sentences(name, content=None):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        files = open_files(tmp_path / name, "train", tmp_path, TextOptions())
        text = b"".join(passage.lines for file in files for passage in file.passages).decode()
        return [line.strip() for line in sentence_lines(text, "en").splitlines()]

    return sentences


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", TEXTS)
def test_a_text_format_gives_its_prose_alone(read, name, saved):
    assert read(name, SAVED[saved](TEXTS[name])) == SAID


def test_a_page_may_name_its_encoding(read):
    assert read("a", '<html><meta charset="koi8-r"><p>Лиса.'.encode("koi8-r")) == ["Лиса."]


def test_captions_without_punctuation_are_a_cue_a_line(read):
    cues = "1\n0:00:00,000 --> 0:00:01,000\nwe left\nat dawn\n\n2\n0:00:01,000 --> 0:00:02,000\nyes"
    assert read("a", cues) == ["we left at dawn", "yes"]


def test_a_word_document_is_read_with_its_changes_accepted(read, tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("We left ")
    for tag, text in [("del", "<w:delText>a</w:delText>"), ("ins", "<w:t>the</w:t>")]:
        paragraph._p.append(parse_xml(f"<w:{tag} {nsdecls('w')}><w:r>{text}</w:r></w:{tag}>"))
    paragraph.add_run(" café—before dawn.").bold = True
    document.add_table(1, 1).cell(0, 0).text = SAID[1]
    document.save(tmp_path / "a.docx")
    assert read("a.docx") == read("no-suffix", (tmp_path / "a.docx").read_bytes()) == SAID
    with pytest.raises(NextwordError, match="not a whole Word document"):
        read("b.docx", (tmp_path / "a.docx").read_bytes()[:5000])


def test_parquet_files_and_workbooks_give_their_text_column(read, tmp_path):
    rows = pd.DataFrame({"id": [1, 2, 3], "text": [SAID[0], None, SAID[1]]})
    rows.to_parquet(tmp_path / "a")
    rows.to_excel(tmp_path / "b.xlsx")
    assert read("a") == read("b.xlsx") == SAID
    assert read("c.gz", gzip.compress((tmp_path / "a").read_bytes())) == SAID


@pytest.mark.parametrize(
    ("name", "content", "called"),
    [
        ("a.txt", r"{\rtf1\ansi We left.}", "RTF"),
        ("a.txt", r"{\rtf1\ansi We left.}".encode("utf-16"), "RTF"),
        ("a", "%PDF-1.4\n1 0 obj", "PDF"),
        ("a", zipped(mimetype="application/vnd.oasis.opendocument.text"), "OpenDocument"),
        ("a", zipped(mimetype="application/epub+zip"), "EPUB"),
        ("a", "<feed>\n<doc>\n<title>Otter</title></doc></feed>", "XML"),
        ("a", "% Draft\n\\documentclass{article}", "LaTeX"),
        ("a.csv", "id,body\n1,We left.\n", "table without .*'text'.*body"),
        ("a.json", '{\n "text": "We left."\n}', "JSON"),
        ("a", b"\x7fELF\x02\x01\x01\0\0\0", "binary"),
    ],
    ids=range(10),
)
def test_any_other_format_is_refused_by_its_name(read, tmp_path, name, content, called):
    with pytest.raises(NextwordError, match=f"(?s){name}' is .*{called}"):
        read(name, content)


@pytest.mark.parametrize(
    "text", ["<laugh> we left </laugh>", "<s> <unk> left </s>", "Text, sound and film."]
)
def test_text_that_only_looks_like_a_format_is_text(read, text):
    assert read("a", text) == [text]


def test_lines_to_score_are_decoded_and_must_be_plain(tmp_path):
    (tmp_path / "a").write_bytes("café\r\nthé".encode("utf-16"))
    assert b"".join(plain_lines(tmp_path / "a")).decode() == "café\nthé\n"
    for name, called in [("page.html", "HTML"), ("film.srt", "subtitles")]:
        (tmp_path / name).write_bytes(TEXTS[name].encode())
        with pytest.raises(NextwordError, match=called):
            list(plain_lines(tmp_path / name))


def test_a_folder_says_what_it_leaves_out(read, tmp_path, caplog):
    (notes := tmp_path / "notes").mkdir()
    left_out = {
        "Thumbs.db": b"\xd0\xcf\x11\xe0",
        "desktop.ini": "[.ShellClassInfo]".encode("utf-16"),
        "~$draft.docx": b"\x03Ann",
        "letter.rtf": rb"{\rtf1 Dear}",
        "old.zip": zipped(a="Old."),
        "cache.bin": b"\1\0\0\0",
    }
    for name, content in left_out.items():
        (notes / name).write_bytes(content)
    with pytest.raises(NextwordError, match="binary"):
        read("notes")
    (notes / "a.jsonl").write_text('null\n{"text": "One."}\n{"text": null}\n{"text": "Two."}\n')
    assert read("notes") == ["One.", "Two."]
    assert [name for name in left_out if name not in caplog.text] == []
    assert "a.jsonl': line 1 (2 in all)" in caplog.text


def test_linked_folders_are_read_once_each(read, tmp_path, caplog):
    for name in ["notes/own/a", "elsewhere/b", "beside"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    links = {"notes/far": "elsewhere", "notes/again": "notes/own", "elsewhere/back": "notes"}
    for link, target in {**links, "notes/up": ".", "notes/lost": "nowhere"}.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    assert read("notes") == ["elsewhere/b", "notes/own/a"]
    assert "lost', which is a broken link" in caplog.text


@pytest.mark.parametrize(
    "sentence", ["Then Mr. Lee left the quay.", "Потім човен відплив.", "船在黎明前离开了。"]
)
def test_a_long_line_is_broken_between_sentences(read, monkeypatch, sentence):
    monkeypatch.setattr(readers, "BLOCK_BYTES", 100_001)
    monkeypatch.setattr(readers, "MAX_LINE_BYTES", 200_000)
    assert read("a", "First.\n" + f"{sentence} " * 20_000) == ["First.", *[sentence] * 20_000]
