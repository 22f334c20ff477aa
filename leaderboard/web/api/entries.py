"""Routes that make, read and change one entry."""

from typing import Annotated

from fastapi import APIRouter, Body, Form, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from leaderboard import service as board
from leaderboard.service import Action, Details, EntryPage, Excerpt, Quota, Row
from leaderboard.web.api import API_PREFIX
from leaderboard.web.api.dependencies import Caller, TheService
from leaderboard.web.views.exports import line_scores_csv

router = APIRouter(tags=["Entries"])

_Reason = Annotated[str, Body(embed=True)]


class Upload(Details):
    file: UploadFile
    team: str | None = Field(None, description="Needed unless a team key is sent.")


class SubmittedRow(Row):
    is_new: bool
    """False if the team had sent the same file before; this is then that first entry."""
    notes: list[str]
    """What intake changed or noticed."""
    team_key: str | None
    """Given once, with a team's first submission."""
    quota: Quota | None


class Checked(BaseModel):
    lines: int
    digest: str
    notes: list[str]


class Changes(BaseModel):
    """Fields that are left out stay as they are."""

    model_config = ConfigDict(extra="forbid")

    name: str = ""
    description: str = ""
    paper_url: str = ""
    code_url: str = ""
    used_benchmark: bool | None = None
    tuned_on_metrics: bool | None = None


class Ruling(BaseModel):
    model_config = ConfigDict(extra="forbid")

    action: Action
    reason: str
    version: int | None = Field(
        None, description="From the entry's history. If it has changed since, the answer is 409."
    )


@router.post("/checks")
def check(service: TheService, file: UploadFile) -> Checked:
    """What intake makes of a file. Stores nothing and costs no quota."""
    intake = board.check_upload(service, file.file.read(), file.filename or "")
    return Checked(lines=len(intake.lines), digest=intake.digest, notes=list(intake.notes))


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
    receipt = board.submit(service, who, content, details, team=upload.team, filename=filename)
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
    service: TheService, who: Caller, entry_id: str, offset: int = 0, limit: int = 20
) -> Excerpt:
    """The entry's text, evidence first. All but its team and maintainers get a fixed excerpt."""
    return board.entry_lines(service, who, entry_id, offset=offset, limit=limit)


@router.get(
    "/submissions/{entry_id}/scores.csv",
    response_class=Response,
    responses={200: {"content": {"text/csv": {}}}},
)
def line_scores(service: TheService, who: Caller, entry_id: str) -> Response:
    """Per-line scores, with no text. Public unless the entry was withdrawn."""
    table = line_scores_csv(board.line_scores(service, who, entry_id))
    headers = {"Content-Disposition": f'attachment; filename="{entry_id}-scores.csv"'}
    return Response(table, media_type="text/csv", headers=headers)


@router.patch("/submissions/{entry_id}")
def edit(service: TheService, who: Caller, entry_id: str, changes: Changes) -> Row:
    """Rename an entry or change its details. For its team or a maintainer."""
    given = changes.model_dump(exclude_unset=True)
    details = Details(**{"name": board.get_row(service, entry_id).name, **given})
    return board.edit_entry(service, who, entry_id, details)


@router.post("/submissions/{entry_id}/withdrawal")
def withdraw(service: TheService, who: Caller, entry_id: str, reason: _Reason = "") -> Row:
    """Take an entry off the board or out of the queue. For its team or a maintainer."""
    return board.withdraw(service, who, entry_id, reason)


@router.post("/submissions/{entry_id}/replies")
def reply(
    service: TheService, who: Caller, entry_id: str, text: Annotated[str, Body(embed=True)]
) -> Row:
    """Answer a flag or a rejection. For the entry's team."""
    return board.reply(service, who, entry_id, text)


@router.post("/submissions/{entry_id}/decisions")
def decide(service: TheService, who: Caller, entry_id: str, ruling: Ruling) -> Row:
    """Accept, reject, flag, or reverse the last decision. For maintainers."""
    return board.decide(
        service, who, entry_id, ruling.action, ruling.reason, version=ruling.version
    )


@router.post("/submissions/{entry_id}/rescore")
def rescore(service: TheService, who: Caller, entry_id: str, reason: _Reason = "") -> Row:
    """Score and screen an entry again. For maintainers."""
    return board.rescore(service, who, entry_id, reason)
