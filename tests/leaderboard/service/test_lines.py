import pytest

from leaderboard.service import actions
from leaderboard.service.access import OPERATOR, STRANGER
from leaderboard.service.comparison import compare
from leaderboard.service.errors import NotSignedInError
from leaderboard.service.licence import EXCERPT_WORDS, Hypotheses, public_sample
from leaderboard.service.lines import UNCREDITED, entry_lines, explain_credit, line_scores
from leaderboard.service.rows import all_rows, get_row
from leaderboard.store import contents
from leaderboard.worker.process import work_once
from scoring.corpora.benchmark import load_benchmark
from scoring.errors import InputError
from tests.leaderboard.boards import attack_lines, enter, honest_lines, member, scored

pytestmark = pytest.mark.slow

SOURCE = "My brother have two cat and he feed them every mornings before he go to school ."
CORRECTED = "My brother has two cats and he feeds them every morning before he go to school ."


def lines_with_text(excerpt):
    return {line.number - 1 for line in excerpt.lines if line.source or any(line.hypotheses)}


def numbers_of(board, row, finding):
    return [
        x.number for x in entry_lines(board, STRANGER, row.id, finding=finding, limit=None).lines
    ]


def test_the_public_gets_the_same_evidence_on_every_page_and_text_from_the_sample_only(board):
    row = scored(board, enter(board, attack_lines()))
    rival = member(board, enter(board, honest_lines(1), team="Larks"))
    excerpt = entry_lines(board, STRANGER, row.id)
    assert lines_with_text(excerpt) == set(public_sample(board.benchmark))
    assert excerpt.lines[0].number == next(f.lines[0] for f in row.findings if f.lines)
    assert any(line.changes[0] for line in excerpt.lines)
    assert "licence" in excerpt.withheld
    for offset, limit in [(0, 1), (3, 500), (150, 20), (-5, 10**9)]:
        assert entry_lines(board, rival, row.id, offset=offset, limit=limit) == excerpt
    whole = entry_lines(board, rival, row.id, limit=None).lines
    assert len(whole) == 200
    assert all(line in excerpt.lines for line in whole if line.source or line.changes[0])


def test_the_sample_is_short_and_holds_nothing_of_locness(corpora):
    bea_dev = load_benchmark("bea-dev", corpora)
    sample = public_sample(bea_dev)
    assert 0 < sum(len(bea_dev.source[i].split()) for i in sample) < EXCERPT_WORDS
    assert not set(sample) & set(bea_dev.subsets["N"])
    assert public_sample(load_benchmark("conll14", corpora)) == ()


@pytest.mark.parametrize(
    ("hypothesis", "is_close"),
    [
        (CORRECTED, True),
        ("x", False),
        ("", False),
        (" ".join(SOURCE.split()[:9]), False),
        (" ".join(sorted(SOURCE.split())), False),
        (" ".join(sorted(SOURCE.split()) * 20), False),
    ],
    ids=["corrected", "placeholder", "empty", "half", "word list", "word list over and over"],
)
def test_only_a_line_that_follows_its_source_reveals_any_of_it(hypothesis, is_close):
    text = Hypotheses([SOURCE], [hypothesis])
    assert (text.is_close(0), bool(text.changes(0))) == (is_close, is_close)


def test_a_lucky_guess_reveals_nothing():
    source = ["I looking forward to hear from you soon ."] + [SOURCE] * 9
    guess = "I look forward to hear from you soon ."
    assert not Hypotheses(source, [guess] * 10).is_close(0)
    assert Hypotheses(source, [guess] + [CORRECTED] * 9).is_close(0)


def test_changed_words_are_few_and_carry_no_passage():
    changes = Hypotheses([SOURCE], [CORRECTED]).changes(0)
    assert [(c.deleted, c.inserted) for c in changes] == [
        ("have", "has"),
        ("cat", "cats"),
        ("feed", "feeds"),
    ]
    for line in (f"{SOURCE} Here is another sentence .", " ".join(SOURCE.split()[5:])):
        assert Hypotheses([SOURCE], [line]).changes(0) == []
    assert not Hypotheses([SOURCE], [f"{SOURCE} Here is another sentence ."]).adds_no_passage(0)


def test_a_team_pages_through_every_line(board):
    receipt = enter(board, honest_lines(1))
    owl, entry_id = member(board, receipt), scored(board, receipt).id
    pages = [entry_lines(board, owl, entry_id, offset=i, limit=70) for i in (0, 70, 140)]
    lines = sorted((line for page in pages for line in page.lines), key=lambda line: line.number)
    assert [line.hypotheses[0] for line in lines] == honest_lines(1)
    assert sum(line.source == board.benchmark.source[line.number - 1] for line in lines) > 170
    total = sum(line.scores[0]["scribendi"] for line in lines)
    assert total == get_row(board, entry_id).scores["scribendi"]
    with pytest.raises(InputError, match="limit"):
        entry_lines(board, owl, entry_id, limit=501)


def test_a_team_sees_the_source_only_of_the_lines_that_it_brought(board):
    source = board.benchmark.source
    receipt = enter(board, [*source[:100], *["Nothing ."] * 100])
    lines = entry_lines(board, member(board, receipt), receipt.row.id, limit=None).lines
    shown = {line.number - 1 for line in lines if line.shows_source}
    assert shown == {*range(100), *public_sample(board.benchmark)}
    assert not any(line.changes[0] for line in lines)
    assert all(line.shows_source != ("two thirds" in line.withheld) for line in lines)
    everything = entry_lines(board, OPERATOR, receipt.row.id, limit=None).lines
    assert {line.source for line in everything} == set(source)


def test_all_of_a_findings_lines_can_be_paged(board):
    receipt = enter(board, attack_lines())
    owl, row = member(board, receipt), scored(board, receipt)
    finding = max(row.findings, key=lambda finding: finding.line_count)
    numbers = numbers_of(board, row, finding.rule)
    assert (len(numbers), numbers[:10]) == (finding.line_count, finding.lines)
    page = entry_lines(board, owl, row.id, finding=finding.rule, offset=10, limit=5)
    assert ([line.number for line in page.lines], page.total) == (numbers[10:15], len(numbers))
    assert len(page.lines) == 5


def test_the_lines_without_credit_are_those_that_the_row_counts(board):
    row = max(all_rows(board), key=lambda row: row.guarded.uncredited_lines)
    numbers = numbers_of(board, row, UNCREDITED)
    assert len(numbers) == row.guarded.uncredited_lines > 0
    lines = entry_lines(board, STRANGER, row.id, finding=UNCREDITED, limit=None).lines
    assert [(x.number, x.scores[0]["guarded"]) for x in lines] == [(n, 0) for n in numbers]


def test_each_part_of_the_score_and_each_kind_of_edit_leads_to_its_lines(board):
    row = get_row(board, "simulated-eager")
    credit, scores = explain_credit(board, STRANGER, row.id), line_scores(board, STRANGER, row.id)
    found = {
        name: entry_lines(board, STRANGER, row.id, finding=name, limit=None).lines
        for name in credit.lines
    }
    assert credit.lines == {name: len(lines) for name, lines in found.items()}
    assert credit.split == row.guarded.split
    assert credit.split["earned"] + credit.split["lost"] == pytest.approx(row.guarded.score)
    for part in ("earned", "lost"):
        own = [line.scores[0]["guarded"] for line in found[part]]
        assert sum(own) / 200 == pytest.approx(credit.split[part])
        assert own == sorted(own, key=abs, reverse=True)
    as_written = scores["guarded"].field("as_written").mean()
    assert row.guarded.score + credit.split["rewording"] == pytest.approx(as_written)
    assert found["rewording"]
    assert all("elsewhere" in line.edit_kinds[0] for line in found["rewording"])
    for kind, count in credit.edits.items():
        assert sum(line.edit_kinds[0].count(kind) for line in found[kind]) == count


def test_a_comparison_does_not_open_another_teams_lines(board):
    ours, theirs = enter(board, honest_lines(1)), enter(board, honest_lines(2), team="Larks")
    work_once(board)
    owl, ids = member(board, ours), (ours.row.id, theirs.row.id)
    public = compare(board, STRANGER, *ids).excerpt
    assert public.lines
    assert lines_with_text(public) <= set(public_sample(board.benchmark))
    assert compare(board, owl, *ids, offset=20).excerpt == public
    assert compare(board, owl, "do-nothing", "adversarial-some", offset=20).excerpt.is_limited
    assert len(lines_with_text(compare(board, owl, ids[0], "do-nothing").excerpt)) == 20
    assert len(lines_with_text(compare(board, OPERATOR, *ids).excerpt)) == 20


def test_a_comparison_gives_the_difference_of_the_scores(board):
    comparison = compare(board, STRANGER, "simulated-thorough", "do-nothing")
    assert [d.metric.id for d in comparison.differences] == ["some", "scribendi", "impara"]
    for d in comparison.differences:
        expected = comparison.first.scores[d.metric.id] - comparison.second.scores[d.metric.id]
        assert d.delta == pytest.approx(expected)
        assert 0 < d.low < d.delta < d.high
    assert comparison.fluent.delta == pytest.approx(comparison.first.ensemble.fluent)
    assert comparison.guarded.delta == pytest.approx(comparison.first.ensemble.guarded)
    assert (comparison.guarded.low, comparison.guarded.high) == pytest.approx(
        comparison.first.guarded.interval
    )


def test_a_comparison_by_error_type_adds_up_to_errants_counts(new_board):
    board = new_board(metrics="some,scribendi,impara,errant")
    work_once(board)
    comparison = compare(board, STRANGER, "simulated-thorough", "do-nothing")
    types, counts = comparison.error_types, comparison.first.details["errant"]
    assert sum(each.gold_edits for each in types) == counts["tp"] + counts["fn"]
    assert all(each.second == 0 and each.delta == each.first for each in types)
    assert all((each.low > 0) == (each.p_value < 0.05) for each in types)
    assert types[0].low > 0


def test_a_metric_without_a_score_is_not_tested(board):
    unrated = line_scores(board, STRANGER, "do-nothing")["some"]
    unrated.numbers[:] = float("nan")
    with board.store.write() as session:
        contents.save_scores(session, "do-nothing", {"some": unrated})
    comparison = compare(board, STRANGER, "simulated-thorough", "do-nothing")
    assert [d.metric.id for d in comparison.differences] == ["scribendi", "impara"]


def test_a_withdrawn_entry_is_for_its_team_only(board):
    receipt = enter(board, honest_lines(1))
    owl, row = member(board, receipt), scored(board, receipt)
    assert line_scores(board, STRANGER, row.id)["some"].score == row.scores["some"]
    actions.withdraw(board, owl, row.id)
    assert entry_lines(board, STRANGER, row.id).lines == []
    with pytest.raises(NotSignedInError):
        line_scores(board, STRANGER, row.id)
    with pytest.raises(NotSignedInError):
        explain_credit(board, STRANGER, row.id)
    assert line_scores(board, owl, row.id)["some"].score == row.scores["some"]
