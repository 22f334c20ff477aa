"""BibTeX for the board and for a snapshot of it, ahead of that for the methods and the data."""

from datetime import UTC, datetime
from pathlib import Path

from leaderboard.standings.records import Snapshot
from scoring.latex import latex_text

_REFERENCES = Path(__file__).parents[1] / "static" / "references.bib"


def bibtex(benchmark_title: str, origin: str, snapshot: Snapshot | None = None) -> str:
    title = f"GEC Leaderboard on {latex_text(benchmark_title)}"
    entries = [_entry("gec-leaderboard", title, origin, "Accessed", datetime.now(UTC))]
    if snapshot:
        key, link = f"gec-leaderboard-{snapshot.id}", f"{origin}/snapshots/{snapshot.id}"
        title += f"{snapshot.part}, snapshot {snapshot.id}"
        entries.insert(0, _entry(key, title, link, "Standings of", snapshot.created_at))
    return "\n".join([*entries, _REFERENCES.read_text("utf-8")])


def _entry(key: str, title: str, link: str, dated: str, day: datetime) -> str:
    fields = {
        "title": f"{{{title}}}",  # The inner braces keep the capitals.
        "author": "{The GEC Leaderboard contributors}",
        "year": day.year,
        "url": link,
        "note": f"{dated} {day:%Y-%m-%d}",
    }
    return f"@misc{{{key},\n" + "".join(f"  {k} = {{{v}}},\n" for k, v in fields.items()) + "}\n"
