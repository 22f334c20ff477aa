"""A round's final entries as a folder for the overview paper, which `compare` reads."""

import re
from pathlib import Path

from leaderboard.operations.offline import OWN_TEST_SET
from leaderboard.operations.sealing import as_file, as_folder, write_folder
from leaderboard.service.access import OPERATOR
from leaderboard.service.core import Service
from leaderboard.service.final import seen_by
from leaderboard.service.rounds import final_results, require_round
from leaderboard.service.rows import current_standings
from leaderboard.standings.columns import board_columns
from leaderboard.standings.finals import ROUND_FIELDS
from leaderboard.store.contents import load_lines
from scoring.errors import InputError
from scoring.spreadsheet import records_as_csv

_FIELDS = ("rank", "combination_rank", *ROUND_FIELDS, "name", "team", "id", "status", "description")


def export(service: Service, out: Path) -> int:
    """Returns how many entries it wrote: the ranked ones, and any that are under review."""
    with service.store.read() as session:
        round_ = require_round(service, session)
        is_scored = round_.is_under_review and all(final_results(service, session).values())
        if not (is_scored or round_.final_snapshot):
            raise InputError("The final lines are not all scored. See: gec-leaderboard round show")
    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty. Name a new folder.")
    final = seen_by(service, OPERATOR)
    snapshot = current_standings(final)
    assert snapshot
    columns = board_columns(snapshot, final.benchmark.shown_metric)
    texts, records = dict[str, str](), []
    with final.store.read() as session:
        for row in snapshot.rows:
            if row.kind == "attack" or row.is_late:
                continue
            words = re.findall(r"[\w+-]+", f"{row.team or ''} {row.name}")
            name = " ".join(words).strip("_")[:50] or row.id
            if f"{name}.txt".lower() in map(str.lower, [*texts, f"{OWN_TEST_SET}.txt"]):
                name += f" {row.id}"
            texts[f"{name}.txt"] = as_file(load_lines(session, row.id))
            records.append(
                {"file": f"{final.benchmark.name}/{name}.txt"}
                | {field: getattr(row, field) for field in _FIELDS}
                | {column.id: column.cell(row).value for column in columns if column.kind != "text"}
            )
    write_folder(folder := out / final.benchmark.name, texts)
    write_folder(folder / OWN_TEST_SET, as_folder(final.benchmark))
    (out / "scores.csv").write_bytes(records_as_csv(records).encode())
    return len(records)
