from pathlib import Path
from typing import Annotated

import typer

from leaderboard.cli.output import print_table, remark
from leaderboard.config.settings import load_settings
from scoring.progress import show_progress


def fit(
    out: Annotated[
        Path, typer.Option(help="The folder for the weights and their model card.")
    ] = Path("refit-heads"),
) -> None:
    """Fit the refit heads of SOME and IMPARA on the public training data. Resumable."""
    from scoring.cache import FileCache
    from scoring.models.fitting import fit_heads, write_heads
    from scoring.models.shelf import ModelShelf

    settings = load_settings()
    models = ModelShelf(settings, FileCache(settings.home / "encodings.sqlite"))
    with show_progress() as progress:
        fitted = fit_heads(settings.corpora(progress), models, progress)
    write_heads(fitted, out)
    print_table(
        ["Head", "Fitted on", "Held-out measure", "Value"],
        [(head.name, head.data, head.measure, f"{head.held_out:.3f}") for head in fitted],
    )
    remark(f"Wrote the heads and their card to {out}.")
