"""The dataset's card, with the configs that `datasets` reads, and its licence."""

import re
from collections.abc import Mapping
from pathlib import Path

import yaml
from jinja2 import DictLoader, Environment, StrictUndefined

from leaderboard.service.core import Service
from leaderboard.standings.columns import board_columns, choose
from leaderboard.standings.records import Snapshot

TEMPLATES = {x.name: x.read_text("utf-8") for x in sorted(Path(__file__).parent.glob("*.jinja"))}

# The Hub takes only this name, LICENSE or an https address as a card's `license_link`.
_LICENCE_FILE = "LICENSE.md"
_SHOWN_ROWS = 30
# All but words and harmless punctuation. A dot or a colon within a word could make a link.
_MARKUP = re.compile(r"[^\w ,;'()%.:-]|_|[.:](?=[^\s\d])")


def render_pages(
    service: Service, snapshot: Snapshot, patterns: Mapping[str, str], version: str
) -> dict[str, str]:
    """The text of each page, by path. `patterns` gives each table's files, the default first."""
    # `datasets` keys its cache of a local folder on the configs and not on the files, so
    # without the version it would go on loading the standings that it saw first.
    configs: list[dict[str, object]] = [
        {"config_name": name, "data_files": pattern, "description": f"Version {version}"}
        for name, pattern in patterns.items()
    ]
    configs[0]["default"] = True
    header = {
        "pretty_name": f"GEC Leaderboard: {service.benchmark.title}",
        "language": ["en"],
        "license": "other",
        "license_name": "non-commercial-research",
        "license_link": _LICENCE_FILE,
        "tags": ["leaderboard", "grammatical-error-correction"],
        "configs": configs,
    }
    environment = Environment(
        loader=DictLoader(TEMPLATES),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["text"] = _as_text
    environment.globals["benchmark"] = service.home.benchmark
    body = environment.get_template("card.md.jinja").render(
        snapshot=snapshot,
        ranked=[row for row in snapshot.rows if row.rank][:_SHOWN_ROWS],
        combinations=[row for row in snapshot.rows if row.combination_rank][:_SHOWN_ROWS],
        columns=choose(board_columns(snapshot, service.benchmark.shown_metric), ()),
        tables=patterns,
        location=service.settings.dataset_repo or "path/to/dataset",
        site=service.settings.public_url,
    )
    licence = environment.get_template("licence.md.jinja").render()
    return {
        "README.md": f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n{body}\n",
        _LICENCE_FILE: f"# Licence\n\n{licence}\n",
    }


def _as_text(text: str | None) -> str:
    """Character references, unlike backslashes, mean the same in Markdown, HTML and maths."""
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", text or "")
