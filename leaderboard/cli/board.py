from leaderboard.cli.context import load_service
from leaderboard.cli.output import AsJson, format_score, print_json, print_table, remark


def board(as_json: AsJson = False) -> None:
    """List every entry with its state, rank and scores."""
    from leaderboard.service import all_rows, current_standings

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
        return
    metrics = snapshot.metrics if snapshot else []
    print_table(
        ["Rank", "Name", "Team", "State", *(metric.label for metric in metrics), "Id"],
        (
            [
                row.rank or (row.would_rank and f"({row.would_rank})"),
                row.name,
                row.team,
                row.status if row.kind == "submission" else row.kind,
                *(format_score(metric, (row.scores or {}).get(metric.id)) for metric in metrics),
                row.id,
            ]
            for row in rows
        ),
        title=f"{service.benchmark.title}, snapshot {snapshot.id}" if snapshot else None,
    )
    remark("A rank in brackets is the place that an unranked entry would have taken.")
    for row in rows:
        if row.reason and row.status in ("queued", "scoring", "failed"):
            remark(f"{row.name} is {row.status}. {row.reason}")
