"""A check that the models on this machine compute what they should, before anyone is scored."""

import math

from scoring.errors import ModelUnavailableError
from scoring.models.heads import cosine
from scoring.scorer import Scorer

# The expected figures come from plain transformers passes over these, in float32.
_SOURCE = "My neighbour keep three goat in her garden ."
_NEIGHBOUR = "There are some goats in the garden next door ."


def check_known_answers(scorer: Scorer) -> None:
    """Runs the pinned models that the scorer uses, past the cache."""
    ids = {metric.info.id for metric in scorer.metrics}
    for rough in (False, True):
        if "scribendi" in ids:
            [loss] = scorer.models.language_model.log_perplexities([_SOURCE], rough=rough)
            _expect("GPT-2's perplexity", math.exp(loss), 912.419, 0.2 if rough else 2e-4)
        if ids & {"some", "impara"}:
            texts = [_SOURCE, _NEIGHBOUR]
            pooled = scorer.models.encoder.pool(texts, rough=rough, remember=False)[:, -1]
            _expect("BERT's similarity", float(cosine(*pooled)), 0.90469, 4e-3 if rough else 2e-4)


def _expect(what: str, found: float, expected: float, tolerance: float) -> None:
    if not math.isclose(found, expected, rel_tol=tolerance):
        raise ModelUnavailableError(
            f"{what} for a known sentence is {found:.4f}, not {expected}. Delete the model from "
            "the Hugging Face cache so that it is downloaded again, or set GEC_DEVICE=cpu and "
            "GEC_PRECISION=float32."
        )
