import json

from typer.testing import CliRunner

from leaderboard.cli import app
from leaderboard.intake import digest
from tests.leaderboard.intake.samples import HYPOTHESES, PAIRS, as_csv, as_text


def test_check_takes_a_source_and_a_column(tmp_path):
    source, table = tmp_path / "test.jsonl", tmp_path / "run.csv"
    source.write_bytes(as_text(json.dumps({"source": line}) for line, _ in PAIRS))
    table.write_bytes(as_csv([("correction", "mine"), *((f"So {h}", h) for h in HYPOTHESES)]))
    command = ["check", str(table), "--source", str(source)]

    refused = CliRunner().invoke(app, command)
    assert refused.exit_code == 2
    assert "'correction' and 'mine'" in refused.output

    shown = CliRunner().invoke(app, [*command, "--column", "mine"]).output
    assert f"Column 'mine' starts:\n  {HYPOTHESES[0]}" in shown
    checked = json.loads(CliRunner().invoke(app, [*command, "--column", "mine", "--json"]).stdout)
    assert (checked["digest"], checked["other_columns"]) == (digest(HYPOTHESES), ["correction"])


def test_check_takes_a_test_set_by_name(tmp_path, demo):
    (path := tmp_path / "run.txt").write_bytes(as_text(demo.reference))
    assert "Accepted" in CliRunner().invoke(app, ["check", str(path), "--test-set", "demo"]).output
    refused = CliRunner().invoke(app, ["check", str(path), "--test-set", "conll15"])
    assert (refused.exit_code, "conll14" in refused.output) == (2, True)
