"""spaCy's English model, which is not on PyPI. Unless installed, it is fetched on first use."""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib import import_module, metadata, util
from pathlib import Path
from typing import Any

from scoring.corpora.download import download
from scoring.errors import ModelUnavailableError

NAME, _VERSION = "en_core_web_sm", "3.8.0"
_RELEASE = f"{NAME}-{_VERSION}"
WHEEL_URL = (
    "https://github.com/explosion/spacy-models/releases/download/"
    f"{_RELEASE}/{_RELEASE}-py3-none-any.whl"
)
_WHEEL_SHA256 = "1932429db727d4bff3deed6b34cfc05df17794f4a52eeb26cf8928f7c1a0fb85"
_TOKENISER = "gec_leaderboard.spaces"
_TORCH_PIPELINES = ("spacy_transformers", "spacy_curated_transformers")


def version() -> str:
    return metadata.version(NAME) if util.find_spec(NAME) else _VERSION


def locate() -> str | Path:
    return NAME if util.find_spec(NAME) else fetch()


def load() -> Any:
    """A pipeline for lines that are tokenised already."""
    _import_thinc()
    import spacy
    from spacy.tokens import Doc
    from thinc.api import NumpyOps

    def split_at_spaces() -> Any:
        return lambda nlp: lambda line: Doc(nlp.vocab, line.split())

    spacy.util.registry.tokenizers.register(_TOKENISER, func=split_at_spaces)
    config = {"nlp": {"tokenizer": {"@tokenizers": _TOKENISER}}}
    try:
        nlp: Any = spacy.load(locate(), exclude=["ner", "senter", "tokenizer"], config=config)
    except (OSError, ValueError) as error:
        raise ModelUnavailableError(f"Could not load {NAME}: {error}") from error
    # NumPy multiplies these matrices several times as fast as the library that spaCy brings.
    for layer in [*nlp.get_pipe("tok2vec").model.walk(), *nlp.get_pipe("parser").model.walk()]:
        if isinstance(layer.ops, NumpyOps):
            layer.ops = NumpyOps(use_blis=False)
    return nlp


def fetch() -> Path:
    """Its folder in the user's cache. It comes from its makers, or else from conda-forge."""
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    folder = Path(cache, "gec-leaderboard", _RELEASE)
    folder.parent.mkdir(parents=True, exist_ok=True)
    failures = []
    for unpack in (_from_github, _from_conda_forge):
        if not folder.is_dir():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                try:
                    unpack(Path(scratch))
                    next(Path(scratch).rglob(f"{NAME}/{_RELEASE}")).rename(folder)
                except (OSError, ValueError, subprocess.SubprocessError) as error:
                    failures.append(f"\n  {error}")
    if not folder.is_dir():
        raise ModelUnavailableError(
            f"Could not get spaCy's model {NAME}, which ERRANT needs. Check the network, or "
            f"install the model with pip from a copy of {WHEEL_URL}.{''.join(failures)}"
        )
    return folder


def _from_github(scratch: Path) -> None:
    wheel = scratch / "model.zip"
    wheel.write_bytes(download(WHEEL_URL, _WHEEL_SHA256))
    shutil.unpack_archive(wheel, scratch)


def _from_conda_forge(scratch: Path) -> None:
    program = shutil.which("micromamba") or shutil.which("conda")
    if not program:
        raise FileNotFoundError("conda-forge has it too, but there is no micromamba or conda.")
    command = [program, "create", "--yes", "--no-deps", "--prefix", str(scratch / "environment")]
    command += ["--override-channels", "--channel", "conda-forge", f"spacy-model-{NAME}={_VERSION}"]
    subprocess.run(command, capture_output=True, timeout=240, check=True)


def _import_thinc() -> None:
    """spaCy's engine imports torch if it can, which takes seconds and serves other models only."""
    if "torch" in sys.modules or any(map(util.find_spec, _TORCH_PIPELINES)):
        return
    sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        import_module("thinc.compat")
    finally:
        del sys.modules["torch"]
