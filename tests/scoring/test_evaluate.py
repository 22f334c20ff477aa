import math
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import scoring
from scoring import InputError, PaperTable, evaluate, parse_m2
from scoring.environment import Environment
from tests.conftest import MIRROR

SOURCE = ["She go home .", "It rain a lot , yes .", "We likes it .", "This is fine ."]
REFERENCE = ["She goes home .", "It rains a lot , yes .", "We like it .", "This is fine ."]
# One hit, two misses and one false alarm.
OUTPUT = ["She goes home .", "It rain a lot , yes .", "We likes it .", "This is good ."]
GOLD = parse_m2(
    "\n".join(
        f"S {old}\n"
        + f"A 1 2|||R:VERB:SVA|||{new.split()[1]}|||REQUIRED|||-NONE-|||0\n" * (old != new)
        for old, new in zip(SOURCE, REFERENCE, strict=True)
    )
)


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("GEC_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GEC_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


def test_one_list_of_lines_gives_its_figures_and_prints_nothing(capfd):
    report = evaluate(OUTPUT, gold=GOLD, metrics=["m2", "gleu"])
    assert list(report.scores.columns) == ["m2", "gleu"]
    assert report.scores.loc["System", "m2"] == pytest.approx(5 / 11)
    assert report.details[["metric", "tp", "fp", "fn"]].values.tolist() == [["m2", 1, 1, 2]]
    assert report.lines["m2_fn"].tolist() == [0, 1, 1, 0]
    assert report.spread.isna().all(axis=None)
    assert report.differences.empty
    [changes] = report.over_correction.to_dict("records")
    assert (changes["edits_per_line"], changes["error_free"], changes["changed"]) == (0.5, 1, 1)
    assert capfd.readouterr() == ("", "")


def test_runs_give_a_mean_and_a_sample_deviation():
    report = evaluate({"Idle": SOURCE, "Ours": [OUTPUT, REFERENCE]}, gold=GOLD, metrics=["m2"])
    assert report.scores.loc["Ours", "m2"] == pytest.approx((5 / 11 + 1) / 2)
    assert report.spread.loc["Ours", "m2"] == pytest.approx((1 - 5 / 11) / math.sqrt(2))
    assert report.differences["name"].tolist() == ["Ours"]
    assert len(report.lines) == 3 * len(SOURCE)
    assert "72.7 ± 38.6" in repr(report)


def test_an_untokenised_output_gets_the_clean_figure_and_says_so():
    raw = [line.replace(" .", ".").replace(" ,", ",") for line in OUTPUT]
    report = evaluate({"Clean": OUTPUT, "Raw": raw}, gold=GOLD, metrics=["m2"])
    assert report.scores["m2"].tolist() == pytest.approx([5 / 11] * 2)
    assert (report.notes["Clean"], report.notes["Raw"][0][:12]) == ([], "Re-tokenised")
    assert report.signatures["m2"].endswith("retokenised")
    assert "source: Raw." in report.to_latex()
    as_is = evaluate(raw, gold=GOLD, metrics=["m2"], retokenise=False)
    assert as_is.scores.loc["System", "m2"] < 5 / 11
    assert "retokenised" not in as_is.signatures["m2"]


def test_what_a_pipeline_added_is_not_scored():
    report = evaluate([f"<pad> {line}</s>" for line in OUTPUT], gold=GOLD, metrics=["m2"])
    assert report.scores.loc["System", "m2"] == pytest.approx(5 / 11)
    assert "special tokens" in report.notes["System"][0]


def test_columns_of_a_table_and_lines_of_a_file_are_taken():
    table = pd.DataFrame({"A": OUTPUT, "B": [f"{x}\r\n" for x in REFERENCE]}, index=[9, 7, 5, 3])
    report = evaluate(
        table, source=iter(SOURCE), references=[np.array(REFERENCE)], metrics=["gleu"]
    )
    assert report.scores.loc["A", "gleu"] < report.scores.loc["B", "gleu"] == 1


@pytest.mark.parametrize(
    ("systems", "arguments", "cause"),
    [
        (
            {"A": [OUTPUT, OUTPUT[:3]]},
            {"gold": GOLD},
            "A, run 2, has 3 lines, but the source has 4",
        ),
        ("output.txt", {"gold": GOLD}, "list of lines, not one string"),
        ({"A": Path("output.txt")}, {"gold": GOLD}, "list of lines, not a .*Path"),
        ({"A": set(OUTPUT)}, {"gold": GOLD}, "list of lines, not a set"),
        ([*OUTPUT[:3], None], {"gold": GOLD}, "Line 4 .* is None"),
        (pd.Series([*OUTPUT[:3], math.nan]), {"gold": GOLD}, "Line 4 .* is nan"),
        ([line.split() for line in OUTPUT], {"gold": GOLD}, "lists of tokens"),
        ([*OUTPUT[:3], "a \ud83d b"], {"gold": GOLD}, "Line 4 has half"),
        (REFERENCE[::-1], {"gold": GOLD}, "System: .* in the wrong place"),
        (
            OUTPUT,
            {"source": SOURCE, "references": [REFERENCE[::-1]]},
            "reference 1: .* wrong place",
        ),
        ({}, {"gold": GOLD}, "no system"),
        (OUTPUT, {"gold": GOLD, "config": {"device": "cpu"}}, "takes a ScoringConfig"),
        (OUTPUT, {"test_set": "conll"}, "conll14-10.*jfleg-test"),
        (OUTPUT, {}, "Give either `test_set`"),
        (OUTPUT, {"test_set": "demo", "source": SOURCE}, "Give either `test_set`"),
        (OUTPUT, {"gold": "gold.m2"}, "what parse_m2 returns"),
        (OUTPUT, {"source": SOURCE, "references": REFERENCE}, "not one string"),
        (OUTPUT, {"source": SOURCE, "references": [SOURCE]}, "no corrections"),
        (OUTPUT, {"gold": GOLD, "metrics": "m2"}, r"in a list, such as \['m2'\]"),
        (OUTPUT, {"gold": GOLD, "metrics": ["guarded"]}, "no baselines"),
        (OUTPUT, {"source": SOURCE, "metrics": ["m2"]}, "needs gold edits or references"),
    ],
)
def test_wrong_input_is_refused_with_its_cause(systems, arguments, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(systems, **arguments)


def test_a_test_set_is_parsed_once_and_again_when_its_folder_is_edited(tmp_path):
    folder = tmp_path / "mine"
    folder.mkdir()
    (folder / "benchmark.toml").write_text('source = "a.txt"\nreferences = ["b.txt"]')
    (folder / "a.txt").write_text("\n".join(SOURCE))
    (folder / "b.txt").write_text("\n".join(REFERENCE))
    assert scoring.load_test_set(folder) is scoring.load_test_set(folder)
    assert evaluate(OUTPUT, folder, metrics=["gleu"]).scores.loc["System", "gleu"] < 1
    (folder / "b.txt").write_text("\n".join(OUTPUT))
    os.utime(folder / "b.txt", (0, 0))
    assert evaluate(OUTPUT, folder, metrics=["gleu"]).scores.loc["System", "gleu"] == 1


@pytest.mark.slow
def test_every_table_of_impara_on_jfleg_says_that_it_was_fitted_there(corpora):
    jfleg = scoring.load_test_set("jfleg-test", Environment(mirror=MIRROR))
    few = replace(jfleg, source=jfleg.source[:3], gold=None)
    report = evaluate(few.source, few, metrics=["impara"])
    for shown in (repr(report), report.to_latex(), PaperTable([report]).to_latex()):
        assert "fitted on JFLEG" in shown


def test_names_stay_text_in_a_notebook():
    report = evaluate({"<i>A</i>": OUTPUT}, gold=GOLD, metrics=["m2"])
    for shown in (report._repr_html_(), PaperTable([report])._repr_html_()):
        assert "&lt;i&gt;A" in shown
        assert "<i>" not in shown


@pytest.mark.slow
def test_edits_and_error_types_add_up_to_errants_totals():
    report = evaluate({"Idle": SOURCE, "Ours": OUTPUT}, gold=GOLD, metrics=["errant"])
    assert report.edits[["line", "correction", "outcome"]].values.tolist() == [
        [1, "goes", "tp"],
        [4, "good", "fp"],
    ]
    for level in ("operation", "type", "both"):
        ours = report.by_type(level).query("name == 'Ours'")
        assert ours[["tp", "fp", "fn"]].sum().tolist() == [1, 1, 2]
    assert parse_m2(report.to_m2("Ours"))[3].corrected() == OUTPUT[3]


@pytest.mark.slow
def test_a_reference_based_metric_imports_nothing_heavy(demo):
    code = (
        "import sys, scoring\n"
        "lines = scoring.load_test_set('demo').source\n"
        "scoring.evaluate([f'So {x}' for x in lines], 'demo', metrics=['errant', 'm2']).scores\n"
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"gradio", "transformers", "sqlalchemy", "leaderboard"} & set(modules)


@pytest.mark.slow
def test_over_correction_on_bea_dev(bea_dev, monkeypatch):
    monkeypatch.setenv("GEC_MIRROR", MIRROR)
    [t5] = [x.lines for x in bea_dev.published if x.name == "T5-11B"]
    whole, *subsets = evaluate(t5, "bea-dev", metrics=["gleu"]).over_correction.to_dict("records")
    assert (whole["changed"], whole["error_free"]) == (195, 1528)
    assert sum(subset["changed"] for subset in subsets) == 195


@pytest.mark.slow
def test_the_report_says_where_the_guarded_score_comes_from():
    [eager] = [x for x in scoring.load_test_set("demo").benchmark.published if "Eager" in x.name]
    report = evaluate(eager.lines, "demo", metrics=["guarded"])
    [split], edits = report.split.to_dict("records"), report.edits
    assert split["earned"] + split["lost"] == pytest.approx(report.scores.guarded.item())
    assert set(edits.kind) == {"reference", "marked", "elsewhere", "meaning"}
    # A line earns nothing unless one of its edits is on the map.
    paid = report.lines.query("guarded > 0").line
    assert set(paid) <= set(edits.query("kind in ('reference', 'marked')").line)
    assert evaluate(eager.lines, "demo", metrics=["errant"]).edits.kind.isna().all()


@pytest.mark.slow
def test_a_source_with_no_references_has_the_score_with_rewrites(bea_dev, monkeypatch):
    monkeypatch.setenv("GEC_MIRROR", MIRROR)
    scores = evaluate({"Idle": SOURCE, "Ours": REFERENCE}, source=SOURCE, metrics=["fluent"]).scores
    assert list(scores.columns) == ["fluent"]
    assert scores.loc["Ours", "fluent"] > scores.loc["Idle", "fluent"] == 0
