"""The choices that can move a score."""

from pydantic import BaseModel, Field


class ScoringConfig(BaseModel):
    some_weights: str = Field(
        "refit",
        description="`refit`, or the published checkpoints: a folder or Hub repo that holds "
        "`grammer`, `fluency` and `meaning`.",
    )
    impara_weights: str = Field(
        "refit",
        description="`refit`, `official` (gotutiyan/IMPARA-QE on the Hub), or a folder or Hub repo "
        "with a checkpoint of that kind.",
    )
    device: str = Field(
        "auto", description="A torch device such as `cpu` or `cuda:1`; `auto` takes a GPU if any."
    )
