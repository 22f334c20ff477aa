"""Which column holds the hypotheses. In doubt the sender is asked: a guess may score references."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from leaderboard.intake.columns import Column, Rows
from scoring.errors import InputError
from scoring.text.field_names import NAMED, Role, roles_of
from scoring.text.likeness import likeness, skeleton
from scoring.text.wording import name_candidates

_UNNAMED = (Role.TEXT, Role.UNKNOWN)
_HOW_TO_CHOOSE = "on the form, with --column, or with the API's column field."


class ColumnError(InputError):
    """The sender has to say which of `columns` holds the hypotheses."""

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = tuple(columns)


class Choice(NamedTuple):
    hypotheses: Column
    source: Column | None = None
    others: Sequence[Column] = ()
    name: str | None = None
    other_names: tuple[str, ...] = ()
    notes: Sequence[str] = ()


def choose_hypotheses(columns: list[Column], source: Sequence[str], wanted: str | None) -> Choice:
    names = _names(columns)
    if len(columns) == 1 and not columns[0].name:
        unused = [f"The file has no column names, so {name_candidates([wanted or ''])} is unused."]
        return Choice(columns[0], notes=unused if wanted else ())
    chosen = _find_by_name(wanted, names) if wanted else None
    originals = _find_source([column for column in columns if column is not chosen], source)
    if chosen is None:
        chosen = _only_candidate(names, originals, source)
    others = [column for column in columns if column is not chosen]
    passed_over = tuple(names[c] for c in others if c.holds_sentences and c is not originals)
    is_plain = not passed_over and (chosen.role in NAMED or not originals)
    notes = () if is_plain else [f"Took the hypotheses from {name_candidates([names[chosen]])}."]
    name = names[chosen] if others else None
    originals = None if originals is chosen else originals
    return Choice(chosen, originals, others, name, passed_over, notes)


def choose_source(columns: list[Column]) -> Column:
    """The sentences of a user's own test set."""
    names = _names(columns)
    texts = _likeliest([column for column in columns if column.holds_words]) or columns
    named = [column for column in texts if column.role is Role.SOURCE]
    candidates = named or [column for column in texts if column.role in _UNNAMED] or texts
    if len(candidates) > 1:
        raise InputError(
            f"The table is ambiguous: the source could be "
            f"{name_candidates([names[column] for column in candidates])}. "
            "Name exactly one column 'source', or give the sentences as plain text."
        )
    return candidates[0]


def _names(columns: list[Column]) -> dict[Column, str]:
    if not any(column.sample for column in columns):
        raise InputError("The table is empty. Give it one row for each source line.")
    given = [column.name for column in columns]
    return {
        column: column.name if column.name and given.count(column.name) == 1 else f"column {number}"
        for number, column in enumerate(columns, start=1)
    }


def _find_by_name(wanted: str, names: dict[Column, str]) -> Column:
    loosely = (wanted.strip().casefold(), f"column {wanted}")
    found = [column for column, name in names.items() if name == wanted]
    found = found or [column for column, name in names.items() if name.casefold() in loosely]
    if len(found) != 1:
        raise ColumnError(
            f"The table has no column {name_candidates([wanted])}. "
            f"It has {name_candidates(list(names.values()))}. Choose one: {_HOW_TO_CHOOSE}",
            [name for column, name in names.items() if column.holds_words],
        )
    return found[0]


def _find_source(columns: list[Column], source: Sequence[str]) -> Column | None:
    named = [column for column in columns if column.role is Role.SOURCE and column.holds_sentences]
    unnamed = [c for c in columns if c.role in (*_UNNAMED, Role.TARGET) and c.holds_words]
    if len(named) == 1 or not named + unnamed:
        return next(iter(named), None)
    known, exact = set(map(skeleton, source)), set(source)
    best = max(named or unnamed, key=lambda c: (c.share_among(known), len(exact & {*c.cells})))
    return best if best.share_among(known) >= 0.9 else None


def _only_candidate(
    names: dict[Column, str], originals: Column | None, source: Sequence[str]
) -> Column:
    # A "correction" that repeats a reference is one.
    references = [column.cells for column in names if column.is_reference]
    candidates = _candidates([c for c in names if c is not originals], originals, references)
    if candidates:
        pick = next((c for c in candidates if c.role is Role.HYPOTHESIS), candidates[0])
        # An empty column with no name is a margin, unless it comes after others without one.
        margins = (filter if pick.name else takewhile)(lambda c: not (c.name or c.sample), names)
        settled = {*candidates, originals, *margins}
        rest = [c for c in names if c not in settled and not c.is_reference]
        rest = [c for c in rest if c.is_void or c.cells not in references]
        lines = originals.cells if originals else source
        candidates += [column for column in rest if _is_rival(column, pick, lines)]
    offered = [names[column] for column in candidates or names]
    if void := [names[c] for c in candidates or _named(names) if c.is_void]:
        raise ColumnError(
            f"A column that could hold the hypotheses is empty, or has no sentences: "
            f"{name_candidates(void)}. Fill it in, or choose another: {_HOW_TO_CHOOSE}",
            offered,
        )
    if len({tuple(map(str.strip, column.cells)) for column in candidates}) != 1:
        problem = "more than one column that could be" if candidates else "no column named as"
        raise ColumnError(
            f"The table is ambiguous: it has {problem} the hypotheses, among "
            f"{name_candidates(offered)}. Choose one: {_HOW_TO_CHOOSE}",
            offered,
        )
    return candidates[0]


def _named(columns: Iterable[Column]) -> list[Column]:
    return [column for column in columns if column.role in NAMED]


def _candidates(columns: list[Column], originals: Column | None, references: Rows) -> list[Column]:
    texts = [column for column in columns if column.holds_words]
    named = _likeliest(_named(texts))
    unnamed = [column for column in texts if column.role in (*_UNNAMED, Role.TARGET)]
    if not named:
        likeliest = _likeliest(unnamed)
        # Without sentences beside it, what looks like the source may be a system that does little.
        if originals and originals.role is not Role.SOURCE:
            likeliest += [] if any(c.holds_sentences for c in likeliest) else [originals]
        return likeliest
    if not named[0].holds_sentences:  # a "result" may be "success"
        return named + [column for column in unnamed if column.holds_sentences and column.varies]
    return [c for c in named if c.role is Role.HYPOTHESIS or c.cells not in references] or named


def _is_rival(column: Column, pick: Column, source: Sequence[str]) -> bool:
    """Whether it may be the system's, however unusable it is, so that `pick` may be the gold."""
    own_name = column.name.rpartition(".")[2]
    role = roles_of(own_name)[0]
    if role is Role.HYPOTHESIS and (column.is_void or column.holds_sentences):
        return True
    if pick.role is Role.HYPOTHESIS:
        return False
    is_unnamed = role in (*_UNNAMED, Role.TARGET) and own_name.lower() not in ("error", "errors")
    is_named = roles_of(own_name.rpartition("_")[2])[0] in NAMED
    if column.is_void:
        return is_named or is_unnamed or column.names_a_system
    if column.holds_sentences and (role in NAMED or (is_unnamed and pick.role is Role.TARGET)):
        return True
    # Numbers or one word throughout are no output, but a "generation_time" never was one.
    if is_named and role in NAMED and (role is Role.HYPOTHESIS or pick.role not in NAMED):
        return True
    # It may end in corrections, behind any reasoning or prompt.
    rows = list(filter(all, zip(column.cells, pick.cells, source, strict=False)))[:200]
    is_partial, found = "" in column.cells, 0
    for row in rows:
        cell, picked, line = (skeleton(text[::-1]) for text in row)
        found += is_partial and cell == line  # a run that stopped before it corrected anything
        # An explanation may end in the pick, and a prompt in a source line of another row.
        if column.role is not Role.ASIDE or (picked not in cell and likeness(picked, line) > 0.8):
            found += likeness(cell.replace(line, "", 1)[: len(picked)], picked) > 0.75
    return found > len(rows) / 20


def _likeliest(columns: list[Column]) -> list[Column]:
    texts = [column for column in columns if not column.indexes]
    sentences = [column for column in texts if column.holds_sentences]
    return [column for column in sentences if column.varies] or sentences or texts
