"""The Review tab: the entries that await a maintainer, and all that a decision needs."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import gradio as gr
from pydantic import Json

from leaderboard import service as board
from leaderboard.service import (
    REMOVABLE,
    Action,
    ConflictError,
    EntryPage,
    Identity,
    Row,
    Service,
)
from leaderboard.web.tabs.entry_viewer import EntryViewer, Original
from leaderboard.web.tabs.panel import (
    Handler,
    Updates,
    action_button,
    html,
    relaying_html,
    revealing_html,
)
from leaderboard.web.tabs.people import MaintainersPanel, TeamsPanel
from leaderboard.web.tabs.sign_in import require_tick
from leaderboard.web.views.render import render
from leaderboard.web.views.wording import standing, without_accents
from scoring.errors import InputError

_LABELS = {
    "accept": "Accept {}",
    "reject": "Reject {}",
    "flag": "Flag {}",
    "uphold": "Answer, and leave {} as it is",
    "reverse": "Reverse decision on {}",
    "rescore": "Score {} again",
    "lineage": "Change the lineage of {}",
    "edit": "Save changes to {}",
    "remove_text": "Remove this text of {}",
    "withdraw": "Withdraw {}",
}
_DECISIONS: dict[Action, Literal["primary", "secondary", "stop"]] = {
    "accept": "primary",
    "reject": "stop",
    "flag": "stop",
    "uphold": "secondary",
    "reverse": "secondary",
}
_TEXTS = {"paper_url": "paper link", "code_url": "code link", "reason": "reason for withdrawing"}
_LINEAGES: dict[str, Literal["independent", "combination"] | None] = {
    "independent": "independent",
    "combination": "combination",
    "as declared or found": None,
}
_OTHERS_SHOWN = 30


class ReviewTab(EntryViewer):
    name = "review"

    def __init__(self, service: Service, tab: gr.Tab, key: gr.Textbox) -> None:
        self.service, self.key = service, key
        self.lay_out_sign_in(
            "Maintainer token",
            "Review is for maintainers. Their decisions and reasons are on each entry's page.",
        )
        with gr.Column(visible=False) as self.inside:
            with gr.Row():
                TeamsPanel(service, key, self.notice)
                MaintainersPanel(service, key, self.notice)
            with gr.Row():
                with gr.Column(scale=1, min_width=300, elem_classes="controls"):
                    self.queue = relaying_html()
                    self.search = gr.Textbox(
                        "", label="Find an entry", placeholder="Find an entry", container=False
                    )
                    with gr.Column(visible=False) as self.deciding:
                        self._lay_out_actions()
                with gr.Column(scale=2, min_width=300):
                    self.lay_out_report()
        self.drafts = {
            **{self.search: "", self.reason: "", self.lineage: None},
            **{self.texts: [], self.sure_to_withdraw: False},
        }
        self.outputs = [self.inside, self.deciding, self.subject, *self.buttons.values()]

        self.wire_report(self.queue)
        self.wire_sign_in(tab, self.greet, [self.shown])
        sought = [self.shown, self.search]
        self.on([self.search.change], self.find, sought, trigger_mode="always_last")
        buttons, grounds = self.buttons, (self.reason, self.version)
        for action in _DECISIONS:
            self.wire_action(buttons[action], self._decider(action), *grounds)
        self.wire_action(buttons["rescore"], self.rescore, self.reason)
        self.wire_action(buttons["lineage"], self.set_lineage, *grounds, self.lineage)
        self.wire_action(buttons["edit"], self.save, self.reason, self.original, *self.form.fields)
        self.wire_action(buttons["remove_text"], self.remove_text, *grounds, self.texts)
        self.wire_action(buttons["withdraw"], self.withdraw, *grounds, self.sure_to_withdraw)

    def _lay_out_actions(self) -> None:
        self.subject = html()
        self.reason = gr.Textbox(
            "", label="Reason", info="Public, and given with any action below.", lines=2
        )
        self.outcome = revealing_html()
        self.buttons: dict[str, gr.Button] = {
            action: action_button("", variant) for action, variant in _DECISIONS.items()
        }
        self.buttons["rescore"] = action_button("")
        with gr.Accordion("Lineage", open=False):
            self.lineage = gr.Radio(list(_LINEAGES), label="List it as")
            self.buttons["lineage"] = action_button("")
        with gr.Accordion("Edit its details", open=False):
            self.lay_out_form()
            self.buttons["edit"] = action_button("")
        with gr.Accordion("Remove abusive text", open=False):
            self.texts = gr.CheckboxGroup(
                [(_TEXTS.get(field, field), field) for field in REMOVABLE],
                label="Text to remove",
                info="It goes from old snapshots and the dataset too.",
            )
            self.buttons["remove_text"] = action_button("", "stop")
        with gr.Accordion("Take it off the board", open=False):
            self.sure_to_withdraw = gr.Checkbox(label="Neither its team nor I can undo this")
            self.buttons["withdraw"] = action_button("", "stop")

    def greet(self, who: Identity, entry_id: str) -> Updates:
        updates = self.greeting(who, who.is_maintainer)
        updates[self.inside] = gr.update(visible=who.is_maintainer)
        if not who.is_maintainer:
            return updates
        if entry_id:
            return updates | self.show(who, entry_id, keep_drafts=True) | {self.search: ""}
        if items := self._items(who):
            return updates | self.show(who, items[0].row.id)
        return updates | self.find(who, "", "")

    def find(self, who: Identity, entry_id: str, text: str) -> Updates:
        """Lists the queue, then the newest of the other entries, as far as they match the text."""

        def matches(row: Row) -> bool:
            searched = without_accents(f"{row.name} {row.team or ''} {row.id}")
            return without_accents(text.strip()) in searched

        items = self._items(who)
        waiting = [item.row for item in items]
        ids = {row.id for row in waiting}
        rows = {row.id: row for row in board.all_rows(self.service) if row.kind == "submission"}
        others = [row for row in rows.values() if row.id not in ids and matches(row)]
        others.sort(key=lambda row: row.submitted_at, reverse=True)
        listing = render(
            "review_queue.html",
            count=len(items),
            items=[item for item in items if matches(item.row)],
            others=others[:_OTHERS_SHOWN],
            more=len(others[_OTHERS_SHOWN:]),
            shown=entry_id,
            following=_following(waiting, rows.get(entry_id)),
        )
        return {self.queue: listing}

    def controls(self, who: Identity, page: EntryPage) -> Updates:
        return self.find(who, page.row.id, "") | {
            self.deciding: gr.update(visible=True),
            self.subject: render("subject.html", page=page, is_locked=False),
            **{
                button: gr.update(
                    value=_LABELS[action].format(f"“{page.row.name}”"),
                    visible=action in page.actions,
                )
                for action, button in self.buttons.items()
            },
        }

    def _decider(self, action: Action) -> Handler:
        def decide(who: Identity, entry_id: str, reason: str, version: int) -> Updates:
            change = partial(board.decide, action=action, reason=reason, version=version)
            return self._act(who, entry_id, change, "is now {standing}")

        decide.__name__ = action
        return decide

    def rescore(self, who: Identity, entry_id: str, reason: str) -> Updates:
        change = partial(board.rescore, reason=reason)
        return self._act(who, entry_id, change, "will be scored again")

    def set_lineage(
        self, who: Identity, entry_id: str, reason: str, version: int, lineage: str
    ) -> Updates:
        if lineage not in _LINEAGES:
            raise InputError("Choose a lineage first.")
        change = partial(
            board.set_lineage, lineage=_LINEAGES[lineage], reason=reason, version=version
        )
        return self._act(who, entry_id, change, "has its lineage changed")

    def save(
        self, who: Identity, entry_id: str, reason: str, was: Json[Original], *values: str
    ) -> Updates:
        return self.edit(who, entry_id, was, values, reason)

    def remove_text(
        self, who: Identity, entry_id: str, reason: str, version: int, fields: list[str]
    ) -> Updates:
        change = partial(board.remove_text, fields=fields, reason=reason, version=version)
        return self._act(who, entry_id, change, "has had that text removed")

    def withdraw(
        self, who: Identity, entry_id: str, reason: str, version: int, is_sure: bool
    ) -> Updates:
        require_tick(is_sure, "A withdrawal can't be undone.")
        change = partial(board.withdraw, reason=reason, version=version)
        return self._act(who, entry_id, change, "is now {standing}")

    def _act(self, who: Identity, entry_id: str, change: Callable[..., Row], said: str) -> Updates:
        try:
            row = change(self.service, who, entry_id)
        except ConflictError as error:
            return self.overtaken(who, entry_id, str(error))
        return self.done(who, entry_id, f"“{row.name}” {said.format(standing=standing(row))}.")

    def _items(self, who: Identity) -> list[board.QueueItem]:
        items = board.review_items(self.service, who, appeals=True)
        return sorted(items, key=lambda item: item.row.submitted_at)


def _following(waiting: list[Row], shown: Row | None) -> Row | None:
    """By time of submission, so that Next goes on from an entry that has just left the queue."""
    others = [row for row in waiting if not shown or row.id != shown.id]
    later = [row for row in others if shown and row.submitted_at >= shown.submitted_at]
    return next(iter(later or others), None)
