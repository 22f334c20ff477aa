"""The commands that test a judge."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from leaderboard.cli.context import load_home, offline_scorer
from leaderboard.cli.output import AsJson, print_json, print_table, remark
from leaderboard.config.settings import load_settings
from scoring.cache import MemoryCache, content_key
from scoring.corpora.m2 import parse_m2
from scoring.errors import InputError
from scoring.models.judges.admission import find_admission, record_admission, ship_admissions
from scoring.models.shelf import ModelShelf
from scoring.progress import show_progress
from scoring.text.decoding import decode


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


def errorbench(
    judge: Annotated[
        list[str] | None,
        typer.Option(help="A judge in GEC_JUDGES, by name; may be repeated. Unset, all of them."),
    ] = None,
    m2: Annotated[Path | None, typer.Option(help="An M2 file. Unset, CoNLL-2014.")] = None,
    essay_starts: Annotated[
        Path | None, typer.Option(help="A file with the number of each essay's first sentence.")
    ] = None,
    passages: Annotated[
        int | None, typer.Option(min=1, help="Take a seeded sample of so many passages.")
    ] = None,
    max_tokens: Annotated[int, typer.Option(min=1, help="The longest answer.")] = 768,
    ship: Annotated[
        bool, typer.Option(help="Also write the results, without the answers, into the package.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Audit a judge: does being told the number of errors inflate its Count-F1? Resumable."""
    from scoring.studies.errorbench.passages import make_passages
    from scoring.studies.errorbench.report import SHIPPED
    from scoring.studies.errorbench.run import run_errorbench

    settings = load_settings()
    known = {config.name: config for config in settings.judges}
    if not known:
        raise InputError("No judge is configured. Add one to GEC_JUDGES.")
    if unknown := [name for name in judge or () if name not in known]:
        raise InputError(f"GEC_JUDGES has no judge {unknown[0]!r}. Choose from {', '.join(known)}.")
    shelf = ModelShelf(settings, MemoryCache())
    with show_progress() as progress:
        text = _read(m2) if m2 else settings.corpora(progress).text("conll14-reference")
    chosen = make_passages(parse_m2(text), _line_numbers(essay_starts), passages)
    corpus = m2.name if m2 else "CoNLL-2014"
    reports = []
    for model in (shelf.judge(known[name]) for name in dict.fromkeys(judge or known)):
        name = f"{model.name}-{content_key(model.signature, text).hex()[:8]}"
        folder = settings.home / "errorbench" / name
        with show_progress() as progress:
            report = run_errorbench(
                model, chosen, folder, corpus=corpus, max_tokens=max_tokens, progress=progress
            )
        if ship:
            report.write(SHIPPED / name)
        reports.append(report)
        for table in [] if as_json else report.tables():
            print_table(table.columns, table.rows, title=table.title)
            typer.echo(f"{table.caption}\n")
        remark(f"The answers, the tables, the plot and the report are in {folder}")
    if as_json:
        print_json(reports)


def _read(path: Path) -> str:
    from leaderboard.intake import read_upload

    return decode(read_upload(path))


def _line_numbers(path: Path | None) -> list[int]:
    try:
        return [int(word) for word in _read(path).replace(",", " ").split()] if path else []
    except ValueError:
        raise InputError(f"{path} must hold only sentence numbers, counted from 1.") from None
