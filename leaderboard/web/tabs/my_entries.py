"""The My entries tab: what a team can see of its entries, and do with them."""

import gradio as gr
from gradio.components import Component

from leaderboard import service as board
from leaderboard.service import Identity, Service
from leaderboard.web.entry_report import entry_report
from leaderboard.web.tabs.details_form import DetailsForm, read_details
from leaderboard.web.tabs.entry_viewer import EntryViewer
from leaderboard.web.tabs.panel import Handler, Updates, entry_choices, html, key_box, message
from leaderboard.web.views.exports import line_scores_csv
from leaderboard.web.views.render import render
from scoring.errors import InputError

# Gradio would serve a returned file to anyone with its address, so the browser makes the file.
_SAVE_AS_FILE = """(text, id) => {
    if (!text) return text;
    const href = URL.createObjectURL(new Blob([text], {type: "text/csv"}));
    Object.assign(document.createElement("a"), {href, download: `${id}-scores.csv`}).click();
    return "";
}"""


class MyEntriesTab(EntryViewer):
    name = "team"
    key: gr.Textbox

    def __init__(self, service: Service, tab: gr.Tab, key: gr.Textbox) -> None:
        self.service = service
        with gr.Row(elem_classes="key-row"):
            self.key = key = key_box("Team key")
            open_ = gr.Button("Show my entries", variant="primary")
        self.notice = html()
        self.csv = gr.Textbox("", visible=False)
        with gr.Column(visible=False) as self.inside:
            self.overview = html()
            with gr.Row():
                with gr.Column(scale=1, min_width=300):
                    buttons = self._lay_out_actions()
                with gr.Column(scale=2, min_width=300):
                    self.lay_out_report()
        self.outputs = [
            *(self.key, self.csv, self.inside, self.overview),
            *(self.ranked, self.replying, self.reply_text, self.is_sure),
            *self.form.fields,
        ]

        self.wire_report()
        entry = self.shown
        self.on([open_.click, key.submit], self.show, [entry])
        self.on([tab.select], self.greet, [entry])
        actions: list[tuple[str, Handler, list[Component]]] = [
            ("reply", self.reply, [self.reply_text]),
            ("save", self.save, self.form.fields),
            ("withdraw", self.withdraw, [self.is_sure]),
            ("choose", self.choose, [self.ranked]),
            ("reissue", self.reissue, []),
        ]
        for button, handler, inputs in actions:
            self.on([buttons[button].click], handler, [entry, *inputs], notice=self.outcome)
        self.on([buttons["download"].click], self.download, [entry], notice=self.outcome).then(
            None, [self.csv, entry], self.csv, js=_SAVE_AS_FILE
        )

    def _lay_out_actions(self) -> dict[str, gr.Button]:
        buttons = {}
        self.entry = gr.Dropdown([], label="Entry", interactive=True)
        self.outcome = html()
        with gr.Column(visible=False) as self.replying:
            self.reply_text = gr.Textbox(
                "", label="Reply to the maintainers", info="Only they and you can read it.", lines=3
            )
            buttons["reply"] = gr.Button("Send reply", variant="primary")
        buttons["download"] = gr.Button("Download per-line scores")
        with gr.Accordion("Rename or edit", open=False):
            self.form = DetailsForm(self.service.benchmark.title)
            buttons["save"] = gr.Button("Save changes")
        with gr.Accordion("Withdraw", open=False):
            self.is_sure = gr.Checkbox(label="Take this entry off the board for good")
            buttons["withdraw"] = gr.Button("Withdraw entry", variant="stop")
        with gr.Accordion("Choose which entries are ranked", open=False):
            limit = self.service.settings.ranked_entries_per_team
            self.ranked = gr.CheckboxGroup(
                [], label=f"Up to {limit}", info="With none ticked, your newest are ranked."
            )
            buttons["choose"] = gr.Button("Rank these")
        with gr.Accordion("Replace the team key", open=False):
            buttons["reissue"] = gr.Button("Issue a new key and end the old one")
        return buttons

    def greet(self, who: Identity, entry_id: str) -> Updates:
        if who.team_id:
            return self.show(who, entry_id)
        hint = "Enter the key that your team got with its first submission."
        return {self.notice: message(hint, "note"), self.inside: gr.update(visible=False)}

    def show(self, who: Identity, entry_id: str) -> Updates:
        team = board.team_page(self.service, who)
        row = next((row for row in team.rows if row.id == entry_id), team.rows[0])
        listed = entry_choices(row for row in team.rows if row.status == "listed")
        return {
            self.inside: gr.update(visible=True),
            self.overview: render("team.html", page=team),
            self.entry: gr.update(choices=entry_choices(team.rows), value=row.id),
            self.ranked: gr.update(choices=listed, value=team.chosen),
            self.replying: gr.update(visible=row.status in ("flagged", "rejected")),
            self.is_sure: False,
            **self.form.filled_with(row),
            **self.first_page(entry_report(self.service, who, row.id)),
        }

    def save(self, who: Identity, entry_id: str, *values: str) -> Updates:
        board.edit_entry(self.service, who, entry_id, read_details(values))
        return self._done(who, entry_id, "Saved.")

    def reply(self, who: Identity, entry_id: str, text: str) -> Updates:
        board.reply(self.service, who, entry_id, text)
        return {self.reply_text: ""} | self._done(
            who, entry_id, "Your reply is with the maintainers."
        )

    def withdraw(self, who: Identity, entry_id: str, is_sure: bool) -> Updates:
        if not is_sure:
            raise InputError("A withdrawal can't be undone. Tick the box to confirm it.")
        board.withdraw(self.service, who, entry_id)
        return self._done(who, entry_id, "Withdrawn.")

    def choose(self, who: Identity, entry_id: str, ranked: list[str]) -> Updates:
        board.choose_ranked(self.service, who, ranked)
        return self._done(who, entry_id, "Saved. The next standings will rank these.")

    def reissue(self, who: Identity, _entry_id: str) -> Updates:
        key = board.reissue_team_key(self.service, who)
        return {self.key: key, self.outcome: render("new_key.html", key=key, what="team key")}

    def download(self, who: Identity, entry_id: str) -> Updates:
        return {self.csv: line_scores_csv(board.line_scores(self.service, who, entry_id))}

    def _done(self, who: Identity, entry_id: str, text: str) -> Updates:
        # A maintainer may edit or withdraw, but has no team to show.
        return (self.show(who, entry_id) if who.team_id else {}) | {self.outcome: message(text)}
