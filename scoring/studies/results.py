"""The tables that the study commands write, and that the site shows."""

from pathlib import Path

from pydantic import BaseModel

from scoring.atomic import write_atomically

FOLDER = Path(__file__).parent / "tables"


class StudyResult(BaseModel):
    title: str
    caption: str
    columns: list[str]
    rows: list[list[str]]

    def write(self, path: Path) -> None:
        write_atomically(path, f"{self.model_dump_json(indent=1)}\n".encode())

    def markdown(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def load_results(newer: Path | None = None) -> list[StudyResult]:
    """The shipped tables, each replaced by a file of the same name in `newer`."""
    paths = {
        path.name: path for folder in (FOLDER, newer) if folder for path in folder.glob("*.json")
    }
    return [StudyResult.model_validate_json(paths[name].read_bytes()) for name in sorted(paths)]
