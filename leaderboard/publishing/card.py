"""The dataset's card: the configs that `datasets` reads, and a page for people."""

from collections.abc import Callable, Mapping
from importlib.resources import files

import yaml
from jinja2 import Environment, StrictUndefined

from leaderboard.service import Service, Snapshot

TEMPLATE = files(__package__).joinpath("card.md.jinja").read_text("utf-8")

_SHOWN_ROWS = 30


def render_card(
    service: Service,
    snapshot: Snapshot,
    patterns: Mapping[str, str],
    version: str,
    redact: Callable[[str], str],
) -> str:
    """`patterns` gives each table's files; the first table is the default."""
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
        "license_link": "README.md",
        "tags": ["leaderboard", "grammatical-error-correction"],
        "configs": configs,
    }
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["text"] = lambda text: as_text(redact(text or ""))
    body = environment.from_string(TEMPLATE).render(
        benchmark=service.benchmark,
        snapshot=snapshot,
        rows=[row for row in snapshot.rows if row.rank][:_SHOWN_ROWS],
        shown=[metric for metric in snapshot.metrics if metric.ranked],
        tables=patterns,
        location=service.settings.dataset_repo or "path/to/dataset",
        site=service.settings.public_url,
    )
    return f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n{body}\n"


def as_text(text: str) -> str:
    """Character references, unlike backslashes, mean the same in Markdown, HTML and maths."""
    return "".join(c if c.isalnum() or c in " ,-" else f"&#{ord(c)};" for c in text)
