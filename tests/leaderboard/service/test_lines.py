import pytest

from leaderboard import service as api
from leaderboard.service import EXCERPT_WORDS, OPERATOR, STRANGER, compare, entry_lines
from leaderboard.store import contents
from leaderboard.worker.process import work_once
from scoring.errors import InputError
from tests.leaderboard.boards import attack_lines, enter, honest_lines, member, scored


def words_in(excerpt):
    return sum(len(text.split()) for x in excerpt.lines for text in [x.source, *x.hypotheses])


def test_the_public_gets_the_same_few_evidence_lines_on_every_page(board):
    row = scored(board, enter(board, attack_lines()))
    rival = member(board, enter(board, honest_lines(1), team="Larks"))
    excerpt = entry_lines(board, STRANGER, row.id)
    assert 0 < words_in(excerpt) < EXCERPT_WORDS
    assert excerpt.lines[0].number == next(f.lines[0] for f in row.findings if f.lines)
    for offset, limit in [(0, 1), (3, 500), (150, 20), (-5, 10**9)]:
        assert entry_lines(board, rival, row.id, offset=offset, limit=limit) == excerpt


def test_a_team_pages_through_every_line(board):
    receipt = enter(board, honest_lines(1))
    owl, entry_id = member(board, receipt), scored(board, receipt).id
    pages = [entry_lines(board, owl, entry_id, offset=i, limit=70) for i in (0, 70, 140)]
    lines = sorted((line for page in pages for line in page.lines), key=lambda line: line.number)
    assert [line.hypotheses[0] for line in lines] == honest_lines(1)
    total = sum(line.scores[0]["scribendi"] for line in lines)
    assert total == api.get_row(board, entry_id).scores["scribendi"]
    with pytest.raises(InputError, match="limit"):
        entry_lines(board, owl, entry_id, limit=501)


def test_a_comparison_does_not_open_another_teams_lines(board):
    ours, theirs = enter(board, honest_lines(1)), enter(board, honest_lines(2), team="Larks")
    work_once(board)
    owl, ids = member(board, ours), (ours.row.id, theirs.row.id)
    public = compare(board, STRANGER, *ids).excerpt
    assert 0 < words_in(public) < EXCERPT_WORDS
    assert compare(board, owl, *ids, offset=20).excerpt == public
    assert compare(board, owl, "do-nothing", "adversarial-some", offset=20).excerpt.is_limited
    assert len(compare(board, owl, ids[0], "do-nothing").excerpt.lines) == 20
    assert len(compare(board, OPERATOR, *ids).excerpt.lines) == 20


def test_a_comparison_gives_the_difference_of_the_scores(board):
    comparison = compare(board, STRANGER, "simulated-thorough", "do-nothing")
    assert [d.metric.id for d in comparison.differences] == ["some", "scribendi", "impara"]
    for d in comparison.differences:
        expected = comparison.first.scores[d.metric.id] - comparison.second.scores[d.metric.id]
        assert d.delta == pytest.approx(expected)
        assert 0 < d.low < d.delta < d.high


def test_a_metric_without_a_score_is_not_tested(board):
    unrated = api.line_scores(board, STRANGER, "do-nothing")["some"]
    unrated.numbers[:] = float("nan")
    with board.store.write() as session:
        contents.save_scores(session, "do-nothing", {"some": unrated})
    comparison = compare(board, STRANGER, "simulated-thorough", "do-nothing")
    assert [d.metric.id for d in comparison.differences] == ["scribendi", "impara"]


def test_a_withdrawn_entry_is_for_its_team_only(board):
    receipt = enter(board, honest_lines(1))
    owl, row = member(board, receipt), scored(board, receipt)
    assert api.line_scores(board, STRANGER, row.id)["some"].score == row.scores["some"]
    api.withdraw(board, owl, row.id)
    assert entry_lines(board, STRANGER, row.id).lines == []
    with pytest.raises(api.NotSignedInError):
        api.line_scores(board, STRANGER, row.id)
    assert api.line_scores(board, owl, row.id)["some"].score == row.scores["some"]
