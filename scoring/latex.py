"""Tables for a paper, in LaTeX."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from pylatexenc.latexencode import unicode_to_latex

# The library's macros for other characters need packages, and one of them would break the table.
_IN_T1_FONTS = {*map(chr, range(0x17F)), *"–—‘’“”…†"} - set("ĸĿŀŉŦŧ")
_BREAK = r"\gecbreak{}"


def latex_text(text: str) -> str:
    escaped = "".join(map(_character, unicodedata.normalize("NFC", text)))
    return re.sub(r"([-,])(?=\1)", r"\1{}", escaped)  # No ligatures unasked.


def latex_figure(text: str) -> str:
    """A figure as the tables write it, with a true minus sign."""
    return latex_text(text).replace("-", "$-$")


def booktabs(
    alignment: str,
    headings: Sequence[str],
    groups: Sequence[tuple[str, Sequence[Sequence[str]]]],
    caption: str,
    small_print: Sequence[str] = (),
    *,
    above: Sequence[str] = (),
    wide: bool = False,
) -> str:
    """A table that shrinks to fit one column, or with `wide` both.

    A group is a title, which may be empty, and its rows. All of these are LaTeX already, but
    `small_print` is plain text: links and signatures, which end the caption and may break anywhere
    that they have punctuation. `above` has a heading over each heading; equal neighbours merge.
    """
    body = []
    for title, rows in groups:
        body.append(r"\midrule")
        if title:
            body.append(rf"\multicolumn{{{len(headings)}}}{{l}}{{\emph{{{title}}}}} \\")
        body += map(_row, rows)
    notes = [rf"\quad{{\scriptsize\ttfamily {_breakable(note)}}}{_BREAK}" for note in small_print]
    environment = "table*" if wide else "table"
    lines = [
        r"% Needs \usepackage{booktabs,graphicx} and \usepackage[T1]{fontenc}",
        rf"\begin{{{environment}}}",
        r"\centering",
        r"\providecommand{\gecbreak}{\nobreak\hfil\penalty0\hfilneg}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        *_spanning(above),
        _row(headings),
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
        "\n".join([rf"\caption[]{{{caption}{_BREAK}", *notes]) + "}",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines) + "\n"


def _spanning(headings: Sequence[str]) -> list[str]:
    cells, rules, done = [], "", 0
    for heading, same in groupby(headings):
        width = len(list(same))
        cells.append(rf"\multicolumn{{{width}}}{{c}}{{{heading}}}")
        rules += heading and rf"\cmidrule(lr){{{done + 1}-{done + width}}}"
        done += width
    return [_row(cells), rules] if cells else []


def _row(cells: Sequence[str]) -> str:
    # The rule or line break before it would take these for its own arguments.
    guard = "{}" if cells[0].startswith(("[", "*")) else ""
    return guard + " & ".join(cells) + r" \\"


def _breakable(text: str) -> str:
    return _BREAK.join(map(latex_text, re.findall(r"[^|/&,@ ]{1,32}[|/&,@ ]?|.", text)))


def _character(character: str) -> str:
    if character in _IN_T1_FONTS:
        return str(unicode_to_latex(character, unknown_char_warning=False))
    bare = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    # Only XeLaTeX and LuaLaTeX define \Umathchar, and they can set any character.
    return rf"\ifdefined\Umathchar {character}\else {latex_text(bare) or '?'}\fi{{}}"
