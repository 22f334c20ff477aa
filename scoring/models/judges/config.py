"""One judge, as the settings describe it. docs/judges.md explains each field."""

import re
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_validator, model_validator

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
DEFAULT_REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"


class JudgeConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    model: str = Field(min_length=1)
    name: str = Field(default="", pattern=r"^[A-Za-z0-9._-]{1,64}$")
    url: str | None = None
    structured_output: bool = True
    parameters: dict[str, JsonValue] = {}
    concurrency: int = Field(default=4, ge=1, le=64)
    timeout_seconds: float = Field(default=60, gt=0)
    attempts: int = Field(default=4, ge=1)
    max_calls_per_entry: int = Field(default=600, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _name_after_model(cls, given: object) -> object:
        if isinstance(given, dict) and not given.get("name"):
            last = str(given.get("model", "")).partition("@")[0].rstrip("/").rpartition("/")[2]
            return {**given, "name": re.sub(r"[^A-Za-z0-9._-]", "-", last)[:64] or "judge"}
        return given

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("a judge's url must begin with http:// or https:// and name a host")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("a judge's url may hold no password or query; use GEC_JUDGE_KEYS")
        return url.rstrip("/").removesuffix("/chat/completions")
