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


def load_results() -> list[StudyResult]:
    paths = sorted(FOLDER.glob("*.json"))
    return [StudyResult.model_validate_json(path.read_bytes()) for path in paths]
