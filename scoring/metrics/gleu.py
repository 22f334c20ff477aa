"""GLEU (Napoles et al. 2016): BLEU, less the n-grams that a reference changed and the line kept."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoring.cache import Numbers
from scoring.metrics.aggregation import Aggregation
from scoring.metrics.base import Line, LineScores, Metric, MetricInfo, Rows, signature
from scoring.ngrams import GLEU_DRAWS, GLEU_FIELDS, ORDERS, ngrams


class Gleu(Metric):
    info = MetricInfo(
        id="gleu",
        label="GLEU",
        description="How many of the runs of one to four tokens are in a reference, less those "
        "that it corrected and the output kept.",
        signature=signature("gleu", orders=len(ORDERS), draws=GLEU_DRAWS),
        fields=GLEU_FIELDS,
        aggregation=Aggregation.GLEU,
        needs_gold=True,
    )

    def score_lines(self, lines: Sequence[Line]) -> Numbers:
        counts = [_count(x.source, x.hypothesis, x.reference or "") for x in lines]
        return np.array(counts, np.float32)

    def combine(self, rows: Rows, lines: Sequence[Sequence[Line]]) -> LineScores:
        """Keeps every reference's counts, because each draw of the score picks other ones."""
        most = max(1, *map(len, rows))
        further = (f"{name}:{i}" for i in range(1, most) for name in GLEU_FIELDS)
        padded = [[*line, *[self._no_row] * (most - len(line))] for line in rows]
        info = replace(self.info, fields=(*GLEU_FIELDS, *further))
        return LineScores(info, np.array(padded, np.float32).reshape(len(rows), -1))


def _count(source: str, hypothesis: str, reference: str) -> list[int]:
    matches, possible = [], []
    for order in ORDERS:
        old, new, wanted = (ngrams(text, order) for text in (source, hypothesis, reference))
        left_wrong = sum(count for ngram, count in (new & old).items() if ngram not in wanted)
        matches.append(max((new & wanted).total() - left_wrong, 0))
        possible.append(new.total())
    return [len(hypothesis.split()), len(reference.split()), *matches, *possible]
