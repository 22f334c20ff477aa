"""The Compare tab: two entries, a paired test on each metric, and their lines as diffs."""

import gradio as gr

from leaderboard.service import Identity, Service, compare, current_standings
from leaderboard.web.entry_report import LINES_PER_PAGE, page_offset
from leaderboard.web.tabs.panel import Panel, Updates, entry_choices, html, message
from leaderboard.web.views.render import render

_PAIR_FROM_ADDRESS = """(key, first, second) => {
    const address = new URLSearchParams(location.search);
    return [key, address.get("first") ?? first, address.get("second") ?? second];
}"""
_PAIR_TO_ADDRESS = """async (key, first, second) => {
    const {remember} = await import("/site/address.js");
    remember(["first", "second"], {first, second}, {replace: true});
    return [key, first, second];
}"""


class CompareTab(Panel):
    name = "compare"

    def __init__(self, service: Service, tab: gr.Tab, key: gr.Textbox) -> None:
        self.service = service
        self.key = key
        with gr.Row():
            self.first = gr.Dropdown([], label="First entry", interactive=True, min_width=280)
            self.second = gr.Dropdown([], label="Second entry", interactive=True, min_width=280)
        self.notice = html(message("Loading…", "quiet"))
        self.result = html()
        self.page = gr.Number(1, label="Page of lines", precision=0, minimum=1, visible=False)
        self.outputs = [self.first, self.second, self.result, self.page]

        pair = [self.first, self.second]
        self.on([tab.select], self.list_entries, pair, js=_PAIR_FROM_ADDRESS)
        changes = [self.first.input, self.second.input]
        self.on(changes, self.show, pair, trigger_mode="always_last", js=_PAIR_TO_ADDRESS)
        self.on([self.page.input], self.turn, [*pair, self.page], trigger_mode="always_last")

    def list_entries(self, who: Identity, first: str, second: str) -> Updates:
        snapshot = current_standings(self.service)
        if snapshot is None:
            return {self.notice: message("There are no standings yet.", "note")}
        ids = [row.id for row in snapshot.rows]
        if first not in ids or second not in ids:
            first, second = (ids * 2)[:2]  # A board may have a single row.
        choices = entry_choices(snapshot.rows)
        return {
            self.first: gr.update(choices=choices, value=first),
            self.second: gr.update(choices=choices, value=second),
        } | self.show(who, first, second)

    def show(self, who: Identity, first: str, second: str) -> Updates:
        comparison = compare(self.service, who, first, second, limit=LINES_PER_PAGE)
        return {
            self.result: render("comparison.html", comparison=comparison, offset=0),
            self.page: gr.update(value=1, visible=not comparison.excerpt.is_limited),
        }

    def turn(self, who: Identity, first: str, second: str, page: int | str) -> Updates:
        offset = page_offset(page)
        comparison = compare(self.service, who, first, second, offset=offset, limit=LINES_PER_PAGE)
        return {self.result: render("comparison.html", comparison=comparison, offset=offset)}
