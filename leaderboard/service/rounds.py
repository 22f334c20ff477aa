"""A round's terms, its closing, and which entries are final. `final` has what comes after."""

from collections.abc import Sequence
from datetime import UTC

from sqlalchemy import select
from sqlalchemy.orm import Session

from leaderboard.service.access import OPERATOR
from leaderboard.service.core import Service
from leaderboard.service.errors import ConflictError, NotAllowedError, NotFoundError
from leaderboard.service.records import RoundInfo
from leaderboard.standings.pool import choose_pool
from leaderboard.store.log import record
from leaderboard.store.replacement import holds_submissions
from leaderboard.store.sealed import final_copy, round_of
from leaderboard.store.tables import ON_BOARD, Entry, Event, Round, now
from scoring.corpora.benchmark import Benchmark
from scoring.errors import InputError

PUBLIC_ACTIONS = (
    "open round",
    "move closing time",
    "finish round",
    "correct gold",
    "publish round",
)


def declare(service: Service, *, is_site: bool = False) -> None:
    """Put the description's terms on record. Once teams rely on them, only the time may move.

    Only the site goes back to a time that was moved: a command may be reading an old copy.
    """
    benchmark = service.home.benchmark
    with service.store.read() as session:
        if not (benchmark.round or round_of(session)):
            return
    with service.store.change() as session:
        is_new, old = not require_same_terms(service, session), round_of(session)
        if not (given := benchmark.round):
            session.delete(old)
        elif is_new or (old and old.closes != given.closes and not old.sealed_key):
            closes = given.closes.astimezone(UTC)
            action, said = "move closing time", f"It closes at {closes:%F %T} UTC."
            before = Event.action.in_(PUBLIC_ACTIONS), Event.reason.startswith(said)
            if not (is_new or is_site) and session.scalar(select(Event.number).where(*before)):
                return
            new = Round(number=1, terms=_terms(benchmark), closes=closes)
            new.frozen_at, new.per_team = (
                max(closes, now()),
                service.settings.ranked_entries_per_team,
            )
            session.merge(new)
            if is_new:
                action = "open round"
                said += f" Its headline is {benchmark.headline}. Sealed: {given.sealed_sha256}."
            record(session, None, OPERATOR.label, action, said)


def require_same_terms(service: Service, session: Session) -> bool:
    """False if the description's are others than those on record, but nobody relies on those."""
    round_, given = round_of(session), _terms(service.home.benchmark)
    held = round_.terms if round_ else {}
    changed = [key for key in held | given if held.get(key) != given.get(key)]
    if changed and (holds_submissions(session) or (round_ and round_.sealed_key)):
        raise InputError(
            f"`{changed[0]}` is {held.get(changed[0], 'not set')} on this board, and can't change "
            f"once a team has entered. Put that back in {service.home.benchmark.folder}, or start "
            "another board with a new `name`."
        )
    return not changed


def get_round(service: Service) -> RoundInfo:
    """The round's phase, terms and public log. 404 on a board that is no round."""
    with service.store.read() as session:
        return describe(service, session)


def describe(service: Service, session: Session) -> RoundInfo:
    benchmark, round_ = service.home.benchmark, require_round(service, session)
    assert benchmark.round
    events = select(Event).where(Event.action.in_(PUBLIC_ACTIONS)).order_by(Event.number)
    return RoundInfo(
        phase=round_.phase,
        closes=round_.closes,
        sealed_sha256=round_.terms["round.sealed_sha256"],
        practice=len(benchmark.source),
        lines=len(benchmark.whole_source),
        headline=benchmark.headline,
        late_entries=benchmark.round.late_entries,
        practice_snapshot=round_.practice_snapshot,
        final_snapshot=round_.final_snapshot,
        log=list(map(service.censor(session).event, session.scalars(events))),
    )


def require_round(service: Service, session: Session) -> Round:
    if round_ := round_of(session):
        return round_
    raise NotFoundError(f"The board for {service.benchmark.title} is not a round.")


def require_open(service: Service, session: Session, refused: str, *, late: bool = False) -> None:
    """`late`: whether it may be done again once the final standings are out."""
    round_, terms = round_of(session), service.home.benchmark.round
    reopens = late and terms and terms.late_entries
    if round_ and round_.phase != "open" and not (reopens and round_.phase == "final"):
        later = " Late entries are taken once the final standings are out." if reopens else ""
        raise NotAllowedError(
            f"The round closed at {round_.closes:%F %R} UTC, so {refused}.{later}"
        )


def pool_of(service: Service, session: Session, listed: Sequence[Entry]) -> set[str]:
    """Which of these are ranked. Once a round has closed, one that leaves moves no other up."""
    round_ = round_of(session)
    if not round_ or round_.phase == "open":
        return choose_pool(listed, service.settings.ranked_entries_per_team)
    states = select(Event.entry_id, Event.status).order_by(Event.number)
    at_close = dict(session.execute(states.where(Event.at < round_.frozen_at)).all())
    since = session.execute(states.where(Event.at >= round_.frozen_at)).all()
    ids = {entry.id for entry in listed}
    held = {id_ for id_, state in [*at_close.items(), *since] if state == "listed"} | ids
    entries = session.scalars(select(Entry).where(Entry.id.in_(held)))
    return choose_pool([x for x in entries if not round_.is_late(x)], round_.per_team) & ids


def finalists(service: Service, session: Session, *, or_flagged: bool = False) -> list[Entry]:
    """From `round finish` until it is published: the ranked entries, and the bundled outputs.

    A flagged entry may be one as soon as it is accepted, so the scorer takes those too.
    """
    round_ = round_of(session)
    if not (round_ and round_.is_under_review):
        return []
    entries = session.scalars(select(Entry).where(Entry.status.in_(ON_BOARD))).all()
    pool = pool_of(service, session, [entry for entry in entries if entry.status == "listed"])
    pool |= {entry.id for entry in entries if or_flagged and entry.status == "flagged"}
    final = service.final_benchmark(session)
    sealed = {system.name for system in (*final.baselines, *final.attacks)}
    return [x for x in entries if (x.id in pool if x.kind == "submission" else x.name in sealed)]


def final_results(
    service: Service, session: Session, *, or_flagged: bool = False
) -> dict[str, Entry | None]:
    """By finalist's id, a copy of it with its final result, or None until that is scored."""
    copies = [final_copy(session, x) for x in finalists(service, session, or_flagged=or_flagged)]
    edition = (copies and require_round(service, session).edition) or {"id": ""}
    return {copy.id: copy if copy.edition == edition["id"] else None for copy in copies}


def to_rule_on(service: Service, session: Session, entry_id: str) -> Entry | None:
    """A finalist's final result. A ruling that came before it would be public, so it must wait."""
    results = final_results(service, session)
    if entry_id in results and not results[entry_id]:
        raise ConflictError("Its final lines are being scored. Decide once they are.")
    return results.get(entry_id)


def make_final(session: Session, round_: Round, snapshot_id: str, actor: str) -> None:
    round_.final_snapshot = snapshot_id
    record(session, None, actor, "publish round", f"The final snapshot is {snapshot_id}.")


def _terms(benchmark: Benchmark) -> dict[str, object]:
    if not (given := benchmark.round):
        return {}
    terms = {"round.practice": given.practice, "round.sealed_sha256": given.sealed_sha256}
    return terms | {"headline": benchmark.headline}
