"""From an upload to a queued entry."""

import secrets
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta
from typing import Annotated

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.intake import Intake, read_hypotheses
from leaderboard.screening.evidence import line_hashes
from leaderboard.service import editing, lifecycle, quotas, repeats, rounds
from leaderboard.service.access import STRANGER, Identity, hash_secret, on_space, require_unblocked
from leaderboard.service.calls import Call
from leaderboard.service.core import Service
from leaderboard.service.details import TEXT_FIELDS, clean_fields, clean_name, fold_name
from leaderboard.service.errors import NotAllowedError, NotSignedInError
from leaderboard.service.names import find_team, require_free_entry_name, require_free_team_name
from leaderboard.service.records import Column, Receipt
from leaderboard.standings.records import Details
from leaderboard.store import contents, queue
from leaderboard.store.log import record, record_removal
from leaderboard.store.sealed import round_of
from leaderboard.store.tables import Entry, SetAside, State, Team, now
from scoring.text.retokenising import Tokenised, retokenise

SENDABLE_AGAIN: tuple[State, ...] = ("withdrawn", "failed")
_A_MOMENT = timedelta(minutes=2)
_LOST_KEY = "a maintainer can replace a key that was lost or never arrived"


def check_upload(
    service: Service,
    content: bytes,
    filename: str = "",
    *,
    column: str | None = None,
    who: Identity = STRANGER,
) -> Intake:
    """What intake makes of a file. Stores nothing."""
    with ExitStack() as bill:
        return _read(service, who, content, filename, column, bill)


def submit(
    call: Call,
    file: bytes,
    details: Details,
    team: Annotated[str | None, Field(description="Needed unless a team key is sent.")] = None,
    filename: str = "",
    column: Column = None,
) -> Receipt:
    """Queue an entry. A new team needs no key, and gets one in the answer.

    The same file again gives its first entry. Under the same name, it corrects that one's details.
    """
    details = Details(**clean_fields(details.model_dump(exclude_unset=True)))
    team_name = _team_name(call.who, team)
    with ExitStack() as bill:
        intake = _read(call.service, call.who, file, filename, column, bill)
        parts = _parts(call.service, intake, file, column)
        session, notes = call.session, list(intake.notes)
        owner = find_team(session, team_name) if team_name else None
        # A sender with no secret has to know more, to be told from a neighbour.
        names = [] if call.who.has_secret else [details.name, filename]
        request = f"found {[fold_name(team_name or ''), intake.digest, *names]}"
        key = repeats.recall_key(session, call.who, request)
        if key and owner:
            call.who = replace(call.who, team_id=owner.id, team=owner.name)
            require_unblocked(session, call.who)
        earlier = [] if team_name and not owner else same_file(session, owner, intake.digest)
        if first := next((x for x in earlier if x.status not in SENDABLE_AGAIN), None):
            notes += _take_again(call, first, details)
        if not (entry := first):
            require_uploads(call.service, session)
            if owner:
                _require_member(call.who, owner)
                quotas.require_submission_quota(session, call.service.settings, owner)
            elif team_name:
                owner, key = _found_team(call, team_name, request, intake.digest)
            entry = _enter(call, details, owner, intake.digest, earlier)
            _keep_lines(session, entry, intake, parts)
            bill.pop_all()
    quota = quotas.submission_quota(session, call.service.settings, entry.team_id)
    return Receipt(
        row=call.row(entry),
        is_new=not first,
        just_sent=bool(first)
        and entry.name == details.name
        and now() - entry.submitted_at < _A_MOMENT,
        notes=notes,
        column=intake.column,
        team_key=key,
        quota=quota if owner and (key or call.who.acts_for(owner.id)) else None,
    )


def require_uploads(service: Service, session: Session) -> None:
    rounds.require_open(service, session, "no file is entered, and no quota is used", late=True)


def same_file(session: Session, team: Team | None, digest: str) -> list[Entry]:
    query = select(Entry).where(
        Entry.kind == "submission", Entry.team == team, Entry.digest == digest
    )
    return list(session.scalars(query.order_by(Entry.submitted_at)))


def _read(
    service: Service, who: Identity, file: bytes, filename: str, column: str | None, bill: ExitStack
) -> Intake:
    """The file counts as one of the minute's checks when `bill` is closed."""
    with ExitStack() as turn:
        if not who.is_maintainer:
            turn.enter_context(service.checks.turn(sender := who.hub_id or who.network))
            bill.callback(service.checks.count, sender)
        source = service.home.benchmark.whole_source
        return read_hypotheses(file, source, filename=filename, column=column)


def _parts(service: Service, intake: Intake, file: bytes, column: str | None) -> list[Tokenised]:
    """A round's two are tokenised apart, so that neither has a say in how the other is read."""
    benchmark = service.home.benchmark
    if not benchmark.round:
        return [intake.tokenised]
    source, cut = benchmark.whole_source, benchmark.round.practice
    lines = read_hypotheses(file, source, column=column, retokenise=False).lines
    return [retokenise(source[:cut], lines[:cut]), retokenise(source[cut:], lines[cut:])]


def _keep_lines(session: Session, entry: Entry, intake: Intake, parts: Sequence[Tokenised]) -> None:
    round_ = round_of(session)
    shown, *others = reversed(parts) if round_ and round_.published_at else parts
    notes = [note for note in intake.notes if note not in intake.tokenised.notes]
    entry.notes = [*notes, *shown.notes]
    contents.save_lines(session, entry.id, shown.lines, line_hashes(shown.uniform))
    for other in others:
        contents.save_lines(session, entry.id, other.lines, line_hashes(other.uniform), aside=True)
        session.get_one(SetAside, entry.id).result = {"notes": [*notes, *other.notes]}


def _team_name(who: Identity, team: str | None) -> str | None:
    """Only the operator's entries may have no team."""
    name = (team or "").strip() or who.team or who.hub_user
    if name is None and who.is_operator:
        return None
    name = clean_name(name or "", "team name")
    if who.team and fold_name(name) != fold_name(who.team):
        raise NotAllowedError(f"You are signed in for the team {who.team!r}, not {name!r}.")
    return name


def _take_again(call: Call, first: Entry, details: Details) -> list[str]:
    """Save what the team has corrected, and say what became of each detail that differs."""
    differing = editing.differences(first, details)
    stated = {field: value for field, value in differing.items() if value not in ("", None)}
    corrected = {} if "name" in differing else stated
    if first.team and not call.who.acts_for(first.team_id):
        if corrected:
            _require_member(call.who, first.team)
        return [f"The team has sent this file before, and was given its key then; {_LOST_KEY}."]
    newer = editing.edited_fields(call.session, first, ("edit",))
    newer |= editing.locked_fields(call.session, first)
    corrected = {field: value for field, value in corrected.items() if field not in newer}
    editing.save(call, first, corrected, "correct")
    notes = [f"The entry now has the {_spell(corrected)} that you sent."] if corrected else []
    if kept := [field for field in differing if field not in corrected]:
        notes.append(f"The entry keeps its earlier {_spell(kept)}. To change that, edit it.")
    return notes


def _spell(fields: Iterable[str]) -> str:
    return " and ".join(TEXT_FIELDS.get(x, f"answer to “{x.replace('_', ' ')}”") for x in fields)


def _require_member(who: Identity, team: Team) -> None:
    if not who.acts_for(team.id):
        raise NotAllowedError(
            f"The team {team.name!r} exists already. If it is yours, give its team key; "
            f"{_LOST_KEY}. If it is not, choose another team name."
        )


def _found_team(call: Call, name: str, request: str, digest: str) -> tuple[Team, str]:
    session, who = call.session, call.who
    is_anonymous = not (who.hub_user or who.is_maintainer)
    if who.hub_user and session.scalar(select(Team).where(Team.hub_id == who.hub_id)):
        raise NotAllowedError(f"{who.hub_user} has a team already. Submit for that one.")
    if is_anonymous:
        if on_space():
            raise NotSignedInError("Sign in with Hugging Face to found a team.")
        quotas.require_new_team_quota(session, call.service.settings, who)
        # A file that others have too doesn't tell its sender from a neighbour at the same address.
        if not who.has_secret and session.scalar(select(Entry.id).where(Entry.digest == digest)):
            request = ""
    require_free_team_name(session, name)
    key = repeats.new_key(session, who, "team", request)
    team = Team(
        id=secrets.token_hex(6),
        name=name,
        folded_name=fold_name(name),
        key_hash=hash_secret(key),
        hub_id=who.hub_id,
        address_hash=who.network if is_anonymous else None,
        founded_at=now(),
    )
    session.add(team)
    return team, key


def _enter(
    call: Call, details: Details, team: Team | None, digest: str, earlier: list[Entry]
) -> Entry:
    session, who = call.session, call.who
    call.service.store.require_space()
    quotas.require_room_in_queue(session, call.service.settings)
    require_free_entry_name(session, details.name)
    # Sending a file again undoes nothing that a maintainer did about it.
    last = earlier[-1] if earlier else None
    if last and lifecycle.is_taken_down(session, last) and not who.is_maintainer:
        raise NotAllowedError(
            f"A maintainer has withdrawn this file (entry {last.id}), so it can't be sent again."
        )
    entry = Entry(
        **details.model_dump(),
        id=secrets.token_hex(6),
        kind="submission",
        team=team,
        submitted_at=now(),
        digest=digest,
        status="queued",
        status_since=now(),
        decision="flag" if last and last.decision == "flag" else None,
        lineage_decision=last and last.lineage_decision,
    )
    session.add(entry)
    session.flush()
    if last and call.service.censor(session).hides_lines(last.id):
        record_removal(session, entry, "lines", now().isoformat())
    queue.enqueue(session, entry)
    actor = f"team {team.name}" if team and not who.is_operator else who.label
    record(session, entry, actor, "submit")
    return entry
