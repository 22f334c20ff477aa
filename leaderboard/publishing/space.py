"""Putting this program on a Hugging Face Space."""

import re
import subprocess
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from leaderboard.config.settings import Settings, as_variable, list_settings
from leaderboard.publishing.hub import HubRepo, hub_token
from leaderboard.publishing.journal import read_journal
from leaderboard.store.engine import make_engine
from scoring.corpora.benchmark import BUILTIN
from scoring.errors import InputError
from scoring.models import spacy_model

_ROOT = Path(__file__).parents[2]
_APP = "app.py"
_FILES = (_APP, "requirements.txt", "README.md", "LICENSE", "NOTICE.md", "CITATION.cff")
_FOLDERS = ("leaderboard", "scoring", "attacks", "docs")
_FILES_A_COMMIT = 50  # The Hub advises 50 to 100 at most.

# These describe the machine that deploys, not the board.
_LOCAL = {"home", "mirror", "host", "port", "device", "trusted_proxies", "team_key", "hub_endpoint"}
_OPEN_PORTS = (80, 443, 8080)


@dataclass(frozen=True)
class Deployment:
    space: str
    files: dict[str, bytes]
    variables: dict[str, str]
    secrets: dict[str, str]


def plan_deployment(settings: Settings, space: str) -> Deployment:
    """The Space gets this checkout's code and the settings that are set here. Contacts nobody."""
    if not (settings.state_repo or _is_postgres(settings)):
        raise InputError(
            "A Space loses its disk at each restart. Set GEC_STATE_REPO to a private dataset, "
            "such as owner/gec-state, to keep the board in."
        )
    if settings.database_url and not _is_postgres(settings):
        raise InputError("GEC_DATABASE_URL names a file on this machine. Unset it to deploy.")
    if not (settings.maintainers or settings.maintainer_token):
        raise InputError("Set GEC_MAINTAINERS to the Hugging Face users who review entries.")
    if settings.benchmark not in ("auto", *(folder.name for folder in BUILTIN.iterdir())):
        raise InputError(
            "GEC_BENCHMARK is not a built-in benchmark. A folder can't be deployed, because a "
            "Space's files are public, and that would publish its corpus. Use a server of your own."
        )
    for name in ("some_weights", "impara_weights"):
        weights = getattr(settings, name)
        if name in settings.model_fields_set and Path(weights).expanduser().is_dir():
            raise InputError(
                f"GEC_{name.upper()} names a folder on this machine. Name a Hub repo to deploy."
            )
    address = f"https://{re.sub('[^a-z0-9]+', '-', space.lower())}.hf.space"
    values = {"public_url": address} | {
        name: as_variable(getattr(settings, name)) for name in settings.model_fields_set - _LOCAL
    }
    values["hub_token"] = hub_token(settings)
    plan = Deployment(space, _files(), variables={}, secrets={})
    for name, setting in sorted(list_settings().items()):
        if name in values:
            (plan.secrets if setting.is_secret else plan.variables)[setting.variable] = values[name]
    return plan


def blocked_connections(settings: Settings) -> list[str]:
    """A sentence for each server that a Space could not reach. Hosts are secrets, and left out."""
    ports = {f"the judge {x.name}": urlsplit(x.url).port or 443 for x in settings.judges if x.url}
    if settings.database_url and _is_postgres(settings):
        ports["PostgreSQL"] = make_engine(settings.database_url.get_secret_value()).url.port or 5432
    return [
        f"A Space can't reach {server} on port {port}: it may connect only to ports "
        f"{', '.join(map(str, _OPEN_PORTS))}."
        for server, port in ports.items()
        if port not in _OPEN_PORTS
    ]


def deploy(settings: Settings, plan: Deployment, *, private: bool) -> bool:
    """Whether any file changed. The settings go first, so that the code never runs without them."""
    if settings.state_repo:
        read_journal(HubRepo(settings, settings.state_repo).head_or_create(private=True))
    space = HubRepo(settings, plan.space, "space")
    head = space.head_or_create(private=private)
    for is_secret, values in ((True, plan.secrets), (False, plan.variables)):
        for name, value in values.items():
            space.set_variable(name, value, secret=is_secret)
    stale = [path for path, content in plan.files.items() if not head.has(path, content)]
    stale += [p for p in head.checksums if p.split("/")[0] in _FOLDERS and p not in plan.files]
    if len(stale) > _FILES_A_COMMIT:
        # Each commit restarts the Space. With app.py away until the last, no mix of versions runs.
        if _APP in head.checksums:
            space.commit(head, "Hold the Space while it is deployed", {}, [_APP])
        stale = [*(path for path in stale if path != _APP), _APP]
    for start in range(0, len(stale), _FILES_A_COMMIT):
        paths = stale[start : start + _FILES_A_COMMIT]
        added = {path: plan.files[path] for path in paths if path in plan.files}
        head = space.head_or_create(private=private)
        space.commit(head, "Deploy gec-leaderboard", added, set(paths) - added.keys())
    return bool(stale)


def _files() -> dict[str, bytes]:
    """Those that git tracks, as they are now. A Space is public, and any other may be private."""
    command = ["git", "ls-files", "-z", "--", *_FILES, *_FOLDERS]
    paths = subprocess.run(command, cwd=_ROOT, capture_output=True, text=True).stdout.split("\0")
    files = {path: (_ROOT / path).read_bytes() for path in paths if (_ROOT / path).is_file()}
    if not files.keys() >= {*_FILES}:
        raise InputError("Deploying sends the files that git tracks, so it needs a git checkout.")
    configuration = yaml.safe_load(Path(__file__).with_name("space.yaml").read_text("utf-8"))
    configuration["sdk_version"] = metadata.version("gradio")
    front_matter = f"---\n{yaml.safe_dump(configuration, sort_keys=False)}---\n\n"
    files["README.md"] = front_matter.encode() + files["README.md"]
    files["requirements.txt"] += f"{spacy_model.NAME} @ {spacy_model.WHEEL_URL}\n".encode()
    return files


def _is_postgres(settings: Settings) -> bool:
    url = settings.database_url
    return url is not None and url.get_secret_value().startswith("postgres")
