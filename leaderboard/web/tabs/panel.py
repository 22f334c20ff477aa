"""How a tab's events reach the service.

Gradio runs any handler for anyone who posts to it, whatever the page shows. So the caller is
identified anew for each event, and the service decides. The server keeps no session: all that a
handler needs comes with the event, and an open page survives a restart.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import gradio as gr
from gradio.blocks import Block
from gradio.components import Component
from pydantic import ValidationError, validate_call

from leaderboard.service import NotSignedInError, Row, Service, identify
from leaderboard.web.uploads import origin_of
from leaderboard.web.views.render import render
from leaderboard.web.views.wording import standing
from scoring.errors import GecError

Updates = dict[Block, Any]
Handler = Callable[..., Updates]
Trigger = Callable[..., Any]

_DEAD_KEY = "Your key no longer works: it has been replaced or revoked. Sign in again."


class Panel:
    """Subclasses lay out their components, then wire them with `on`."""

    name: str
    service: Service
    key: gr.Textbox | None = None
    """From `visit_key`."""
    notice: gr.HTML
    outputs: Sequence[Block]

    def on(
        self,
        triggers: Sequence[Trigger],
        handler: Handler,
        inputs: Sequence[Component] = (),
        *,
        notice: gr.HTML | None = None,
        keyed: bool = True,
        relayed: bool = False,
        trigger_mode: Literal["once", "always_last"] = "once",
        js: str | None = None,
    ) -> Any:
        """Call `handler(caller, *inputs)`. A refusal goes in the notice, and changes no more.

        With `relayed`, a last argument holds the data attributes of the button that was pressed.
        """
        checked, shown_in = validate_call(handler), notice or self.notice
        keys = [self.key] if self.key and keyed else []

        def run(request: gr.Request, profile: gr.OAuthProfile | None, *values: Any) -> Updates:
            try:
                try:
                    who = identify(
                        self.service,
                        key=str(values[0] or "") if keys else None,
                        hub_user=profile.username if profile else None,
                        hub_id=profile["sub"] if profile else None,
                        **origin_of(request),
                    )
                except NotSignedInError:
                    return {keys[0]: "", self.notice: message(_DEAD_KEY, "refused")}
                given = ("" if value is None else value for value in values[len(keys) :])
                return {shown_in: ""} | checked(who, *given)
            except ValidationError:
                return {shown_in: message("The form is not filled in as expected.", "refused")}
            except GecError as error:
                return {shown_in: message(str(error), "refused")}

        def run_relayed(
            request: gr.Request, profile: gr.OAuthProfile | None, event: gr.EventData, *values: Any
        ) -> Updates:
            return run(request, profile, *values, event._data)

        return gr.on(
            triggers,
            run_relayed if relayed else run,
            [*keys, *inputs],
            list(dict.fromkeys([shown_in, self.notice, *keys, *self.outputs])),
            api_name=f"{self.name}_{handler.__name__}",
            api_visibility="private",
            queue=False,
            trigger_mode=trigger_mode,
            js=js,
            # Gradio would check a choice against the session; the service checks it anyway.
            preprocess=False,
            show_progress="hidden",
        )


def visit_key(blocks: gr.Blocks) -> gr.Textbox:
    """The key or token with which the visitor signed in. Only their browser holds it."""
    key = gr.Textbox("", visible="hidden", container=False)
    blocks.load(None, None, key, js=script("recallKey"))
    key.change(None, key, js=script("rememberKey"))
    return key


def script(function: str) -> str:
    """A function of forms.js, as an event's `js`."""
    return f"async (...values) => (await import('/site/forms.js')).{function}(...values)"


def html(value: str = "", *, on_load: str | None = None) -> gr.HTML:
    return gr.HTML(value, js_on_load=on_load, apply_default_css=False, elem_classes="gec")


def relaying_html() -> gr.HTML:
    """Its buttons raise its `click` and `download` events."""
    return html(on_load=f"({script('relay')})(element, trigger, watch)")


def revealing_html() -> gr.HTML:
    """Scrolls onto the screen when it has something to say."""
    return html(on_load=f"({script('reveal')})(element, watch)")


def message(text: str, tone: str = "done") -> str:
    return render("message.html", text=text, tone=tone)


def action_button(
    label: str, variant: Literal["primary", "secondary", "stop"] = "secondary"
) -> gr.Button:
    """For a change to the board. A double click on it counts once."""
    return gr.Button(label, variant=variant, size="md", elem_classes="action")


def entry_choices(rows: Iterable[Row]) -> list[tuple[str, str]]:
    """Names need not be unique, so labels that would be alike end with the id."""
    labels = {row.id: " · ".join(filter(None, [row.name, row.team, standing(row)])) for row in rows}
    counts = Counter(labels.values())
    return [
        (label if counts[label] == 1 else f"{label} · {id_}", id_) for id_, label in labels.items()
    ]
