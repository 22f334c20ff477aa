import csv
import io
import json
import os
import shutil
import subprocess

import pytest

import scoring
from tests.conftest import MIRROR
from tests.leaderboard import boards
from tests.leaderboard.boards import as_file, attack_lines, honest_lines, run

SOURCE = ["She go home .", "It rain a lot , yes .", "We likes it .", "This is fine ."]
REFERENCE = ["She goes home .", "It rains a lot , yes .", "We like it .", "This is fine ."]
# One hit, two misses and one false alarm.
OUTPUT = ["She goes home .", "It rain a lot , yes .", "We likes it .", "This is good ."]
GOLD = """S She go home .
A 1 2|||R:VERB:SVA|||goes|||REQUIRED|||-NONE-|||0

S It rain a lot , yes .
A 1 2|||R:VERB:SVA|||rains|||REQUIRED|||-NONE-|||0

S We likes it .
A 1 2|||R:VERB:SVA|||like|||REQUIRED|||-NONE-|||0

S This is fine .
"""
PARTS = {"precision": 0.5, "recall": pytest.approx(1 / 3), "tp": 1, "fp": 1, "fn": 2}
OWN_GOLD = ("--gold", "gold.m2", "--metrics", "m2")


@pytest.fixture(autouse=True)
def files(clean_environment, monkeypatch, tmp_path):
    for name, value in (boards.DEFAULTS | {"home": tmp_path / "home"}).items():
        monkeypatch.setenv(f"GEC_{name.upper()}", str(value))
    texts = {"honest": honest_lines(1), "attack": attack_lines()}
    for name, lines in (texts | {"source": SOURCE, "ref": REFERENCE, "out": OUTPUT}).items():
        (tmp_path / f"{name}.txt").write_bytes(as_file(lines))
    (tmp_path / "gold.m2").write_text(GOLD)


@pytest.fixture
def own_benchmark(demo, monkeypatch, tmp_path):
    """The demo as a user's folder, with two subsets. Its lines' scores ship."""
    description = shutil.copytree(demo.folder, tmp_path / "mine") / "benchmark.toml"
    description.write_text(f"{description.read_text()}[subsets]\nfew = [1, 50]\nrest = [51, 200]\n")
    monkeypatch.setenv("GEC_BENCHMARK", "mine")


def test_score_screens_and_enters_nothing(tmp_path):
    rows = run("score", "honest.txt", "attack.txt", "--json").json
    assert [(r["name"], r["verdict"]) for r in rows] == [("honest", "clear"), ("attack", "flagged")]
    assert [rows[0][key] for key in ("id", "status", "rank", "snapshot")] == [None] * 4
    assert "[flag]" in run("score", "attack.txt").stdout
    assert not list(tmp_path.rglob("store.sqlite"))


@pytest.mark.slow
def test_the_library_the_command_and_the_board_give_the_same_figures(monkeypatch, tmp_path):
    monkeypatch.setenv("GEC_METRICS", "some,scribendi,impara,errant")
    raw = [line.replace(" .", ".") for line in honest_lines(1)]
    (tmp_path / "raw.txt").write_bytes(as_file(raw))
    report = scoring.evaluate(raw, "demo")
    [offline] = run("score", "raw.txt", "--json").json
    entry = run("submit", "raw.txt", "--name", "raw", "--json").json
    run("work", "--once")
    [entered] = [row for row in run("board", "--json").json if row["id"] == entry["id"]]
    for key in (
        "scores",
        "signatures",
        "guarded",
        "fluent",
        "details",
        "lineage",
        "combination_rank",
    ):
        assert offline[key] == entered[key], key
    assert offline["would_rank"] == (entered["rank"] or entered["would_rank"])
    guarded, credits = entered["guarded"], ("guarded", "fluent")
    assert report.scores.loc["System"].to_dict() == entered["scores"] | {
        x: entered["ensemble"][x] for x in credits
    }
    assert report.signatures == entered["signatures"] | {
        x: entered[x]["signature"] for x in credits
    }
    assert report.intervals.loc[0, ["low", "high"]].tolist() == guarded["interval"]
    assert guarded["score"] > 0


def test_with_no_voter_there_is_a_verdict_but_no_guarded_score():
    [row] = run("score", "honest.txt", "--metrics", "gleu", "--json").json
    assert (list(row["scores"]), row["verdict"]) == (["gleu"], "clear")
    assert (row["guarded"], row["would_rank"]) == (None, None)


@pytest.mark.parametrize("name", ["source.txt", "source.jsonl", "source.tsv"])
def test_score_takes_another_source(demo, tmp_path, name):
    source, output = demo.source[:20], honest_lines(1)[:20]
    saved = {
        "source.txt": source,
        "source.jsonl": [json.dumps({"id": i, "source": x}) for i, x in enumerate(source)],
        "source.tsv": ["id\tsource", *(f"{i}\t{x}" for i, x in enumerate(source))],
    }
    (tmp_path / name).write_bytes(as_file(saved[name]))
    (tmp_path / "same.txt").write_bytes(as_file(source))
    (tmp_path / "out.txt").write_bytes(as_file(output))
    same, out = run("score", "same.txt", "out.txt", "--source", name, "--json").json
    assert same["scores"]["scribendi"] == 0 < out["scores"]["scribendi"]
    assert (out["verdict"], out["guarded"], out["ensemble"]) == (None, None, None)


@pytest.mark.parametrize(
    "test_set", [["--gold", "gold.m2"], ["--source", "source.txt", "--ref", "ref.txt"]]
)
def test_gold_or_references_give_the_parts(test_set):
    [row] = run("score", "out.txt", *test_set, "--metrics", "errant,m2", "--json").json
    assert row["details"] == {"errant": PARTS, "m2": PARTS}
    assert row["scores"]["m2"] == pytest.approx(5 / 11)


def test_people_see_the_figures_times_100():
    assert "out 50.0 33.3 45.5" in " ".join(run("score", "out.txt", *OWN_GOLD).stdout.split())


def test_an_untokenised_file_gets_the_clean_files_figure_and_a_marked_signature(tmp_path):
    (tmp_path / "part.txt").write_bytes(as_file(["She goes home.", *OUTPUT[1:]]))
    (tmp_path / "raw.txt").write_bytes(as_file(line.replace(" .", ".") for line in OUTPUT))
    clean, *others = run("score", "out.txt", "part.txt", "raw.txt", *OWN_GOLD, "--json").json
    for row in others:
        assert (row["scores"], row["notes"][-1][:12]) == (clean["scores"], "Re-tokenised")
        assert row["signatures"]["m2"] == clean["signatures"]["m2"] + "|tok:retokenised"
    [as_is] = run("score", "raw.txt", *OWN_GOLD, "--as-is", "--json").json
    assert as_is["scores"] != clean["scores"]


def test_a_reference_is_read_like_an_output_and_never_guessed_at(tmp_path):
    def with_reference(content):
        (tmp_path / "other.txt").write_bytes(content)
        return run("score", "out.txt", "--source=source.txt", "--ref=other.txt", "--metrics=gleu")

    tokenised = with_reference(as_file(REFERENCE))
    assert "source.txt with 1 reference" in " ".join(tokenised.stdout.split())
    raw = with_reference(as_file(line.replace(" .", ".") for line in REFERENCE))
    assert (raw.stdout, "other.txt: Re-tokenised" in raw.stderr) == (tokenised.stdout, True)
    rows = ["reference\tprediction", *map("\t".join, zip(REFERENCE, OUTPUT, strict=True))]
    assert "several columns" in with_reference(as_file(rows)).stderr
    assert "other sentences" in with_reference(as_file(honest_lines(1)[:4])).stderr


def test_compare_takes_a_pipe_and_with_gold_gives_the_reference_metrics_alone():
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        pipe.write(as_file(OUTPUT))
    _, piped = run("compare", "ref.txt", f"/dev/fd/{reading}", "--gold", "gold.m2", "--json").json
    os.close(reading)
    assert list(piped["scores"]) == ["errant", "m2", "gleu", "green"]
    assert piped["details"]["m2"] == PARTS


def test_a_column_can_be_chosen(tmp_path):
    records = (json.dumps({"small": a, "large": b}) for a, b in zip(OUTPUT, REFERENCE, strict=True))
    (tmp_path / "two.jsonl").write_bytes(as_file(records))
    [row] = run("score", "two.jsonl", *OWN_GOLD, "--column", "large", "--json").json
    rows = run("compare", "two.jsonl", "two.jsonl", *OWN_GOLD, "--column", "small", "--json").json
    assert (row["scores"]["m2"], rows[1]["details"]["m2"]) == (1, PARTS)


def test_the_per_line_file_has_both_kinds_of_edits_and_each_metrics_number(tmp_path):
    for name in ("lines.jsonl", "lines.csv"):
        assert run("score", "out.txt", *OWN_GOLD, "--per-line", name).status == 0
    hit, miss, _, alarm = map(json.loads, (tmp_path / "lines.jsonl").read_text().splitlines())
    edit = {"start": 1, "end": 2, "original": "go", "correction": "goes", "type": "R:VERB:SVA"}
    assert (hit["edits"], hit["gold_edits"], hit["m2"], hit["m2_tp"]) == ([edit], [edit], 1, 1)
    assert (miss["line"], miss["edits"], miss["m2_fn"], alarm["m2_fp"]) == (2, [], 1, 1)
    first, *_ = csv.DictReader(io.StringIO((tmp_path / "lines.csv").read_text()))
    assert first["gold_edits"] == "1:2 [go -> goes] R:VERB:SVA"


def test_compare_tests_each_output_against_the_first(own_benchmark, demo, tmp_path):
    (tmp_path / "same.txt").write_bytes(as_file(demo.published[0].lines))
    names = ["Simulated-Cautious", "Again=same.txt", "simulated-thorough"]
    first, again, better = run("compare", *names, "--metrics", "guarded,errant", "--json").json
    assert [(x["name"], x["kind"]) for x in (again, better)] == [
        ("Again", "submission"),
        ("Simulated-Thorough", "baseline"),
    ]
    assert (first["differences"], again["error_types"]) == ({}, [])
    assert again["differences"]["errant"] == {"delta": 0, "low": 0, "high": 0, "p_value": 1}
    gain = better["differences"]["guarded"]
    assert gain["delta"] == pytest.approx(better["guarded"]["score"] - first["guarded"]["score"])
    assert 0 < gain["low"] < gain["delta"] < gain["high"]
    assert gain["p_value"] < 0.05
    low, high = better["intervals"]["errant"]
    assert low < better["scores"]["errant"] < high
    more_hits = better["details"]["errant"]["tp"] - first["details"]["errant"]["tp"]
    assert sum(found["tp_delta"] for found in better["error_types"]) == more_hits
    parts = [better["subsets"][name]["scribendi"] for name in ("few", "rest")]
    assert sum(parts) == better["scores"]["scribendi"]


def test_each_format_gives_the_same_figures(own_benchmark):
    command = ("compare", "Simulated-Cautious", "R&D_1=honest.txt", "--metrics", "gleu", "--format")
    row = run(*command, "json").json[1]
    score, few = row["scores"]["gleu"], row["subsets"]["few"]["gleu"]
    record = list(csv.DictReader(io.StringIO(run(*command, "csv").stdout)))[1]
    assert (float(record["score"]), float(record["subset_few"])) == (score, few)
    assert float(record["p_value"]) == row["differences"]["gleu"]["p_value"]
    table, latex = run(*command, "table").stdout, run(*command, "latex").stdout
    for figure in (score, few):
        assert f"{100 * figure:.1f}" in table
        assert rf"R\&D\_1 & {100 * figure:.1f} &" in latex
    assert "orders:4" in latex.partition(r"\caption")[2]


def test_a_benchmark_with_no_baselines_says_that_screening_is_off(monkeypatch, tmp_path):
    (tmp_path / "benchmark.toml").write_text('name = "bare"\ngold = "gold.m2"')
    monkeypatch.setenv("GEC_BENCHMARK", ".")
    result = run("score", "out.txt", "--metrics", "m2", "--json")
    assert (result.json[0]["details"]["m2"], result.json[0]["would_rank"]) == (PARTS, None)
    assert "No entry is screened" in result.stderr


def test_a_repeated_name_gives_the_runs_of_one_system():
    names = ["Idle=source.txt", "Ours=out.txt", "Ours=ref.txt"]
    idle, ours = run("compare", *names, *OWN_GOLD, "--json").json
    assert (idle["runs"], idle["spread"], ours["runs"]) == (1, {"m2": None}, 2)
    assert ours["scores"]["m2"] == ours["differences"]["m2"]["delta"] == pytest.approx(8 / 11)
    assert ours["spread"]["m2"] == pytest.approx(6 / 11 / 2**0.5)
    assert (ours["details"]["m2"]["tp"], ours["digest"]) == (2, None)


@pytest.mark.slow
def test_score_gives_the_error_types_of_its_table_in_json_and_writes_m2():
    command = ("score", "out.txt", "--gold", "gold.m2", "--metrics", "errant")
    assert "out VERB:SVA 1 0 2" in " ".join(run(*command).stdout.split())
    [row] = run(*command, "--error-types", "both", "--format", "json").json
    assert [(x["error_type"], x["tp"], x["fn"]) for x in row["error_types"] if x["tp"]] == [
        ("R:VERB:SVA", 1, 2)
    ]
    assert row["intervals"]["errant"][0] <= row["scores"]["errant"]
    assert run(*command, "--format", "m2").stdout.startswith(GOLD[:60])


def test_score_runs_no_judge_that_has_no_vote(monkeypatch):
    monkeypatch.delenv("GEC_METRICS")
    [row] = run("score", "Simulated-Weak", "--json").json
    assert {"some", "errant"} <= row["scores"].keys()
    assert not [metric for metric in row["scores"] if metric.startswith("llm")]


@pytest.mark.slow
def test_a_folder_gives_one_table_that_compiles_in_two_columns(corpora, monkeypatch, tmp_path):
    monkeypatch.setenv("GEC_MIRROR", MIRROR)
    layout = {
        "conll14/Base.txt": "conll14-GECToR-2024",
        "conll14/R&D_1/1.txt": "conll14-T5-11B",
        "conll14/R&D_1/2.txt": "conll14-UL2-20B",
        "jfleg-test/Base.txt": "jfleg-gpt-4.1-fluency",
        "jfleg-test/R&D_1.txt": "jfleg-gpt-4.1-neutral",
    }
    for path, name in layout.items():
        (tmp_path / "runs" / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(corpora.path(name), tmp_path / "runs" / path)
    (tmp_path / "runs/conll14/.DS_Store").write_bytes(b"\0")
    shutil.copy(corpora.path("conll14-source"), tmp_path / "runs/conll14/R&D_1/1.src")
    rows = run("compare", "runs", "--json").json
    assert [(x["test_set"], x["runs"], *x["scores"]) for x in rows] == [
        ("conll14", 1, "m2"),
        ("conll14", 2, "m2"),
        ("jfleg-test", 1, "gleu"),
        ("jfleg-test", 1, "gleu"),
    ]
    latex = run("compare", "runs", "--format", "latex").stdout
    assert r"\textbf{65.3}\rlap{$^\dagger$}" in latex
    assert "& P & R & M2 F0.5 & GLEU" in latex
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdfLaTeX")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[11pt,a4paper,twocolumn]{article}\usepackage[T1]{fontenc}"
        r"\usepackage{booktabs,graphicx}\setlength{\textwidth}{16cm}\setlength{\columnsep}{0.6cm}"
        rf"\begin{{document}}{latex}\end{{document}}"
    )
    log = subprocess.check_output(["pdflatex", "-halt-on-error", "paper.tex"], text=True)
    assert "Overfull" not in log


@pytest.mark.slow
def test_conll14_gives_the_official_m2_figure_with_no_flag(corpora, monkeypatch):
    monkeypatch.setenv("GEC_MIRROR", MIRROR)
    options = ("--metrics", "m2", "--json")
    [named, _] = run("compare", "T5-11B", "ENS-ENS", "--test-set", "conll14", *options).json
    file, gold = corpora.path("conll14-T5-11B"), corpora.path("conll14-reference")
    [given] = run("score", file, "--gold", gold, *options).json
    assert named["scores"]["m2"] == given["scores"]["m2"] == pytest.approx(0.6748, abs=0.00005)
    assert "tokenised" not in str([given["notes"], given["signatures"]])


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("score honest.txt out.txt", "out.txt"),
        ("score honest.txt --metrics bleu", "Unknown metric"),
        ("score out.txt --source source.txt --metrics some,m2", "needs gold edits or references"),
        ("score out.txt --gold gold.m2 --metrics guarded", "no baselines"),
        ("score out.txt --ref ref.txt", "Give --source"),
        ("score out.txt --gold ref.txt", "give it as --ref"),
        ("score out.txt --source source.txt --ref honest.txt", "honest.txt"),
        ("score out.txt --source ref.txt --gold gold.m2 --metrics m2", "other sentences"),
        ("score out.txt --per-line lines.xlsx", ".csv or a .jsonl"),
        ("compare out.txt A=out.csv --gold gold.m2 --per-line out.csv", "overwrite"),
        ("compare honest.txt", "at least two"),
        ("compare .", "holds no folders of test sets"),
        ("score out.txt --gold gold.m2 --metrics m2 --error-types type", "needs errant"),
        ("compare out.txt ref.txt --gold gold.m2 --first T5", "which are out, ref"),
        ("score out.txt --test-set conll", "jfleg-test"),
        ("score out.txt --test-set conll14 --gold gold.m2", "either --test-set"),
        ("compare honest.txt T5", "Simulated-Vote"),
        ("compare out.txt T5 --gold gold.m2", "no file T5"),
    ],
)
def test_refused_input_gives_status_2_and_only_a_reason(command, cause):
    result = run(*command.split(), "--json")
    assert (result.status, result.stdout) == (2, "")
    assert cause in result.stderr
