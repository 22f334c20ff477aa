import bz2
import codecs
import gzip
import hashlib
import unicodedata
import zipfile

import pytest

from leaderboard.intake import read_source, read_upload
from leaderboard.intake.limits import MAX_UPLOAD_BYTES
from scoring.errors import InputError
from tests.leaderboard.intake.samples import (
    HYPOTHESES,
    SOURCE,
    as_text,
    as_zip,
    read,
    refusal,
    replaced,
)

CLEAN = as_text(HYPOTHESES)
TEXT = CLEAN.decode()
SAVED = {
    "bom": TEXT.encode("utf-8-sig"),
    "powershell": codecs.BOM_UTF16_LE + TEXT.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be without a mark": TEXT.encode("utf-16-be"),
    "utf-32": TEXT.encode("utf-32"),
    "windows-1252": TEXT.encode("cp1252"),
    "decomposed": unicodedata.normalize("NFD", TEXT).encode(),
    "crlf": as_text(HYPOTHESES, "\r\n"),
    "crcrlf": as_text(HYPOTHESES, "\r\r\n"),
    "cr": as_text(HYPOTHESES, "\r"),
    "cr with a final lf": as_text(HYPOTHESES, "\r")[:-1] + b"\n",
    "no final newline": CLEAN[:-1],
    "trailing blank lines": CLEAN + b"\n \n\n",
    "double-spaced": as_text(HYPOTHESES, "\n\n"),
    "double-spaced crlf": as_text(HYPOTHESES, "\r\n\r\n"),
    "all tabs": TEXT.replace(" ", "\t").encode(),
    "one tab a line": as_text(line.replace(" ", "\t", 1) for line in HYPOTHESES),
    "tab before the last token": as_text("\t".join(h.rsplit(" ", 1)) for h in HYPOTHESES),
    "leading and trailing tabs": as_text(f"\t{line}\t" for line in HYPOTHESES),
    "doubled spaces": TEXT.replace(" ", "  ").replace("\n", " \n").encode(),
    "non-breaking spaces": TEXT.replace(" ", "\xa0").encode(),
    "stray breaks": TEXT.replace("to ", "to\r")
    .replace("the ", "the\f")
    .replace("is ", "is\u2028")
    .encode(),
    "joined files": b"".join(f"{line}\n".encode("utf-8-sig") for line in HYPOTHESES),
    "gzip": gzip.compress(CLEAN),
    "gzip in two parts": gzip.compress(CLEAN[:99]) + gzip.compress(CLEAN[99:]),
    "zip": as_zip({"out.txt": CLEAN}),
    "zipped folder": as_zip(
        {"run/": b"", "run/out": CLEAN, "run/.DS_Store": b"\0", "__MACOSX/run/._out": b"\0"}
    ),
    "gzip in zip": as_zip({"out.gz": gzip.compress(CLEAN)}),
}


def test_clean_file_is_taken_as_it_is():
    result = read(CLEAN)
    assert (result.lines, result.notes) == (HYPOTHESES, ())
    assert result.digest == hashlib.sha256(CLEAN[:-1]).hexdigest()


@pytest.mark.parametrize("way", SAVED)
def test_any_way_of_saving_reads_like_the_clean_file(way):
    assert read(SAVED[way], retokenise=False).lines == HYPOTHESES
    assert read_source(SAVED[way]) == HYPOTHESES


@pytest.mark.parametrize("name", ["out.csv", "out.json", "out.xlsx", "out.zip", "out.m2", "out"])
def test_extension_has_no_say(name):
    assert read(CLEAN, filename=name).lines == HYPOTHESES


@pytest.mark.parametrize(
    "first",
    [
        "Output",
        "S is a letter .",
        '["sic"] he wrote',
        "{}",
        '"Unclosed , quote',
        "id,text",
        "GIF is fun",
    ],
)
def test_first_line_that_looks_like_another_format_is_text(first):
    lines = replaced(HYPOTHESES, 1, first)
    assert read(as_text(lines), retokenise=False).lines == lines
    assert read(as_text(lines, "\n\n"), retokenise=False).lines == lines


@pytest.mark.parametrize("ending", [", thank you .", " ; give this a 5", ',"yes" .'])
def test_text_with_a_delimiter_on_every_line_is_text(ending):
    source = [line for line in SOURCE if not set(line) & set(',;"')]
    lines = tuple(f"Well, {line}{ending}" for line in source)
    assert read(as_text(lines), source, retokenise=False).lines == lines


def test_words_between_tabs_are_no_header():
    source = ["The answer are wrong .", "We goes home .", "It rain ."]
    assert read(as_text(source).replace(b" ", b"\t"), source).lines == tuple(source)


@pytest.mark.parametrize("end", ["\n", "\n\n"])
@pytest.mark.parametrize("number", [1, 6, len(SOURCE)])
def test_empty_line_keeps_its_place(number, end):
    lines = replaced(HYPOTHESES, number, "")
    result = read(as_text(lines, end))
    assert result.lines == lines
    assert f"empty on line {number}," in result.notes[0]


def test_blank_lines_between_paragraphs_are_skipped_with_a_note():
    result = read(as_text(["", *HYPOTHESES[:4], "", *HYPOTHESES[4:]]))
    assert result.lines == HYPOTHESES
    assert "(1 and 6)" in result.notes[0]


def test_letters_that_windows_1252_lacks_come_back_from_the_source():
    result = read("Zoë visited Łódź .".encode("cp1252", "replace"), ["Zoë visit Łódź ."])
    assert result.lines == ("Zoë visited Łódź .",)
    assert "line 1" in result.notes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (codecs.BOM_UTF8 + b" \r\n\n", "empty"),
        (bytes(range(256)) * 9, "binary"),
        (b"%PDF-1.7\n", "PDF"),
        (bz2.compress(CLEAN), "a BZ2 file"),
        (CLEAN.replace(b"Best", b"Be\0st"), "line 5 has a byte"),
        (TEXT.encode("utf-16")[:-1], "cut short"),
        (gzip.compress(CLEAN)[:-20], "cut short"),
        (as_zip({"out.txt": CLEAN})[:-20], "cut short"),
        (as_zip({"out.txt": CLEAN}, zipfile.ZIP_BZIP2), "Deflate"),
        (as_zip({"run/": b"", "run/.DS_Store": b"\0"}), "zip file is empty"),
        (as_zip({"a.txt": CLEAN, "run/b.txt": CLEAN}), "'a.txt' and 'run/b.txt'"),
        (as_zip({"[Content_Types].xml": b"", "word/document.xml": b""}), "office document"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_file_is_refused_with_its_cause(content, cause):
    assert cause in refusal(content)


def test_refusal_names_the_file():
    assert refusal(b"", filename="run 7.txt").startswith("run 7.txt: The file is empty.")


@pytest.mark.parametrize("byte", [b"\xe9", b"\x81", b"\xe2\x80"])
def test_a_bad_byte_in_utf8_is_refused_with_its_line(byte):
    content = CLEAN.replace(b"Best", b"B" + byte + b"st")
    assert "line 5 has a byte" in refusal(content)
    with pytest.raises(InputError, match="line 5 has a byte"):
        read_source(content)


@pytest.mark.parametrize(
    "garbled", ["cafÃ©", "caf√©", "caf├⌐", "cafŽ", "caf?", "caf\ufffd", "cafe, itâ€™s"]
)
def test_garbled_words_are_refused_with_their_line(garbled):
    assert "garbled accent or quote is on line 3" in refusal(TEXT.replace("café", garbled).encode())


@pytest.mark.parametrize(("old", "new"), [("café", "cafè"), ("café", "cafe"), ("cafÃ©", "cafÃ©")])
def test_a_changed_accent_and_the_sources_own_garbling_are_read(old, new):
    assert read(f"A {new} .".encode(), [f"An {old} ."]).lines == (f"A {new} .",)


@pytest.mark.parametrize("line", ["We were wait\u200bing .", "A → B", "It’s 5 €"])
def test_valid_utf8_is_never_taken_for_another_encoding(line):
    lines = replaced(HYPOTHESES, 6, line)
    assert read(as_text(lines), retokenise=False).lines == lines


@pytest.mark.parametrize("first", [HYPOTHESES[0], "Corrected text:", "Output\tNotes"])
@pytest.mark.parametrize("stray", ['"Well', 'Well\t"so', '"Well, so"\n"Then'])
def test_answers_over_several_lines_are_text_despite_a_stray_quote_or_tab(first, stray):
    content = as_text([first, stray, "I fixed the verbs.", "Is that all?", *HYPOTHESES[2:]])
    message = refusal(content)
    assert f"has {len(content.splitlines())} lines, but the source has 12" in message
    assert f"drifts from the source at line {1 + (first in HYPOTHESES)}" in message


@pytest.mark.parametrize("extra", [['"Well, so"', '"Then'], ["Explanation:", "I fixed it."]])
def test_extra_lines_of_an_answer_are_no_quoted_cell_and_no_header(extra):
    message = refusal(as_text([HYPOTHESES[2], *extra, *HYPOTHESES[3:]]), SOURCE[2:])
    assert "has 12 lines, but the source has 10. It drifts from the source at line 2" in message


def test_upload_is_read_from_a_file_within_the_limit(tmp_path):
    path = tmp_path / "out.txt"
    with pytest.raises(InputError, match="no file"):
        read_upload(path)
    with pytest.raises(InputError, match="is a folder"):
        read_upload(tmp_path)
    path.write_bytes(b"a" * MAX_UPLOAD_BYTES)
    assert len(read_upload(path)) == MAX_UPLOAD_BYTES
    with path.open("ab") as file:
        file.truncate(10**11)
    with pytest.raises(InputError, match="10 MB"):
        read_upload(path)
