"""The About tab: how the board works, and the tables that the study commands wrote."""

import gradio as gr

from leaderboard.service import Identity, Service, current_standings
from leaderboard.web.tabs.panel import Panel, Updates, html, message
from leaderboard.web.views.render import render
from scoring.studies.errorbench import results_for
from scoring.studies.results import load_results


class AboutTab(Panel):
    name = "about"

    def __init__(self, service: Service, tab: gr.Tab) -> None:
        self.service = service
        self.notice = html(message("Loading…", "quiet"))
        self.text = html()
        self.outputs = [self.text]
        self.on([tab.select], self.show)

    def show(self, _: Identity) -> Updates:
        settings = self.service.settings
        text = render(
            "about.html",
            home=self.service.home,
            snapshot=current_standings(self.service),
            studies=load_results(settings.home / "studies"),
            errorbench=results_for(settings.judges, settings.home / "errorbench", and_shipped=True),
        )
        return {self.text: text}
