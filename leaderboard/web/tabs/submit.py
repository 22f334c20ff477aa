"""The Submit tab: intake's result first, then the form, then a receipt that follows the entry."""

import json
from pathlib import Path
from typing import Literal

import gradio as gr
from humanize import naturalsize
from pydantic import BaseModel

from leaderboard import service as board
from leaderboard.intake import MAX_UPLOAD_BYTES, ColumnError
from leaderboard.service import Identity, NotSignedInError, Service
from leaderboard.web.tabs.details_form import DetailsForm, read_details
from leaderboard.web.tabs.panel import Updates, action_button, html, message, revealing_html, script
from leaderboard.web.tabs.sign_in import SignInPanel, new_key
from leaderboard.web.uploads import read_kept
from leaderboard.web.views.render import render
from scoring.errors import InputError

_PROGRESS_SECONDS = 2


class _Upload(BaseModel):
    path: Path
    orig_name: str = ""

    def read_as(self, column: str) -> str:
        """Names this file with this column."""
        return f"{self.path.name} {column}"


_MaybeUpload = _Upload | Literal[""]


class SubmitTab(SignInPanel):
    name = "submit"

    def __init__(self, service: Service, tab: gr.Tab, key: gr.Textbox) -> None:
        self.service, self.key = service, key
        with gr.Row():
            with gr.Column():
                size = naturalsize(MAX_UPLOAD_BYTES, format="%.0f")
                html(render("instructions.html", benchmark=service.benchmark, size=size))
                self.file = gr.File(label="Your system's output", height=150, elem_id="upload")
                self.preview = html()
                self.column = gr.Radio([], label="Column to score", visible=False)
            with gr.Column():
                self.team = gr.Textbox("", label="Team", info="A new name founds a team.")
                self.lay_out_sign_in("Team key", "A new team gets one with its receipt.")
                self.quota = html()
                with gr.Group():
                    self.form = DetailsForm(service.benchmark.title)
                send = action_button("Submit", "primary")
                self.outcome = revealing_html()
                self.new_key = revealing_html()
                self.receipt = html()
        self.previewed = gr.Textbox("", visible=False)
        self.entry_id = gr.Textbox("", visible=False)
        self.issued = gr.Textbox("", visible=False)
        self.timer = gr.Timer(_PROGRESS_SECONDS, active=False)
        self.outputs = [
            *(self.file, self.preview, self.column, self.previewed, self.team, self.quota),
            *(self.outcome, self.new_key, self.receipt, self.entry_id, self.issued, self.timer),
        ]

        self.wire_sign_in(tab, self.greet, [self.issued])
        # Gradio runs an event's handlers in this order.
        waiting = json.dumps(message("Checking the file…", "quiet"))
        self.file.upload(None, None, [self.preview, self.column], js=f"() => [{waiting}, null]")
        chosen = [self.file, self.column]
        checks = [self.file.upload, self.file.clear, self.column.input]
        self.on(checks, self.check, chosen, notice=self.preview, trigger_mode="always_last")
        filled_in = [*chosen, self.previewed, self.team, self.typed_key, *self.form.fields]
        self.on([send.click], self.send, filled_in, notice=self.outcome, js=script("uploadAgain"))
        self.on([self.timer.tick], self.follow, [self.entry_id], notice=self.receipt, keyed=False)

    def greet(self, who: Identity, issued: str) -> Updates:
        updates = self.greeting(who, is_welcome=who.team is not None)
        try:
            board.identify(self.service, key=issued)
        except NotSignedInError:  # It has been replaced, so the team must not save it.
            updates |= {self.new_key: "", self.issued: ""}
        team = {"value": who.team} if who.team else {}
        return updates | {
            self.team: gr.update(interactive=who.team is None) | team,
            self.quota: self._quota(board.get_quota(self.service, who), who.team),
        }

    def check(self, who: Identity, upload: _MaybeUpload, column: str) -> Updates:
        if not upload:
            return {self.column: _columns([])}
        try:
            updates = self._preview(who, upload, column)
        except InputError as error:
            updates = {self.preview: message(str(error), "refused")}
            if not column:  # Else the choice stays, so that another can be made.
                updates[self.column] = _columns([])
        return updates | {self.outcome: ""}

    def send(
        self,
        who: Identity,
        upload: _MaybeUpload,
        column: str,
        previewed: str,
        team: str,
        typed_key: str,
        *values: str,
    ) -> Updates:
        if not upload:
            raise InputError("Choose a file first.")
        updates: Updates = {}
        if typed_key.strip():  # Pasted, but Sign in was not pressed.
            updates = self.sign_in(who, typed_key)
            who = board.identify(
                self.service, key=typed_key, address=who.address, sender=who.sender
            )
        if previewed != upload.read_as(column):  # Submit was quicker than the check.
            preview = self._preview(who, upload, column)
            if preview[self.column]["visible"]:
                advice = "Nothing is queued yet. Check the column and its lines, then press Submit."
                return updates | preview | {self.outcome: message(advice, "note")}
        receipt = board.submit(
            self.service,
            who,
            read_kept(self.service, who, upload.path),
            read_details(values),
            team=team,
            filename=upload.orig_name,
            column=column or None,
        )
        row = receipt.row
        updates |= {self.file: None, self.preview: "", self.column: _columns([])}
        updates[self.outcome] = render("submitted.html", receipt=receipt)
        if receipt.quota:
            updates[self.quota] = self._quota(receipt.quota, row.team)
        if receipt.team_key:
            updates[self.new_key] = new_key(receipt.team_key, "team key")
            updates[self.issued] = receipt.team_key
            if not (who.is_maintainer or who.hub_user):
                updates[self.key] = receipt.team_key
        return updates | {self.entry_id: row.id} | self.follow(who, row.id)

    def follow(self, _: Identity, entry_id: str) -> Updates:
        row = board.get_row(self.service, entry_id)
        health = board.get_health(self.service)
        awaits_place = row.status in ("listed", "flagged") and row.places is None
        return {
            self.receipt: render("receipt.html", row=row, health=health),
            self.timer: gr.update(active=row.status in ("queued", "scoring") or awaits_place),
        }

    def _preview(self, who: Identity, upload: _Upload, column: str) -> Updates:
        content = read_kept(self.service, who, upload.path)
        try:
            intake = board.check_upload(
                self.service, content, upload.orig_name, column=column or None, who=who
            )
        except ColumnError as error:
            refusal = message(str(error), "refused")
            return {self.preview: refusal, self.column: _columns(list(error.columns))}
        pairs = zip(self.service.benchmark.source, intake.lines, strict=True)
        changed = sum(source != hypothesis for source, hypothesis in pairs)
        names = sorted([intake.column, *intake.other_columns]) if intake.column else []
        return {
            self.preview: render("preview.html", intake=intake, changed=changed),
            self.column: _columns(names, intake.column),
            self.previewed: upload.read_as(intake.column or ""),
        }

    def _quota(self, quota: board.Quota, team: str | None) -> str:
        return render("quota.html", quota=quota, team=team)


def _columns(names: list[str], chosen: str | None = None) -> dict[str, object]:
    return gr.update(choices=names, value=chosen, visible=bool(names))
