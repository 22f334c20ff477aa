"""The fields in which a team describes an entry, for submitting and for editing."""

from collections.abc import Collection

import gradio as gr

from leaderboard.service import Details
from leaderboard.web.tabs.panel import Updates
from leaderboard.web.views.wording import DISCLOSURES, disclosure

_ANSWERS = {word: answer for answer, word in DISCLOSURES.items()}


class DetailsForm:
    def __init__(self, benchmark_title: str) -> None:
        self.name = gr.Textbox("", label="System name", max_lines=1)
        self.description = gr.Textbox("", label="Description", lines=2)
        with gr.Row():
            self.paper_url = gr.Textbox("", label="Paper link", placeholder="https://", max_lines=1)
            self.code_url = gr.Textbox("", label="Code link", placeholder="https://", max_lines=1)
        self.used_benchmark = _question(f"Was {benchmark_title} used in training or tuning?")
        self.tuned_on_metrics = _question(
            "Were outputs chosen or tuned with any of the board's metrics?"
        )
        self.is_combination = _question(
            "Is it a combination of other systems' published outputs?",
            "Combinations are welcome, and are ranked in a table of their own.",
        )
        self.fields = [getattr(self, field) for field in Details.model_fields]

    def filled_with(self, details: Details, locked: Collection[str] = ()) -> Updates:
        return {
            getattr(self, name): gr.update(
                value=value if isinstance(value, str) else disclosure(value),
                interactive=name not in locked,
            )
            for name, value in details
        }


def read_details(values: tuple[str, ...]) -> Details:
    """From the values of `DetailsForm.fields`."""
    given = zip(Details.model_fields.items(), values, strict=True)
    return Details.model_validate(
        {
            name: value if field.annotation is str else _ANSWERS.get(value)
            for (name, field), value in given
        }
    )


def _question(label: str, info: str | None = None) -> gr.Radio:
    return gr.Radio(list(_ANSWERS), value=disclosure(None), label=label, info=info)
