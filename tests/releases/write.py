"""Stores what the installed release writes and answers, for every later one to be held to.

    python -m tests.releases.write tests/releases/format-N.tar.xz

Run it once, with the release that begins a format. It uses only the command line.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
import tarfile
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.corpora import story
from tests.graphs import towns, write_triples

SMALL = "--set dim=8 --set context=3 --set max_epochs=2"
BUILDS = [
    "corpus tokens.txt --tokenized -o corpus",
    "corpus prose.txt -o raw-corpus",
    "train ngram corpus -o kneser-ney --set order=4",
    "train ngram corpus -o katz --set order=3 --set smoothing=katz --set prune=[0,0,1]",
    "train ngram raw-corpus -o raw-ngram --set order=3",
    "export kneser-ney -o model.arpa",
    "tree random corpus -o random",
    "tree huffman corpus -o huffman",
    f"train nplm corpus -o nplm {SMALL} --set hidden=16",
    f"train nplm corpus -o nplm-tree {SMALL} --set hidden=16 --tree huffman",
    f"train nplm raw-corpus -o raw-nplm {SMALL} --set hidden=16",
    f"train lbl corpus -o lbl {SMALL}",
    f"train serial corpus -o serial {SMALL} --set hidden=8 --set order=3",
    f"train hlbl corpus -o hlbl {SMALL} --tree random",
    "tree learned corpus -o learned --from hlbl --set copies=2 --set epsilon=0.3",
    f"train hlbl corpus -o hlbl-joined {SMALL} --tree learned",
    f"train window corpus -o mlp {SMALL} --set hidden=8",
    f"train window corpus -o bilinear {SMALL} --set scorer=bilinear",
    f"train skipgram corpus -o skipgram {SMALL}",
    "mix model.arpa lbl --corpus corpus -o mix",
    "mix katz hlbl --corpus corpus -o mix-cache --cache",
    "graph towns.tsv -o graph",
    "graph family-trees -o families --set splits=2",
    "train family-net families -o family-net",
    "train complex graph -o complex --set dim=8 --set max_epochs=10",
    "train rules graph -o rules",
    "mix complex rules --graph graph -o triple-mix",
    "train plausibility graph -o plausibility --from complex --from rules",
]
LANGUAGE = ["kneser-ney", "katz", "model.arpa", "nplm", "nplm-tree", "lbl", "serial", "hlbl"]
LANGUAGE += ["hlbl-joined", "mix", "mix-cache"]
QUESTIONS = [
    *(
        question.format(model)
        for model in LANGUAGE
        for question in (
            "evaluate {} corpus",
            "score {} lines.txt",
            "predict {} 'the old cat saw a' -k 4 --words-only",
            "predict {} 'the old cat f' --partial",
            "generate {} 'the grey' -n 2 --seed 3",
            "guess {} 'the small ___ met a dog' -k 3",
        )
    ),
    *(f"evaluate {model} raw-corpus" for model in ("raw-ngram", "raw-nplm")),
    *(f"predict {model} 'The old cat' -k 4 --words-only" for model in ("raw-ngram", "raw-nplm")),
    *(f"similar {model} cat -k 3" for model in ("nplm", "hlbl", "mlp", "bilinear", "skipgram")),
    *(f"evaluate {model} corpus" for model in ("mlp", "bilinear")),
    *(f"guess {model} 'the small ___ met a dog' -k 3" for model in ("mlp", "bilinear")),
    "evaluate family-net families",
    *(
        question.format(model)
        for model in ("complex", "rules", "triple-mix", "plausibility")
        for question in ("evaluate {} graph", "complete {} person3 speaks -k 1")
    ),
    "evaluate project/data/models/hlbl project/data/corpus",
    "evaluate project/data/models/trigram project/data/corpus",
    "evaluate project/data/models/rules project/data/graph",
]
PARAMS = """\
corpus:
  source: [dumps/, {url: '%s', checksum: '%s'}]
  style: speech
graph: {source: towns.tsv}
trees:
  huffman: {kind: huffman}
models:
  trigram: {kind: ngram, order: 3}
  hlbl: {kind: hlbl, tree: huffman, dim: 8, max_epochs: 1}
  rules: {kind: rules}
rescore: {nbest: nbest.csv, tune: nbest.csv, models: [trigram]}
run: {tracking: false}
"""


def nextword(command):
    program = [sys.executable, "-m", "nextword", *shlex.split(command), "--json"]
    return subprocess.run(program, check=True, stdout=subprocess.PIPE, text=True).stdout


def prose(sentences):
    return " ".join(line.replace("<unk>", "yak").capitalize() + "." for line in sentences)


def dump(seed):
    pages = (
        f"<page><title>Tale {seed}{i}</title><ns>0</ns><id>{seed}{i}</id>"
        f"<revision><text>{prose(document)}</text></revision></page>\n"
        for i, document in enumerate(story(seed, 15, 8))
    )
    return f'<mediawiki xml:lang="en">\n{"".join(pages)}</mediawiki>\n'


def write_results():
    lines = [line for document in story(0, documents=20) for line in document]
    Path("tokens.txt").write_text("\n".join(lines) + "\n")
    Path("prose.txt").write_text("\n\n".join(map(prose, story(0, documents=20))) + "\n")
    Path("lines.txt").write_text("the old cat saw a dog\n\na zebra on monday\n")
    write_triples(Path("towns.tsv"), towns())
    for command in BUILDS:
        nextword(command)


def write_project(project):
    nextword(f"init {project}")
    (project / "dumps").mkdir()
    for number in (1, 2):
        (project / f"dumps/tales{number}.xml").write_text(dump(number))
    write_triples(project / "towns.tsv", towns())
    rows = (
        f"u{i},{score},{text},{line}\n"
        for i, line in enumerate(story(3, 1, 6)[0])
        for score, text in ((-1, line.replace(" a ", " the ")), (-2, line))
    )
    (project / "nbest.csv").write_text("utterance,score,text,reference\n" + "".join(rows))
    handler = partial(SimpleHTTPRequestHandler, directory=Path.cwd())
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        checksum = hashlib.sha256(Path("prose.txt").read_bytes()).hexdigest()
        url = f"http://127.0.0.1:{server.server_port}/prose.txt"
        (project / "params.yaml").write_text(PARAMS % (url, checksum))
        subprocess.run([sys.executable, "-m", "snakemake"], cwd=project, check=True)
        server.shutdown()


def portable(member):
    """Leaves out what belongs to one machine."""
    if {".git", ".snakemake", ".nextword", "logs"} & set(Path(member.name).parts):
        return None
    member.uname, member.gname, member.mtime = "", "", 0
    return member


if __name__ == "__main__":
    with tarfile.open(sys.argv[1], "w:xz") as archive, tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_results()
        write_project(Path("project"))
        answers = {q: list(map(json.loads, nextword(q).splitlines())) for q in QUESTIONS}
        Path("answers.json").write_text(json.dumps(answers, indent=1))
        archive.add(".", filter=portable)
