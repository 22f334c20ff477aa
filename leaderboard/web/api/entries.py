"""Routes that make, read and change one entry."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Form, Query, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from leaderboard import service as board
from leaderboard.service import Action, Details, EntryPage, Excerpt, Quota, Row
from leaderboard.store.tables import Lineage
from leaderboard.web.api import API_PREFIX
from leaderboard.web.api.dependencies import Caller, TheService
from leaderboard.web.views.exports import line_scores_csv
from leaderboard.web.views.line_table import lines_csv

router = APIRouter(tags=["Entries"])

_Reason = Annotated[str, Body(embed=True)]
_COLUMN = "The column or key of a table that holds the hypotheses."
_Version = Annotated[
    int | None,
    Field(description="From the entry's history. If it is out of date, the answer is 409."),
]
_Finding = Annotated[
    str | None, Query(description="Only the lines of this rule's finding, or `uncredited`.")
]
_CSV: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"text/csv": {}}}},
}


class Upload(Details):
    file: UploadFile
    team: str | None = Field(None, description="Needed unless a team key is sent.")
    column: str | None = Field(None, description=_COLUMN)


class SubmittedRow(Row):
    is_new: bool
    """False if the team had sent the same file before; this is then that first entry."""
    just_sent: bool
    """Whether that first entry was made a moment ago, as by a double click."""
    notes: list[str]
    """What intake changed or noticed."""
    column: str | None
    team_key: str | None
    """Given once, with a team's first submission."""
    quota: Quota | None


class Checked(BaseModel):
    lines: int
    digest: str
    notes: tuple[str, ...]
    column: str | None
    other_columns: tuple[str, ...]
    first_lines: tuple[str, ...]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: _Version = None


class Changes(_Request):
    """Fields that are left out stay as they are."""

    name: str = ""
    description: str = ""
    paper_url: str = ""
    code_url: str = ""
    used_benchmark: bool | None = None
    tuned_on_metrics: bool | None = None
    is_combination: bool | None = None
    reason: str = ""


class Ruling(_Request):
    action: Action
    reason: str


class LineageRuling(_Request):
    lineage: Lineage | None
    reason: str


class TextRemoval(_Request):
    fields: list[str] = Field(default=list(board.REMOVABLE))
    reason: str


@router.post("/checks")
def check(
    service: TheService,
    who: Caller,
    file: UploadFile,
    column: Annotated[str | None, Form(description=_COLUMN)] = None,
) -> Checked:
    """What intake makes of a file. Stores nothing and costs no daily quota."""
    content, filename = file.file.read(), file.filename or ""
    intake = board.check_upload(service, content, filename, column=column, who=who)
    return Checked(**vars(intake) | {"lines": len(intake.lines)})


@router.post("/submissions", status_code=201)
def submit(
    service: TheService,
    who: Caller,
    upload: Annotated[Upload, Form(media_type="multipart/form-data")],
    response: Response,
) -> SubmittedRow:
    """Queue an entry. A new team needs no key, and gets one in the answer."""
    details = Details(**upload.model_dump(include=set(Details.model_fields)))
    content, filename = upload.file.file.read(), upload.file.filename or ""
    receipt = board.submit(
        service, who, content, details, team=upload.team, filename=filename, column=upload.column
    )
    response.headers["Location"] = f"{API_PREFIX}/submissions/{receipt.row.id}"
    return SubmittedRow.model_validate(receipt.flat())


@router.get("/submissions/{entry_id}")
def row(service: TheService, entry_id: str) -> Row:
    """One row, in any state. Needs no key."""
    return board.get_row(service, entry_id)


@router.get("/submissions/{entry_id}/history")
def history(service: TheService, who: Caller, entry_id: str) -> EntryPage:
    """The row with its log. Its team and maintainers also get replies and intake's notes."""
    return board.entry_page(service, who, entry_id)


@router.get("/submissions/{entry_id}/lines")
def lines(
    service: TheService,
    who: Caller,
    entry_id: str,
    offset: int = 0,
    limit: int = 20,
    finding: _Finding = None,
) -> Excerpt:
    """The entry's lines, evidence first, with as much of their text as the caller may see."""
    return board.entry_lines(service, who, entry_id, offset=offset, limit=limit, finding=finding)


@router.get("/submissions/{entry_id}/lines.csv", **_CSV)
def all_lines(
    service: TheService, who: Caller, entry_id: str, finding: _Finding = None
) -> Response:
    """The same lines, all in one file."""
    excerpt = board.entry_lines(service, who, entry_id, limit=None, finding=finding)
    return _download(lines_csv(excerpt), f"{entry_id}-lines.csv")


@router.get("/submissions/{entry_id}/scores.csv", **_CSV)
def line_scores(service: TheService, who: Caller, entry_id: str) -> Response:
    """Per-line scores, with no text. Public unless the entry was withdrawn."""
    table = line_scores_csv(board.line_scores(service, who, entry_id))
    return _download(table, f"{entry_id}-scores.csv")


@router.patch("/submissions/{entry_id}")
def edit(service: TheService, who: Caller, entry_id: str, changes: Changes) -> Row:
    """Rename an entry or change its details. For its team or a maintainer."""
    given = changes.model_dump(exclude_unset=True, include=set(Details.model_fields))
    return board.edit_entry(
        service,
        who,
        entry_id,
        board.some_details(**given),
        version=changes.version,
        reason=changes.reason,
    )


@router.post("/submissions/{entry_id}/withdrawal")
def withdraw(
    service: TheService,
    who: Caller,
    entry_id: str,
    reason: _Reason = "",
    version: Annotated[_Version, Body(embed=True)] = None,
) -> Row:
    """Take an entry off the board or out of the queue. For its team or a maintainer."""
    return board.withdraw(service, who, entry_id, reason, version=version)


@router.post("/submissions/{entry_id}/replies")
def reply(
    service: TheService, who: Caller, entry_id: str, text: Annotated[str, Body(embed=True)]
) -> Row:
    """Answer a flag, a rejection or a finding on lineage. For the entry's team."""
    return board.reply(service, who, entry_id, text)


@router.post("/submissions/{entry_id}/decisions")
def decide(service: TheService, who: Caller, entry_id: str, ruling: Ruling) -> Row:
    """Accept, reject or flag; reverse or uphold the last decision. For maintainers."""
    return board.decide(
        service, who, entry_id, ruling.action, ruling.reason, version=ruling.version
    )


@router.post("/submissions/{entry_id}/rescore")
def rescore(service: TheService, who: Caller, entry_id: str, reason: _Reason = "") -> Row:
    """Score and screen an entry again. For maintainers."""
    return board.rescore(service, who, entry_id, reason)


@router.put("/submissions/{entry_id}/lineage")
def set_lineage(service: TheService, who: Caller, entry_id: str, ruling: LineageRuling) -> Row:
    """Overrule the team's word and the scorer's finding on lineage. For maintainers."""
    return board.set_lineage(
        service, who, entry_id, ruling.lineage, ruling.reason, version=ruling.version
    )


@router.post("/submissions/{entry_id}/removals")
def remove_text(service: TheService, who: Caller, entry_id: str, removal: TextRemoval) -> Row:
    """Remove an entry's text, from old snapshots and the dataset too. For maintainers."""
    return board.remove_text(
        service, who, entry_id, removal.fields, removal.reason, version=removal.version
    )


def _download(table: str, filename: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return Response(table, media_type="text/csv", headers=headers)
