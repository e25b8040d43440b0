import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from nextword.data.sources import web


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requests.append((self.path, self.headers))
        faults = site.faults.get(self.path, [])
        fault = faults.pop(0) if faults else None
        body = site.files.get(self.path) or site.listing(self.path)
        if isinstance(fault, tuple):
            return self.answer(fault[0], b"", {"Retry-After": fault[1]})
        if not body:
            return self.answer(404, b"")
        with site.lock:
            site.open += 1
            site.most_open = max(site.most_open, site.open)
        time.sleep(site.delay)
        with site.lock:
            site.open -= 1
        if fault == "wrong":
            body = bytes(len(body))
        if fault == "long":
            body *= 3
        if "Range" not in self.headers or fault == "no ranges":
            return self.answer(200, body, fault=fault)
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
        if start >= len(body):
            return self.answer(416, b"")
        start -= fault == "wrong range"
        span = {"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"}
        return self.answer(206, body[start:], span, fault)

    def answer(self, status, body, headers=(), fault=None):
        self.send_response(status)
        if fault != "silent cut":
            self.send_header("Content-Length", str(len(body)))
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:1000] if fault in ("cut", "silent cut") else body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """A dump service on loopback. `faults` maps a path to what its next requests meet."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests = {}, {}, []
        self.lock = threading.Lock()
        self.delay = self.open = self.most_open = 0

    def listing(self, path):
        inside = [name.removeprefix(path) for name in self.files if name.startswith(path)]
        folders = {name.split("/")[0] for name in inside if path.endswith("/")}
        return "".join(f'<a href="{name}/">{name}/</a>\n' for name in folders).encode()

    def add_xml_dump(self, date, names, status="done", job="articlesdump"):
        files = {}
        for name in names:
            body = self.files[f"/xxwiki/{date}/{name}"] = name.encode() * 200
            files[name] = {"size": len(body), "sha1": hashlib.sha1(body).hexdigest()}
        jobs = {job: {"status": status, "files": files}}
        self.files[f"/xxwiki/{date}/dumpstatus.json"] = json.dumps({"jobs": jobs}).encode()

    def add_content_export(self, date, names, finished=True):
        run = f"/other/mediawiki_content_current/xxwiki/{date}/xml/bzip2"
        self.files |= {f"{run}/{name}": name.encode() for name in names}
        if finished:
            rows = [f"{hashlib.sha256(name.encode()).hexdigest()}  {name}\n" for name in names]
            self.files[f"{run}/SHA256SUMS"] = "".join(rows).encode()


@pytest.fixture
def site(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(web, "_FIRST_WAIT", 0.0001)
    locks = str(tmp_path_factory.mktemp("locks"))
    monkeypatch.setattr(web.tempfile, "gettempdir", lambda: locks)
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
