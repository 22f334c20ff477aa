"""spaCy's English model, which is not on PyPI."""

import importlib
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib import metadata
from pathlib import Path

from scoring.errors import ModelUnavailableError

NAME = "en_core_web_sm"
_CONDA_PACKAGE = f"spacy-model-{NAME}=3.8"
_TIMEOUT_SECONDS = 240
_MISSING = (
    f"spaCy's model {NAME} is not installed. Run `python -m scoring.install_spacy_model`, which "
    "needs access to GitHub, or micromamba or conda on the PATH."
)


def installed_version() -> str:
    try:
        return metadata.version(NAME)
    except metadata.PackageNotFoundError:
        raise ModelUnavailableError(_MISSING) from None


def install() -> str:
    """Try spaCy's own download, then conda-forge. Says what came of it, and never fails."""
    if not _is_installed():
        _run([sys.executable, "-m", "spacy", "download", NAME])
    for program in filter(None, map(shutil.which, ("micromamba", "conda"))):
        if not _is_installed():
            copy_from_conda_forge(program, Path(sysconfig.get_path("purelib")))
    if _is_installed():
        return f"{NAME} {installed_version()} is installed."
    return f"{_MISSING} Until then, ERRANT, Count-F1 and LLM-E are left out."


def copy_from_conda_forge(program: str, site_packages: Path) -> None:
    """The package is plain files, so it is unpacked aside and copied into this environment."""
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "environment")
        channel = ["--override-channels", "--channel", "conda-forge"]
        _run([program, "create", "-y", "--no-deps", "-p", str(prefix), *channel, _CONDA_PACKAGE])
        for record in prefix.rglob(f"{NAME}-*-info"):
            # The record goes last, so that a copy that was cut short doesn't count as installed.
            for folder in (record.with_name(NAME), record):
                shutil.copytree(folder, site_packages / folder.name, dirs_exist_ok=True)


def _is_installed() -> bool:
    importlib.invalidate_caches()
    return any(True for _ in metadata.distributions(name=NAME))


def _run(command: list[str]) -> None:
    try:
        subprocess.run(command, capture_output=True, timeout=_TIMEOUT_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError) as error:
        print(f"Could not get {NAME} this way: {error}", file=sys.stderr)
