from dataclasses import asdict
from typing import Annotated

import typer

from leaderboard.cli.context import load_home, offline_scorer
from leaderboard.cli.output import AsJson, print_json, print_table
from scoring.errors import InputError
from scoring.models.judges.admission import find_admission, record_admission, ship_admissions
from scoring.progress import show_progress


def admit(
    ship: Annotated[
        bool, typer.Option(help="Measure afresh and rewrite the results that the package ships.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Test whether each configured judge may vote, and tell the board. Resumable."""
    from leaderboard.service.core import Service
    from leaderboard.store.line_cache import StoreCache
    from scoring.metrics.judged import JudgedMetric
    from scoring.studies.judge_admission import held_out_items, measure_admission

    home = load_home()
    scorer = offline_scorer(home.settings)
    board_cache = StoreCache(Service(home).store)
    results = {}
    with show_progress() as progress:
        for metric in (m for m in scorer.metrics if isinstance(m, JudgedMetric)):
            result = find_admission(metric.rating_signature, board_cache) or metric.admission
            if ship or result is None:
                items = held_out_items(home.settings.corpora(progress))
                result = measure_admission(metric, items, progress)
            for cache in (board_cache, scorer.models.cache):
                record_admission(metric.rating_signature, result, cache)
            results[metric] = result
    if not results:
        raise InputError("No judge is in use. See GEC_JUDGES and GEC_METRICS.")
    if ship:
        ship_admissions({metric.rating_signature: result for metric, result in results.items()})
    rows = [(metric.info.id, metric.judge.name, result) for metric, result in results.items()]
    if as_json:
        print_json([{"metric": m, "judge": j, "votes": x.passed, **asdict(x)} for m, j, x in rows])
    else:
        cells = [(metric, judge, "yes" if x.passed else "no", x) for metric, judge, x in rows]
        print_table(["Metric", "Judge", "Votes", "Why"], cells)
