"""Logging to a server on loopback that has Databricks's rules for the names of experiments."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

HOME = "/Users/ann@example.org"
LOG = "from nextword.pipeline.tracking.runs import import_results; print(import_results())"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        asked = {key: values[0] for key, values in parse_qs(address.query).items()}
        status, answer = self.answer(address.path, asked | json.loads(body or "{}"))
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET

    def answer(self, path, asked):
        experiments, name = self.server.experiments, asked.get("name", asked.get("experiment_name"))
        if path.endswith("/scim/v2/Me"):
            return 200, {"userName": HOME.removeprefix("/Users/")}
        if "/experiments/" in path and name.rpartition("/")[0] not in (HOME, "/Shared"):
            refusal = "An experiment name must be an absolute path within the Databricks workspace"
            return 400, {"error_code": "INVALID_PARAMETER_VALUE", "message": refusal}
        if path.endswith("/experiments/create"):
            experiments.append(name)
            return 200, {"experiment_id": "1"}
        if path.endswith("/experiments/get-by-name"):
            if name not in experiments:
                return 404, {"error_code": "RESOURCE_DOES_NOT_EXIST", "message": name}
            return 200, {"experiment": {"experiment_id": "1", "name": name}}
        if path.endswith("/runs/create"):
            self.server.runs.append(asked["run_name"])
        run = {"run_id": "a" * 32, "experiment_id": "1", "start_time": 1, "user_id": "ann"}
        return 200, {"run": {"info": run}, "run_info": run} if "/runs/" in path else {}

    def log_message(self, *_):
        pass


@pytest.mark.parametrize("uri", ["databricks", "databricks://work"])
def test_experiments_go_into_the_users_own_folder(project, tmp_path, uri):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.experiments, server.runs = [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        profile = uri.partition("//")[2] or "DEFAULT"
        login = f"host = http://127.0.0.1:{server.server_port}\ntoken = secret\nauth_type = pat\n"
        (tmp_path / "login").write_text(f"[{profile}]\n{login}")
        project.env = {k: v for k, v in project.env.items() if not k.startswith("DATABRICKS_")} | {
            "DATABRICKS_CONFIG_FILE": str(tmp_path / "login"),
            "MLFLOW_TRACKING_URI": uri,
            "no_proxy": "127.0.0.1",
        }
        output = project.run(f"python -c '{LOG}'")
        server.shutdown()
    assert output == "2\n"
    assert server.experiments == [f"{HOME}/nextword-text.txt"]
    assert server.runs == ["bigram", "trigram"]
