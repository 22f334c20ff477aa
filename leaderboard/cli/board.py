from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from leaderboard.cli.context import load_service
from leaderboard.cli.output import AsJson, print_json, print_table, remark
from scoring.errors import InputError

if TYPE_CHECKING:
    from leaderboard.standings.records import Row, Snapshot
    from scoring.corpora.benchmark import Benchmark


def board(
    columns: Annotated[
        str, typer.Option(help="Ids with commas between, or `all`. By default, those of the page.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """List every entry with its state, rank and scores."""
    from leaderboard.service.rows import all_rows, current_standings

    service = load_service()
    if current_standings(service) is None:
        from leaderboard.worker.edition import make_scorer, open_from_cache

        remark("This store is new. Ranking the baselines from the shipped scores.")
        open_from_cache(service, make_scorer(service))
    snapshot, rows = current_standings(service), all_rows(service)
    if snapshot is None:
        remark("There are no standings yet. Run: gec-leaderboard work --once")
    if as_json:
        print_json(rows)
    else:
        print_rows(service.benchmark, snapshot, rows, columns)
    if snapshot and snapshot.phase == "closed":
        remark("For the final standings, which are not yet public: gec-leaderboard round show")


def print_rows(
    benchmark: "Benchmark", snapshot: "Snapshot | None", rows: "Sequence[Row]", columns: str = ""
) -> None:
    from leaderboard.standings.columns import board_columns, choose

    available = board_columns(snapshot, benchmark.shown_metric) if snapshot else []
    ids, wanted = [*(x.id for x in available), "all"], columns.replace(",", " ").split()
    if unknown := [name for name in wanted if name not in ids]:
        raise InputError(f"The board has no column {unknown[0]!r}. Choose from {', '.join(ids)}.")
    shown = choose(available, wanted)
    print_table(
        ["Rank", "Name", "Team", "State", *(column.label for column in shown), "Id"],
        (
            [
                _rank_of(row),
                row.name + (" *" if row.is_retokenised else ""),
                row.team,
                row.status + ", late" * bool(row.is_late) if row.kind == "submission" else row.kind,
                *(column.cell(row).text for column in shown),
                row.id,
            ]
            for row in rows
        ),
        title=f"{benchmark.title}{snapshot.part}, snapshot {snapshot.id}" if snapshot else None,
    )
    remark("A rank in brackets is the place that an unranked entry would have taken.")
    if any(row.combination_rank for row in rows):
        remark("C1, C2 and so on rank the combinations, which are built from others' outputs.")
    if any(row.is_retokenised for row in rows):
        remark("* Scored on lines that were re-tokenised to match the source.")
    for part, reason in snapshot.unavailable.items() if snapshot else ():
        remark(reason if part == "screening" else f"{part} is left out: {reason}")
    for row in rows:
        if row.reason and row.status in ("queued", "scoring", "failed"):
            remark(f"{row.name} is {row.status}. {row.reason}")


def _rank_of(row: "Row") -> str | int | None:
    would_rank = row.would_rank and f"({row.would_rank})"
    return (
        f"C{row.combination_rank} {would_rank}" if row.combination_rank else row.rank or would_rank
    )
