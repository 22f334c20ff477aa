"""Keeps a backup of this format and schema, which every later version must restore whole.

    python -m tests.leaderboard.operations.freeze

Run it once for each new migration or format. A frozen backup is never made again or removed.
"""

import json
import tempfile
from pathlib import Path

from leaderboard.operations.backups import back_up
from leaderboard.operations.sealing import read_sealed
from leaderboard.service.access import OPERATOR, identify
from leaderboard.service.actions import decide, round_result
from leaderboard.service.final import finish
from leaderboard.service.history import entry_page
from leaderboard.service.rows import all_rows
from leaderboard.store.archive import FORMAT
from leaderboard.store.database import SCHEMA
from leaderboard.worker.process import work_once
from tests.leaderboard.boards import enter, honest_lines, open_board
from tests.leaderboard.rounds import PAST, new_round, set_key
from tests.leaderboard.store.freeze import fill

FIXTURES = Path(__file__).parent / "fixtures"
_FIELDS = {"name", "team", "status", "digest", "rank", "scores", "verdict", "decision"}
_FIELDS |= {"description", "lineage", "is_combination", "combination_rank", "ensemble"}


def main():
    file = FIXTURES / f"format-{FORMAT}-schema-{SCHEMA}.zip"
    with tempfile.TemporaryDirectory() as home:
        board = open_board(Path(home))
        filled = fill(board)
        back_up(board, file)
        entries = [
            {
                "id": row.id,
                "row": row.model_dump(include=_FIELDS),
                "log": [item.action for item in entry_page(board, OPERATOR, row.id).log],
            }
            for row in all_rows(board)
            if row.kind == "submission"
        ]
        expected = {
            "team_key": filled["key"],
            "team": identify(board, key=filled["key"]).team,
            "snapshots": list(filled["contents"]["snapshots"]),
            "entries": entries,
        }
    file.with_suffix(".json").write_text(json.dumps(expected, indent=1) + "\n")
    freeze_a_round(FIXTURES / f"round-{file.name}")


def freeze_a_round(file):
    """Between `round finish` and `round publish`, with one decision made in private."""
    with tempfile.TemporaryDirectory() as folder:
        served = new_round(Path(folder), headline="gleu")
        board = open_board(Path(folder, "home"), benchmark=str(served), metrics="")
        ids = [enter(board, honest_lines(i), name).row.id for i, name in enumerate(("In", "Out"))]
        set_key(served, "closes", PAST)
        board = open_board(Path(folder, "home"), benchmark=str(served), metrics="")
        finish(board, *read_sealed(served.with_name("sealed"), board.benchmark), "")
        work_once(board)
        for action in ("flag", "reject"):
            decide(board, OPERATOR, ids[1], action, "It broke the rules.")
        back_up(board, file)
        rows = round_result(board, OPERATOR).standings.rows
        expected = {
            "sealed_sha256": board.benchmark.round.sealed_sha256,
            "rows": [
                row.model_dump(include={"id", "rank", "practice_rank", "scores"}) for row in rows
            ],
        }
    file.with_suffix(".json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
