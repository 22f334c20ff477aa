"""LLM-S and LLM-E (Kobayashi et al. 2024): a language model gives each hypothesis 1 to 5.

Two departures from the paper: a hypothesis is judged alone, so that no entry can move another's
score, and the scores are averaged as well as compared.
"""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from scoring.cache import Numbers, content_key
from scoring.edits import Edit
from scoring.errors import ModelUnavailableError
from scoring.metrics.base import Line, Metric, MetricInfo, signature
from scoring.models.judges.admission import find_admission
from scoring.models.judges.base import CallBudget, Judge, Prompt, rate_once
from scoring.models.judges.prompts import edit_prompt, sentence_prompt
from scoring.models.shelf import ModelShelf

# Prompts are signed by what they make of this line, so that a change to the quoting shows too.
_SAMPLE = 'a "b" \\ <c> [d] → é \u2028'


class JudgedMetric(Metric):
    """The first judge's metrics have the plain ids; any other's end in `:name`."""

    family: str
    title: str
    shown: str

    def __init__(self, models: ModelShelf, judge: Judge, **signed: str) -> None:
        self.models, self.judge = models, judge
        self._budget: CallBudget | None = None
        lines = models.config.judged_lines
        self.rating_signature = signature(self.family, judge=judge.signature, **signed)
        self.admission = find_admission(self.rating_signature, models.cache)
        votes = bool(self.admission and self.admission.passed)
        is_first = judge is models.judges[0]
        remarks = ([judge.name] if len(models.judges) > 1 else []) + ([] if votes else ["advisory"])
        self.info = MetricInfo(
            id=self.family if is_first else f"{self.family}:{judge.name}",
            label=f"{self.title} ({', '.join(remarks)})" if remarks else self.title,
            description=f"{judge.name} sees {self.shown} and gives 1 to 5; averaged over the "
            f"first {lines:,} lines. {'It votes' if votes else 'Advisory, with no vote'}: "
            f"{self.admission or 'it has not taken the admission test'}.",
            signature=signature(self.rating_signature, lines=lines),
            votes=votes,
            first_lines=lines,
            is_judge=True,
        )

    @classmethod
    def for_each_judge(cls, models: ModelShelf) -> list["JudgedMetric"]:
        if not models.judges:
            raise ModelUnavailableError("No judge is configured. Add one to GEC_JUDGES.")
        return [cls(models, judge) for judge in models.judges]

    @abstractmethod
    def prompts(self, lines: Sequence[Line]) -> list[Prompt]: ...

    def begin(self, new_lines: int, outputs: int) -> None:
        if (cap := self.judge.max_calls_per_entry) is None:
            return
        limit = f"its cap of {cap:,} calls an entry (max_calls_per_entry in GEC_JUDGES)"
        if new_lines > cap * outputs:
            raise ModelUnavailableError(
                f"The judge {self.judge.name} would need {new_lines:,} calls for {self.title}, "
                f"which is over {limit}."
            )
        self._budget = CallBudget(cap * outputs, f"The judge {self.judge.name} reached {limit}.")

    def score_lines(self, lines: Sequence[Line]) -> Numbers:
        return np.stack(rate_once(self.judge, self.prompts(lines), self.models.cache, self._budget))


class LlmS(JudgedMetric):
    family, title, shown = "llm_s", "LLM-S", "the source and one hypothesis"

    def __init__(self, models: ModelShelf, judge: Judge) -> None:
        super().__init__(models, judge, prompt=_digest(sentence_prompt(_SAMPLE, _SAMPLE)))

    def prompts(self, lines: Sequence[Line]) -> list[Prompt]:
        return [sentence_prompt(line.source, line.hypothesis) for line in lines]


class LlmE(JudgedMetric):
    family, title, shown = "llm_e", "LLM-E", "the source with one hypothesis's ERRANT edits"
    uses_annotator = True

    def __init__(self, models: ModelShelf, judge: Judge) -> None:
        samples = edit_prompt(_SAMPLE, ()), edit_prompt(_SAMPLE, [Edit(0, 1, _SAMPLE)])
        super().__init__(models, judge, prompt=_digest(*samples), edits=models.annotator.signature)

    def prompts(self, lines: Sequence[Line]) -> list[Prompt]:
        edits = self.models.annotator.annotate([(line.source, line.hypothesis) for line in lines])
        return [edit_prompt(line.source, made) for line, made in zip(lines, edits, strict=True)]


def _digest(*prompts: Prompt) -> str:
    return content_key(*(f"{p.instructions}\n{p.material}" for p in prompts)).hex()[:8]
