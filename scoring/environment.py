"""The `GEC_*` settings that the library shares with the commands and the board."""

from pathlib import Path
from typing import Self

from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from scoring.cache import FileCache, LineCache
from scoring.config import ScoringConfig
from scoring.corpora.download import Corpora
from scoring.errors import InputError
from scoring.progress import Progress, silent
from scoring.shipped import WithShippedScores


class Environment(BaseSettings, ScoringConfig):
    model_config = SettingsConfigDict(
        env_prefix="GEC_", env_file=".env", env_ignore_empty=True, extra="ignore"
    )

    home: Path = Field(
        default=Path("~/.gec-leaderboard"),
        description="The folder for the corpora, scored lines, store and local dataset.",
    )
    mirror: str | None = Field(
        default=None,
        description="A folder or URL with the corpus files, tried before their origin.",
    )

    @field_validator("home")
    @classmethod
    def _expand_home(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @classmethod
    def load(cls) -> Self:
        """An error names the variable, and never shows its value."""
        try:
            return cls()
        except ValidationError as error:
            problems = [f"GEC_{str(e['loc'][0]).upper()}: {e['msg']}." for e in error.errors()]
            raise InputError("\n".join(problems)) from None
        except SettingsError as error:
            raise InputError(f"The settings can't be read: {error}.") from None

    def corpora(self, progress: Progress = silent) -> Corpora:
        return Corpora(self.home / "corpora", self.mirror, progress=progress)

    def line_cache(self) -> LineCache:
        """For all that enters nothing on a board. It makes a long run resumable."""
        return WithShippedScores(FileCache(self.home / "line-scores.sqlite"))
