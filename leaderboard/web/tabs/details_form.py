"""The fields in which a team describes an entry, for submitting and for editing."""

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
        self.is_combination = _question("Does it combine other systems' published outputs?")
        self.fields = [getattr(self, field) for field in Details.model_fields]

    def filled_with(self, details: Details) -> Updates:
        values = (getattr(details, field) for field in Details.model_fields)
        return {
            field: value if isinstance(value, str) else disclosure(value)
            for field, value in zip(self.fields, values, strict=True)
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


def _question(label: str) -> gr.Radio:
    return gr.Radio(list(_ANSWERS), value=disclosure(None), label=label)
