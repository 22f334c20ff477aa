"""Finding the lines that bfloat16 could put on the wrong side of their source's score."""

from collections.abc import Sequence

from scoring.cache import Numbers
from scoring.metrics.base import Line, Metric
from scoring.models.shelf import ModelShelf


def near_their_source(
    metric: Metric, models: ModelShelf, lines: Sequence[Line], rows: Numbers, margin: float
) -> list[int]:
    """Screening counts who wins these, so float32 must decide. An unchanged line is one too."""
    if not models.is_rough:
        return []
    field = metric.info.fields.index(metric.info.margin_field or "score")
    keys = [metric.cache_key(Line(line.source, line.source)) for line in lines]
    own = models.cache.get(metric.info.signature, keys)
    return [
        i
        for i, (line, key) in enumerate(zip(lines, keys, strict=True))
        if line.hypothesis == line.source
        or (key in own and abs(rows[i, field] - own[key][field]) < margin)
    ]
