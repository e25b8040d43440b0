import json
import math
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
import requests

import nextword
from nextword.report.descriptions import KINDS, name_wiki
from nextword.report.playground.app import MOST_BYTES
from nextword.report.playground.names import NameSearch
from nextword.verbs import kinds
from tests.corpora import story
from tests.graphs import write_triples

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("playground")
    (folder / "text.txt").write_text("\n".join(f"{line}." for line in story(0, 1, 400)[0]))
    corpus = nextword.build_corpus(folder / "text.txt", folder / "corpus", language="en")
    people = [HOSTILE, "Zoë Adams", *(f"person {n}" for n in range(18))]
    pairs = list(zip(people[::2], people[1::2], strict=True))
    facts = [(a, "wife", b) for a, b in pairs] + [(b, "husband", a) for a, b in pairs[1:]]
    graph = nextword.build_graph(write_triples(folder / "f.tsv", facts), folder / "g", held_out=0)
    models = folder / "data" / "models"
    nextword.train("ngram", corpus, models / "trigram", order=3)
    nextword.train("lbl", corpus, models / "network", threads=1, dim=8, max_epochs=1)
    nextword.train("rules", graph, models / "rules")
    nextword.train("ngram", corpus, models / "unlisted", order=1)
    (folder / "params.yaml").write_text("models: {trigram: , network: , rules: , untrained: }")
    return folder


@pytest.fixture(scope="module")
def address(project):
    command = [sys.executable, "-m", "nextword", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["address"]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def call(address):
    def request(path, body=None, status=200, **options):
        with requests.Session() as session:
            session.trust_env = False
            method = "GET" if body is None and "data" not in options else "POST"
            response = session.request(method, address + path, json=body, **options)
        assert response.status_code == status, response.text
        return response

    return request


def test_the_answers_are_those_of_the_python_api(project, call):
    def assert_answers(verb, question, expected):
        found = pd.DataFrame(call(f"api/{verb}", question).json())
        pd.testing.assert_frame_equal(found, expected, rtol=1e-4)

    listed = {model["name"]: model["answers"] for model in call("api/models").json()}
    assert listed == {
        "trigram": ["predict", "score", "guess"],
        "network": ["predict", "score", "similar", "guess"],
        "rules": ["complete", "names"],
    }
    network, rules = (nextword.load(project / "data/models" / n) for n in ("network", "rules"))
    for verb, question, expected in (
        ("predict", {"text": "the c", "partial": True}, network.predict("the c", partial=True)),
        ("similar", {"word": "cat", "k": 3}, network.similar("cat", 3)),
        ("guess", {"sentences": ["the ___"]}, network.guess("the ___")),
    ):
        assert_answers(verb, {"model": "network"} | question, expected)
    asked = {"model": "rules", "entity": "Zoë Adams", "relation": "husband", "k": 1}
    assert_answers("complete", asked, rules.complete("Zoë Adams", "husband", 1))


def test_a_text_comes_back_as_typed_with_the_bits_that_score_gives(project, call):
    text = "the  cat’s \N{CAT} “qzx” dog, the dog"
    words = call("api/score", {"model": "trigram", "text": text}).json()
    assert "".join(word["before"] + word["text"] for word in words) == text
    assert {word["text"]: word["unknown"] for word in words}.items() >= {
        ("qzx", True),
        ("the", False),
    }
    (whole,) = nextword.load(project / "data/models/trigram").score([text + "\n"]).log10_probability
    closed = call("api/score", {"model": "trigram", "text": text + "\n"}).json()
    assert sum(word["bits"] for word in closed) == pytest.approx(-whole / math.log10(2), rel=1e-4)


def test_questions_that_share_a_request_get_their_own_answers(call):
    questions = [{"model": name, "text": "the"} for name in ("network", "trigram", "rules", "none")]
    lines = call("api/predictions", {"questions": questions}).text.splitlines()
    found = {line.pop("question"): line for line in map(json.loads, lines)}
    assert found == {
        0: {"answer": call("api/predict", questions[0]).json()},
        1: {"answer": call("api/predict", questions[1]).json()},
        2: call("api/predict", questions[2], 400).json(),
        3: call("api/predict", questions[3], 404).json(),
    }
    assert "'k'" in call("api/predictions", {"questions": [questions[0] | {"k": 0}]}, 422).text


def test_eight_clients_get_the_answers_that_one_gets(call):
    questions = [
        (f"api/{verb}", {"model": model, "text": " ".join(story(n, 1, 3)[0])})
        for n in range(8)
        for model in ("trigram", "network")
        for verb in ("predict", "score")
    ]
    alone = [call(*question).json() for question in questions]
    with ThreadPoolExecutor(8) as clients:
        assert list(clients.map(lambda question: call(*question).json(), questions)) == alone


def test_other_hosts_other_sites_and_large_requests_are_refused(call):
    question = {"model": "trigram", "text": "the"}
    call("api/models", status=400, headers={"Host": "example.org"})
    call("api/predict", question, 403, headers={"Origin": "http://example.org"})
    call("api/predict", question, 403, headers={"Origin": "http://127.0.0.1:1"})
    call("api/models", status=403, headers={"Sec-Fetch-Site": "cross-site"})
    call("", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    call(
        "api/predict", status=422, data=json.dumps(question), headers={"Content-Type": "text/plain"}
    )
    call("api/predict", question | {"text": " " * MOST_BYTES}, 413)


@pytest.mark.parametrize(
    ("verb", "question", "status", "message"),
    [
        ("predict", {"model": "data/models/unlisted", "text": ""}, 404, "trigram, network"),
        ("predict", {"model": "rules", "text": ""}, 400, "but not predict"),
        ("predict", {"model": "trigram", "text": "", "k": 0}, 422, "'k'"),
        ("predict", {"model": "trigram", "text": "\ud800"}, 422, "'text'"),
        ("similar", {"model": "network", "word": "catt"}, 400, "did you mean 'cat'"),
    ],
)
def test_a_mistake_gets_its_cause(call, verb, question, status, message):
    assert message in call(f"api/{verb}", question, status).json()["detail"]


def test_a_port_in_use_and_a_missing_project_are_explained(cli, project, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        said = cli("serve", project / "data/models/trigram", "--port", port, fails=True)
    assert f"Port {port} cannot be used" in said
    monkeypatch.chdir(tmp_path)
    assert "name some models" in cli("serve", fails=True)


@pytest.mark.parametrize("width", [390, 1280])
def test_a_person_types_and_sees_every_answer(page, address, width):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)  # a first answer may compile kernels
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(address)

    page.locator("#predict textarea").press_sequentially("the ca")
    trigram = page.locator("#predict .card", has_text="trigram")
    trigram.get_by_text("cat", exact=True).click()
    expect(page.locator("#predict textarea")).to_have_value("the cat ")

    page.locator("#score textarea").fill(f"the cat {HOSTILE}")
    expect(page.locator("#coloured")).to_have_text(f"the cat {HOSTILE}")
    page.locator("#similar input").fill("cat")
    expect(page.locator("#similar li")).to_have_count(5)
    page.locator("#guess textarea").fill("the ___")
    expect(page.locator("#guess li")).to_have_count(10)

    page.locator("[name=entity]").fill("zoe")
    expect(page.locator("#entities option")).to_have_text(["Zoë Adams"])
    page.locator("[name=entity]").fill("Zoë Adams")
    page.locator("[name=relation]").fill("husband")
    expect(page.locator("#complete li bdi").first).to_have_text(HOSTILE)
    expect(page.locator("#complete li p").first).to_contain_text("wife")

    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert all(url.startswith(address) for url in asked)


def test_names_that_begin_with_the_text_come_first():
    search = NameSearch(["Great_Émile", "Emily", "Tom", "emile\nzola"])
    assert search("EMIL", 10) == ["Emily", "emile\nzola", "Great_Émile"]
    assert search("", 2) == ["Great_Émile", "Emily"]
    assert search("x", 2) == []


def test_every_kind_has_its_sentence():
    assert KINDS.keys() >= kinds.KINDS.keys()


@pytest.mark.parametrize(
    ("origin", "name"),
    [
        ({"wiki": "enwiki"}, "the English Wikipedia"),
        ({"wiki": "ltgwiki"}, "the Latgalian Wikipedia"),
        ({"wiki": "simplewiktionary"}, "the Simple English Wiktionary"),
        ({"wiki": "tolkienwiki", "site": "Tolkien Gateway"}, "the wiki “Tolkien Gateway”"),
        ({"wiki": None}, "a MediaWiki dump"),
    ],
)
def test_a_wiki_is_named_in_words(origin, name):
    assert name_wiki(origin) == name
