"""BEA-2019 dev under its earlier name."""

from scoring.corpora.benchmark import BUILTIN, Benchmark
from scoring.corpora.download import Corpora


class BeaDev(Benchmark):
    def __init__(self, corpora: Corpora) -> None:
        super().__init__(BUILTIN / "bea-dev", corpora)
