"""As much of the Hugging Face Hub as this project calls, on loopback, with faults on demand.

To try the commands by hand: python -m tests.hub_stand_in PORT
"""

import base64
import hashlib
import json
import re
import secrets
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import yaml

TOKEN = "hf_" + "standin" * 5
# Uploads go by LFS, and the client asks the real Hub nothing for its user agent.
CLIENT_FLAGS = {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
COMMITS_AN_HOUR = 128
_LARGE = (".parquet", ".zip", ".safetensors", ".npz", ".png")
_REPO = r"(dataset|space)s/([^/]+/[^/]+?)"


@dataclass
class Repo:
    private: bool
    versions: dict = field(default_factory=lambda: {secrets.token_hex(20): {}})
    """The files of each commit, oldest first."""
    secrets: dict = field(default_factory=dict)
    variables: dict = field(default_factory=dict)
    commit_times: list = field(default_factory=list)

    @property
    def sha(self):
        return next(reversed(self.versions))

    @property
    def files(self):
        return self.versions[self.sha]

    @property
    def commits(self):
        return len(self.versions) - 1

    def commit(self, files):
        self.versions[secrets.token_hex(20)] = files


@dataclass
class Fault:
    path: str
    status: int | None
    times: float
    headers: dict
    after_acting: bool
    before: Callable | None


class Hub:
    def __init__(self, port=0):
        self.repos, self.large_files, self.faults, self.requests = {}, {}, [], []
        self.may_write, self.commit_sizes = True, []
        self.lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", port), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.settings = {"hub_endpoint": self.url, "hub_token": TOKEN}
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def fail(
        self, path, status=None, *, times=float("inf"), headers=(), after_acting=False, before=None
    ):
        """For requests whose path holds `path`: call `before`, then answer with `status` if any."""
        self.faults.append(Fault(path, status, times, dict(headers), after_acting, before))

    def mend(self):
        self.faults.clear()

    def take_fault(self, path):
        with self.lock:
            self.requests.append(path)
            fault = next((f for f in self.faults if f.path in path and f.times > 0), None)
            if fault:
                fault.times -= 1
            return fault

    def answer(self, path, body, token):
        if upload := re.fullmatch("/upload/(.+)", path):
            self.large_files[upload[1]] = body
            return 200, {}
        if token != f"Bearer {TOKEN}":
            return 401, {"error": "Invalid credentials in Authorization header"}
        if path == "/api/validate-yaml":
            errors = [
                {"message": problem} for problem in card_problems(json.loads(body)["content"])
            ]
            return 400 if errors else 200, {"errors": errors, "warnings": []}
        if path == "/api/repos/create":
            return self._create(json.loads(body))
        for pattern, route in (
            (f"/api/{_REPO}(?:/revision/main)?", self._info),
            (f"/api/{_REPO}/auth-check/write", lambda *_: (200 if self.may_write else 403, {})),
            (f"/api/{_REPO}/preupload/main", self._preupload),
            (f"/api/{_REPO}/commit/main", self._commit),
            (f"/api/{_REPO}/super-squash/main", self._squash),
            (f"/api/{_REPO}/(secrets|variables)", self._set),
            (rf"/{_REPO}\.git/info/lfs/objects/batch", self._batch),
            (f"/{_REPO}/resolve/([0-9a-f]+)/(.+)", self._resolve),
        ):
            if match := re.fullmatch(pattern, path):
                _, name, *rest = match.groups()
                if name not in self.repos:
                    return 404, {"error": "Repository not found"}, {"X-Error-Code": "RepoNotFound"}
                return route(name, body, *rest)
        return 404, {"error": "No such route"}

    def _create(self, asked):
        name = f"{asked['organization']}/{asked['name']}"
        is_new = name not in self.repos
        if is_new:
            self.repos[name] = Repo(private=asked.get("visibility") == "private")
        return 200 if is_new else 409, {"url": f"{self.url}/{asked['type']}s/{name}"}

    def _info(self, name, _):
        repo = self.repos[name]
        siblings = [
            {"rfilename": path, "size": len(content), "blobId": _oid(path, content)}
            | (
                {
                    "blobId": "0" * 40,
                    "lfs": {"sha256": _oid(path, content), "size": len(content), "pointerSize": 1},
                }
                if path.endswith(_LARGE)
                else {}
            )
            for path, content in repo.files.items()
        ]
        return 200, {"id": name, "sha": repo.sha, "private": repo.private, "siblings": siblings}

    def _preupload(self, name, body):
        files = self.repos[name].files
        answers = [
            {
                "path": path,
                "uploadMode": "lfs" if path.endswith(_LARGE) else "regular",
                "shouldIgnore": False,
                "oid": _oid(path, files[path]) if path in files else None,
            }
            for path in (file["path"] for file in json.loads(body)["files"])
        ]
        return 200, {"files": answers}

    def _batch(self, _, body):
        objects = [
            item | {"actions": {"upload": {"href": f"{self.url}/upload/{item['oid']}"}}}
            for item in json.loads(body)["objects"]
        ]
        return 200, {"objects": objects}

    def _commit(self, name, body):
        repo = self.repos[name]
        header, *operations = map(json.loads, body.splitlines())
        if not self.may_write:
            return 403, {"error": "Forbidden"}
        if header["value"].get("parentCommit", repo.sha) != repo.sha:
            return 412, {"error": "A commit has happened since."}
        self.commit_sizes.append(len(operations))
        recent = [moment for moment in repo.commit_times if moment > time.time() - 3600]
        if len(recent) >= COMMITS_AN_HOUR:
            wait = int(recent[0] + 3600 - time.time())
            return 429, {"error": "Too many commits."}, {"RateLimit": f'"api";r=0;t={wait}'}
        files = dict(repo.files)
        for kind, value in ((line["key"], line["value"]) for line in operations):
            if kind == "deletedFile":
                del files[value["path"]]
            elif kind == "lfsFile":
                files[value["path"]] = self.large_files[value["oid"]]
            else:
                files[value["path"]] = base64.b64decode(value["content"])
        if problems := card_problems(files.get("README.md", b"").decode(), files):
            return 400, {"error": f"Invalid metadata in README.md: {problems[0]}"}
        repo.commit(files)
        repo.commit_times.append(time.time())
        url = f"{self.url}/datasets/{name}/commit/{repo.sha}"
        return 200, {"commitUrl": url, "commitOid": repo.sha}

    def _squash(self, name, _):
        repo = self.repos[name]
        repo.versions = {secrets.token_hex(20): repo.files}
        return 200, {"commitId": repo.sha}

    def _set(self, name, body, kind):
        asked = json.loads(body)
        getattr(self.repos[name], kind)[asked["key"]] = asked["value"]
        return 200, {}

    def _resolve(self, name, _, sha, path):
        if sha not in self.repos[name].versions:
            return 404, {"error": "Invalid rev id"}, {"X-Error-Code": "RevisionNotFound"}
        content = self.repos[name].versions[sha][path]
        return 200, content, {"X-Repo-Commit": sha, "ETag": f'"{_oid(path, content)}"'}


def card_problems(text, files=None):
    """The Hub's known rules for the front matter that this project writes."""
    card = yaml.safe_load(text.split("---\n")[1]) if text.startswith("---\n") else {}
    link, configs = card.get("license_link", "https://"), card.get("configs", [])
    is_licence_file = link in ("LICENSE", "LICENSE.md") and (files is None or link in files)
    rules = {
        '"license" is not a known identifier': card.get("license") in (None, "mit", "other"),
        '"license_name" has a character that is not allowed': re.fullmatch(
            r"[a-z0-9.-]+", card.get("license_name", "none")
        ),
        '"license_link" must be an https address or a LICENSE file in the repo': is_licence_file
        or link.startswith("https://"),
        '"language" must hold ISO 639 codes': all(
            re.fullmatch("[a-z]{2,3}", code) for code in card.get("language", [])
        ),
        '"short_description" is over 60 characters': len(card.get("short_description", "")) <= 60,
        'each of "configs" needs a name and files': all(
            {"config_name", "data_files"} <= config.keys() for config in configs
        ),
    }
    return [problem for problem, holds in rules.items() if not holds]


def _oid(path, content):
    if path.endswith(_LARGE):
        return hashlib.sha256(content).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server.hub, unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = hub.take_fault(path)
        if fault and fault.before:
            fault.before()
        if not (fault and fault.status) or fault.after_acting:
            with hub.lock:
                reply = hub.answer(path, body, self.headers.get("Authorization"))
        if fault and fault.status:
            reply = fault.status, b"<html>Something went wrong</html>", fault.headers
        with suppress(ConnectionError):  # The client may have stopped waiting.
            self._reply(*reply)

    do_HEAD = do_POST = do_PUT = do_GET

    def _reply(self, status, content, headers=()):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    served = Hub(int(sys.argv[1]))
    variables = CLIENT_FLAGS | {f"GEC_{k.upper()}": v for k, v in served.settings.items()}
    print(*(f"{name}={value}" for name, value in variables.items()), flush=True)
    threading.Event().wait()
