"""What My entries and Review share: one entry in full, with pages of its lines."""

from abc import ABC, abstractmethod

import gradio as gr

from leaderboard.service import Identity
from leaderboard.web.entry_report import EntryReport, entry_report, page_offset
from leaderboard.web.tabs.panel import Panel, Updates, html
from leaderboard.web.views.render import render


class EntryViewer(Panel, ABC):
    """Actions take their entry from `shown`, not from the list, which may be a step ahead."""

    entry: gr.Dropdown

    @abstractmethod
    def show(self, who: Identity, entry_id: str) -> Updates: ...

    def lay_out_report(self) -> None:
        self.report = html()
        self.page = gr.Number(1, label="Page of lines", precision=0, minimum=1)
        self.shown = gr.Textbox("", visible=False)

    def wire_report(self) -> None:
        self.outputs = [*self.outputs, self.entry, self.report, self.page, self.shown]
        # `select` would miss a choice made with the keyboard.
        self.on([self.entry.input], self.pick, [self.entry, self.shown], trigger_mode="always_last")
        self.on([self.page.input], self.turn, [self.shown, self.page], trigger_mode="always_last")

    def pick(self, who: Identity, entry_id: str, shown_id: str) -> Updates:
        """Merely leaving the list fires its event too, and must not undo what has been typed."""
        return {} if entry_id == shown_id else self.show(who, entry_id)

    def turn(self, who: Identity, entry_id: str, page: int | str) -> Updates:
        report = entry_report(self.service, who, entry_id, page_offset(page))
        return {self.report: render("entry.html", report=report)}

    def first_page(self, report: EntryReport) -> Updates:
        text = render("entry.html", report=report)
        return {self.report: text, self.page: 1, self.shown: report.page.row.id}
