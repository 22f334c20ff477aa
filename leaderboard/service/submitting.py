"""From an upload to a queued entry."""

import secrets
from contextlib import nullcontext
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.intake import Intake, read_hypotheses
from leaderboard.screening import line_hashes
from leaderboard.service import lifecycle, quotas
from leaderboard.service.access import (
    STRANGER,
    Identity,
    find_team,
    hash_secret,
    new_team_key,
    on_space,
    require_unblocked,
)
from leaderboard.service.checks import Charge
from leaderboard.service.core import Service
from leaderboard.service.details import clean_details, clean_name, fold_name
from leaderboard.service.errors import NotAllowedError, NotSignedInError
from leaderboard.service.names import require_free_entry_name, require_free_team_name
from leaderboard.service.records import Receipt
from leaderboard.service.rows import live_rows
from leaderboard.standings.records import Details
from leaderboard.store import contents, queue
from leaderboard.store.log import record
from leaderboard.store.tables import Entry, State, Team, now

SENDABLE_AGAIN: tuple[State, ...] = ("withdrawn", "failed")
_A_MOMENT = timedelta(minutes=2)


def check_upload(
    service: Service,
    content: bytes,
    filename: str = "",
    *,
    column: str | None = None,
    who: Identity = STRANGER,
) -> Intake:
    """What intake makes of a file. Stores nothing."""
    return _read(service, who, content, filename, column)[0]


def submit(
    service: Service,
    who: Identity,
    content: bytes,
    details: Details,
    *,
    team: str | None = None,
    filename: str = "",
    column: str | None = None,
) -> Receipt:
    """Queue an entry for `team`, founding the team if it is new.

    `team` defaults to the caller's own. Only the operator's entries may have none.
    """
    details = clean_details(details)
    team_name = _team_name(who, team)
    intake, charge = _read(service, who, content, filename, column)
    hashes = line_hashes(intake.lines)
    with service.store.change() as session:
        require_unblocked(session, who)
        owner = find_team(session, team_name) if team_name else None
        earlier = [] if team_name and not owner else same_file(session, owner, intake.digest)
        # Before the key is asked for, so that a request whose answer was lost can be repeated.
        if first := next((e for e in earlier if e.status not in SENDABLE_AGAIN), None):
            just_sent = first.name == details.name and now() - first.submitted_at < _A_MOMENT
            receipt = _receipt(service, session, who, first, intake)
            return receipt.model_copy(update={"is_new": False, "just_sent": just_sent})
        service.store.require_space()
        quotas.forget_old_addresses(session)
        key = None
        if owner:
            _require_member(who, owner)
            quotas.require_submission_quota(session, service.settings, owner)
        elif team_name:
            key = new_team_key()
            owner = _found_team(service, session, who, team_name, key)
        quotas.require_room_in_queue(session, service.settings)
        require_free_entry_name(session, details.name)
        entry = _new_entry(details, owner, intake)
        if earlier:
            _carry_decisions_over(session, who, earlier[-1], entry)
        session.add(entry)
        session.flush()
        contents.save_lines(session, entry.id, intake.lines, hashes)
        queue.enqueue(session, entry)
        actor = f"team {owner.name}" if owner and not who.is_operator else who.label
        record(session, entry, actor, "submit")
        receipt = _receipt(service, session, who, entry, intake, key)
    if charge:
        service.checks.refund(charge)  # The daily quota has counted it.
    return receipt


def _read(
    service: Service, who: Identity, content: bytes, filename: str, column: str | None
) -> tuple[Intake, Charge | None]:
    source, sender = service.benchmark.source, who.hub_id or quotas.hash_address(who.address)
    with nullcontext() if who.is_maintainer else service.checks.turn(sender) as charge:
        return read_hypotheses(content, source, filename=filename, column=column), charge


def _carry_decisions_over(session: Session, who: Identity, earlier: Entry, entry: Entry) -> None:
    """Sending a file again undoes nothing that a maintainer did about it."""
    if lifecycle.is_taken_down(session, earlier) and not who.is_maintainer:
        raise NotAllowedError(
            f"A maintainer has withdrawn this file (entry {earlier.id}), so it can't be sent again."
        )
    entry.decision = "flag" if earlier.decision == "flag" else None
    entry.lineage_decision = earlier.lineage_decision


def _team_name(who: Identity, team: str | None) -> str | None:
    name = (team or "").strip() or who.team or who.hub_user
    if name is None and who.is_operator:
        return None
    name = clean_name(name or "", "team name")
    if who.team and fold_name(name) != fold_name(who.team):
        raise NotAllowedError(f"You are signed in for the team {who.team!r}, not {name!r}.")
    return name


def same_file(session: Session, team: Team | None, digest: str) -> list[Entry]:
    query = select(Entry).where(
        Entry.kind == "submission", Entry.team == team, Entry.digest == digest
    )
    return list(session.scalars(query.order_by(Entry.submitted_at)))


def _require_member(who: Identity, team: Team) -> None:
    if not who.acts_for(team.id):
        raise NotAllowedError(
            f"The team {team.name!r} exists already. If it is yours, give its team key; "
            "a maintainer can replace a key that was lost or never arrived. If it is not, choose "
            "another team name."
        )


def _found_team(service: Service, session: Session, who: Identity, name: str, key: str) -> Team:
    if who.hub_user:
        if session.scalar(select(Team).where(Team.hub_id == who.hub_id)):
            raise NotAllowedError(f"{who.hub_user} has a team already. Submit for that one.")
    elif not who.is_maintainer:
        if on_space():
            raise NotSignedInError("Sign in with Hugging Face to found a team.")
        quotas.require_new_team_quota(session, service.settings, who.address)
    require_free_team_name(session, name)
    team = Team(
        id=secrets.token_hex(6),
        name=name,
        folded_name=fold_name(name),
        key_hash=hash_secret(key),
        hub_id=who.hub_id,
        address_hash=None
        if who.is_maintainer or who.hub_user
        else quotas.hash_address(who.address),
        founded_at=now(),
    )
    session.add(team)
    return team


def _new_entry(details: Details, team: Team | None, intake: Intake) -> Entry:
    return Entry(
        **details.model_dump(),
        id=secrets.token_hex(6),
        kind="submission",
        team=team,
        submitted_at=now(),
        digest=intake.digest,
        notes=list(intake.notes),
        status=lifecycle.TRANSITIONS["submit"].after[0],
        status_since=now(),
    )


def _receipt(
    service: Service,
    session: Session,
    who: Identity,
    entry: Entry,
    intake: Intake,
    key: str | None = None,
) -> Receipt:
    has_quota = entry.team_id and (key or who.acts_for(entry.team_id))
    quota = quotas.submission_quota(session, service.settings, entry.team_id) if has_quota else None
    [row] = live_rows(service, session, [entry])
    return Receipt(
        row=row,
        is_new=True,
        notes=list(intake.notes),
        column=intake.column,
        team_key=key,
        quota=quota,
    )
