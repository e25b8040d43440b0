import bz2
import gzip
import json
import lzma
import zipfile

import pytest

from nextword.base.errors import NextwordError
from tests.data.corpus.reading import all_documents, contents, documents
from tests.data.wiki.dumps import dump, page

TEXT = "The fox ran. Ann's hen hid.\n\nThe café shut & we left.\n"
SENTENCES = "The fox ran .\nAnn's hen hid .\nThe café shut & we left ."
DOC = '<doc id="1" url="https://{}.wikipedia.org/" title="A&amp;B">\nA&amp;B\n\n{}\n</doc>\n'
VARIANTS = {
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "blank rows": lambda data: b"\n \n" + data.replace(b"\n", b"\n\n"),
    "open last line": lambda data: data.rstrip(),
    "trailing spaces": lambda data: data.replace(b"\n", b" \t\n"),
    "utf-16": lambda data: data.decode().encode("utf-16"),
    "windows-1252": lambda data: data.decode().encode("cp1252"),
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
}
FORMATS = {
    "plain": (TEXT, False),
    "tokenized": (SENTENCES + "\n", True),
    "marked": ("".join(f"<s> {line} </s>\n" for line in SENTENCES.split("\n")), True),
    "jsonl": (json.dumps({"id": 1, "text": TEXT, "url": 3}) + "\n", False),
    "wikiextractor": (DOC.format("en", TEXT.replace("&", "&amp;")), False),
}


@pytest.fixture
def read(build, write):
    """A corpus whose training split is all of the inputs, with every word."""
    held_out = [write("held-out.txt", "The fox hid\n")]
    return lambda *inputs, **settings: build(
        *inputs, valid=held_out, test=held_out, min_count=1, **settings
    )


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_reads_the_same_however_it_was_saved(name, read, write):
    text, tokenized = FORMATS[name]
    clean = read(write("clean", text), tokenized=tokenized)
    assert documents(clean, "train") == [SENTENCES]
    for variant, change in VARIANTS.items():
        changed = read(write(variant, change(text.encode())), tokenized=tokenized)
        assert contents(changed) == contents(clean), variant


@pytest.mark.parametrize("size", [3, 4, 5, 11])
def test_blocks_may_end_anywhere(size, read, write, small_blocks):
    small_blocks(size)
    path = write("a.txt", "\ufeffé b\r\n\r\nc\r\nlong-word d\r\n")
    corpus = read(path, tokenized=True, keep_blank_lines=True)
    assert documents(corpus, "train") == ["é b\n\nc\nlong-word d"]


def test_an_extracted_article_may_span_blocks(read, write, small_blocks):
    small_blocks(100)
    text = DOC.format("en", TEXT * 5) + DOC.format("en", "") + DOC.format("en", TEXT)
    assert documents(read(write("a", text)), "train") == ["\n".join([SENTENCES] * 5), SENTENCES]


def test_the_language_comes_from_the_input_unless_given(read, write):
    path = write("a", DOC.format("zh", "漢語"))
    assert documents(read(path), "train") == ["汉语"]
    assert documents(read(path, language="ja"), "train") == ["漢語"]
    assert read(write("b", '{"text": "a", "language": "simple"}')).tokenizer["language"] == "en"
    assert read(path, language="pt_BR").tokenizer["language"] == "pt"


def test_speech_style_says_when_it_assumes_english(read, write, caplog):
    path = write("a", "Es sind 2.")
    assert documents(read(path, style="speech", language="de"), "train") == ["es sind 2"]
    assert "--language" not in caplog.text
    assert documents(read(path, style="speech"), "train") == ["es sind two"]
    assert "--language" in caplog.text


def test_a_folder_is_a_document_a_file(read, write, tmp_path, caplog):
    for name in ["10.txt", "2.md", "deep/3", ".hidden"]:
        write(f"notes/{name}", name.replace(".", "/"))
    write("notes/photo.png", b"\x89PNG\0")
    write("notes/enwiki-multistream-index.txt", "616:10:Fox")
    write("notes/empty.txt", "")
    write("notes/corpus/nextword.json", "{}")
    assert documents(read(tmp_path / "notes"), "train") == ["2 / md", "10 / txt", "deep / 3"]
    assert "(2 in all)" in caplog.text


def test_a_benchmark_keeps_its_splits(build, tmp_path):
    with zipfile.ZipFile(tmp_path / "test.zip", "w") as archive:
        for name, text in {"train": "a b c", "dev": "b", "test": "c"}.items():
            archive.writestr(f"set/wiki.{name}.tokens", text)
        archive.writestr("set/README", "About this set")
    corpus = build(tmp_path / "test.zip", tokenized=True)
    assert all_documents(corpus) == {"train": ["a b c"], "valid": ["b"], "test": ["c"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7\n", "bad' is a PDF file"),
        (gzip.compress(TEXT.encode(), mtime=0)[:-9], "bad' is cut short"),
        ('{"text": "a"}\n\n{"body": "b"}\n', "Line 3 of .*bad'.*text"),
        ('{"text": "a"}\n{"text": "b', "Line 2 of"),
        ('[\n {"text": "a"}\n]', "one JSON array"),
        (" \n\n", "no text"),
        ("", "no text"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(content, message, read, write, tmp_path):
    with pytest.raises(NextwordError, match=message):
        read(write("bad", content))
    assert {path.name for path in tmp_path.iterdir()} == {"bad", "held-out.txt"}


def test_an_encoding_can_be_named(read, write):
    path = write("a", "Лиса бежит.".encode("cp1251"))
    assert documents(read(path, encoding="cp1251"), "train") == ["Лиса бежит ."]
    wiki = write("b.xml", dump([page(1, "A", "Лиса спит.")]))
    assert documents(read(wiki, encoding="cp1251"), "train") == ["Лиса спит ."]
    with pytest.raises(NextwordError, match=r"a' is not UTF-8.*--encoding"):
        read(path, encoding="utf-8")


@pytest.mark.parametrize("tokenized", [False, True])
def test_one_long_line_is_a_corpus_with_three_splits(tokenized, build, write):
    words = [f"w{number * number % 9973}" for number in range(400_000)]
    corpus = build(write("text8", " ".join(words)), tokenized=tokenized)
    sizes = [len(" ".join(texts).split()) for texts in all_documents(corpus).values()]
    assert sum(sizes) == len(words) and min(sizes) > 10_000


def test_a_json_record_past_the_limit_is_refused(read, write):
    with pytest.raises(NextwordError, match="line of over 16 MB"):
        read(write("a", ["word " * 3_400_000]))
