"""The two drawers of the Review tab in which maintainers look after teams and each other."""

import gradio as gr

from leaderboard import service as board
from leaderboard.service import Identity, Service
from leaderboard.web.tabs.panel import Panel, Updates, action_button, html, message, revealing_html
from leaderboard.web.tabs.sign_in import new_key, require_tick
from leaderboard.web.views.render import render
from scoring.errors import InputError


class TeamsPanel(Panel):
    name = "teams"

    def __init__(self, service: Service, key: gr.Textbox, notice: gr.HTML) -> None:
        self.service, self.key, self.notice = service, key, notice
        with gr.Column(), gr.Accordion("Teams", open=False) as drawer:
            self.listing = html()
            self.team = gr.Textbox("", label="Team to act on", max_lines=1)
            self.reason = gr.Textbox("", label="Why", info="Needed to rename or block.")
            with gr.Row():
                block, unblock = action_button("Block team", "stop"), action_button("Unblock team")
            self.new_name = gr.Textbox("", label="New name", max_lines=1)
            rename = action_button("Rename team")
            self.is_sure = gr.Checkbox(label="End this team's present key")
            reissue = action_button("Issue a new team key", "stop")
            self.outcome = revealing_html()
            self.new_key = revealing_html()
        self.blank = {self.team: "", self.reason: "", self.new_name: "", self.is_sure: False}
        self.outputs = [self.listing, self.new_key, *self.blank]

        self.on([drawer.expand], self.show, notice=self.outcome)
        for button, handler, inputs in (
            (block, self.block, [self.reason]),
            (unblock, self.unblock, [self.reason]),
            (rename, self.rename, [self.new_name, self.reason]),
            (reissue, self.reissue_key, [self.is_sure]),
        ):
            self.on([button.click], handler, [self.team, *inputs], notice=self.outcome)

    def show(self, who: Identity) -> Updates:
        return {self.listing: render("teams.html", teams=board.list_teams(self.service, who))}

    def block(self, who: Identity, team: str, reason: str) -> Updates:
        board.block_team(self.service, who, team, reason)
        return self._done(who, f"“{team}” is blocked. Its entries stay where they are.")

    def unblock(self, who: Identity, team: str, reason: str) -> Updates:
        board.unblock_team(self.service, who, team, reason)
        return self._done(who, f"“{team}” is no longer blocked.")

    def rename(self, who: Identity, team: str, new_name: str, reason: str) -> Updates:
        board.rename_team(self.service, who, team, new_name, reason)
        return self._done(who, f"The team is now called “{new_name}”.")

    def reissue_key(self, who: Identity, team: str, is_sure: bool) -> Updates:
        if not team.strip():  # The service would take it for the caller's own.
            raise InputError("Name the team first.")
        require_tick(is_sure, "The team's present key will stop working at once.")
        key = board.reissue_team_key(self.service, who, team)
        return self.blank | {self.new_key: new_key(key, f"key for “{team}”")}

    def _done(self, who: Identity, text: str) -> Updates:
        return self.show(who) | self.blank | {self.outcome: message(text)}


class MaintainersPanel(Panel):
    name = "maintainers"
    key: gr.Textbox

    def __init__(self, service: Service, key: gr.Textbox, notice: gr.HTML) -> None:
        self.service, self.key, self.notice = service, key, notice
        with gr.Column(), gr.Accordion("Maintainers", open=False) as drawer:
            self.newcomer = gr.Textbox("", label="Name of a new maintainer", max_lines=1)
            add = action_button("Add maintainer")
            with gr.Column(visible=False) as self.revoking:
                self.named = gr.Radio([], label="Maintainers with tokens of their own")
                revoke = action_button("Revoke this maintainer", "stop")
            self.is_sure = gr.Checkbox(label="End the token that I signed in with")
            reissue = action_button("Replace my token", "stop")
            self.outcome = revealing_html()
            self.new_key = revealing_html()
            self.log = html()
        self.outputs = [
            *(self.newcomer, self.revoking, self.named, self.is_sure, self.new_key, self.log)
        ]

        self.on([drawer.expand], self.show, notice=self.outcome)
        self.on([add.click], self.add, [self.newcomer], notice=self.outcome)
        self.on([revoke.click], self.revoke, [self.named], notice=self.outcome)
        self.on([reissue.click], self.reissue_token, [self.is_sure], notice=self.outcome)

    def show(self, who: Identity) -> Updates:
        names = [maintainer.name for maintainer in board.list_maintainers(self.service, who)]
        log = board.maintainers_log(self.service, who)
        return {
            self.revoking: gr.update(visible=bool(names)),
            self.named: gr.update(choices=names, value=None),
            self.log: render("maintainers_log.html", log=log),
            self.is_sure: False,
        }

    def add(self, who: Identity, name: str) -> Updates:
        token = board.add_maintainer(self.service, who, name)
        shown = new_key(token, f"token for {name}")
        return self.show(who) | {self.newcomer: "", self.new_key: shown}

    def revoke(self, who: Identity, name: str) -> Updates:
        if not name:
            raise InputError("Choose a maintainer first.")
        board.revoke_maintainer(self.service, who, name)
        said = message(f"The token of {name} no longer works.")
        updates = self.show(who) | {self.outcome: said, self.new_key: ""}
        return updates | {self.key: ""} if name == who.maintainer else updates

    def reissue_token(self, who: Identity, is_sure: bool) -> Updates:
        require_tick(is_sure, "Your present token will stop working at once, for all who use it.")
        token = board.reissue_token(self.service, who)
        return self.show(who) | {self.key: token, self.new_key: new_key(token, "maintainer token")}
