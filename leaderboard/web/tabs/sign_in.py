"""Signing in. Each tab that needs a key has a box for it, and one of them serves the visit."""

from collections.abc import Sequence

import gradio as gr
from gradio.components import Component

from leaderboard.service import Identity, identify
from leaderboard.web.tabs.panel import Handler, Panel, Updates, html, revealing_html
from leaderboard.web.views.render import render
from scoring.errors import InputError


class SignInPanel(Panel):
    key: gr.Textbox

    def lay_out_sign_in(self, label: str, info: str) -> None:
        self.signed_in = html()
        with gr.Row(elem_classes="key-row") as self.key_row:
            self.typed_key = gr.Textbox("", label=label, info=info, type="password", scale=4)
            self.sign_in_button = gr.Button("Sign in", min_width=100)
        self.notice = revealing_html()

    def wire_sign_in(self, tab: gr.Tab, greet: Handler, inputs: Sequence[Component] = ()) -> None:
        """`greet` fills the tab for the caller, whenever it is opened or the caller changes."""
        self.outputs = [*self.outputs, self.key, self.signed_in, self.key_row, self.typed_key]
        presses = [self.sign_in_button.click, self.typed_key.submit]
        self.on(presses, self.sign_in, [self.typed_key], keyed=False)
        arrivals = [tab.select, self.key.change]
        self.on(arrivals, greet, inputs, notice=self.signed_in, trigger_mode="always_last")

    def sign_in(self, _: Identity, key: str) -> Updates:
        if not key.strip():
            raise InputError("Paste the key first.")
        identify(self.service, key=key)
        return {self.key: key.strip(), self.typed_key: ""}

    def greeting(self, who: Identity, is_welcome: bool) -> Updates:
        updates: Updates = {
            self.signed_in: render("signed_in.html", who=who),
            self.key_row: gr.update(visible=not is_welcome),
        }
        return updates | {self.notice: ""} if is_welcome else updates


def require_tick(is_sure: bool, consequence: str) -> None:
    if not is_sure:
        raise InputError(f"{consequence} Tick the box to confirm.")


def new_key(key: str, what: str) -> str:
    return render("new_key.html", key=key, what=what)
