import csv
import io
import json
import re
import zipfile

import pandas as pd
import pytest

from leaderboard.intake import ColumnError
from scoring.edits import find_edits
from tests.leaderboard.intake.samples import (
    HYPOTHESES,
    NUMBERED,
    PAIRS,
    SOURCE,
    as_csv,
    as_text,
    as_xlsx,
    as_zip,
    jumbled,
    read,
    refusal,
    replaced,
)

ALONE = [[line] for line in HYPOTHESES]
TABLES = {
    "named": [("source", "hypothesis"), *PAIRS],
    "upper case": [("ID", " Original Sentence", "CORRECTED"), *NUMBERED],
    "hypothesis first": [("modelOutput", "input"), *(pair[::-1] for pair in PAIRS)],
    "title": [["Results of run 7"], [], ["", ""], ("src", "pred"), *PAIRS, [], ["", ""]],
    "title that is a name": [["Predictions", ""], ("src", "pred"), *PAIRS],
    "unknown names": [("Satz", "Korrektur"), *PAIRS],
    "system's name": [("source", "T5-11B"), *PAIRS],
    "target": [("source", "target"), *PAIRS],
    "empty columns that are no system's": [
        ("", "source", "output", "reference", "notes", ""),
        *(("", *pair, "", "", "") for pair in PAIRS),
    ],
    "no header": PAIRS,
    "no header, after a margin": [("", *pair) for pair in PAIRS],
    "no header, hypothesis first": [pair[::-1] for pair in PAIRS],
    "no header, numbered": NUMBERED,
    "one column": [["Prediction"], *ALONE],
    "one column with a title": [["My run"], [], ["output"], *ALONE],
    "one column without a header": ALONE,
    "other columns": [
        ("system", "source", "reference", "output", "output_score", "explanation"),
        *(("my model", s, f"A reference for {s}", h, 0.5, f"I fixed {s}") for s, h in PAIRS),
    ],
    "by source": [("source", "hypothesis"), *jumbled(PAIRS)],
    "by untokenised source": [
        ("source", "hyp"),
        *((s.replace(" .", "."), h) for s, h in jumbled(PAIRS)),
    ],
    "by source, no header": jumbled(PAIRS),
    "by index from 0": [("idx", "output"), *((n, h) for n, _, h in jumbled(NUMBERED))],
    "by index from 1, no header": [(n + 1, h) for n, _, h in jumbled(NUMBERED)],
    "by id": [("id", "output"), *((f"dev-{n}", h) for n, _, h in jumbled(NUMBERED))],
    "by the right index": [
        ("", "line", "output"),
        *((at, n, h) for at, (n, _, h) in enumerate(jumbled(NUMBERED))),
    ],
    "by source against a fresh index": [
        ("id", "source", "output"),
        *((at, *pair) for at, pair in enumerate(jumbled(PAIRS))),
    ],
    "line break in a cell": [
        ("source", "output"),
        *((s, h.replace(" ", "\n", 1)) for s, h in PAIRS),
    ],
}
WRITERS = {
    "comma": as_csv,
    "semicolon": lambda rows: as_csv(rows, delimiter=";"),
    "tab": lambda rows: as_csv(rows, delimiter="\t"),
    "all quoted": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL),
    "xlsx": lambda rows: as_xlsx(Results=rows),
}
FRAME = pd.DataFrame(PAIRS, columns=["source", "prediction"])
RECORDS = [
    {"id": n, "src": s, "corrected_text": h, "edits": ["a b", "c d"]} for n, s, h in NUMBERED
]
DOCUMENTS = {
    "strings": HYPOTHESES,
    "token lists": [line.split() for line in HYPOTHESES],
    "pairs": jumbled(PAIRS),
    "records": jumbled(RECORDS),
    "wrapped": {"model": "mine", "settings": {"beams": 5}, "predictions": HYPOTHESES},
    "wrapped twice": {"run": {"name": "mine", "data": RECORDS}},
    "columns": {"sources": SOURCE, "hypotheses": HYPOTHESES},
    "by index": {str(n): h for n, _, h in jumbled(NUMBERED)},
    "batches": [HYPOTHESES[:7], HYPOTHESES[7:]],
    "batches of records": [RECORDS[:7], RECORDS[7:]],
    "logged twice": jumbled(RECORDS * 2),
    "resumed": RECORDS[:5] + RECORDS[3:],
    "written twice": HYPOTHESES * 2,
    "replies that reason at times": [
        {
            "error": None,
            "message": {
                "stop_sequence": None,
                "content": [{"type": "thinking", "thinking": s}] * (n % 2)
                + [{"type": "text", "text": h}],
            },
        }
        for n, s, h in NUMBERED
    ],
    "by source": dict(jumbled(PAIRS)),
    "records by id": {f"s{r['id']}": r for r in jumbled(RECORDS)},
    "pipeline": [[{"generated_text": line}] for line in HYPOTHESES],
    "chat batch": [
        {
            "custom_id": f"request-{n}",
            "response": {
                "model": "m",
                "choices": [{"message": {"role": "assistant", "content": h}}],
            },
        }
        for n, _, h in jumbled(NUMBERED)
    ],
}


def as_m2(pairs, annotator=0):
    blocks = []
    for source, hypothesis in pairs:
        edits = [(e.start, e.end, "R:OTHER", e.correction) for e in find_edits(source, hypothesis)]
        blocks.append(f"S {source}")
        blocks += [
            f"A {start} {end}|||{kind}|||{text}|||REQUIRED|||-NONE-|||{annotator}"
            for start, end, kind, text in edits or [(-1, -1, "noop", "-NONE-")]
        ]
        blocks.append("")
    return as_text(blocks)


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("layout", TABLES)
def test_table_reads_like_the_clean_file(layout, writer):
    assert read(WRITERS[writer](TABLES[layout]), retokenise=False).lines == HYPOTHESES


@pytest.mark.parametrize("header", [[], ["source\thypothesis"]])
def test_tsv_without_quoting_keeps_its_quotes(header):
    assert read(as_text([*header, *map("\t".join, PAIRS)])).lines == HYPOTHESES


def test_series_saved_by_pandas():
    assert read(pd.Series(HYPOTHESES).to_csv().encode()).lines == HYPOTHESES
    assert read(pd.Series(HYPOTHESES).to_csv(index=False).encode()).lines == HYPOTHESES


@pytest.mark.parametrize("shape", DOCUMENTS)
@pytest.mark.parametrize("indent", [None, 2])
def test_json_reads_like_the_clean_file(shape, indent):
    assert read(json.dumps(DOCUMENTS[shape], indent=indent).encode()).lines == HYPOTHESES


@pytest.mark.parametrize(
    "shape", ["strings", "pairs", "records", "pipeline", "chat batch", "batches of records"]
)
def test_json_lines_read_like_the_clean_file(shape):
    assert read(as_text(map(json.dumps, DOCUMENTS[shape]))).lines == HYPOTHESES


@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table", "values"])
def test_json_saved_by_pandas(orient):
    assert read(FRAME.iloc[::-1].to_json(orient=orient).encode()).lines == HYPOTHESES


@pytest.mark.parametrize(
    "content",
    [as_text(HYPOTHESES), as_csv(TABLES["named"]), as_text(map(json.dumps, RECORDS))],
    ids=["text", "csv", "json"],
)
def test_file_copied_from_a_chat_loses_its_code_fence(content):
    assert read(b"```text\n" + content + b"```\n").lines == HYPOTHESES


def test_json_lines_may_have_comments():
    assert read(as_text(["# run 7", *map(json.dumps, RECORDS), "// done"])).lines == HYPOTHESES


def test_hypothesis_m2_is_applied_in_any_order():
    assert read(as_m2(PAIRS)).lines == HYPOTHESES
    assert read(as_m2(jumbled(PAIRS), annotator=1)).lines == HYPOTHESES


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("header", [[], [("source", "output")]])
@pytest.mark.parametrize(
    "lines",
    [SOURCE, ("All is well .",) * len(SOURCE), replaced(HYPOTHESES, 4, "")],
    ids=["unchanged", "constant", "one empty"],
)
def test_odd_hypotheses_are_not_mistaken_for_another_column(lines, header, writer):
    assert read(WRITERS[writer]([*header, *zip(SOURCE, lines, strict=True)])).lines == lines


@pytest.mark.parametrize("writer", WRITERS)
def test_empty_cell_of_a_single_column_keeps_its_place(writer):
    lines = replaced(HYPOTHESES, 4, "")
    assert read(WRITERS[writer]([["output"], *([line] for line in lines)])).lines == lines


def test_index_tells_equal_source_lines_apart():
    source = ("Hi their .", "We goes home .", "Hi their .")
    rows = [(2, source[2], "Hi , there ."), (1, source[1], "We go home ."), (0, source[0], "Hi .")]
    result = read(as_csv([("id", "source", "output"), *rows]), source)
    assert result.lines == ("Hi .", "We go home .", "Hi , there .")


def test_workbook_with_a_sheet_of_notes_and_formatted_text():
    saved = zipfile.ZipFile(io.BytesIO(as_xlsx(About=[["Run 7"]], Results=ALONE)))
    runs = b"<r><t>Best </t></r><r><rPr><b/></rPr><t>wishes_x000D_ ,</t></r>"
    members = {name: saved.read(name) for name in saved.namelist()}
    formatted = {
        name: part.replace(b"<t>Best wishes ,</t>", runs) for name, part in members.items()
    }
    assert formatted != members
    assert read(as_zip(formatted)).lines == HYPOTHESES


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            as_csv([("src", "output", "prediction"), *((s, h, s) for s, h in PAIRS)]),
            "'output' and 'prediction'",
        ),
        (as_csv((s, h, f"So {h}") for s, h in PAIRS), "'column 2' and 'column 3'"),
        (as_csv([("source", "reference"), *PAIRS]), "'source' and 'reference'"),
        (as_csv([("id", "source"), *enumerate(SOURCE)]), "no column"),
        (as_csv([("source", "output"), *((s, "") for s in SOURCE)]), "hypotheses is empty"),
        (as_csv([("source", "output")]), "empty"),
        (as_csv([("source", "output"), *PAIRS[:-1], PAIRS[0]]), "none for the source's line 12"),
        (as_csv([("source", "output"), *jumbled(PAIRS[:5] + PAIRS[6:])]), "at line 6"),
        (as_text(["id,output", *(f"{n},{h}" for n, _, h in NUMBERED)]), "Row 3"),
        (as_xlsx(First=ALONE, Second=ALONE), "'First' and 'Second'"),
        (json.dumps({"correction": HYPOTHESES, "outputs": HYPOTHESES[:3]}).encode(), "shorter"),
        *(
            (json.dumps({"src": SOURCE, "tgt": HYPOTHESES, name: empty}).encode(), f"s: '{name}'")
            for name, empty in [("outputs", []), ("mine", []), ("pred", None), ("pred", {})]
        ),
        (as_text(json.dumps({"src": s, "tgt": h, "response": {}}) for s, h in PAIRS), "'response'"),
        (as_csv([("src", "corrected", "t5"), *((*x, "<pad></s>") for x in PAIRS)]), "s: 't5'"),
        (
            as_csv([("src", "corrected", "finetuned_label"), *((*x, x[1].upper()) for x in PAIRS)]),
            "'corrected' and 'finetuned_label'",
        ),
        (
            as_csv([("src", "output", "t5"), (*PAIRS[0], SOURCE[0]), *PAIRS[1:]]),
            "'output' and 't5'",
        ),
        (as_csv([("src", "target", "output"), *((*x, "0") for x in PAIRS)]), "and 'output'"),
        (as_csv([("src", "corrected", "pred"), *((*x, "the") for x in PAIRS)]), "and 'pred'"),
        (as_xlsx(), "empty"),
        (as_xlsx(Run=[(*pair, "") for pair in PAIRS]), "no sentences: 'column 3'"),
        (as_m2(PAIRS).replace(b"A 2 3|", b"A 92 93|", 1), "ine 2"),
        (as_zip({"xl/workbook.xml": b"<a>"}), "damaged"),
        (
            json.dumps({"mine": HYPOTHESES, "theirs": jumbled(HYPOTHESES)}).encode(),
            "'mine' and 'theirs'",
        ),
        (json.dumps([{"output": [h, s]} for s, h in PAIRS]).encode(), "'output' and 'output[1]'"),
        (as_text(map(json.dumps, RECORDS))[:-30], "broken at line 12"),
        (json.dumps(replaced(HYPOTHESES, 3, "\ud83d")).encode(), "Line 3 has half"),
        (b"[]", "empty"),
        (json.dumps([*RECORDS, RECORDS[2] | {"corrected_text": "No ."}]).encode(), "Rows 3 and 13"),
        (as_text(HYPOTHESES + SOURCE), "logged twice"),
        (as_csv((*pair, "") for pair in PAIRS), "empty, or has no sentences: 'column 3'"),
        (as_csv([["output"], [list(HYPOTHESES[:6])], [list(HYPOTHESES[6:])]]), "batches"),
        (as_text(str([{"generated_text": line}]) for line in HYPOTHESES), "printed Python"),
        (as_text(str(line.encode()) for line in HYPOTHESES), "printed Python"),
        (as_csv(TABLES["named"]) + b'"Unclosed,quote', "Row 14 of the table has a quote"),
        (
            as_m2([(f"{SOURCE[0]} {SOURCE[1]}",) * 2, *PAIRS[2:]]),
            "split into sentences differently",
        ),
        (as_m2(PAIRS[:6]) + as_m2(PAIRS[6:], annotator=1), "2 annotators"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_doubtful_table_is_refused_with_its_cause(content, cause):
    assert cause in refusal(content)


@pytest.mark.parametrize(("name", "cell"), [("result", "success"), ("response_time", "0.4s")])
def test_a_column_of_labels_is_not_taken_for_the_hypotheses(name, cell):
    rows = [(source, cell, hypothesis) for source, hypothesis in PAIRS]
    assert f"'{name}' and 'gector'" in refusal(as_csv([("source", name, "gector"), *rows]))
    assert read(as_csv([("source", name, "hypothesis"), *rows])).lines == HYPOTHESES


WITH_GOLD = [(source, f"So {hypothesis}", hypothesis) for source, hypothesis in PAIRS]


@pytest.mark.parametrize("gold", ["correction", "corrected", "output"])
@pytest.mark.parametrize("system", ["gector", "model_a", "prompt_v2_output", "predicted_label"])
def test_a_correction_beside_a_systems_column_is_not_guessed_at(gold, system):
    content = as_csv([("source", gold, system), *WITH_GOLD])
    with pytest.raises(ColumnError, match=f"'{gold}' and '{system}'.*--column") as caught:
        read(content, filename="run.csv")
    assert caught.value.columns == (gold, system)
    result = read(content, column=system.upper())
    assert (result.lines, result.column, result.other_columns) == (HYPOTHESES, system, (gold,))
    assert result.first_lines == HYPOTHESES[:3]


@pytest.mark.parametrize("gold", ["output", "target"])
@pytest.mark.parametrize(
    ("system", "template"),
    [
        ("minimal_edit", "{h}"),
        ("qwen", f"<think>{'Let me see . ' * 200}</think> {{h}}"),
        ("llama", "Fix this : {s} Answer : {h}"),
        ("prediction", "[101, 2026, 102]"),
        ("model_target", "{h}"),
        ("model_output", ""),
        ("model_label", "{h}"),
        ("model_edit", ""),
        ("system", ""),
        ("gpt-4.1", "Error: rate limit"),
        ("t5", "None"),
    ],
    ids=lambda value: value[:12],
)
def test_the_gold_is_not_taken_because_a_systems_column_is_hard_to_read(gold, system, template):
    rows = [(s, reference, template.format(s=s, h=h)) for s, reference, h in WITH_GOLD]
    assert "column" in refusal(as_csv([("source", gold, system), *rows]))


@pytest.mark.parametrize("names", [("correction", "model_output"), ("target", "gpt")])
def test_the_gold_is_not_taken_because_a_system_always_says_the_same(names):
    rows = [(*pair, "I cannot help with that .") for pair in PAIRS]
    assert "'{}' and '{}'".format(*names) in refusal(as_csv([("source", *names), *rows]))


@pytest.mark.parametrize("names", [("gector", "hypothesis"), ("target", "output")])
def test_passing_over_other_sentences_is_noted(names):
    result = read(as_csv([("source", *names), *WITH_GOLD]))
    assert (result.lines, result.notes) == (
        HYPOTHESES,
        (f"Took the hypotheses from '{names[1]}'.",),
    )


def test_a_prompt_or_a_comment_is_no_rival_to_the_output():
    rows = [(s, f"Fix : {s}", f"Essay {n} of the class", h) for n, s, h in NUMBERED]
    assert read(as_csv([("source", "query", "topic", "output"), *rows])).lines == HYPOTHESES
    rows = [(n, f"Fix : {s}", f"So I write : {h}", h) for n, s, h in jumbled(NUMBERED)]
    assert read(as_csv([("id", "prompt", "reasoning", "output"), *rows])).lines == HYPOTHESES


def test_column_can_be_chosen_by_its_number_and_must_exist():
    assert read(as_csv(jumbled(WITH_GOLD)), column="3").lines == HYPOTHESES
    assert "no column 'mine'. It has 'source' and" in refusal(
        as_csv(TABLES["named"]), column="mine"
    )
    assert "'mine' is unused" in read(as_text(HYPOTHESES), column="mine").notes[0]


def test_a_harness_log_gives_the_response_and_not_the_gold():
    samples = [
        {
            "doc": {"text": s, "correction": gold},
            "target": gold,
            "resps": [[f" {h}"]],
            "filtered_resps": [h],
        }
        for s, gold, h in WITH_GOLD
    ]
    result = read(as_text(map(json.dumps, samples)))
    assert (result.lines, result.column) == (HYPOTHESES, "resps")


def test_a_fairseq_log_gives_its_joined_hypotheses_in_order():
    log = ["| loading the model"]
    for n, source, h in jumbled(NUMBERED):
        log += [f"S-{n}\t{source}", f"T-{n}\tSo {h}", f"H-{n}\t-0.2\t▁{h}", f"D-{n}\t-0.2\t{h}"]
    result = read(as_text(log))
    assert result.lines == HYPOTHESES
    assert "D- lines" in result.notes[0]


def test_workbook_in_strict_format_and_with_a_line_that_opens_like_a_formula():
    lines = replaced(HYPOTHESES, 5, "=Best wishes ,")
    saved = zipfile.ZipFile(io.BytesIO(as_xlsx(Results=[[line] for line in lines])))
    usual = re.compile(rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/")
    strict = {n: usual.sub(rb"purl.oclc.org/ooxml/\1/", saved.read(n)) for n in saved.namelist()}
    assert read(as_zip(strict), retokenise=False).lines == lines


def test_a_chat_gives_its_answer_and_not_its_system_prompt():
    def chat(*texts):
        roles = zip(("system", "user", "assistant"), texts, strict=True)
        return json.dumps({"messages": [{"role": role, "content": text} for role, text in roles]})

    chats = [chat("Correct this sentence.", *pair) for pair in PAIRS]
    assert read(as_text(chats)).lines == HYPOTHESES
