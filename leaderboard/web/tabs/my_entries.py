"""The My entries tab: what a team can see of its entries, and do with them."""

import gradio as gr
from pydantic import Json

from leaderboard import service as board
from leaderboard.service import EntryPage, Identity, Service
from leaderboard.web.tabs.entry_viewer import EntryViewer, Original
from leaderboard.web.tabs.panel import (
    Updates,
    action_button,
    entry_choices,
    html,
    message,
    relaying_html,
    revealing_html,
)
from leaderboard.web.tabs.sign_in import new_key, require_tick
from leaderboard.web.views.exports import line_scores_csv
from leaderboard.web.views.render import render


class MyEntriesTab(EntryViewer):
    name = "team"

    def __init__(self, service: Service, tab: gr.Tab, key: gr.Textbox) -> None:
        self.service, self.key = service, key
        self.lay_out_sign_in("Team key", "Your team got it with its first submission.")
        with gr.Column(visible=False) as self.inside:
            self.overview = relaying_html()
            with gr.Row():
                rank, reissue = self._lay_out_team_actions()
            self.team_outcome = revealing_html()
            self.new_key = revealing_html()
            with gr.Row():
                with gr.Column(scale=1, min_width=300, elem_classes="controls"):
                    reply, download, save, withdraw = self._lay_out_entry_actions()
                with gr.Column(scale=2, min_width=300):
                    self.lay_out_report()
        self.drafts = {self.reply_text: "", self.sure_to_withdraw: False}
        self.outputs = [
            *(self.inside, self.ranked, self.was_ranked, self.sure_to_reissue, self.new_key),
            *(self.subject, *self.sections.values()),
        ]

        self.wire_report(self.overview)
        self.wire_sign_in(tab, self.greet, [self.shown])
        self.wire_action(reply, self.reply, self.reply_text)
        self.wire_action(save, self.save, self.original, *self.form.fields)
        self.wire_action(withdraw, self.withdraw, self.sure_to_withdraw)
        self.save_file(self.wire_action(download, self.download))
        choice = [self.shown, self.ranked, self.was_ranked]
        self.on([rank.click], self.choose, choice, notice=self.team_outcome)
        self.on([reissue.click], self.reissue, [self.sure_to_reissue], notice=self.team_outcome)

    def _lay_out_team_actions(self) -> tuple[gr.Button, gr.Button]:
        with gr.Column(), gr.Accordion("Choose which entries are ranked", open=False):
            limit = self.service.settings.ranked_entries_per_team
            self.ranked = gr.CheckboxGroup(
                [], label=f"Up to {limit}", info="With none ticked, your newest are ranked."
            )
            self.was_ranked = gr.Textbox("", visible=False)
            rank = action_button("Rank these")
        with gr.Column(), gr.Accordion("Replace the team key", open=False):
            self.sure_to_reissue = gr.Checkbox(
                label="End the present key, for my teammates and our scripts too"
            )
            return rank, action_button("Issue a new key", "stop")

    def _lay_out_entry_actions(self) -> tuple[gr.Button, ...]:
        self.subject = html()
        self.outcome = revealing_html()
        with gr.Column(visible=False) as replying:
            self.reply_text = gr.Textbox(
                "", label="Reply to the maintainers", info="Only they and you can read it.", lines=3
            )
            reply = action_button("Send reply", "primary")
        download = gr.Button("Download per-line scores", size="md")
        with gr.Accordion("Rename or edit", open=False) as editing:
            self.lay_out_form()
            save = action_button("Save changes")
        with gr.Accordion("Withdraw", open=False) as withdrawing:
            self.sure_to_withdraw = gr.Checkbox(label="Take this entry off the board for good")
            withdraw = action_button("Withdraw entry", "stop")
        self.sections = {"reply": replying, "edit": editing, "withdraw": withdrawing}
        return reply, download, save, withdraw

    def greet(self, who: Identity, entry_id: str) -> Updates:
        is_team = who.team_id is not None
        updates = self.greeting(who, is_team) | {self.inside: gr.update(visible=is_team)}
        if not is_team:
            return updates
        ids = [row.id for row in board.team_page(self.service, who).rows]
        is_open = entry_id in ids
        return updates | self.show(who, entry_id if is_open else ids[0], keep_drafts=is_open)

    def controls(self, who: Identity, page: EntryPage) -> Updates:
        if who.team_id is None and who.is_maintainer:  # May edit or withdraw, but has no team.
            return {}
        team = board.team_page(self.service, who)
        listed = entry_choices(row for row in team.rows if row.status == "listed")
        return {
            self.overview: render("team.html", page=team, shown=page.row.id),
            self.subject: render("subject.html", page=page, is_locked=bool(page.locked)),
            self.ranked: gr.update(choices=listed, value=team.chosen),
            self.was_ranked: " ".join(team.chosen),
            **{
                section: gr.update(visible=action in page.actions)
                for action, section in self.sections.items()
            },
        }

    def save(self, who: Identity, entry_id: str, was: Json[Original], *values: str) -> Updates:
        updates = self.edit(who, entry_id, was, values)
        return {block: value for block, value in updates.items() if block is not self.reply_text}

    def reply(self, who: Identity, entry_id: str, text: str) -> Updates:
        board.reply(self.service, who, entry_id, text)
        return self.show(who, entry_id, keep_drafts=True) | {
            self.reply_text: "",
            self.outcome: message("Your reply is with the maintainers."),
        }

    def withdraw(self, who: Identity, entry_id: str, is_sure: bool) -> Updates:
        require_tick(is_sure, "A withdrawal can't be undone.")
        row = board.withdraw(self.service, who, entry_id)
        return self.done(who, entry_id, f"“{row.name}” is withdrawn.")

    def download(self, who: Identity, entry_id: str) -> Updates:
        scores = board.line_scores(self.service, who, entry_id)
        return self.offer(f"{entry_id}-scores.csv", line_scores_csv(scores))

    def choose(self, who: Identity, entry_id: str, ranked: list[str], was_ranked: str) -> Updates:
        if board.team_page(self.service, who).chosen == was_ranked.split():
            board.choose_ranked(self.service, who, ranked)
            said = message("Saved. The next standings will rank these.")
        else:
            said = message("A teammate has just changed the choice. Look again.", "refused")
        return self.show(who, entry_id, keep_drafts=True) | {self.team_outcome: said}

    def reissue(self, who: Identity, is_sure: bool) -> Updates:
        require_tick(is_sure, "The present key will stop working at once.")
        key = board.reissue_team_key(self.service, who)
        updates: Updates = {self.new_key: new_key(key, "team key"), self.sure_to_reissue: False}
        return updates if who.hub_user else updates | {self.key: key}
