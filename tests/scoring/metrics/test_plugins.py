"""A real package, built and installed by pip outside the checkout."""

import os
import subprocess
import sys

import pytest

from scoring import GecError, InputError, Scorer
from scoring.studies.results import load_results
from tests.conftest import MIRROR
from tests.leaderboard.boards import run

pytestmark = pytest.mark.slow

PYPROJECT = """
[project]
name = "small-metrics"
version = "1.2"

[project.entry-points."gec_leaderboard.metrics"]
brevity = "small_metrics:Brevity"
misnamed = "small_metrics:Brevity"
lopsided = "small_metrics:Lopsided"
absent = "no_such_module:Metric"
"""
MODULE = """
from scoring import Metric, MetricInfo

class Brevity(Metric):
    info = MetricInfo("brevity", "Brevity", "Likes short lines.", "brevity|v:1", votes=True)

    def score_lines(self, lines):
        return [1 / (1 + len(line.hypothesis.split())) for line in lines]

class Lopsided(Brevity):
    info = MetricInfo("lopsided", "Lopsided", "", "lopsided", fields=("score", "other"))
"""


@pytest.fixture(scope="module", autouse=True)
def installed(tmp_path_factory):
    package, target = tmp_path_factory.mktemp("package"), tmp_path_factory.mktemp("installed")
    (package / "pyproject.toml").write_text(PYPROJECT)
    (package / "small_metrics.py").write_text(MODULE)
    offline = ["--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", *offline]
    subprocess.run([*pip, "--target", target, package], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(target)
        yield


@pytest.fixture
def home(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("GEC_")]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GEC_HOME", str(tmp_path))
    return tmp_path


def test_a_plugin_scores_only_when_named_and_never_votes():
    scores = Scorer(["brevity"]).score(["a b", "c"], ["a b c", "c"])["brevity"]
    assert scores.per_line.tolist() == [0.25, 0.5]
    assert scores.metric.signature.startswith("brevity|v:1|package:small-metrics-1.2|code:")
    assert not scores.metric.votes
    assert "brevity" not in [metric.info.id for metric in Scorer().metrics]


@pytest.mark.parametrize("edited", ["edited/__init__.py", "edited/words.txt", "its_helper.py"])
def test_an_edited_plugin_is_scored_again(tmp_path, monkeypatch, edited):
    files = {
        "edited-1.dist-info/METADATA": "Name: edited\nVersion: 1",
        "edited-1.dist-info/entry_points.txt": "[gec_leaderboard.metrics]\nedited = edited:Brevity",
        "edited/__init__.py": "import its_helper" + MODULE.replace('"brevity",', '"edited",'),
        **dict.fromkeys(["edited/words.txt", "its_helper.py", "training.py"], ""),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)

    def signature_after_editing(name):
        (tmp_path / name).write_text(f"{files[name]}\n# Edited.")
        sys.modules.pop("edited", None)
        return Scorer(["edited"]).metrics[0].info.signature

    first = signature_after_editing("training.py")
    files["training.py"] = "steps = 2"
    assert first == signature_after_editing("training.py") != signature_after_editing(edited)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("misnamed", "id='misnamed'"), ("absent", "no_such_module"), ("lopsided", "a row of 2")],
)
def test_a_broken_plugin_is_named_with_the_cause(name, cause):
    with pytest.raises(GecError, match=f"{name}.*{cause}"):
        Scorer([name]).score(["a"], ["b"])


def test_an_unknown_id_lists_the_plugins_too():
    with pytest.raises(InputError, match=r"green, .*brevity"):
        Scorer(["brevety"])


def test_meta_eval_measures_a_plugin_and_keeps_the_about_tabs_rows(corpora, home, monkeypatch):
    monkeypatch.setenv("GEC_MIRROR", MIRROR)
    shipped = load_results()
    [row] = run("meta-eval", "--metrics", "brevity", "--json").json
    assert row["id"] == "brevity"
    assert abs(row["pearson"]["SEEDA-S base"]) < 0.9
    assert 0.3 < row["sentence_accuracy"]["SEEDA-S base"] < 0.7
    assert len(set(row["attack_places"].values())) > 1
    assert load_results(home / "studies") == shipped

    assert run("meta-eval", "--metrics", "brevity", "--out", home / "studies").status == 0
    shown = zip(load_results(home / "studies"), shipped, strict=True)
    [(now, before)] = [(a, b) for a, b in shown if a != b]
    assert [x[0] for x in now.rows] == [*(x[0] for x in before.rows), "Brevity"]
