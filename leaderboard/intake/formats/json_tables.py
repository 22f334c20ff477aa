"""JSON and JSON Lines, in the shapes that scripts, pandas and model libraries write."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, TypeGuard

from leaderboard.intake.columns import Column, columns_of
from leaderboard.intake.limits import MAX_COLUMNS, MAX_LINES, MAX_VALUES, check_count
from scoring.errors import InputError
from scoring.text.field_names import NAMED, roles_of
from scoring.text.wording import name_candidates

_MAX_DEPTH = 20
_OPENS_LIKE_JSON = re.compile(r"""(?![\[{]*+')(?:\[\s*(?:[\[{\]]|"\S|null\b)|\{\s*(?:"\S|\}))""")
_ESCAPED_STRINGS = re.compile(r'(?:\s*+"(?:[^"\\\n]++|\\.)*+"[ \t]*+(?:\n|\Z))++\s*+')
_SPACE_OR_COMMENT = re.compile(r"\s*+(?:(?:#|//).*+\s*+)*+")
_REASONING = ("thinking", "redacted_thinking", "reasoning")
_LEVELS = "levels of nested JSON"


def looks_like_json(text: str) -> bool:
    if _OPENS_LIKE_JSON.match(text, start := _skip_space(text, 0)):
        # A hypothesis may open so too, but the lines after it won't.
        lines = list(filter(None, text[start : start + 10_000].split("\n")))
        return sum(line[0] in ' \t"[]{}' for line in lines) > len(lines) / 2
    # One string a line. Without an escape among them, they read the same as a CSV column.
    return "\\" in text and bool(_ESCAPED_STRINGS.fullmatch(text))


def json_columns(text: str, source: Sequence[str]) -> list[Column]:
    values = list(_parse(text))
    first = values[0]
    is_flat = isinstance(first, dict) and not _containers(first)
    is_one_record = is_flat and len(source) <= 1 and not Column("", list(first)).indexes
    if len(values) > 1 or is_one_record or not isinstance(first, list | dict):
        return _from_records(values, "hypothesis", source)
    return _from_document(first, "hypothesis", source, depth=0)


def _parse(text: str) -> Iterator[Any]:
    # Parsing takes a hundred bytes for each value, so they are counted first, generously.
    opened = text.count("[") + text.count("{")
    check_count(opened, MAX_VALUES // 2, "JSON lists and objects, side by side or nested")
    check_count(text.count(",") + text.count(":"), 2 * MAX_VALUES, "JSON values")
    decoder = json.JSONDecoder(
        strict=False, parse_int=str, parse_float=str, parse_constant=lambda _: None
    )
    position = count = 0
    while (position := _skip_space(text, position)) < len(text):
        check_count(count := count + 1, MAX_LINES, "lines")
        try:
            value, position = decoder.raw_decode(text, position)
        except RecursionError:
            check_count(_MAX_DEPTH + 1, _MAX_DEPTH, _LEVELS)
        except json.JSONDecodeError as error:
            raise InputError(
                f"The file looks like JSON, but is broken at line {error.lineno}, column "
                f"{error.colno} ({error.msg.removesuffix(' at')}). Write it with a JSON library."
            ) from None
        yield value


def _skip_space(text: str, position: int) -> int:
    match = _SPACE_OR_COMMENT.match(text, position)
    return match.end() if match else position


def _from_document(value: Any, name: str, source: Sequence[str], depth: int) -> list[Column]:
    check_count(depth, _MAX_DEPTH, _LEVELS)
    if isinstance(value, list):
        return _from_records(value, name, source)
    names, rows = value.get("columns"), value.get("data")
    if _is_row(names) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        records = [dict(zip(map(str, names), row, strict=False)) for row in rows]  # pandas' split
        if _is_row(index := value.get("index")) and len(index) == len(rows):
            records = [{"index": at} | record for at, record in zip(index, records, strict=True)]
        return _from_records(records, name, source)
    if all(line in value for line in source) and len(value) == len(set(source)):
        return _from_records([value[line] for line in source], name, source)
    containers = _containers(value)
    if not containers or len(value) > MAX_COLUMNS or Column("", list(value)).indexes:
        # The keys are indexes or source lines.
        return [Column("", list(value)), *_from_records(list(value.values()), name, source)]
    parts = {key: _from_document(x, key, source, depth + 1) for key, x in containers.items() if x}
    columns = _from_parts(parts)
    # Beside lists of sources and references, a part that was left empty may be the system's.
    empty = [key for key, item in value.items() if item in (None, [], {})]
    empty = [key for key in empty if columns and (len(parts) > 1 or roles_of(key)[0] in NAMED)]
    return columns + [Column(key, [""] * len(columns[0].cells)) for key in empty]


def _from_parts(parts: dict[str, list[Column]]) -> list[Column]:
    """The longest parts of an object are its columns. The others say something about the run."""
    height = max((len(columns[0].cells) for columns in parts.values() if columns), default=0)
    tables = {key: part for key, part in parts.items() if part and len(part[0].cells) == height}
    for key, part in parts.items():
        is_partial = key not in tables and all(column.holds_sentences for column in part)
        if is_partial and roles_of(key)[0] in NAMED:
            raise InputError(
                f"The JSON's {name_candidates([key])} is shorter than its other lists. "
                "Give it one hypothesis for each source line, or leave it out."
            )
    if len(tables) == 1:
        return next(iter(tables.values()))
    keys = [part[0] for part in tables.values() if not part[0].name]
    if any(column.cells != keys[0].cells for column in keys):
        raise InputError(
            f"The JSON is ambiguous: {name_candidates(list(tables))} don't have the same keys in "
            "the same order. Send a list of objects, one for each source line."
        )
    columns = [
        column if column.name == key else Column(f"{key[:60]}.{column.name}", column.cells)
        for key, part in tables.items()
        for column in part
        if column.name
    ]
    check_count(len(columns), MAX_COLUMNS, "columns")
    return keys[:1] + columns


def _from_records(records: list[Any], name: str, source: Sequence[str]) -> list[Column]:
    check_count(len(records), MAX_LINES, "lines")
    if len(records) != len(source) and all(isinstance(record, list) for record in records):
        items = list(chain.from_iterable(records))
        if len(items) == len(source) or all(isinstance(item, dict) for item in items):
            records = items  # batches, or files that were joined
    if records and all(map(_is_row, records)) and not all(map(_is_tokens, records)):
        return columns_of([[cell or "" for cell in row] for row in records], source)
    cells: dict[str, list[str]] = {}
    for at, record in enumerate(records):
        for path, text in _flatten(record, "", depth=0):
            if path not in cells:
                check_count(len(cells) + 1, MAX_COLUMNS, "columns")
                check_count((len(cells) + 1) * len(records), MAX_VALUES, "cells")
                cells[path] = [""] * len(records)
            cells[path][at] = text
    return [Column(path or name, column) for path, column in cells.items()]


def _flatten(value: Any, path: str, depth: int) -> Iterator[tuple[str, str]]:
    """Each text in a record, under the keys that lead to it."""
    check_count(depth, _MAX_DEPTH, _LEVELS)
    if isinstance(value, dict):
        if not value and roles_of(path.rpartition(".")[2])[0] in NAMED:
            yield path, ""
        for key, item in value.items():
            yield from _flatten(item, f"{path}.{key[:60]}".lstrip("."), depth + 1)
    elif not isinstance(value, list):
        yield path, "" if value is None else str(value)
    elif _is_tokens(value):
        yield path, " ".join(value)
    else:
        # Two of a list are enough to show that it offers a choice. A chat's answer comes last.
        value = [item for item in value if not _is_reasoning(item)]
        for at in (0, 1, -1)[: len(value)]:
            yield from _flatten(value[at], f"{path}[{at}]" if at else path, depth + 1)


def _is_reasoning(part: Any) -> bool:
    fields = part if isinstance(part, dict) else {}
    return fields.get("type") in _REASONING or fields.get("thought") is True


def _containers(value: dict[str, Any]) -> dict[str, Any]:
    return {key: item for key, item in value.items() if isinstance(item, list | dict)}


def _is_row(value: Any) -> TypeGuard[list[str | None]]:
    return isinstance(value, list) and all(isinstance(cell, str | None) for cell in value)


def _is_tokens(value: list[Any]) -> bool:
    return all(isinstance(item, str) and " " not in item for item in value)
