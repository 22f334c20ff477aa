from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from leaderboard.service.access import OPERATOR, STRANGER, Identity
from leaderboard.service.actions import edit_entry, submit, withdraw
from leaderboard.service.errors import NotAllowedError, NotFoundError, QuotaError
from leaderboard.service.lifecycle import move
from leaderboard.service.names import lookalike
from leaderboard.service.quotas import get_quota
from leaderboard.service.records import Changes
from leaderboard.service.rows import all_rows, get_row
from leaderboard.standings.records import Details
from leaderboard.store.tables import Entry
from scoring.errors import InputError
from tests.leaderboard.boards import as_file, enter, honest_lines, member


def at_once(action, count):
    """The results, or the refusals, of so many simultaneous calls."""
    with ThreadPoolExecutor(count) as pool:
        futures = [pool.submit(action, i) for i in range(count)]
    return [future.exception() or future.result() for future in futures]


def test_a_first_submission_founds_a_team_and_gets_a_receipt(either_board):
    first = enter(either_board, honest_lines(1), who=STRANGER)
    assert (first.row.status, first.row.queue.position, first.quota.left) == ("queued", 1, 4)
    assert first.quota.resets_at == first.row.submitted_at + timedelta(hours=24)
    second = enter(either_board, honest_lines(2), team=None, who=member(either_board, first))
    assert (second.row.team, second.row.queue.position, second.team_key) == ("Owls", 2, None)


@pytest.mark.parametrize(
    "name", ["Owls", " owls ", "ＯＷＬＳ", "Ow\u200bls", "Owls\ufe0f", "Owls\u3164"]
)
def test_a_stranger_cannot_enter_for_a_team(new_board, name):
    service = new_board()
    enter(service, honest_lines(1))
    with pytest.raises(NotAllowedError, match="team key"):
        enter(service, honest_lines(2), team=name, who=STRANGER)


def test_a_team_cannot_enter_under_another_name(new_board):
    service = new_board()
    owl = member(service, enter(service, honest_lines(1)))
    with pytest.raises(NotAllowedError, match="Owls"):
        enter(service, honest_lines(2), team="Larks", who=owl)


def test_the_same_file_returns_the_first_entry_and_never_the_key(either_board):
    results = at_once(lambda i: enter(either_board, honest_lines(1), f"Try {i}", who=STRANGER), 6)
    assert len({receipt.row.id for receipt in results}) == 1
    assert [bool(receipt.team_key) for receipt in results] == [r.is_new for r in results]
    assert sum(receipt.is_new for receipt in results) == 1
    assert enter(either_board, honest_lines(1), team="Larks").is_new


def test_a_race_cannot_beat_the_quota(either_board):
    owl = member(either_board, enter(either_board, honest_lines(99)))
    results = at_once(lambda i: enter(either_board, honest_lines(i), who=owl), 10)
    refusals = [result for result in results if isinstance(result, QuotaError)]
    assert (len(refusals), len(all_rows(either_board))) == (6, 5)
    assert refusals[0].retry_at == get_quota(either_board, owl).resets_at


def test_a_race_cannot_beat_the_cap_on_new_teams(either_board):
    def found(i, network="2001:db8:0:1"):
        who = Identity(address=f"{network}::{i + 1}")
        return enter(either_board, honest_lines(i), team=f"Team {network} {i}", who=who)

    assert sum(isinstance(result, QuotaError) for result in at_once(found, 8)) == 5
    assert found(0, "2001:db8:0:2").team_key


def test_a_full_queue_founds_no_team(new_board, database_url):
    service = new_board(database_url, max_queued_entries=2)
    results = at_once(lambda i: enter(service, honest_lines(i), team=f"Team {i}"), 5)
    refused = [i for i, result in enumerate(results) if isinstance(result, QuotaError)]
    assert len(refused) == 3
    withdraw(service, OPERATOR, all_rows(service)[0].id)
    assert enter(service, honest_lines(0), team=f"Team {refused[0]}").team_key


def test_what_costs_quota(new_board):
    service = new_board()
    receipts = [enter(service, honest_lines(i)) for i in range(3)]
    owl = member(service, receipts[0])
    with pytest.raises(InputError, match="lines"):
        enter(service, honest_lines(7)[:50], who=owl)
    withdraw(service, owl, receipts[0].row.id)
    assert get_quota(service, owl).left == 2
    with service.store.write() as session:
        move(session, session.get(Entry, receipts[1].row.id), "failed", "fail")
        session.get(Entry, receipts[2].row.id).submitted_at -= timedelta(hours=25)
    assert get_quota(service, owl).left == 4
    assert enter(service, honest_lines(0), who=owl).is_new
    assert enter(service, honest_lines(1), who=owl).is_new


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": " \u200b "}, "name is missing"),
        ({"name": "x" * 81}, "limit is 80"),
        ({"name": "a\x00b"}, r"U\+0000"),
        ({"name": "a\u202eb"}, r"U\+202E"),
        ({"description": "x" * 2001}, "limit is 2,000"),
        ({"paper_url": "javascript:alert(1)"}, "paper link"),
        ({"description": f"Ours is gec_team_{'0a' * 20}."}, "holds a secret key"),
        ({"paper_url": "https://"}, "paper link"),
        ({"code_url": "https://example.org/a b"}, "code link"),
        ({"code_url": "https://example.org@example.com"}, "code link"),
        ({"code_url": "https://[example"}, "code link"),
    ],
)
def test_bad_details_are_refused_and_nothing_is_stored(new_board, fields, cause):
    service = new_board()
    details = Details(**{"name": "System"} | fields)
    with pytest.raises(InputError, match=cause):
        submit(service, STRANGER, as_file(honest_lines(1)), details, team="Owls")
    assert all_rows(service) == []


def test_text_is_kept_as_typed(either_board):
    details = Details(
        name="<b>'); DROP TABLE entries;-- 文法",
        description="Two\nlines, 100% {true}",
        paper_url="https://example.org/a?b=1&c=2",
        used_benchmark=False,
    )
    row = submit(either_board, STRANGER, as_file(honest_lines(1)), details, team="=1+1").row
    stored = get_row(either_board, row.id)
    assert stored.model_dump(include=set(Details.model_fields)) == details.model_dump()
    assert stored.team == "=1+1"
    for wrong_id in ("nothing", "a\x00b", ""):
        with pytest.raises(NotFoundError):
            get_row(either_board, wrong_id)


@pytest.mark.parametrize(
    "name", ["do NOTHING", "D\N{CYRILLIC SMALL LETTER O} nothing", "D0 nóthing"]
)
def test_a_baseline_keeps_its_name(board, name):
    with pytest.raises(InputError, match="name of a baseline"):
        enter(board, honest_lines(1), name=name)


@pytest.mark.parametrize(
    ("name", "is_taken"),
    [
        ("\N{CYRILLIC CAPITAL LETTER TE}5-11B", True),
        ("\N{CYRILLIC SMALL LETTER TE}5-11b", True),
        ("\N{GREEK CAPITAL LETTER TAU}5\N{EN DASH}ll\N{CYRILLIC CAPITAL LETTER VE}", True),
        ("T5-11B+", False),
        ("T5-3B", False),
        ("Грамматика", False),
    ],
)
def test_a_lookalike_is_the_same_name(name, is_taken):
    assert bool(lookalike(name, "GECToR", "T5-11B")) == is_taken


@pytest.mark.parametrize(
    "name", ["baseline", "Maintainers", "rnaintainer", "\N{CYRILLIC CAPITAL LETTER O}wls", "0wIs"]
)
def test_a_team_cannot_pose_as_the_board_or_another_team(new_board, name):
    service = new_board()
    enter(service, honest_lines(1))
    with pytest.raises(InputError, match="Choose another"):
        enter(service, honest_lines(2), team=name, who=STRANGER)


def test_a_double_click_is_told_from_a_file_that_is_sent_again(new_board):
    service = new_board()
    first, second = (enter(service, honest_lines(1), who=STRANGER) for _ in range(2))
    assert (first.just_sent, second.just_sent, second.row.id) == (False, True, first.row.id)
    assert not enter(service, honest_lines(1), "Another name").just_sent
    with service.store.write() as session:
        session.get(Entry, first.row.id).submitted_at -= timedelta(minutes=5)
    assert not enter(service, honest_lines(1)).just_sent


def test_a_file_that_is_sent_again_corrects_its_details_but_undoes_no_edit(new_board):
    service = new_board()

    def send(who, **details):
        file = as_file(honest_lines(1))
        return submit(service, who, file, Details(**{"name": "A"} | details), team="Owls")

    first = send(STRANGER, description="Frist.", code_url="https://example.org")
    owl = member(service, first)
    with pytest.raises(NotAllowedError, match="give its team key"):
        send(STRANGER, description="A stranger's.")
    send(owl, description="Fisrt.")
    again = send(owl, description="First.", tuned_on_metrics=True, code_url="")
    assert (again.row.id, again.is_new, again.quota.left) == (first.row.id, False, 4)
    assert (again.row.description, again.row.tuned_on_metrics) == ("First.", True)
    assert again.row.code_url == "https://example.org"

    edit_entry(service, owl, first.row.id, Changes(description="Edited."), version=2)
    late = send(owl, description="Frist.")
    assert late.row.description == "Edited."
    assert "keeps its earlier description" in late.notes[-1]
    assert send(owl, name="B", used_benchmark=True).row == late.row
