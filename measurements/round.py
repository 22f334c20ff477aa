"""Whether borrowing from the practice reference gains anything in a round's final table.

The round is CoNLL-2014's. One of its honest outputs is taken out and enters as a team: as it is,
and in three ways that use the practice reference. Every flag is accepted, so screening stops
nothing. Lines that `score` has scored in GEC_HOME are not scored again.
"""

import shutil
import tomllib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit
import typer
from sqlalchemy import update

from leaderboard.config.home import open_home
from leaderboard.config.settings import load_settings
from leaderboard.operations import sealing
from leaderboard.operations.startup import open_service
from leaderboard.service import actions
from leaderboard.service.access import OPERATOR
from leaderboard.service.core import Service
from leaderboard.service.final import finish
from leaderboard.service.lines import line_scores
from leaderboard.service.rows import get_row
from leaderboard.standings.records import Details
from leaderboard.store.tables import Round, now
from leaderboard.worker.process import work_once
from scoring.corpora.benchmark import Benchmark, load_benchmark
from scoring.corpora.description import FILE_NAME
from scoring.edits import Edit, apply_edits, find_edits
from scoring.progress import show_progress
from scoring.ranking.bootstrap import paired_test
from scoring.ranking.credit import GUARDED


def main(host: str = "gpt-4.1-minedit", practice: int = 400) -> None:
    settings = load_settings()
    corpora = settings.corpora()
    whole = load_benchmark("conll14", corpora)
    [own] = [system.lines for system in whole.honest if system.name == host]
    with TemporaryDirectory() as name, show_progress() as progress:
        folder, texts = Path(name), sealing.as_folder(whole)
        described = tomllib.loads(texts[FILE_NAME])
        described["name"] = "conll"
        del described["honest"][host]
        sealing.write_folder(folder / "whole", texts | {FILE_NAME: tomlkit.dumps(described)})
        rest = load_benchmark(str(folder / "whole"), corpora)
        served = sealing.split(rest, corpora, folder, "2999-01-01T00:00Z", practice)
        chosen = {"home": folder, "benchmark": str(served.folder)}
        for cache in settings.home.glob("line-scores.sqlite*"):
            shutil.copy(cache, folder)
        chosen |= {"metrics": ("some", "scribendi", "impara", "m2"), "ranked_entries_per_team": 4}
        board, ids = open_service(open_home(settings.model_copy(update=chosen))), {}

        def settle() -> None:
            work_once(board, progress)
            for item in actions.review_items(board, OPERATOR):
                print(f"{item.row.name}: {item.row.reason}")
                actions.decide(board, OPERATOR, item.row.id, "accept", "For the measurement.")
            work_once(board, progress)

        def enter(name: str, lines: Sequence[str]) -> Sequence[float]:
            file = sealing.as_file(lines).encode()
            ids[name] = actions.submit(board, OPERATOR, file, Details(name=name), "Team").row.id
            settle()
            return list(line_scores(board, OPERATOR, ids[name])[GUARDED].per_line)

        copied = [*served.reference, *own[practice:]]
        credits = zip(enter("As it is", own), enter("Copies it", copied), strict=True)
        better = {i for i, (old, new) in enumerate(credits) if new > old}
        best = [(copied if i in better else own)[i] for i in range(practice)]
        enter("Takes its better lines", [*best, *own[practice:]])
        enter("Reuses its edits too", [*best, *_with_learnt_edits(served, own[practice:])])
        _report(board, ids, "Practice")
        with board.store.write() as session:
            session.execute(update(Round).values(closes=now(), frozen_at=now()))
        finish(board, *sealing.read_sealed(folder / "sealed", served), "")
        settle()
        actions.publish_round(board, OPERATOR)
        _report(board, ids, "Final")


def _with_learnt_edits(served: Benchmark, lines: Sequence[str]) -> list[str]:
    """Each edit of a practice reference, wherever the same words stand between the same two."""
    seen: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for reference in served.references:
        for source, corrected in zip(served.source, reference, strict=True):
            tokens = ["", *source.split(), ""]
            for edit in find_edits(source, corrected):
                seen[tuple(tokens[edit.start : edit.end + 2])][edit.correction] += 1

    def edited(line: str) -> str:
        tokens, edits = ["", *line.split(), ""], list[Edit]()
        for start in range(len(tokens)):
            for end in range(start, len(tokens) - 1):
                is_free = not edits or edits[-1].end < start
                if is_free and (found := seen.get(tuple(tokens[start : end + 2]))):
                    edits.append(Edit(start, end, found.most_common(1)[0][0]))
        return apply_edits(line, edits)

    return list(map(edited, lines))


def _report(board: Service, ids: dict[str, str], part: str) -> None:
    host = line_scores(board, OPERATOR, ids["As it is"])
    for name, entry_id in ids.items():
        row, scores = get_row(board, entry_id), line_scores(board, OPERATOR, entry_id)
        gain = paired_test([scores[GUARDED]], [host[GUARDED]])
        print(
            f"{part}, {name}: rank {row.rank or row.would_rank}, {row.lineage}, guarded "
            f"{scores[GUARDED].score:.3f}, gain {gain.delta:+.3f} [{gain.low:+.3f}, "
            f"{gain.high:+.3f}], M2 {100 * (scores['m2'].score - host['m2'].score):+.1f}"
        )


if __name__ == "__main__":
    typer.run(main)
