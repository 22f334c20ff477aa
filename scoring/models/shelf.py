"""The models that metrics share, each loaded when it is first needed."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from scoring.cache import LineCache
from scoring.config import ScoringConfig
from scoring.models.annotator import Annotator
from scoring.models.heads import RefitHeads
from scoring.models.judges.base import Judge
from scoring.models.judges.config import JudgeConfig
from scoring.models.judges.local import LocalJudge
from scoring.models.pinned import PinnedModel

if TYPE_CHECKING:
    import torch

    from scoring.models.classifier import Classifier
    from scoring.models.encoder import Encoder
    from scoring.models.entailment import Entailment
    from scoring.models.language_model import LanguageModel


class ModelShelf:
    """Imports are late, so that work which the cache can answer never pays for torch."""

    def __init__(self, config: ScoringConfig, cache: LineCache) -> None:
        self.config = config
        self.cache = cache
        self._classifiers: dict[Path, Classifier] = {}

    @cached_property
    def device(self) -> "torch.device":
        from scoring.models.packed import choose_device

        return choose_device(self.config.device)

    @cached_property
    def is_rough(self) -> bool:
        """Whether lines that are far from any decision go through the models in bfloat16."""
        from scoring.models.onednn import has_bfloat16

        return self.config.precision == "auto" and has_bfloat16(self.device)

    @cached_property
    def heads(self) -> RefitHeads:
        return RefitHeads()

    @cached_property
    def encoder(self) -> "Encoder":
        from scoring.models.encoder import Encoder

        return Encoder(self.device, self.cache, rough=self.is_rough)

    @cached_property
    def language_model(self) -> "LanguageModel":
        from scoring.models.language_model import LanguageModel

        return LanguageModel(self.device, rough=self.is_rough)

    @cached_property
    def entailment(self) -> "Entailment":
        from scoring.models.entailment import Entailment

        return Entailment(self.device, rough=self.is_rough)

    @cached_property
    def annotator(self) -> Annotator:
        return Annotator()

    @cached_property
    def judges(self) -> list[Judge]:
        return [self.judge(config) for config in self.config.judges]

    def judge(self, config: JudgeConfig) -> Judge:
        if config.url is None:
            return LocalJudge(config, lambda: self.device)
        from scoring.models.judges.remote import RemoteJudge

        return RemoteJudge(config, self.config.judge_keys.get(config.name))

    def classifier(self, folder: Path, tokenizer: PinnedModel | None = None) -> "Classifier":
        from scoring.models.classifier import Classifier

        if folder not in self._classifiers:
            self._classifiers[folder] = Classifier(folder, self.device, tokenizer)
        return self._classifiers[folder]
