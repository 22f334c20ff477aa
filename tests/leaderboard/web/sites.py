"""A site over a demo board, called over HTTP as the page and as a program would call it."""

import itertools
import json
from dataclasses import dataclass

from fastapi.testclient import TestClient

from leaderboard.service import OPERATOR, Service, decide, reissue_team_key, reissue_token
from leaderboard.worker.process import work_once
from tests.leaderboard.boards import as_file, attack_lines, enter, honest_lines

HOSTILE_NAME = "=1+1 <img src=x onerror=alert(1)> ${7*7} {{7*7}} 50% \\b_#&"
_seeds = itertools.count(1000)


@dataclass
class Site:
    service: Service
    client: TestClient

    def api(self, method, path, key=None, **request):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return self.client.request(method, f"/api/v1{path}", headers=headers, **request)

    def post_entry(self, lines, key=None, **fields):
        files = {"file": ("output.txt", as_file(lines))}
        return self.api("POST", "/submissions", key, files=files, data=fields)

    def post_event(self, name, *values, **request):
        handlers = self.client.get("/config").json()["dependencies"]
        [index] = [handler["id"] for handler in handlers if handler["api_name"] == name]
        body = {"fn_index": index, "data": values, "session_hash": "test"}
        return self.client.post("/gradio_api/run/predict", json=body, **request)

    def event(self, name, *values, **request):
        """All that a handler of the Gradio page sends back, as one text."""
        response = self.post_event(name, *values, **request)
        assert response.status_code == 200, response.text
        return json.dumps(response.json()["data"], ensure_ascii=False)

    def upload(self, content):
        files = {"files": ("output.txt", content)}
        [path] = self.client.post("/gradio_api/upload", files=files).json()
        return {"path": path, "orig_name": "output.txt", "meta": {"_type": "gradio.FileData"}}

    def new_entry(self, team, status="listed", name="System"):
        """The id of a new entry that has been scored, and brought to this state."""
        lines = honest_lines(fresh_seed()) if status == "listed" else attack_lines(fresh_seed())
        entry_id = enter(self.service, lines, name, team).row.id
        work_once(self.service)
        if status == "rejected":
            decide(self.service, OPERATOR, entry_id, "reject", "It is an attack.")
        return entry_id

    def new_key(self, team):
        return reissue_team_key(self.service, OPERATOR, team)

    def new_token(self):
        return reissue_token(self.service, OPERATOR)


def fresh_seed():
    return next(_seeds)
