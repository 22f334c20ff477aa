"""The Gradio page, one file a tab.

Submit is a Gradio form. What else a tab shows is HTML from a route under /tabs, made for the
visitor and the choices in the page's address, which static/view.js keeps fresh. The server keeps
no session, so an open page survives a restart.
"""

import gradio as gr
from fastapi import FastAPI

from leaderboard.service.access import on_space
from leaderboard.service.core import Service
from leaderboard.web.refusals import add_refusal_handlers
from leaderboard.web.tabs import about, compare, entry_viewer, my_entries, outcomes, review, submit
from leaderboard.web.tabs.frame import html, live_html, script
from leaderboard.web.views.render import render

_KEPT_SESSIONS = 100


def build_tabs(service: Service) -> gr.Blocks:
    blocks = gr.Blocks(
        title="GEC Leaderboard (demo)" if service.benchmark.is_demo else "GEC Leaderboard",
        analytics_enabled=False,
        fill_width=True,
    )
    with blocks:
        html(render("masthead.html", home=service.home) + render("tabs/notices.html"))
        if service.home.benchmark.round:
            html(on_load=f"({script('board', 'showRound')})(element)")
        # Off a Space this button would sign anyone in as the owner of the server.
        if on_space():
            gr.LoginButton(size="sm", icon=None, elem_id="sign-in")
        with gr.Tabs(overflow_behavior="wrap"):
            with gr.Tab("Leaderboard", id="leaderboard"):
                html(on_load=f"({script('board', 'showBoard')})(element)")
            with gr.Tab("Compare", id="compare"):
                live_html("compare", "first", "second", "subset", "lines_page")
            with gr.Tab("Submit", id="submit"):
                submit.SubmitForm(service)
            with gr.Tab("My entries", id="entries"):
                live_html("entries", "entry", "lines", "lines_page")
            with gr.Tab("Review", id="review"):
                live_html("review", "review", "find", "lines", "lines_page")
            with gr.Tab("About", id="about"):
                live_html("about")
        blocks.load(None, js=script("address", "followTabs"))
    # Gradio keeps a copy of what it sent to each page. No handler reads it, so few are kept.
    blocks.state_session_capacity = _KEPT_SESSIONS
    # Only Gradio's own sign-in button uses its queue.
    blocks.queue(max_size=_KEPT_SESSIONS)
    return blocks


def tab_routes(service: Service) -> FastAPI:
    """To be mounted inside Gradio's app, which alone can read the cookie of the Hub's sign-in."""
    app = FastAPI(openapi_url=None)
    app.state.service = service
    add_refusal_handlers(app)
    for tab in (about, compare, entry_viewer, my_entries, outcomes, review, submit):
        app.include_router(tab.router)
    return app
