"""A model's files: in a folder, or on the Hugging Face Hub and pinned by commit."""

import hashlib
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from pathlib import Path

from scoring.atomic import write_atomically
from scoring.errors import ModelUnavailableError

_TOKENIZER_AND_CONFIG = ("*config.json", "*token*.json", "*vocab.*", "*merges.txt", "*.jinja")
SAFETENSORS = ("model*.safetensors*", "tokenizer.model")
CHECKPOINTS = ("*model.safetensors", "*pytorch_model.bin")
# A folder that training left may hold notes, logs and the optimiser's state, which move no score.
_NEVER_READ = (".md", ".log", ".pt", ".pth")


@dataclass(frozen=True)
class PinnedModel:
    repo: str
    revision: str
    weights: tuple[str, ...] = ("model.safetensors",)

    def __str__(self) -> str:
        return f"{self.repo}@{self.revision[:8]}"

    def folder(self) -> Path:
        """Its files, downloaded on first use."""
        return _download(self.repo, self.revision, self.weights)


BERT = PinnedModel("google-bert/bert-base-cased", "cd5ef92a9fb2f889e972770a36d4ed042daf221e")
GPT2 = PinnedModel("openai-community/gpt2", "607a30d783dfa663caf39e06633721c8d4cfcd7e")
NLI = PinnedModel("cross-encoder/nli-deberta-v3-small", "fa2804872c3b4bd748f38c0185cc85775361e735")
NLI_TOKENS = 512


def locate(location: str, weights: tuple[str, ...]) -> Path | PinnedModel:
    """A folder, or `owner/name[@revision]`. Only a repo with no full commit is fetched at once."""
    if (folder := Path(location).expanduser()).is_dir():
        return folder
    repo, _, revision = location.partition("@")
    if repo.startswith((".", "/", "~")) or repo.count("/") != 1:
        raise ModelUnavailableError(
            f"The model {location!r} is neither a folder nor a Hub repo (owner/name). "
            "For a judge behind an endpoint, give its url too."
        )
    if not re.fullmatch(r"[0-9a-f]{40}", revision):
        revision = _download(repo, revision or None, weights).name
    return PinnedModel(repo, revision, weights)


def find_checkpoints(location: str) -> Path:
    found = locate(location, CHECKPOINTS)
    return found if isinstance(found, Path) else found.folder()


def as_it_stood(repo: str, day: date) -> str:
    """`repo@commit`, with its last commit up to that day. The Hub is asked once."""
    from huggingface_hub import cached_assets_path, list_repo_commits

    kept = cached_assets_path("gec-leaderboard", "commits", repo) / str(day)
    if not kept.is_file():
        with _asking_the_hub(repo):
            commits = [x for x in list_repo_commits(repo) if x.created_at.date() <= day]
            write_atomically(kept, max(commits, key=lambda x: x.created_at).commit_id.encode())
    return f"{repo}@{kept.read_text()}"


def files_digest(*folders: Path) -> str:
    """Names models by all their files, so that the same ones sign alike wherever they lie."""
    digest = hashlib.sha256()
    for folder in folders:
        paths = sorted(x for x in folder.glob("[!.]*") if x.is_file())
        if not any(path.suffix in (".safetensors", ".bin") for path in paths):
            raise ModelUnavailableError(f"{folder} holds no .safetensors or .bin file of weights.")
        for path in (x for x in paths if x.suffix not in _NEVER_READ):
            digest.update(path.name.encode() + file_digest(path))
    return digest.hexdigest()[:8]


def file_digest(path: Path) -> bytes:
    """Read again only if it has changed, since weights are large."""
    status = path.stat()
    return _read_digest(path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _read_digest(path: Path, *version: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


@contextmanager
def quietly() -> Iterator[None]:
    """Holds back the warnings and logs of Hugging Face's libraries, for the time being."""
    with warnings.catch_warnings(action="ignore"), ExitStack() as stack:
        for logger in map(logging.getLogger, ("transformers", "huggingface_hub")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        yield


@contextmanager
def _asking_the_hub(repo: str) -> Iterator[None]:
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    try:
        with quietly(), disable_progress_bars():
            yield
    except Exception as error:  # The Hub client raises from three unrelated hierarchies.
        message = f"Could not download {repo} from Hugging Face: {error}"
        raise ModelUnavailableError(message) from error


@cache
def _download(repo: str, revision: str | None, weights: tuple[str, ...]) -> Path:
    """The folder is named after the commit."""
    from huggingface_hub import snapshot_download

    files = [*_TOKENIZER_AND_CONFIG, *weights]
    fetch = partial(
        snapshot_download,
        repo,
        revision=revision,
        allow_patterns=files,
        ignore_patterns=["onnx/*", "coreml/*"],
    )
    with _asking_the_hub(repo):
        with suppress(OSError, ValueError):
            folder = Path(fetch(local_files_only=True))
            # A download that was cut short leaves a folder too, so look for the weights.
            if revision and any((folder / name.lstrip("*")).is_file() for name in CHECKPOINTS):
                return folder
        return Path(fetch())
