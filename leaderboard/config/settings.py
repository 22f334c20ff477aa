"""The one table of settings, read from `GEC_*` variables and `.env`."""

import os
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal

from dotenv import dotenv_values
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from scoring.config import ScoringConfig
from scoring.errors import InputError


def _split_at_commas(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


def check_repo_id(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", text, re.ASCII):
        raise ValueError("a repo on the Hub is named as owner/name")
    return text


def _check_ensemble(name: str) -> str:
    from scoring.ranking.ensembles import ENSEMBLES

    if name not in ENSEMBLES:
        raise ValueError(f"the ensembles are {', '.join(ENSEMBLES)}")
    return name


CommaList = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_at_commas)]
RepoId = Annotated[str, AfterValidator(check_repo_id)]


class Settings(BaseSettings, ScoringConfig):
    model_config = SettingsConfigDict(
        env_prefix="GEC_", env_file=".env", env_ignore_empty=True, extra="ignore"
    )

    # Data
    home: Path = Field(
        default=Path("~/.gec-leaderboard"),
        description="The folder for the store, the corpora and the local dataset.",
    )
    mirror: str | None = Field(
        default=None,
        description="A folder or URL with the corpus files, tried before their origin.",
    )
    benchmark: str = Field(
        default="auto",
        description="`bea-dev`, `conll14`, `demo`, or a folder with a benchmark.toml. "
        "`auto` serves BEA-dev, or the demo where BEA-dev can't be had.",
    )
    database_url: SecretStr | None = Field(
        default=None,
        description="A PostgreSQL or SQLite URL. Unset, the store is a file in the home.",
    )

    # Ranking
    metrics: CommaList = Field(
        default=(), description="Metric ids, separated by commas. Unset, all that are available."
    )
    headline: Annotated[str, AfterValidator(_check_ensemble)] = Field(
        default="guarded", description="The ensemble that gives the headline rank."
    )
    ranked_entries_per_team: int = Field(
        default=3, ge=1, description="How many of a team's listed entries are ranked."
    )

    # Limits
    submissions_per_team_per_day: int = Field(
        default=5, ge=1, description="A team's entries in any 24 hours. Failed entries don't count."
    )
    new_teams_per_address_per_day: int = Field(
        default=3, ge=1, description="Teams that one network address may found in any 24 hours."
    )
    max_queued_entries: int = Field(
        default=200, ge=1, description="Uploads are refused while so many entries wait."
    )
    checks_per_address_per_minute: int = Field(
        default=30, ge=1, description="Files that one network address may have read in a minute."
    )
    max_waiting_checks: int = Field(
        default=20, ge=2, description="Files that may wait to be read; half as many for an address."
    )

    # The site
    host: str = Field(
        default="127.0.0.1", description="The address to listen on. A Space uses 0.0.0.0."
    )
    port: int = Field(default=7860, ge=0, le=65535, description="The port to listen on.")
    public_url: str | None = Field(
        default=None, description="The site's address as its readers see it, for links in exports."
    )
    trusted_proxies: CommaList = Field(
        default=("127.0.0.1",), description="Proxies whose X-Forwarded-For header is believed."
    )
    maintainer_token: SecretStr | None = Field(
        default=None,
        min_length=16,
        description="The maintainers' shared token. Unset, one is made and printed at first start.",
    )
    maintainers: CommaList = Field(
        default=(), description="On a Space: the Hugging Face users who are maintainers."
    )

    # The Hugging Face Hub
    dataset_repo: RepoId | None = Field(
        default=None, description="The dataset on the Hub, `owner/name`, that gets the standings."
    )
    state_repo: RepoId | None = Field(
        default=None,
        description="A private dataset on the Hub that keeps the store, for a host with no disk.",
    )
    hub_token: SecretStr | None = Field(
        default=None,
        description="A token that may write to those. Unset, HF_TOKEN or the saved login is used.",
    )
    hub_endpoint: str | None = Field(
        default=None, description="The address of the Hub that holds them. Unset, HF_ENDPOINT's."
    )
    hub_timeout_seconds: float = Field(
        default=20,
        gt=0,
        le=40,
        description="How long a submission or decision waits for the state dataset.",
    )
    publish_interval_seconds: float = Field(
        default=60,
        ge=0,
        description="The scorer's least time between commits of the standings.",
    )

    # Submitting to another board
    team_key: SecretStr | None = Field(
        default=None, description="The team key that `submit --url` sends."
    )

    # The scorer
    run_scorer: bool = Field(
        default=True,
        description="Whether `serve` runs a scorer. Turn it off where `work` runs elsewhere.",
    )
    scorer_interval_seconds: float = Field(
        default=60,
        gt=0,
        description="The time between scheduled runs. A submission starts one at once.",
    )
    lease_seconds: float = Field(
        default=60,
        gt=0,
        description="An entry is taken over when its scorer has been silent this long.",
    )
    queue_deadline_hours: float = Field(
        default=72, gt=0, description="An entry that has waited this long fails, with the reason."
    )
    stall_minutes: float = Field(
        default=30,
        gt=0,
        description="A scorer that finishes no line for this long exits, to be restarted.",
    )
    warm_when_idle: bool = Field(
        default=True,
        description="Whether an idle scorer loads the models and prepares the source lines.",
    )
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = Field(
        default="INFO", description="The least level that is logged to standard error."
    )

    @field_validator("home")
    @classmethod
    def _expand_home(cls, home: Path) -> Path:
        return home.expanduser().absolute()


def load_settings() -> Settings:
    """Read the environment. An error names the variable, and never shows its value."""
    try:
        return Settings()
    except ValidationError as error:
        problems = [f"GEC_{str(e['loc'][0]).upper()}: {e['msg']}." for e in error.errors()]
        raise InputError("\n".join(problems)) from None
    except SettingsError as error:
        raise InputError(f"The settings can't be read: {error}.") from None


def misspelt_settings() -> list[str]:
    """A warning for each `GEC_*` name that is no setting, and so would be ignored unseen."""
    known = [f"GEC_{name.upper()}" for name in Settings.model_fields]
    given = {name.upper() for name in (*os.environ, *dotenv_values(".env"))}
    return [
        f"{name} is not a setting, and is ignored."
        + "".join(f" Did you mean {near}?" for near in get_close_matches(name, known, 1, 0.8))
        for name in sorted(given.difference(known))
        if name.startswith("GEC_")
    ]
