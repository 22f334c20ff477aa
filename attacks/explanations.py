"""What each adversarial baseline does, for its page. The texts are in explanations.toml."""

import tomllib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Explanation:
    method: str
    hypothesis: str
    """What such an attack might write for `source`."""
    fools: str
    guarded: str
    """What the guarded score makes of it."""
    source: str = "My aunt keep three goat behind her cottage ."
    paper: str = "Goto, Sakai and Watanabe (2025)"
    paper_url: str = "https://arxiv.org/abs/2509.25961"


def explain(name: str) -> Explanation | None:
    texts = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return Explanation(**texts[name]) if name in texts else None
