"""Models on the Hugging Face Hub, pinned by commit."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from scoring.errors import ModelUnavailableError

_TOKENIZER_AND_CONFIG = ["*config.json", "*token*.json", "*vocab.*", "*merges.txt", "*.jinja"]
_WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
_OTHER_RUNTIMES = ["onnx/*", "coreml/*"]


@dataclass(frozen=True)
class PinnedModel:
    repo: str
    revision: str

    def __str__(self) -> str:
        return f"{self.repo}@{self.revision[:8]}"

    def folder(self) -> Path:
        """Its files, downloaded on first use."""
        return _download(self.repo, self.revision, [*_TOKENIZER_AND_CONFIG, "model.safetensors"])


BERT = PinnedModel("google-bert/bert-base-cased", "cd5ef92a9fb2f889e972770a36d4ed042daf221e")
GPT2 = PinnedModel("openai-community/gpt2", "607a30d783dfa663caf39e06633721c8d4cfcd7e")
NLI = PinnedModel("cross-encoder/nli-deberta-v3-small", "fa2804872c3b4bd748f38c0185cc85775361e735")


@cache
def find_checkpoints(location: str) -> Path:
    """The folder that `location` names, or a download of the Hub repo `owner/name[@revision]`."""
    if (folder := Path(location).expanduser()).is_dir():
        return folder
    if location.startswith((".", "/", "~")) or location.count("/") != 1:
        raise ModelUnavailableError(
            f"The weights {location!r} are neither a folder nor a Hub repo (owner/name)."
        )
    repo, _, revision = location.partition("@")
    patterns = [*_TOKENIZER_AND_CONFIG, *(f"*{name}" for name in _WEIGHT_FILES)]
    return _download(repo, revision or None, patterns)


def download_sharded(repo: str, revision: str | None) -> Path:
    """A Hub model whose weights may lie in several files. The folder is named after the commit."""
    patterns = [*_TOKENIZER_AND_CONFIG, "tokenizer.model", "model*.safetensors*"]
    return _download(repo, revision, patterns)


def checkpoint_digest(*folders: Path) -> str:
    """Names checkpoints by content, so that the same files sign alike wherever they lie."""
    digest = hashlib.sha256()
    for folder in folders:
        weights = [folder / name for name in _WEIGHT_FILES if (folder / name).is_file()]
        if not weights:
            raise ModelUnavailableError(f"{folder} holds no {' or '.join(_WEIGHT_FILES)}.")
        digest.update(_file_digest(weights[0], weights[0].stat().st_mtime_ns))
    return digest.hexdigest()[:8]


@cache
def _file_digest(path: Path, modified: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _download(repo: str, revision: str | None, patterns: list[str]) -> Path:
    from huggingface_hub import snapshot_download

    def snapshot(*, offline: bool) -> Path:
        return Path(
            snapshot_download(
                repo,
                revision=revision,
                allow_patterns=patterns,
                ignore_patterns=_OTHER_RUNTIMES,
                local_files_only=offline,
            )
        )

    try:
        # A download that was cut short leaves a folder too, so look for the weights.
        folder = snapshot(offline=True)
        if revision and any((folder / name).is_file() for name in _WEIGHT_FILES):
            return folder
    except (OSError, ValueError):
        pass
    try:
        return snapshot(offline=False)
    except Exception as error:  # The Hub client raises from three unrelated hierarchies.
        raise ModelUnavailableError(
            f"Could not download {repo} from Hugging Face: {error}"
        ) from error
