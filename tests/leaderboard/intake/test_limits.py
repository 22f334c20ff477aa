import gzip
import io
import subprocess
import sys
import tracemalloc
import zipfile

import pytest

from leaderboard.intake import MAX_UPLOAD_BYTES
from tests.leaderboard.intake.samples import (
    HYPOTHESES,
    PAIRS,
    as_csv,
    as_text,
    as_xlsx,
    as_zip,
    read,
    refusal,
    replaced,
)


def workbook_with_sheet(xml):
    saved = zipfile.ZipFile(io.BytesIO(as_xlsx()))
    return as_zip({n: saved.read(n) for n in saved.namelist()} | {"xl/worksheets/sheet1.xml": xml})


def sheet_with_cell(row, column):
    cell = f'<row r="{row}"><c r="{column}{row}"><v>1</v></c></row>'
    return workbook_with_sheet(f"<worksheet><sheetData>{cell}</sheetData></worksheet>")


def workbook_that_repeats_a_long_string():
    cells = '<row><c t="s"><v>0</v></c></row>' * 999
    saved = zipfile.ZipFile(
        io.BytesIO(workbook_with_sheet(f"<a><sheetData>{cells}</sheetData></a>"))
    )
    links = saved.read("xl/_rels/workbook.xml.rels").replace(b"/styles", b"/sharedStrings")
    strings = f"<sst><si><t>{'a' * 1_000_000}</t></si></sst>"
    members = {name: saved.read(name) for name in saved.namelist()}
    return as_zip(
        members
        | {
            "xl/_rels/workbook.xml.rels": links,
            "xl/styles.xml": strings,
            "xl/sharedStrings.xml": strings,
        }
    )


def zip_that_understates_its_size():
    content = as_zip({"out.txt": b"a" * 50_000_000})
    return content.replace((50_000_000).to_bytes(4, "little"), (500).to_bytes(4, "little"))


OVERSIZED = {
    "upload": (lambda: b"a" * (MAX_UPLOAD_BYTES + 1), "10 MB"),
    "gzip": (lambda: gzip.compress(b"a" * 15_000_000, 1) * 99, "20 MB"),
    "zip": (lambda: as_zip({"out.txt": b"a" * 20_000_001}), "20 MB"),
    "lying zip": (zip_that_understates_its_size, "damaged"),
    "layers": (lambda: as_zip({"a": as_zip({"b": gzip.compress(gzip.compress(b"a"))})}), "layers"),
    "members": (lambda: as_zip({str(n): b"" for n in range(1001)}), "1,000 members"),
    "lines": (lambda: b"a\n" * 4_000_000, "200,000 lines"),
    "one line": (lambda: b"ab " * 3_000_000, "Line 1 has"),
    "cells": (lambda: b"source,output\n" + b"," * 9_000_000, "limit"),
    "deep json": (lambda: b"[" * 100_000 + b"]" * 100_000, "nested"),
    "fairly deep json": (lambda: b'{"a":' * 50 + b"1" + b"}" * 50, "nested"),
    "wide json": (lambda: b"[" + b"[]," * 3_000_000 + b"[]]", "limit"),
    "m2 edits": (lambda: b"S a\n" + b"A 0 1|||R|||b|||REQUIRED|||-NONE-|||0\n" * 100_001, "edits"),
    "sheet elements": (lambda: workbook_with_sheet("<a>" + "<b/>" * 4_000_000 + "</a>"), "limit"),
    "sheet entities": (
        lambda: workbook_with_sheet('<!DOCTYPE a [<!ENTITY b "c">]><a/>'),
        "damaged",
    ),
    "shared string": (workbook_that_repeats_a_long_string, "20 MB"),
    "far row": (lambda: sheet_with_cell(10**9, "A"), "200,000 lines"),
    "far column": (lambda: sheet_with_cell(1, "XFD"), "100 columns"),
}


@pytest.mark.parametrize("case", OVERSIZED)
def test_input_past_a_limit_is_refused_in_little_memory(case):
    make, cause = OVERSIZED[case]
    content = make()
    tracemalloc.start()
    try:
        assert cause in refusal(content)
        assert tracemalloc.get_traced_memory()[1] < 100_000_000
    finally:
        tracemalloc.stop()


def test_line_limit_is_exact_and_names_the_line():
    assert len(read(as_text(replaced(HYPOTHESES, 7, "é" * 2000))).lines[6]) == 2000
    assert "Line 7 has 2,001 characters" in refusal(as_text(replaced(HYPOTHESES, 7, "é" * 2001)))
    assert "Line 7 has" in refusal(as_csv(replaced(PAIRS, 7, (PAIRS[6][0], "a" * 2001))))
    assert "once it is tokenised" in refusal(as_text(replaced(HYPOTHESES, 7, "a," * 900)))


def test_intake_loads_no_heavy_library():
    program = (
        "import sys; from leaderboard.intake import read_hypotheses;"
        "read_hypotheses(b'He goes, then.', ['He go .']);"
        "print(*{'torch', 'spacy', 'transformers', 'pandas', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []
