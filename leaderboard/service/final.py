"""The end of a round: the sealed files come in, maintainers see the result, and it is published."""

import json
import zlib
from collections.abc import Mapping, Sequence
from copy import copy
from functools import lru_cache

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from leaderboard.screening.evidence import line_hashes
from leaderboard.service import ranking, rounds
from leaderboard.service.access import OPERATOR, Identity
from leaderboard.service.calls import Call
from leaderboard.service.core import Service
from leaderboard.service.details import clean_text
from leaderboard.service.errors import ConflictError
from leaderboard.service.lifecycle import flag_reason, move
from leaderboard.service.records import RoundInfo, RoundResult
from leaderboard.standings.records import Snapshot
from leaderboard.standings.snapshots import Snapshots, newest_stored
from leaderboard.store import contents, queue, sealed, status
from leaderboard.store.log import SCORER, last_logged, record
from leaderboard.store.tables import LIVE, WAITING, Entry, Job, SetAside, now
from scoring.cache import content_key
from scoring.errors import InputError

_NOT_FINAL = "It was not among the round's final entries. The practice standings keep its result."
_SCORING_AGAIN = (
    "The entries have yet to be scored on the corrected gold. A running site does that by itself, "
    "as does `gec-leaderboard work --once`."
)


def finish(service: Service, texts: Mapping[str, str], corrected: Sequence[str], why: str) -> bool:
    """Keep the sealed files, and queue their work. False if the board has just these already."""
    body, why = json.dumps(texts, sort_keys=True), clean_text(why, "reason")
    with Call(service, OPERATOR) as call:
        round_, key = rounds.require_round(service, call.session), content_key(body).hex()
        if round_.phase == "open":
            raise ConflictError(f"The round is open until {round_.closes:%F %R} UTC.")
        if key == round_.sealed_key:
            return False
        if (corrected or round_.sealed_key) and not why:
            known = "the board has" if round_.sealed_key else "`round.sealed_sha256` promised"
            raise InputError(
                f"{', '.join(corrected) or 'This gold'} is not the gold that {known}. If it is a "
                'correction, add --reason "WHAT CHANGED, AND WHY", which goes in the public log.'
            )
        if not round_.sealed_key:
            but = ", but for the corrected gold" if corrected else ""
            call.log(None, "finish round", f"The sealed files match their checksum{but}.")
        if corrected or round_.sealed_key:
            call.log(None, "correct gold", why)
        round_.sealed, round_.sealed_key, round_.edition = zlib.compress(body.encode()), key, None
        round_.final_snapshot = None  # If it was published, the corrected standings take its place.
        for entry in rounds.finalists(service, call.session, or_flagged=True):
            queue.enqueue(call.session, entry, queue.FINAL)
    return True


def seen_by(service: Service, who: Identity, *entry_ids: str) -> Service:
    """For a maintainer who reads finalists that are scored, the board as if it were published."""
    if not (who.is_maintainer and service.home.benchmark.round):
        return service
    with service.store.read() as session:
        results, revision = rounds.final_results(service, session), status.revision(session)
    has_ranks = any(entry and entry.status == "listed" for entry in results.values())
    is_final = has_ranks and all(map(results.get, entry_ids))
    return _preview(service, revision) if is_final else service


def round_result(call: Call) -> RoundResult:
    """Show the final standings before they are published, and what has yet to be done."""
    session, seen = call.session, seen_by(call.service, call.who)
    snapshot = seen.snapshots.newest(session)
    is_final = snapshot and snapshot.phase == "final"
    return RoundResult(
        standings=seen.censor(session).snapshot(snapshot) if is_final else None,
        to_do=to_do(call.service, session),
    )


def publish_round(call: Call) -> RoundInfo:
    """Make the final standings public, and a snapshot to cite. It can't be undone."""
    ranking.update_standings(service := call.service)  # The last of the practice standings.
    round_ = rounds.require_round(service, session := call.session)
    if steps := to_do(service, session):
        raise ConflictError(" ".join(["The round can't be published yet.", *steps]))
    if round_.phase != "final":
        practice, results = newest_stored(session), rounds.final_results(service, session)
        entries = session.scalars(select(Entry).order_by(Entry.id)).all()
        source = service.final_benchmark(session).source
        for entry in entries:
            if not session.get(SetAside, entry.id):  # A baseline that has only practice lines.
                contents.save_lines(session, entry.id, source, line_hashes(source), aside=True)
            _unseal(session, entry, results.get(entry.id))
        contents.unseal_scores(session)
        session.execute(delete(Job))  # A scorer at work on practice lines then writes nothing.
        round_.published_at, round_.practice_snapshot = now(), practice.id if practice else None
        status.put(session, status.EDITION, round_.edition)
        status.overtake_standings(session)
        final = ranking.final_standings(service, session, entries)
        rounds.make_final(session, round_, service.snapshots.add(session, *final), call.who.label)
    return rounds.describe(service, session)


def to_do(service: Service, session: Session) -> list[str]:
    """What stands between the round and its publication, a sentence or two for each step."""
    round_, results = rounds.require_round(service, session), rounds.final_results(service, session)
    if round_.phase == "final":
        return [] if round_.final_snapshot else [_SCORING_AGAIN]
    steps = (
        [] if round_.sealed_key else ["After it closes, run: gec-leaderboard round finish SEALED"]
    )
    entries = session.scalars(select(Entry).where(Entry.kind == "submission")).all()
    waiting = [x for x in entries if x.status in WAITING] + [x for x in results if not results[x]]
    if waiting or (round_.sealed_key and not round_.edition):
        delays = (x.delay_reason or x.last_error for x in queue.jobs_in_order(session, None))
        steps.append(
            f"Entries yet to be scored: {len(waiting)}. A running site scores them by itself, as "
            f"does `gec-leaderboard work --once`. {next(filter(None, delays), '')}".strip()
        )
    for entry in entries:  # Its team can't send it again, so a maintainer must try once.
        has_failed = entry.status == "failed" and entry.status_since >= round_.frozen_at
        if has_failed and not last_logged(session, entry, "rescore"):
            steps.append(f"An entry that came in time has failed. Run: review rescore {entry.id}")
    if flagged := [x for x in entries if (results.get(x.id) or x).status == "flagged"]:
        steps.append(f"Accept or reject each flagged entry: {', '.join(x.id for x in flagged)}.")
    return steps


class _Preview(Snapshots):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__()
        self._snapshot = snapshot.model_copy(update={"id": "unpublished", "is_kept": False})

    def newest(self, session: Session) -> Snapshot:
        return self._snapshot


@lru_cache(maxsize=1)
def _preview(service: Service, _revision: int) -> Service:
    """For reading only."""
    view = copy(service)
    view.store = copy(service.store)
    view.store.begin_hooks = [sealed.turn]
    with view.store.read() as session:
        results = list(filter(None, rounds.final_results(service, session).values()))
        view.benchmark = service.final_benchmark(session)
        view.snapshots = _Preview(ranking.final_standings(service, session, results).snapshot)
    return view


def _unseal(session: Session, entry: Entry, final: Entry | None) -> None:
    """The log gets only the last of the decisions and of the lineages that were set in private."""
    sealed.swap(session, entry, with_result=bool(final))
    if not final and entry.status in LIVE:
        move(session, entry, "withdrawn", "retire", _NOT_FINAL)
    if not final or entry.kind != "submission":
        return
    entry.reason, entry.version = "", entry.version + 1
    rulings = session.get_one(SetAside, entry.id).rulings
    record(session, entry, SCORER, "final", f"On the final lines, the verdict is {entry.verdict}.")
    if entry.decision:
        actor, reason = rulings["decision"]
        move(session, entry, "flagged", "screen", flag_reason(entry))
        move(session, entry, final.status, entry.decision, reason, actor=actor)
    if "lineage" in rulings:
        record(session, entry, rulings["lineage"][0], "lineage", rulings["lineage"][1])
