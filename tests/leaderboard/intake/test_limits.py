import gzip
import io
import subprocess
import sys
import tracemalloc
import zipfile

import pytest
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from leaderboard.intake.limits import MAX_UPLOAD_BYTES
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

pytestmark = pytest.mark.slow


def workbook_with_sheet(xml):
    saved = zipfile.ZipFile(io.BytesIO(as_xlsx()))
    return as_zip({n: saved.read(n) for n in saved.namelist()} | {"xl/worksheets/sheet1.xml": xml})


def sheet_of(rows):
    return f'<worksheet xmlns="{SHEET_MAIN_NS}"><sheetData>{rows}</sheetData></worksheet>'


def sheet_with_cell(row, column):
    return workbook_with_sheet(sheet_of(f'<row r="{row}"><c r="{column}{row}"><v>1</v></c></row>'))


def workbook_that_repeats_a_long_string():
    cells = '<row><c t="s"><v>0</v></c></row>' * 999
    saved = zipfile.ZipFile(io.BytesIO(workbook_with_sheet(sheet_of(cells))))
    members = {name: saved.read(name) for name in saved.namelist()}
    part = f'<Override PartName="/strings.xml" ContentType="{SHARED_STRINGS}"/>'.encode()
    types = members["[Content_Types].xml"].replace(b"<Override", part + b"<Override", 1)
    strings = f'<sst xmlns="{SHEET_MAIN_NS}"><si><t>{"a" * 1_000_000}</t></si></sst>'
    return as_zip(members | {"[Content_Types].xml": types, "strings.xml": strings})


def zip_that_understates_its_size():
    content = as_zip({"out.txt": b"a" * 50_000_000})
    return content.replace((50_000_000).to_bytes(4, "little"), (500).to_bytes(4, "little"))


OVERSIZED = {
    "upload": (lambda: b"a" * (MAX_UPLOAD_BYTES + 1), "10 MB"),
    "gzip": (lambda: gzip.compress(b"a" * 15_000_000, 1) * 99, "20 MB"),
    "gzip padding": (lambda: gzip.compress(b"a") + bytes(9_000_000), "gzip blocks"),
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
    "m2 edits of one sentence": (
        lambda: b"S a\n" + b"A 0 1|||R|||b|||R|||-|||0\n" * 2001,
        "one sentence",
    ),
    "sheet elements": (lambda: workbook_with_sheet("<a>" + "<b/>" * 4_000_000 + "</a>"), "limit"),
    "sheet entities": (
        lambda: workbook_with_sheet('<!DOCTYPE a [<!ENTITY b "c">]><a/>'),
        "damaged",
    ),
    "sheet namespace": (lambda: workbook_with_sheet(f'<a xmlns="{"b" * 999}"/>'), "damaged"),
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


@pytest.mark.parametrize(
    ("filler", "unit"), [(" and so on" * 150, "characters"), (",;" * 60, "tokens")]
)
def test_output_several_times_the_sources_size_is_refused(demo, filler, unit):
    message = refusal(as_text(line + filler for line in demo.reference), demo.source)
    assert "4 times the source's size" in message
    assert unit in message


def test_wordy_output_is_within_the_limit(demo):
    wordy = [
        f"{line} I changed a word or two , and I moved a comma . That is clearer ."
        for line in demo.reference
    ]
    assert read(as_text(wordy), demo.source, retokenise=False).lines == tuple(wordy)


def test_intake_loads_no_heavy_library():
    program = (
        "import sys; from leaderboard.intake import read_hypotheses;"
        "read_hypotheses(b'He goes, then.', ['He go .']);"
        "print(*{'torch', 'spacy', 'transformers', 'pandas', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []
