"""What My entries and Review share: one entry in full, with pages of its lines."""

import gradio as gr

from leaderboard.service import Identity
from leaderboard.web.entry_report import EntryReport, entry_report, page_offset
from leaderboard.web.tabs.panel import Panel, Updates, html
from leaderboard.web.views.render import render


class EntryViewer(Panel):
    entry: gr.Dropdown

    def lay_out_report(self) -> None:
        self.report = html()
        self.page = gr.Number(1, label="Page of lines", precision=0, minimum=1)

    def turn(self, who: Identity, entry_id: str, page: int | str) -> Updates:
        report = entry_report(self.service, who, entry_id, page_offset(page))
        return {self.report: render("entry.html", report=report)}

    def first_page(self, report: EntryReport) -> Updates:
        return {self.report: render("entry.html", report=report), self.page: 1}
