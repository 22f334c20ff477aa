"""Keeps a backup of this format and schema, which every later version must restore whole.

    python -m tests.leaderboard.operations.freeze

Run it once for each new migration or format. A frozen backup is never made again or removed.
"""

import json
import tempfile
from pathlib import Path

from leaderboard.operations.backups import back_up
from leaderboard.service.access import OPERATOR, identify
from leaderboard.service.history import entry_page
from leaderboard.service.rows import all_rows
from leaderboard.store.archive import FORMAT
from leaderboard.store.database import SCHEMA
from tests.leaderboard.boards import open_board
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


if __name__ == "__main__":
    main()
