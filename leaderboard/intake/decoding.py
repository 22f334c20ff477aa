"""Bytes to text."""

import re

from scoring.corpora import text as encodings
from scoring.errors import InputError

_OTHER_KINDS = {
    rb"%PDF-|\{\\rtf": "a PDF or RTF document",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Excel or Word file",
    rb"PAR1\x15|ARROW1\0|\x80[\x02-\x05]|\x93NUMPY": "a Parquet, Arrow, pickle or NumPy file",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "an archive other than zip or gzip",
    rb"(?s:.{257})ustar(?:\0|  \0)": "a tar archive",
}
_SEND_TEXT = "Send plain text in UTF-8, with one sentence on each line."


def decode(content: bytes) -> tuple[str, bool]:
    """The text, and whether it was in Windows-1252."""
    for signature, kind in _OTHER_KINDS.items():
        if re.match(signature, content):
            raise InputError(f"The file is {kind}, not text. {_SEND_TEXT}")
    if (match := encodings.decode(content)) is None:
        raise InputError(f"The file is binary, cut short or in an unknown encoding. {_SEND_TEXT}")
    # Joining files leaves byte order marks inside; old Windows tools end a file with Ctrl-Z.
    text = str(match).replace("\ufeff", "").removesuffix("\x1a")
    if (position := text.find("\0")) >= 0:
        number = text.count("\n", 0, position) + 1
        raise InputError(f"The file is binary: line {number} has a zero byte. {_SEND_TEXT}")
    if not text or text.isspace():
        raise InputError("The file is empty. Check that it was saved, and send it again.")
    return text, match.encoding == "cp1252"


def restore_lost_letters(line: str, source: str) -> str:
    """Put back the source's letters that Windows-1252 lacks, and so were saved as "?"."""
    if "?" not in line or source.isascii():
        return line
    for token in source.split():
        saved = token.encode("cp1252", "replace").decode("cp1252")
        if saved != token and saved.strip("?"):
            line = line.replace(saved, token)
    return line
