"""The Submit tab: intake's result first, then the form, then a receipt that follows the entry."""

import json
from pathlib import Path
from typing import Literal

import gradio as gr
from gradio.utils import get_upload_folder
from pydantic import BaseModel

from leaderboard import service as board
from leaderboard.intake import MAX_UPLOAD_BYTES, read_upload
from leaderboard.service import Identity, Service
from leaderboard.web.tabs.details_form import DetailsForm, read_details
from leaderboard.web.tabs.panel import Panel, Updates, html, key_box, message
from leaderboard.web.views.render import render
from scoring.errors import InputError

_PROGRESS_SECONDS = 2
_SHOW_OUTCOME = """() => { setTimeout(() => {
    document.getElementById("outcome").scrollIntoView({block: "nearest", behavior: "smooth"});
}, 200); }"""


class _Upload(BaseModel):
    """As the browser names it, so the path is not to be trusted."""

    path: Path
    orig_name: str = ""


_MaybeUpload = _Upload | Literal[""]


class SubmitTab(Panel):
    name = "submit"
    key: gr.Textbox

    def __init__(self, service: Service, tab: gr.Tab, my_entries_key: gr.Textbox) -> None:
        self.service = service
        self.my_entries_key = my_entries_key
        with gr.Row():
            with gr.Column():
                megabytes = MAX_UPLOAD_BYTES // 10**6
                html(render("instructions.html", home=service.home, megabytes=megabytes))
                self.file = gr.File(label="Your system's output", height=150, elem_id="upload")
                self.preview = html()
                with gr.Row():
                    team = gr.Textbox("", label="Team", info="A new name founds a team.", scale=4)
                    self.key = key_box("Team key", info="A new team gets one with its receipt.")
                self.quota = html()
            with gr.Column():
                with gr.Group():
                    self.form = DetailsForm(service.benchmark.title)
                send = gr.Button("Submit", variant="primary")
                with gr.Column(elem_id="outcome"):
                    self.notice = html()
                    self.new_key = html()
                    self.receipt = html()
        self.entry_id = gr.Textbox("", visible=False)
        self.timer = gr.Timer(_PROGRESS_SECONDS, active=False)
        self.outputs = [
            *(self.file, self.preview, self.key, self.my_entries_key, self.quota),
            *(self.new_key, self.receipt, self.entry_id, self.timer),
        ]

        # Gradio runs an event's handlers in this order.
        waiting = json.dumps(message("Checking the file…", "quiet"))
        self.file.upload(None, None, self.preview, js=f"() => {waiting}")
        checks = [self.file.upload, self.file.clear]
        self.on(checks, self.check, [self.file], notice=self.preview, keyed=False)
        self.on([tab.select, self.key.blur], self.show_quota, notice=self.quota)
        self.on([send.click], self.send, [self.file, team, *self.form.fields]).then(
            None, js=_SHOW_OUTCOME
        )
        self.on([self.timer.tick], self.follow, [self.entry_id], notice=self.receipt, keyed=False)

    def check(self, _: Identity, upload: _MaybeUpload) -> Updates:
        if not upload:
            return {}
        intake = board.check_upload(self.service, read_upload(_path_of(upload)), upload.orig_name)
        pairs = zip(self.service.benchmark.source, intake.lines, strict=True)
        changed = sum(source != hypothesis for source, hypothesis in pairs)
        return {self.preview: render("preview.html", intake=intake, changed=changed)}

    def show_quota(self, who: Identity) -> Updates:
        quota = board.get_quota(self.service, who)
        return {self.quota: render("quota.html", quota=quota, team=who.team)}

    def send(self, who: Identity, upload: _MaybeUpload, team: str, *values: str) -> Updates:
        if not upload:
            raise InputError("Choose a file first.")
        content, details = read_upload(_path_of(upload)), read_details(values)
        receipt = board.submit(
            self.service, who, content, details, team=team, filename=upload.orig_name
        )
        updates: Updates = {self.file: None, self.preview: "", self.entry_id: receipt.row.id}
        if not receipt.is_new:
            updates[self.notice] = render("duplicate.html", row=receipt.row)
        if receipt.quota:
            updates[self.quota] = render("quota.html", quota=receipt.quota, team=receipt.row.team)
        if key := receipt.team_key:
            updates[self.new_key] = render("new_key.html", key=key, what="team key")
            updates[self.key] = updates[self.my_entries_key] = key
        return updates | self.follow(who, receipt.row.id)

    def follow(self, _: Identity, entry_id: str) -> Updates:
        row = board.get_row(self.service, entry_id)
        health = board.get_health(self.service)
        awaits_place = row.status in ("listed", "flagged") and row.places is None
        return {
            self.receipt: render("receipt.html", row=row, health=health),
            self.timer: gr.update(active=row.status in ("queued", "scoring") or awaits_place),
        }


def _path_of(upload: _Upload) -> Path:
    path = upload.path.resolve()
    if not path.is_relative_to(Path(get_upload_folder()).resolve()) or not path.is_file():
        raise InputError("The upload has expired. Choose the file again.")
    return path
