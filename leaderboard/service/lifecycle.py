"""All that can happen to an entry, in one table. An entry's state changes here and nowhere else."""

from datetime import datetime
from typing import NamedTuple, get_args

from sqlalchemy.orm import Session

from leaderboard.screening.rule import Finding, finds_a_combination
from leaderboard.service.access import Identity, Role, require_role, require_unblocked
from leaderboard.service.core import find_entry
from leaderboard.service.errors import ConflictError, NotAllowedError
from leaderboard.store.log import SCORER, last_logged, record
from leaderboard.store.tables import LIVE, ON_BOARD, WAITING, Decision, Entry, State, now
from scoring.errors import InputError

_ANY: tuple[State, ...] = get_args(State)
_REVIEWED: tuple[State, ...] = (*ON_BOARD, "rejected")


class Transition(NamedTuple):
    before: tuple[State, ...]
    who: tuple[Role, ...]
    after: tuple[State, ...] = ()
    """Empty where the state stays as it is."""


TRANSITIONS: dict[str, Transition] = {
    "start": Transition(("queued",), ("scorer",), ("scoring",)),
    "requeue": Transition(("scoring",), ("scorer",), ("queued",)),
    "recover": Transition(WAITING, ("scorer",), ("queued",)),
    "fail": Transition(LIVE, ("scorer",), ("failed",)),
    "screen": Transition(LIVE, ("scorer",), ON_BOARD),
    "accept": Transition(("flagged",), ("maintainer",), ("listed",)),
    "reject": Transition(("flagged",), ("maintainer",), ("rejected",)),
    "flag": Transition(("listed",), ("maintainer",), ("flagged",)),
    "reverse": Transition(_REVIEWED, ("maintainer",), ON_BOARD),
    "uphold": Transition(_REVIEWED, ("maintainer",)),
    "lineage": Transition(_REVIEWED, ("maintainer",)),
    # An entry that is on the board keeps its state while it is scored again.
    "rescore": Transition((*ON_BOARD, "failed"), ("maintainer",), ("queued",)),
    "withdraw": Transition(LIVE, ("team", "maintainer"), ("withdrawn",)),
    "edit": Transition(_ANY, ("team", "maintainer")),
    "remove_text": Transition(_ANY, ("maintainer",)),
    "reply": Transition(_REVIEWED, ("team",)),
    # The bundled outputs, as releases bring and drop them. A round retires all but its finalists.
    "add": Transition(_ANY, ("scorer",), ON_BOARD),
    "retire": Transition(_ANY, ("scorer",), ("withdrawn",)),
}

STATE_AFTER: dict[Decision, State] = {"accept": "listed", "reject": "rejected", "flag": "flagged"}
DECISIONS = (*STATE_AFTER, "reverse")
ANSWERS = (*DECISIONS, "uphold", "lineage")
"""After any of these, a maintainer has seen the team's replies."""


def move(
    session: Session,
    entry: Entry,
    state: State,
    action: str,
    reason: str = "",
    *,
    actor: str = SCORER,
    at: datetime | None = None,
) -> None:
    """Change the state and log it. A person's right to do so was checked by `entry_for`."""
    before, who, after = TRANSITIONS[action]
    if entry.status not in before or state not in after or (actor == SCORER) != ("scorer" in who):
        raise ValueError(f"{actor} can't {action} an entry from {entry.status} to {state}.")
    entry.status, entry.status_since, entry.reason = state, at or now(), reason
    entry.version += 1
    record(session, entry, actor, action, reason)


def entry_for(
    session: Session, who: Identity, entry: Entry | str, action: str, version: int | None = None
) -> Entry:
    """The entry, if the caller may do this to it now and it is still at the `version` they saw."""
    entry = find_entry(session, entry) if isinstance(entry, str) else entry
    _require_role(session, who, entry, action)
    if version is not None and version != entry.version:
        raise ConflictError(
            f"The entry has changed since you looked at it. {_situation(session, entry)} "
            "Look again before you go on."
        )
    if obstacle := _obstacle(session, entry, action):
        raise ConflictError(f"{obstacle} {_situation(session, entry)}")
    return entry


def possible_actions(session: Session, who: Identity, entry: Entry) -> list[str]:
    def is_possible(action: str) -> bool:
        try:
            _require_role(session, who, entry, action)
        except InputError:
            return False
        return not _obstacle(session, entry, action)

    return list(filter(is_possible, TRANSITIONS))


def who_may(action: str) -> tuple[Role, ...]:
    return TRANSITIONS[action].who


def due_state(entry: Entry) -> State:
    """For a screened entry: a maintainer's decision stands, and without one the verdict does."""
    if entry.decision:
        return STATE_AFTER[entry.decision]
    return "flagged" if entry.verdict == "flagged" else "listed"


def flag_reason(entry: Entry) -> str:
    rules = [finding["rule"] for finding in entry.findings if finding["severity"] == "flag"]
    return f"Flagged by {', '.join(dict.fromkeys(rules)) or 'a maintainer'}."


def has_new_reply(session: Session, entry: Entry) -> bool:
    last = last_logged(session, entry, "reply", *ANSWERS)
    return last is not None and last.action == "reply"


def is_taken_down(session: Session, entry: Entry) -> bool:
    """Whether it was withdrawn by someone other than its team."""
    withdrawal = last_logged(session, entry, "withdraw")
    return withdrawal is not None and not withdrawal.actor.startswith("team ")


def _require_role(session: Session, who: Identity, entry: Entry, action: str) -> None:
    require_role(who, who_may(action), is_member=who.acts_for(entry.team_id))
    if entry.kind != "submission":
        raise InputError(f"{entry.name!r} comes with the board and can't be changed.")
    require_unblocked(session, who)
    if not who.is_maintainer and is_taken_down(session, entry):
        raise NotAllowedError("A maintainer has withdrawn this entry, so its team can't change it.")


def _obstacle(session: Session, entry: Entry, action: str) -> str | None:
    before = TRANSITIONS[action].before
    if action == "reverse" and not _has_decision_to_reverse(session, entry):
        return "There is no decision to reverse."
    if entry.status not in before:
        return f"“{action}” is for only a {' or '.join(before)} entry."
    if action == "reply" and entry.status == "listed" and not _is_called_a_combination(entry):
        return "There is no flag, rejection or finding on lineage to answer."
    if action == "uphold" and not has_new_reply(session, entry):
        return "No reply or appeal awaits an answer."
    return None


def _has_decision_to_reverse(session: Session, entry: Entry) -> bool:
    # Reversing a rejection twice would list an entry that nobody has accepted.
    # A copy with a round's final result is in no session, and the log is not about it.
    last = last_logged(session, entry, *DECISIONS) if entry in session else None
    is_in_force = entry.decision is not None and entry.status == STATE_AFTER[entry.decision]
    return is_in_force and not (last and last.action == "reverse")


def _is_called_a_combination(entry: Entry) -> bool:
    is_found = finds_a_combination(map(Finding.model_validate, entry.findings))
    return is_found or entry.lineage_decision == "combination"


def _situation(session: Session, entry: Entry) -> str:
    moves = (action for action, transition in TRANSITIONS.items() if transition.after)
    last = last_logged(session, entry, *moves)
    by = f", by {last.actor}" if last and not last.actor.startswith("team ") else ""
    return f"It is {entry.status}{by} since {entry.status_since:%Y-%m-%d %H:%M} UTC."
