"""Metrics that other packages offer through an entry point. One is loaded only when it is named."""

import hashlib
import re
import sys
from dataclasses import replace
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from scoring.errors import ModelUnavailableError
from scoring.metrics.base import Metric, MetricInfo, signature
from scoring.models.pinned import file_digest

GROUP = "gec_leaderboard.metrics"
_IMPORT = re.compile(r"^\s*(?:from|import) ([\w., ]+?)(?: import .*)?\s*(?:#.*)?$", re.MULTILINE)
# A process goes on running the code that it imported, whatever is saved after that.
_CODE_WHEN_IMPORTED: dict[object, str] = {}


def installed_plugins() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=GROUP)}


def load_plugin(entry: EntryPoint) -> Metric:
    """It never votes, whatever it says. Its package's version and files join its signature."""
    name = f"The plug-in {entry.name} ({entry.value})"
    try:
        make = entry.load()
        metric = make()
    except Exception as error:  # Another package's code may raise anything.
        raise ModelUnavailableError(f"{name} could not be loaded: {error}") from error
    info = getattr(metric, "info", None)
    if not (isinstance(metric, Metric) and isinstance(info, MetricInfo) and info.id == entry.name):
        raise ModelUnavailableError(
            f"{name} must be a scoring.Metric whose `info` is a MetricInfo with id={entry.name!r}."
        )
    package = entry.dist and f"{entry.dist.name}-{entry.dist.version}"
    saved = hashlib.sha256(b"".join(map(file_digest, _own_files(entry)))).hexdigest()[:8]
    code = "+".join(dict.fromkeys([_CODE_WHEN_IMPORTED.setdefault(make, saved), saved]))
    signed = signature(info.signature, package=package, code=code)
    metric.info = replace(info, votes=False, signature=signed)
    return metric


def _own_files(entry: EntryPoint) -> list[Path]:
    """Its package with any data in it, and the modules that it imports from beside that."""
    module, (top, *below) = sys.modules[entry.module], entry.module.split(".")
    root = Path(module.__file__ or "").parents[len(below) + hasattr(module, "__path__")]
    beside = {x.stem for x in root.glob("*.py")} | {
        x.parent.name for x in root.glob("*/__init__.py")
    }
    beside.discard("scoring")
    if root.name in ("site-packages", "dist-packages"):  # Other people's packages lie there too.
        beside &= {Path(x.parts[0]).stem for x in (entry.dist and entry.dist.files) or ()}
    names, files = [top], []
    for name in names:
        found = [root / f"{name}.py", *(root / name).rglob("[!.]*")]
        for path in (x for x in found if x.is_file() and x.suffix not in (".pyc", ".log")):
            files.append(path)
            imports = _IMPORT.findall(path.read_text("latin-1")) if path.suffix == ".py" else ()
            names += beside.intersection(re.findall(r"\w+", " ".join(imports))).difference(names)
    return sorted(files)
