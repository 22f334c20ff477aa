"""The Submit tab: intake's result first, then the form, then a receipt that follows the entry.

Gradio runs a handler for anyone who posts to it, so the key comes with each event.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import gradio as gr
from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from gradio.blocks import Block
from gradio.components import Component
from humanize import naturalsize

from leaderboard.intake.choice import ColumnError
from leaderboard.intake.limits import MAX_UPLOAD_BYTES
from leaderboard.service.access import identify
from leaderboard.service.actions import ACTIONS
from leaderboard.service.core import Service
from leaderboard.service.errors import NotFoundError
from leaderboard.service.health import get_health
from leaderboard.service.quotas import get_quota
from leaderboard.service.records import Receipt
from leaderboard.service.rows import get_row
from leaderboard.service.submitting import check_upload, require_uploads
from leaderboard.standings.records import Details
from leaderboard.web.api.dependencies import Caller, TheService, credentials_of
from leaderboard.web.tabs.frame import html, live_html, script
from leaderboard.web.tabs.outcomes import Outcome
from leaderboard.web.uploads import read_kept
from leaderboard.web.views.render import html_answer, render
from leaderboard.web.views.wording import DISCLOSURES, QUESTIONS, TEXT_LABELS
from scoring.errors import GecError, InputError

router = APIRouter()

_Updates = dict[Block, Any]
_ANSWERS = {word: answer for answer, word in DISCLOSURES.items()}


@router.get("/visitor")
def visitor(service: TheService, who: Caller) -> HTMLResponse:
    return html_answer(service, "tabs/visitor.html", who=who, quota=get_quota(service, who))


@router.get("/receipt")
def receipt(service: TheService, sent: str = "") -> HTMLResponse:
    row = None
    with suppress(NotFoundError):
        row = get_row(service, sent)
    return html_answer(service, "tabs/receipt.html", row=row, health=get_health(service))


class SubmitForm:
    def __init__(self, service: Service) -> None:
        self.service = service
        with gr.Row():
            with gr.Column():
                size = naturalsize(MAX_UPLOAD_BYTES, format="%.0f")
                html(render("tabs/instructions.html", home=service.home, size=size))
                self.file = gr.File(label="Your system's output", height=150, elem_id="upload")
                self.preview = html()
                self.column = gr.Radio([], label="Column to score", visible=False)
            with gr.Column():
                team = gr.Textbox("", label="Team", info="A new name founds a team.")
                who = html(on_load=f"({script('submit', 'followVisitor')})(element, trigger)")
                with gr.Group():
                    details = _details_fields(service.benchmark.title)
                button = gr.Button("Submit", variant="primary", size="md", elem_classes="action")
                live_html("receipt", "sent")
        # The browser fills in the key as an event leaves, and reads the outcome.
        key, self.previewed, self.outcome = (gr.Textbox("", visible=False) for _ in range(3))

        who.change(None, None, team, js=script("submit", "teamField"))
        # Gradio runs an event's handlers in this order.
        waiting = json.dumps('<p class="quiet" role="status">Checking the file…</p>')
        self.file.upload(None, None, [self.preview, self.column], js=f"() => [{waiting}, null]")
        chosen = [key, self.file, self.column]
        checks = [self.file.upload, self.file.clear, self.column.input]
        self._on(checks, self.check, chosen, "beforeCheck", trigger_mode="always_last")
        filled_in = [*chosen, self.previewed, team, *details]
        sent = self._on([button.click], self.send, filled_in, "beforeSend")
        sent.then(None, self.outcome, self.outcome, js=script("submit", "afterSend"))

    def check(self, request: gr.Request, key: str, upload: Any, column: str | None) -> _Updates:
        if not upload:
            return {self.preview: "", self.column: _columns([])}
        try:
            return self._preview(_caller(request, key), upload, column)
        except GecError as error:
            updates: _Updates = {self.preview: _refusal(error)}
            # A column that was chosen stays, so that another can be.
            return updates if column else updates | {self.column: _columns([])}

    def send(
        self,
        request: gr.Request,
        key: str,
        upload: Any,
        column: str | None,
        previewed: str,
        team: str,
        *details: str,
    ) -> _Updates:
        caller = _caller(request, key)
        try:
            content = self._content(caller, upload)
            if previewed != _read_as(upload, column):  # Submit was quicker than the check.
                preview = self._preview(caller, upload, column)
                if preview[self.column]["visible"]:
                    text = (
                        "Nothing is queued yet. Check the column and its lines, then press Submit."
                    )
                    return preview | self._says(Outcome(text=text, tone="note"))
            fields = {
                name: _ANSWERS.get(value) if name in QUESTIONS else value or ""
                for name, value in zip(Details.model_fields, details, strict=True)
            }
            file = {"file": content, "filename": upload.get("orig_name", ""), "column": column}
            made = ACTIONS["submit"].perform(self.service, fields | file | {"team": team}, **caller)
        except GecError as error:
            return self._says(Outcome(text=str(error), tone="refused"))
        emptied: _Updates = {self.file: None, self.preview: "", self.column: _columns([])}
        return emptied | self._says(_outcome_of(made, signs_in=not key and "hub_id" not in caller))

    def _on(
        self,
        triggers: list[Any],
        handler: Callable[..., _Updates],
        inputs: list[Component],
        js: str,
        **options: Any,
    ) -> Any:
        return gr.on(
            triggers,
            handler,
            inputs,
            [self.file, self.preview, self.column, self.previewed, self.outcome],
            api_name=f"submit_{handler.__name__}",
            api_visibility="private",
            queue=False,
            js=script("submit", js),
            # Gradio would copy the upload, and check the column against a session.
            preprocess=False,
            show_progress="hidden",
            **options,
        )

    def _content(self, caller: dict[str, Any], upload: Any) -> bytes:
        if not isinstance(upload, dict):
            raise InputError("Choose a file first.")
        return read_kept(self.service, identify(self.service, **caller), Path(upload["path"]))

    def _preview(self, caller: dict[str, Any], upload: Any, column: str | None) -> _Updates:
        content, who = self._content(caller, upload), identify(self.service, **caller)
        with self.service.store.read() as session:
            require_uploads(self.service, session)
        try:
            intake = check_upload(
                self.service, content, upload.get("orig_name", ""), column=column or None, who=who
            )
        except ColumnError as error:
            return {self.preview: _refusal(error), self.column: _columns(list(error.columns))}
        pairs = zip(self.service.home.benchmark.whole_source, intake.uniform, strict=True)
        changed = sum(source != hypothesis for source, hypothesis in pairs)
        names = sorted([intake.column, *intake.other_columns]) if intake.column else []
        return {
            self.preview: render("tabs/preview.html", intake=intake, changed=changed),
            self.column: _columns(names, intake.column),
            self.previewed: _read_as(upload, intake.column),
        }

    def _says(self, outcome: Outcome) -> _Updates:
        return {self.outcome: outcome.model_dump_json()}


def _details_fields(benchmark_title: str) -> list[Component]:
    """In the order of the fields of `Details`."""
    texts = [
        gr.Textbox("", label=label, lines=lines, max_lines=None if lines > 1 else 1)
        for label, lines in TEXT_LABELS.values()
    ]
    answers = [
        gr.Radio(
            list(_ANSWERS), value=DISCLOSURES[None], label=x.format(benchmark_title), info=hint
        )
        for x, hint in QUESTIONS.values()
    ]
    return [*texts, *answers]


def _caller(request: gr.Request, key: str) -> dict[str, Any]:
    assert request.request is not None
    return credentials_of(request.request, str(key or ""))


def _outcome_of(receipt: Receipt, *, signs_in: bool) -> Outcome:
    name, is_entered = receipt.row.name, receipt.is_new or receipt.just_sent
    text = (
        f"“{name}” is entered."
        if is_entered
        else f"The team sent this file before, as “{name}”. Nothing new was queued, and no quota "
        "was used."
    )
    return Outcome(
        text=text if receipt.is_new else " ".join([text, *receipt.notes]),
        tone="done" if is_entered else "note",
        key=receipt.team_key,
        signs_in=signs_in and receipt.team_key is not None,
        sent=receipt.row.id,
    )


def _read_as(upload: dict[str, Any], column: str | None) -> str:
    """Names this file with this column."""
    return f"{Path(upload['path']).name} {column or ''}"


def _refusal(error: GecError) -> str:
    return render("tabs/preview.html", refusal=str(error))


def _columns(names: list[str], chosen: str | None = None) -> dict[str, object]:
    return gr.update(choices=names, value=chosen, visible=bool(names))
