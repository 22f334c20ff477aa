"""Characters that differ from plain ones only in looks, and characters that don't show."""

import re
import unicodedata
from functools import lru_cache

_SINGLE_QUOTES = "‘’‚‛ʼʻʹ′´`‹›❛❜ꞌ"
_DOUBLE_QUOTES = "“”„‟″ʺ«»❝❞〝〞"
_HYPHENS = "‐‑‒−﹣"
_PLAIN = (
    dict.fromkeys(_SINGLE_QUOTES, "'")
    | dict.fromkeys(_DOUBLE_QUOTES, '"')
    | dict.fromkeys(_HYPHENS, "-")
    | {chr(0xFEE0 + code): chr(code) for code in range(0x21, 0x7F)}  # full-width ASCII
    | {"。": ".", "｀": "'"}
)
_DASHES = dict.fromkeys("–—―", "-")
_COMPARABLE = str.maketrans(_PLAIN | _DASHES)

# Blank on the page, though Unicode files them as letters, marks or symbols.
_FILLERS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0000-\U000e0fff]"
)
_UNUSUAL = re.compile("[^ -_a-~]")
# Composing is quadratic in a pile of accents, which no language has.
_PILE_OF_MARKS = re.compile(r"[^\x00-\x7f\w]{32}")


def clean(line: str) -> str:
    """Single spaces and composed accents."""
    line = " ".join(line.split())
    if line.isascii() or _PILE_OF_MARKS.search(line):
        return line
    return unicodedata.normalize("NFC", line)


def plain(line: str, source: str = "") -> str:
    """The line without invisible characters, or curled quotes that `source` doesn't have."""
    for pair in ("``", "''"):
        if pair not in source:
            line = line.replace(pair, '"')
    if "--" in source and "—" not in source:
        line = line.replace("—", "--")
    if "…" not in source:
        line = line.replace("…", "...")
    if not _UNUSUAL.search(line):
        return line
    kept = {char for char in set(source) if _plain_character(char)}
    for partners in ("‘’", "“”", "«»"):
        if not kept.isdisjoint(partners):
            kept.update(partners)
    return line.translate({ord(char): _plain_character(char) for char in set(line) - kept})


def comparable(text: str) -> str:
    """One spelling for all the ways to typeset `text`. For comparing, not for showing."""
    text = text.translate(_COMPARABLE)
    if not text.isascii():
        text = "".join(map(_compatible_character, text))
    return text.replace('"', "''")


@lru_cache(maxsize=4096)
def _plain_character(char: str) -> str:
    return "" if is_invisible(char) else _PLAIN.get(char, char)


@lru_cache(maxsize=4096)
def _compatible_character(char: str) -> str:
    if char == "…" or unicodedata.decomposition(char).startswith(("<su", "<fraction")):
        return char  # writing these out, as in "m2" for "m²", is an edit
    return "" if is_invisible(char) else unicodedata.normalize("NFKC", char)


def is_invisible(char: str) -> bool:
    return unicodedata.category(char) in ("Cc", "Cf") or bool(_FILLERS.match(char))
