"""The models that metrics share. Each is loaded when it is first needed, and once a process."""

from collections.abc import Callable, Hashable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from scoring.cache import LineCache
from scoring.config import ScoringConfig
from scoring.models.annotator import Annotator
from scoring.models.heads import RefitHeads
from scoring.models.judges.base import Judge
from scoring.models.judges.config import JudgeConfig
from scoring.models.judges.local import LocalJudge
from scoring.models.pinned import PinnedModel, files_digest

if TYPE_CHECKING:
    import torch

    from scoring.models.classifier import Classifier
    from scoring.models.encoder import Encoder
    from scoring.models.entailment import Entailment
    from scoring.models.language_model import LanguageModel

_Model = TypeVar("_Model")
_LOADED: dict[Hashable, Any] = {}


def shared(make: Callable[..., _Model], *arguments: Hashable, version: str = "") -> _Model:
    """The process's one model of this kind. A new `version` of its files is loaded anew."""
    key = make, arguments, version
    model: _Model = _LOADED.get(key) or _LOADED.setdefault(key, make(*arguments))
    return model


class ModelShelf:
    """Imports are late, so that work which the cache can answer never pays for torch."""

    def __init__(self, config: ScoringConfig, cache: LineCache) -> None:
        self.config = config
        self.cache = cache

    @cached_property
    def device(self) -> "torch.device":
        from scoring.models.runtime import choose_device

        return choose_device(self.config.device)

    @cached_property
    def is_rough(self) -> bool:
        """Whether lines that are far from any decision go through BERT in bfloat16."""
        from scoring.models.products import Bfloat16, is_fast

        return self.config.precision == "auto" and is_fast(Bfloat16, self.device)

    @cached_property
    def decides_roughly(self) -> bool:
        """Whether GPT-2 and the meaning check, which give a yes or no, first try in integers."""
        from scoring.models.products import Int8, is_fast

        return self.config.precision == "auto" and is_fast(Int8, self.device)

    @property
    def heads(self) -> RefitHeads:
        return shared(RefitHeads)

    @property
    def annotator(self) -> Annotator:
        return shared(Annotator)

    @property
    def encoder(self) -> "Encoder":
        from scoring.models.encoder import Encoder

        return shared(Encoder, self.device, self.is_rough)

    @property
    def language_model(self) -> "LanguageModel":
        from scoring.models.language_model import LanguageModel

        return shared(LanguageModel, self.device, self.decides_roughly)

    @property
    def entailment(self) -> "Entailment":
        from scoring.models.entailment import Entailment

        return shared(Entailment, self.device, self.decides_roughly)

    def classifier(self, folder: Path, tokenizer: PinnedModel | None = None) -> "Classifier":
        from scoring.models.classifier import Classifier

        return shared(Classifier, folder, self.device, tokenizer, version=files_digest(folder))

    @cached_property
    def judges(self) -> list[Judge]:
        return [self.judge(config) for config in self.config.judges]

    def judge(self, config: JudgeConfig) -> Judge:
        if config.url is None:
            return LocalJudge(config, lambda: self.device)
        from scoring.models.judges.remote import RemoteJudge

        return RemoteJudge(config, self.config.judge_keys.get(config.name))
