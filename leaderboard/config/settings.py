"""The one table of settings, read from `GEC_*` variables and `.env`.

The text under a setting is its description in `list_settings`.
"""

import os
import re
from difflib import get_close_matches
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, get_args

from dotenv import dotenv_values
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr
from pydantic_core import to_json
from pydantic_settings import NoDecode

from scoring.environment import Environment
from scoring.models.judges.config import JudgeConfig

if TYPE_CHECKING:
    from scoring.corpora.benchmark import Benchmark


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


class Settings(Environment, use_attribute_docstrings=True):
    benchmark: str = "auto"
    """`bea-dev`, `conll14`, `demo` or a folder. `auto` is BEA-dev, or the demo if that can't be
    had and there is no BEA-dev store, database URL or Hub repo."""
    database_url: SecretStr | None = None
    """`postgresql://USER:PASSWORD@HOST/NAME` or `sqlite:///FILE`. Unset, a file in the home."""

    # Ranking
    metrics: CommaList = ()
    """Metric ids, separated by commas. One at least must vote. Unset, the default set."""
    headline: Annotated[str, AfterValidator(_check_ensemble)] = "guarded"
    """The score that gives the headline rank: `guarded`, `fluent`, `absolute` or `relative`. It
    has no say in a round, or where the benchmark's `headline` names a reference-based metric."""
    ranked_entries_per_team: int = Field(default=3, ge=1)
    """How many of a team's listed entries are ranked."""

    # Limits
    submissions_per_team_per_day: int = Field(default=5, ge=1)
    """A team's entries in any 24 hours. Withdrawn ones count. Refused, repeated and failed files
    don't."""
    new_teams_per_address_per_day: int = Field(default=3, ge=1)
    """Teams that one network address (for IPv6, one /64) may found in any 24 hours. A hash of
    the address is kept for that day, and then deleted."""
    max_queued_entries: int = Field(default=200, ge=1)
    """Submissions are refused while so many entries wait."""
    checks_per_address_per_minute: int = Field(default=30, ge=1)
    """Uploaded files that one network address may have read in a minute, by each process of the
    site. A slow file counts once for each half second of processor time. A file that becomes an
    entry doesn't count, and maintainers are not limited."""
    max_waiting_checks: int = Field(default=20, ge=2)
    """Uploaded files are read one at a time. So many may wait, half of them from one address."""

    # The site
    host: str = "127.0.0.1"
    """The address to listen on. A Space uses 0.0.0.0."""
    port: int = Field(default=7860, ge=0, le=65535)
    """The port to listen on. 0 takes a free one."""
    public_url: str | None = None
    """The site's address as its readers see it, for links in exports."""
    trusted_proxies: CommaList = ("127.0.0.1",)
    """Proxies whose `X-Forwarded-For` header is believed. Behind any other, all visitors count as
    one address."""
    maintainer_token: SecretStr | None = Field(default=None, min_length=16)
    """The maintainers' shared token, of 16 characters or more. Unset, the first start makes one."""
    maintainers: CommaList = ()
    """On a Space: the Hugging Face users who are maintainers."""
    team_key: SecretStr | None = None
    """The team key that `submit --url` sends to another board."""

    # The Hugging Face Hub
    dataset_repo: RepoId | None = None
    """The dataset on the Hub, `owner/name`, that gets the standings."""
    state_repo: RepoId | None = None
    """A private dataset on the Hub that keeps the store, for a host with no lasting disk."""
    hub_token: SecretStr | None = None
    """A token that may write to those datasets. Unset, `HF_TOKEN` or the saved login is used."""
    hub_endpoint: str | None = None
    """The address of the Hub that holds them. Unset, `HF_ENDPOINT`'s."""
    hub_timeout_seconds: float = Field(default=20, gt=0, le=40)
    """How long a submission or decision waits for the state dataset. At most 40."""
    publish_interval_seconds: float = Field(default=60, ge=0)
    """The scorer's least time between commits of the standings."""

    # The scorer
    run_scorer: bool = True
    """Whether `serve` scores entries. If not, it still ranks and publishes."""
    scorer_interval_seconds: float = Field(default=60, gt=0)
    """The time between scheduled runs. A submission starts one at once."""
    lease_seconds: float = Field(default=60, gt=0)
    """When a scorer has been silent this long, another takes its entry over."""
    queue_deadline_hours: float = Field(default=72, gt=0)
    """An entry that can't be scored for this long fails, with the reason. One that is scored but
    still not ranked after this long is queued again."""
    stall_minutes: float = Field(default=30, gt=0)
    """A scorer that finishes no line for this long exits, to be restarted."""
    warm_when_idle: bool = True
    """Whether an idle scorer loads the models and prepares the source lines."""
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    """The least level that is logged to standard error: `DEBUG`, `INFO`, `WARNING` or `ERROR`."""

    def headline_of(self, benchmark: "Benchmark") -> str:
        is_described = benchmark.round or benchmark.headline != "guarded"
        return benchmark.headline if is_described else self.headline

    def metrics_of(self, benchmark: "Benchmark") -> list[str]:
        """Empty for the default set. A board that references rank needs none of its models."""
        if benchmark.headline == "guarded":
            return list(self.metrics)
        return [*dict.fromkeys([benchmark.headline, *(self.metrics or [benchmark.shown_metric])])]


load_settings = Settings.load


class Setting(NamedTuple):
    variable: str
    default: str
    meaning: str
    is_secret: bool


def list_settings() -> dict[str, Setting]:
    """By the name of its field in `Settings`."""
    return {
        name: Setting(
            f"GEC_{name.upper()}",
            as_variable(field.default) if field.default or field.default == 0 else "",
            " ".join((field.description or "").split()),
            _holds_a_secret(field.annotation),
        )
        for name, field in Settings.model_fields.items()
    }


def as_variable(value: object) -> str:
    """A setting's value, as it is written in the environment."""
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    if isinstance(value, dict):
        return to_json({key: as_variable(item) for key, item in value.items()}).decode()
    if isinstance(value, tuple) and value and all(isinstance(item, str) for item in value):
        return ",".join(value)
    return str(value) if isinstance(value, str | os.PathLike) else to_json(value).decode()


def _holds_a_secret(annotation: object) -> bool:
    """A judge counts, because its address may be a private one."""
    return annotation in (SecretStr, JudgeConfig) or any(map(_holds_a_secret, get_args(annotation)))


def misspelt_settings() -> list[str]:
    """A warning for each `GEC_*` name that is no setting, and so would be ignored unseen."""
    known = [setting.variable for setting in list_settings().values()]
    given = {name.upper() for name in (*os.environ, *dotenv_values(".env"))}
    return [
        f"{name} is not a setting, and is ignored."
        + "".join(f" Did you mean {near}?" for near in get_close_matches(name, known, 1, 0.8))
        for name in sorted(given.difference(known))
        if name.startswith("GEC_")
    ]
