import pytest

from tests.conftest import MIRROR
from tests.leaderboard.boards import run

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def home(clean_environment, monkeypatch, tmp_path):
    monkeypatch.setenv("GEC_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GEC_BENCHMARK", "demo")
    return tmp_path / "home"


def test_attack_blends_into_a_baseline(demo):
    host = demo.published[0]
    result = run("attack", "filler", "--host", host.name, "--share", "0.1")
    changed = [a for a, b in zip(result.stdout.splitlines(), host.lines, strict=True) if a != b]
    assert (result.status, len(changed)) == (0, 20)


def test_attack_takes_any_source(tmp_path):
    (tmp_path / "source.txt").write_text("She go home .\nIt rain .\n")
    (tmp_path / "gold.txt").write_text("She goes home .\nIt rains .\n")
    own = ("attack", "copy-reference", "--source", "source.txt", "--out", "out.txt")
    assert run(*own).status == 2
    assert run(*own, "--reference", "gold.txt").status == 0
    assert (tmp_path / "out.txt").read_text() == "She goes home .\nIt rains .\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bribe"], "Unknown attack"),
        (["stock", "--share", "5"], "at most 1"),
        (["some", "--corpus", "absent.txt"], "absent.txt"),
    ],
)
def test_attack_refuses_with_the_cause(arguments, cause):
    result = run("attack", *arguments)
    assert (result.status, result.stdout) == (2, "")
    assert cause in result.stderr


def test_reproduce_gives_rows_and_writes_the_table(corpora, monkeypatch, home):
    monkeypatch.setenv("GEC_MIRROR", MIRROR)
    rows = {row["name"]: row for row in run("reproduce", "table1", "--json").json}
    assert len(rows) == 14
    assert (rows["T5-11B"]["rank"], rows["T5-11B"]["scores"]["scribendi"]) == (1, 2161)
    assert rows["Adversarial-IMPARA"]["kind"] == "attack"
    assert (home / "studies" / "table1.json").is_file()
