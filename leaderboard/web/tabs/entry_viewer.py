"""What My entries and Review share: one entry in full, with its lines and its edit form."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import gradio as gr
from gradio.components import Component
from pydantic import BaseModel, PositiveInt

from leaderboard import service as board
from leaderboard.service import (
    UNCREDITED,
    ConflictError,
    Details,
    EntryPage,
    Identity,
    Row,
    some_details,
)
from leaderboard.web.entry_report import entry_report
from leaderboard.web.tabs.details_form import DetailsForm, read_details
from leaderboard.web.tabs.panel import Handler, Updates, message, relaying_html, script
from leaderboard.web.tabs.sign_in import SignInPanel
from leaderboard.web.views.line_table import lines_csv
from leaderboard.web.views.render import render
from leaderboard.web.views.scores import metrics_of

_LINES_PER_PAGE = 20
_STALE_FORM = (
    "Someone has edited this entry since you opened it, so nothing was saved. The form now holds "
    "their changes with yours on top. Check it, and save again."
)


class Pressed(BaseModel):
    """A button that opens an entry, or else a page of the open entry's lines."""

    entry: str = ""
    lines: str = ""
    """A finding's rule, or nothing for every line."""
    page: PositiveInt = 1


class Original(BaseModel):
    """What the edit form was filled with."""

    id: str
    version: int
    details: Details


class EntryViewer(SignInPanel, ABC):
    """An action applies to `shown`, which changes only together with all that names the entry.

    Entries are opened with buttons, not from a dropdown: once its choices have changed, Gradio's
    dropdown can display another choice than the one that it holds.
    """

    outcome: gr.HTML
    drafts: Updates
    """What can be typed or ticked about an entry, with its blank value."""

    @abstractmethod
    def controls(self, who: Identity, page: EntryPage) -> Updates:
        """The tab's own part of the screen, for this entry."""

    def lay_out_form(self) -> None:
        self.form = DetailsForm(self.service.benchmark.title)

    def lay_out_report(self) -> None:
        self.report = relaying_html()
        self.lines = relaying_html()
        self.shown = gr.Textbox("", visible=False)
        self.version = gr.Number(0, precision=0, visible=False)
        self.original = gr.Textbox("", visible=False)
        self.file = gr.Textbox("", visible=False)

    def wire_report(self, entry_list: gr.HTML) -> None:
        self.outputs = [
            *(*self.outputs, *self.drafts, *self.form.fields, entry_list, self.outcome),
            *(self.report, self.lines, self.shown, self.version, self.original, self.file),
        ]
        # One event for all of them, so that their answers can't overtake each other.
        presses = [entry_list.click, self.report.click, self.lines.click]
        self.on(presses, self.go, [self.shown], relayed=True, trigger_mode="always_last")
        self.save_file(
            self.on([self.lines.download], self.download_lines, [self.shown], relayed=True)
        )

    def wire_action(self, button: gr.Button, handler: Handler, *inputs: Component) -> Any:
        return self.on([button.click], handler, [self.shown, *inputs], notice=self.outcome)

    def save_file(self, event: Any) -> None:
        event.then(None, self.file, self.file, js=script("save"))

    def offer(self, name: str, text: str) -> Updates:
        return {self.file: json.dumps({"name": name, "text": text})}

    def show(self, who: Identity, entry_id: str, *, keep_drafts: bool = False) -> Updates:
        report = entry_report(self.service, who, entry_id)
        page = report.page
        updates = self.controls(who, page) | {
            self.report: render("entry.html", report=report),
            self.lines: self._lines(who, page.row, Pressed()),
            self.shown: page.row.id,
            self.version: page.version,
            self.outcome: "",
        }
        return updates if keep_drafts else updates | self.drafts | self._form(who, page)

    def done(self, who: Identity, entry_id: str, text: str) -> Updates:
        return self.show(who, entry_id) | {self.outcome: message(text)}

    def overtaken(self, who: Identity, entry_id: str, why: str) -> Updates:
        """Someone else was quicker. Shows the entry as it now is, and keeps what was typed."""
        return self.show(who, entry_id, keep_drafts=True) | {self.outcome: message(why, "refused")}

    def go(self, who: Identity, entry_id: str, pressed: Pressed) -> Updates:
        if pressed.entry:
            return self.show(who, pressed.entry, keep_drafts=pressed.entry == entry_id)
        return {self.lines: self._lines(who, board.get_row(self.service, entry_id), pressed)}

    def download_lines(self, who: Identity, entry_id: str, pressed: Pressed) -> Updates:
        finding = pressed.lines or None
        excerpt = board.entry_lines(self.service, who, entry_id, limit=None, finding=finding)
        return self.offer(f"{entry_id}-{finding or 'all'}-lines.csv", lines_csv(excerpt))

    def edit(
        self, who: Identity, entry_id: str, was: Original, values: Sequence[str], reason: str = ""
    ) -> Updates:
        if was.id != entry_id:
            refusal = message("The form was another entry's, so nothing was saved.", "refused")
            return self.show(who, entry_id) | {self.outcome: refusal}
        typed = read_details(tuple(values))
        changes = {name: value for name, value in typed if value != getattr(was.details, name)}
        try:
            board.edit_entry(
                self.service,
                who,
                entry_id,
                some_details(**changes),
                version=was.version,
                reason=reason,
            )
        except ConflictError:
            page = board.entry_page(self.service, who, entry_id)
            return self.overtaken(who, entry_id, _STALE_FORM) | self._form(who, page, changes)
        return self.done(who, entry_id, "Saved." if changes else "Nothing was changed.")

    def _form(
        self, who: Identity, page: EntryPage, changes: dict[str, Any] | None = None
    ) -> Updates:
        if page.details is None:
            return {}
        original = Original(id=page.row.id, version=page.version, details=page.details)
        locked = [] if who.is_maintainer else page.locked
        changes = {name: value for name, value in (changes or {}).items() if name not in locked}
        fields = self.form.filled_with(page.details.model_copy(update=changes), locked)
        return fields | {self.original: original.model_dump_json()}

    def _lines(self, who: Identity, row: Row, pressed: Pressed) -> str:
        excerpt = board.entry_lines(
            self.service,
            who,
            row.id,
            offset=(pressed.page - 1) * _LINES_PER_PAGE,
            limit=_LINES_PER_PAGE,
            finding=pressed.lines or None,
        )
        snapshot = board.current_standings(self.service)
        return render(
            "lines.html",
            row=row,
            excerpt=excerpt,
            pressed=pressed,
            per_page=_LINES_PER_PAGE,
            metrics=metrics_of(snapshot) if snapshot else [],
            uncredited=UNCREDITED,
        )
