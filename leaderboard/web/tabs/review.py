"""The Review tab: the queue of flagged entries, and all that a decision needs on one screen."""

from typing import Literal

import gradio as gr

from leaderboard import service as board
from leaderboard.service import Action, ConflictError, Identity, Row, Service
from leaderboard.web.entry_report import entry_report
from leaderboard.web.tabs.entry_viewer import EntryViewer
from leaderboard.web.tabs.panel import Handler, Updates, entry_choices, html, key_box, message
from leaderboard.web.views.render import render
from leaderboard.web.views.wording import standing

_BUTTONS: dict[Action, tuple[str, Literal["primary", "secondary", "stop"]]] = {
    "accept": ("Accept", "primary"),
    "reject": ("Reject", "stop"),
    "flag": ("Flag", "stop"),
    "reverse": ("Reverse decision", "secondary"),
}


class ReviewTab(EntryViewer):
    name = "review"
    key: gr.Textbox

    def __init__(self, service: Service, tab: gr.Tab, key: gr.Textbox) -> None:
        self.service = service
        with gr.Row(elem_classes="key-row"):
            self.key = key_box("Maintainer token")
            open_ = gr.Button("Open the queue", variant="primary")
        self.notice = html()
        self.version = gr.Number(0, precision=0, visible=False)
        with gr.Row(visible=False) as self.inside:
            with gr.Column(scale=1, min_width=300, elem_id="decision"):
                self.queue = html()
                self.entry = gr.Dropdown([], label="Entry", interactive=True)
                self.reason = gr.Textbox("", label="Reason", info="Required, and public.", lines=3)
                with gr.Row():
                    self.buttons = {
                        action: gr.Button(label, variant=variant, min_width=110)
                        for action, (label, variant) in _BUTTONS.items()
                    }
                    rescore = gr.Button("Score again", min_width=130)
                self.outcome = html()
                with gr.Accordion("Keys", open=False):
                    team = gr.Textbox("", label="Team that lost its key", max_lines=1)
                    new_team_key = gr.Button("Issue a new team key")
                    new_token = gr.Button("Replace the maintainer token")
            with gr.Column(scale=2, min_width=300):
                self.lay_out_report()
        self.outputs = [
            *(self.key, self.version, self.inside, self.queue, self.reason),
            *(self.outcome, *self.buttons.values()),
        ]

        self.wire_report()
        self.on([open_.click, self.key.submit], self.open_queue)
        self.on([tab.select], self.greet, [self.shown])
        for action, button in self.buttons.items():
            inputs = [self.shown, self.reason, self.version]
            self.on([button.click], self._decider(action), inputs, notice=self.outcome)
        self.on([rescore.click], self.rescore, [self.shown, self.reason], notice=self.outcome)
        self.on([new_team_key.click], self.reissue_team_key, [team], notice=self.outcome)
        self.on([new_token.click], self.reissue_token, notice=self.outcome)

    def greet(self, who: Identity, entry_id: str) -> Updates:
        if who.is_maintainer:
            return self.show(who, entry_id)
        hint = "Review is for maintainers. Their decisions and reasons are on each entry's page."
        return {self.notice: message(hint, "note"), self.inside: gr.update(visible=False)}

    def open_queue(self, who: Identity) -> Updates:
        return self.show(who, "")

    def show(self, who: Identity, entry_id: str) -> Updates:
        """The chosen entry or else the longest waiting. Any submission can be chosen."""
        queue = board.review_queue(self.service, who)
        others = [
            row
            for row in board.all_rows(self.service)
            if row.kind == "submission" and row.status != "flagged"
        ]
        entry_id = entry_id or (queue[0].id if queue else "")
        updates: Updates = {
            self.inside: gr.update(visible=True),
            self.queue: render("review_queue.html", queue=queue),
            self.entry: gr.update(choices=entry_choices(queue + others), value=entry_id or None),
            self.outcome: "",
            self.report: "",
            self.shown: "",
        }
        row = None
        if entry_id:
            report = entry_report(self.service, who, entry_id)
            row = report.page.row
            updates |= {self.version: report.page.version, **self.first_page(report)}
        return updates | {
            button: gr.update(visible=row is not None and _applies(action, row))
            for action, button in self.buttons.items()
        }

    def _decider(self, action: Action) -> Handler:
        def decide(who: Identity, entry_id: str, reason: str, version: int) -> Updates:
            try:
                row = board.decide(self.service, who, entry_id, action, reason, version=version)
            except ConflictError as error:
                return self.show(who, entry_id) | {self.outcome: message(str(error), "refused")}
            return self._done(who, entry_id, f"{row.name} is now {standing(row)}.")

        decide.__name__ = action
        return decide

    def rescore(self, who: Identity, entry_id: str, reason: str) -> Updates:
        row = board.rescore(self.service, who, entry_id, reason)
        return self._done(who, entry_id, f"{row.name} will be scored again.")

    def reissue_team_key(self, who: Identity, team: str) -> Updates:
        key = board.reissue_team_key(self.service, who, team)
        return {self.outcome: render("new_key.html", key=key, what="team key")}

    def reissue_token(self, who: Identity) -> Updates:
        token = board.reissue_token(self.service, who)
        shown = render("new_key.html", key=token, what="maintainer token")
        return {self.key: token, self.outcome: shown}

    def _done(self, who: Identity, entry_id: str, text: str) -> Updates:
        return self.show(who, entry_id) | {self.reason: "", self.outcome: message(text)}


def _applies(action: Action, row: Row) -> bool:
    """Which buttons to offer. The service has the last word."""
    if action == "reverse":
        return row.decision is not None and row.status in ("listed", "flagged", "rejected")
    return row.status == ("listed" if action == "flag" else "flagged")
