"""The Gradio page, one file a tab."""

import gradio as gr

from leaderboard.service import Service, on_space
from leaderboard.web.tabs.about import AboutTab
from leaderboard.web.tabs.compare import CompareTab
from leaderboard.web.tabs.my_entries import MyEntriesTab
from leaderboard.web.tabs.panel import html, key_box
from leaderboard.web.tabs.review import ReviewTab
from leaderboard.web.tabs.standings import standings_tab
from leaderboard.web.tabs.submit import SubmitTab
from leaderboard.web.views.render import render

_UPLOAD_LIFE_SECONDS = 3600


def build_tabs(service: Service) -> gr.Blocks:
    with gr.Blocks(
        title="GEC Leaderboard (demo)" if service.benchmark.is_demo else "GEC Leaderboard",
        analytics_enabled=False,
        fill_width=True,
        delete_cache=(_UPLOAD_LIFE_SECONDS, _UPLOAD_LIFE_SECONDS),
    ) as blocks:
        html(render("masthead.html", home=service.home))
        # Off a Space this button would sign anyone in as the owner of the server.
        if on_space():
            gr.LoginButton(size="sm", icon=None, elem_id="sign-in")
        team_key = key_box("Team key", render=False)
        with gr.Tabs(overflow_behavior="wrap"):
            with gr.Tab("Leaderboard"):
                standings_tab()
            with gr.Tab("Compare") as tab:
                CompareTab(service, tab)
            with gr.Tab("Submit") as tab:
                SubmitTab(service, tab, team_key)
            with gr.Tab("My entries") as tab:
                MyEntriesTab(service, tab, team_key)
            with gr.Tab("Review") as tab:
                ReviewTab(service, tab)
            with gr.Tab("About") as tab:
                AboutTab(service, tab)
    built: gr.Blocks = blocks
    return built


def site_theme() -> gr.themes.Base:
    """System fonts, so that nothing is fetched before the table can be read."""
    fonts = [gr.themes.Font(name) for name in ("system-ui", "sans-serif")]
    return gr.themes.Base(primary_hue="blue", neutral_hue="slate", font=fonts).set(
        button_primary_background_fill="*primary_600",
        button_primary_background_fill_hover="*primary_700",
        button_large_text_size="*text_md",
        input_border_width="1px",
    )
