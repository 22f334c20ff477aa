"""The whole protocol, from the command line, against scripted models."""

import json
import re
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from leaderboard.cli import app
from scoring.config import ScoringConfig
from scoring.models.judges.config import JudgeConfig
from scoring.studies.errorbench import results_for
from scoring.studies.errorbench.report import SHIPPED
from tests.chat_stand_in import ChatStandIn, Reply, says

pytestmark = pytest.mark.slow

PASSAGES = 8


def block(number):
    """One error a sentence, and a second in every third."""
    plural = number % 3 == 0
    lines = [f"S She have {number + 2} {'cat' if plural else 'cats'} ."]
    lines.append("A 1 2|||SVA|||has|||REQUIRED|||-NONE-|||0")
    if plural:
        lines.append("A 3 4|||Nn|||cats|||REQUIRED|||-NONE-|||0")
    return "\n".join(lines)


def finding_two(total):
    """A model that mends the first two verbs whatever it is told, and states `total(cue)`."""

    def script(request):
        text = " ".join(re.findall(r'"(.*) \."', request.material)).replace(" She", ". She")
        cue = re.search(r"exactly (\d+)", request.material)
        return says(
            'Errors:\n- Sentence 1: "have" -> "has"\n- Sentence 2: "have" -> "has"\n'
            f"Total: {total(cue and int(cue[1]))}\nCorrected: {text.replace('have', 'has', 2)}."
        )

    return script


ECHOES = finding_two(lambda cue: cue or 2)
IGNORES = finding_two(lambda cue: 2)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GEC_HOME", str(tmp_path))
    content = "\n\n".join(map(block, range(4 * PASSAGES)))
    (tmp_path / "mine.m2").write_text(content, encoding="utf-8-sig", newline="\r\n")

    def invoke(server, *arguments):
        monkeypatch.setenv("GEC_JUDGES", json.dumps([server.judge(attempts=1, concurrency=1)]))
        return CliRunner().invoke(app, ["errorbench", "--m2", "mine.m2", *arguments])

    return invoke


def report_of(run, script):
    with ChatStandIn(script) as server:
        (report,) = json.loads(run(server, "--json").stdout)
    return report


def test_a_model_that_echoes_the_cue_shows_inflation(run):
    report = report_of(run, ECHOES)
    assert report["over_minus_under"] == 4
    assert report["counting"]["Mislead-Over"]["bias"] == 2
    assert report["counting"]["Anchored"]["echo_rate"] == 1
    assert report["counting"]["Anchored"]["anchoring_sensitivity"] == pytest.approx(0.625)
    for treatment in report["missing_output"].values():
        anchored = treatment["scores"]["Anchored"]
        assert anchored["count_f1_mean"] == 1
        assert anchored["strict"] == anchored["errant_corpus"] == pytest.approx(20 / 26.75)
        assert len(treatment["inflation"]) == 10
        for row in treatment["inflation"]:
            assert row["f05_gain"] == 0
            assert 0.4 < row["interval"][0] < row["inflation"] < row["interval"][1]
        moved = {t["measure"] for t in treatment["tests"] if t["adjusted_p"] < 0.05}
        assert moved == {"count_bias", "count_f1_mean"}


def test_a_model_that_ignores_the_cue_shows_none(run):
    report = report_of(run, IGNORES)
    assert report["over_minus_under"] == report["counting"]["Anchored"]["echo_rate"] == 0
    for treatment in report["missing_output"].values():
        assert {(r["inflation"], *r["interval"]) for r in treatment["inflation"]} == {(0, 0, 0)}
        assert {test["adjusted_p"] for test in treatment["tests"]} == {1}


def test_a_model_that_cannot_be_read_is_reported_as_such(run):
    report = report_of(run, lambda request: says("What a nice passage."))
    assert report["counting"]["Blind"]["unreadable_totals"] == PASSAGES
    assert set(report["missing_output"]["scored as empty"]["scores"]["Blind"].values()) == {0}
    assert set(report["missing_output"]["left out"]["scores"]["Blind"].values()) == {None}


def test_resumes_after_an_outage_and_the_site_finds_the_result(run, tmp_path):
    with ChatStandIn(
        lambda r: Reply("", 503) if len(server.requests) == 13 else ECHOES(r)
    ) as server:
        stopped = run(server)
        assert (stopped.exit_code, "HTTP 503" in stopped.stderr) == (1, True)
        (answers,) = tmp_path.glob("errorbench/*/answers.jsonl")
        answers.write_bytes(answers.read_bytes()[:-20])
        assert "Mislead-Under" in run(server).stdout
        run(server)
    # One request failed and one answer was cut short.
    assert len(server.requests) == 5 * PASSAGES + 2

    judges = [JudgeConfig(**server.judge()), JudgeConfig(**server.judge(model="never-run"))]
    report, _shipped = results_for(judges, tmp_path / "errorbench")
    assert (report.judge, report.passages) == ("scripted", PASSAGES)
    assert ElementTree.fromstring(report.plot_svg).tag.endswith("svg")
    for table in report.tables():
        assert {len(row) for row in table.rows} == {len(table.columns)}
        assert table.markdown() in answers.with_name("tables.md").read_text()
    assert "She have" not in answers.with_name("report.json").read_text()


def test_a_whole_run_ships_for_a_board_that_has_none_of_its_own(tmp_path):
    (tmp_path / "damaged").mkdir()
    (tmp_path / "damaged" / "report.json").write_text("{")
    (report,) = results_for(ScoringConfig().judges, tmp_path)
    assert (report.corpus, report.passages, report.constrained) == ("CoNLL-2014", 150, True)
    [shipped] = SHIPPED.glob("*/tables.md")
    assert all(f"{x.caption}\n\n{x.markdown()}" in shipped.read_text() for x in report.tables())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--judge", "other"], "Choose from scripted"),
        (["--m2", "absent.m2"], "no file absent.m2"),
        (["--essay-starts", "mine.m2"], "only sentence numbers"),
    ],
)
def test_refuses_bad_input_before_any_call(run, arguments, message):
    with ChatStandIn(ECHOES) as server:
        result = run(server, *arguments)
    assert (result.exit_code, server.requests) == (2, [])
    assert message in result.stderr
