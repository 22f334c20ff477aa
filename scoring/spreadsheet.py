"""CSV in which text stays text, whichever spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

# A spreadsheet that separates by semicolons or tabs starts a new cell there, even inside quotes.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@＝＋－＠])""")


def csv_text(
    headings: Sequence[object], rows: Iterable[Sequence[object]], *, for_excel: bool = False
) -> str:
    """Excel needs a byte order mark to read UTF-8. A program would read it into a heading."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC if for_excel else csv.QUOTE_MINIMAL)
    writer.writerows(map(_inert, row) for row in [headings, *rows])
    return ("\N{BYTE ORDER MARK}" if for_excel else "") + text.getvalue()


def records_as_csv(records: Iterable[Mapping[str, object]]) -> str:
    """A column for each key that any record has. NaN is a blank."""
    rows = [{key: x if x == x else None for key, x in record.items()} for record in records]
    headings = list(dict.fromkeys(key for record in rows for key in record))
    return csv_text(headings, ([row.get(key) for key in headings] for row in rows))


def _inert(value: object) -> object:
    """A spreadsheet runs text that looks like a formula, unless an apostrophe comes first."""
    return _FORMULA_START.sub("'", value) if isinstance(value, str) else value
