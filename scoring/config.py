"""The choices that can move a score."""

from typing import Literal

from pydantic import BaseModel, Field, SecretStr, field_validator

from scoring.models.judges.config import DEFAULT_MODEL, JudgeConfig


class ScoringConfig(BaseModel):
    some_weights: str = Field(
        default="refit",
        description="`refit`, or the published checkpoints: a folder or Hub repo that holds "
        "`grammer`, `fluency` and `meaning`.",
    )
    impara_weights: str = Field(
        default="refit",
        description="`refit`, `official` (gotutiyan/IMPARA-QE on the Hub), or a folder or Hub repo "
        "with a checkpoint of that kind.",
    )
    device: str = Field(
        default="auto",
        description="A torch device such as `cpu` or `cuda:1`; `auto` takes a GPU if any.",
    )
    precision: Literal["auto", "float32"] = Field(
        default="auto",
        description="`auto` uses bfloat16 and 8-bit integers where they are faster, and float32 "
        "for every close decision. `float32` gives the same digits on every machine. "
        "A line that was scored before keeps its score.",
    )
    judges: tuple[JudgeConfig, ...] = Field(
        default=(JudgeConfig(model=DEFAULT_MODEL),),
        description="The judges of LLM-S and LLM-E, as a JSON list (see judges.md).",
    )
    judge_keys: dict[str, SecretStr] = Field(
        default={}, description="The judges' API keys, as a JSON object by judge name."
    )
    judged_lines: int = Field(
        default=400, ge=1, description="How many leading lines the judges rate."
    )

    @field_validator("judges")
    @classmethod
    def _check_judges_differ(cls, judges: tuple[JudgeConfig, ...]) -> tuple[JudgeConfig, ...]:
        if len({judge.name for judge in judges}) < len(judges):
            raise ValueError("two judges have the same name")
        return judges
