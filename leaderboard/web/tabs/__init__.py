"""The Gradio page, one file a tab."""

import gradio as gr

from leaderboard.service import Service, on_space
from leaderboard.web.tabs.about import AboutTab
from leaderboard.web.tabs.compare import CompareTab
from leaderboard.web.tabs.my_entries import MyEntriesTab
from leaderboard.web.tabs.panel import html, visit_key
from leaderboard.web.tabs.review import ReviewTab
from leaderboard.web.tabs.standings import standings_tab
from leaderboard.web.tabs.submit import SubmitTab
from leaderboard.web.views.render import render

_KEPT_SESSIONS = 100


def build_tabs(service: Service) -> gr.Blocks:
    blocks = gr.Blocks(
        title="GEC Leaderboard (demo)" if service.benchmark.is_demo else "GEC Leaderboard",
        analytics_enabled=False,
        fill_width=True,
    )
    with blocks:
        html(render("masthead.html", home=service.home))
        # Off a Space this button would sign anyone in as the owner of the server.
        if on_space():
            gr.LoginButton(size="sm", icon=None, elem_id="sign-in")
        key = visit_key(blocks)
        with gr.Tabs(overflow_behavior="wrap"):
            with gr.Tab("Leaderboard", id="leaderboard"):
                standings_tab()
            with gr.Tab("Compare", id="compare") as tab:
                CompareTab(service, tab, key)
            with gr.Tab("Submit", id="submit") as tab:
                SubmitTab(service, tab, key)
            with gr.Tab("My entries", id="entries") as tab:
                MyEntriesTab(service, tab, key)
            with gr.Tab("Review", id="review") as tab:
                ReviewTab(service, tab, key)
            with gr.Tab("About", id="about") as tab:
                AboutTab(service, tab)
        blocks.load(None, js="async () => (await import('/site/address.js')).followTabs()")
    # Gradio keeps a copy of what it sent to each page. No handler reads it, so few are kept.
    blocks.state_session_capacity = _KEPT_SESSIONS
    # Only Gradio's own sign-in button uses its queue.
    blocks.queue(max_size=_KEPT_SESSIONS)
    return blocks


def site_theme() -> gr.themes.Base:
    """System fonts, so that nothing is fetched before the table can be read."""
    fonts = [gr.themes.Font(name) for name in ("system-ui", "sans-serif")]
    return gr.themes.Base(primary_hue="blue", neutral_hue="slate", font=fonts).set(
        button_primary_background_fill="*primary_600",
        button_primary_background_fill_hover="*primary_700",
        button_cancel_background_fill="#b4232c",
        button_cancel_background_fill_dark="#b4232c",
        button_cancel_background_fill_hover="#961d25",
        button_cancel_background_fill_hover_dark="#961d25",
        button_cancel_text_color="white",
        button_cancel_text_color_hover="white",
        block_info_text_color="*neutral_500",
        block_title_text_color="*neutral_700",
        button_large_text_size="*text_md",
        input_border_width="1px",
    )
