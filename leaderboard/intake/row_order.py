"""Putting a table's rows in the source's order, by their index or the source line they carry."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Sequence

from leaderboard.intake.likeness import likeness, mean_likeness, skeleton
from leaderboard.intake.wording import name_lines
from scoring.errors import InputError

# 7, 7.0, 1,007 or dev-7.
_INDEX = re.compile(
    r"\s*([^\d\s]{0,30}|\S{0,30}[-_])(\d{1,9}|\d{1,3}(?:[,. \xa0]\d{3})+)(?:[.,]0+)?\s*"
)
# Lines unlike the source favour no order, and then an index is to be believed.
_TRUST_IN_INDEX = 0.1


def parse_indexes(cells: Sequence[str]) -> list[int] | None:
    """The cells as numbers, if all are whole numbers with one prefix and hardly any repeats."""
    prefixes, numbers = set(), []
    for cell in cells:
        if len(cell) > 50 or not (match := _INDEX.fullmatch(cell)):
            return None
        prefixes.add(match[1])
        numbers.append(int(re.sub(r"\D", "", match[2])))
    return numbers if len(prefixes) == 1 and len(set(numbers)) >= 0.9 * len(numbers) else None


def order_rows(
    hypotheses: Sequence[str],
    indexes: Sequence[Sequence[int]],
    sources: Sequence[str] | None,
    source: Sequence[str],
) -> list[int]:
    """The row numbers, in the order of the source lines that the rows answer."""
    rows = list(range(len(hypotheses)))
    texts = sources or hypotheses

    def merit(order: list[int], trust: float = 0) -> float:
        return mean_likeness([texts[row] for row in order], source) + trust

    best, best_merit = rows, merit(rows)
    for numbers in indexes:
        order = sorted(rows, key=numbers.__getitem__)
        numbers_the_lines = max(numbers) - min(numbers) < 1.1 * len(source)
        if (
            order != rows
            and (new := merit(order, _TRUST_IN_INDEX * numbers_the_lines)) > best_merit
        ):
            best, best_merit = order, new
    return _order_by_source(best, sources, source) if sources else best


def _order_by_source(rows: list[int], sources: Sequence[str], source: Sequence[str]) -> list[int]:
    """Rows with the same source line are taken in the order given."""
    if len(rows) > 2 * len(source):
        return rows
    row_of_line: dict[int, int] = {}
    for key in (_without_spaces, skeleton):
        _match(key, rows, sources, source, row_of_line)
    if len(row_of_line) < min(len(rows), len(source)) / 2:
        return rows  # another test set, which the alignment will say
    taken = set(row_of_line.values())
    spare = [row for row in rows if row not in taken]
    missing = [line for line in range(len(source)) if line not in row_of_line]
    if len(rows) == len(source):
        _match_altered(missing, spare, sources, source, row_of_line)
    return [row_of_line[line] for line in sorted(row_of_line)] + spare


def _match(
    key: Callable[[str], str],
    rows: Sequence[int],
    sources: Sequence[str],
    source: Sequence[str],
    row_of_line: dict[int, int],
) -> None:
    taken = set(row_of_line.values())
    waiting: dict[str, deque[int]] = defaultdict(deque)
    for row in rows:
        if row not in taken:
            waiting[key(sources[row])].append(row)
    for line, text in enumerate(source):
        if line not in row_of_line and (queue := waiting.get(key(text))):
            row_of_line[line] = queue.popleft()


def _match_altered(
    missing: Sequence[int],
    spare: list[int],
    sources: Sequence[str],
    source: Sequence[str],
    row_of_line: dict[int, int],
) -> None:
    """Place rows whose source cell was altered on the way, as spreadsheets and encodings do."""
    skeletons = {row: skeleton(sources[row]) for row in spare}
    known = set(map(skeleton, source)) if missing else set()
    for line in missing:
        wanted = skeleton(source[line])
        scores = {row: likeness(skeletons[row], wanted) for row in spare[:100]}
        row = max(scores, key=scores.__getitem__)
        if scores[row] < 0.8:
            # Altered past knowing ("#NAME?"), but between the rows that it belongs between.
            row = row_of_line.get(line - 1, -1) + 1
            if row != line or row not in spare or skeletons[row] in known:
                continue
        row_of_line[line] = row
        spare.remove(row)
    if spare:
        unanswered = [line + 1 for line in missing if line not in row_of_line]
        raise InputError(
            "The table has the right number of rows, but none for the source's "
            f"{name_lines(unanswered)}. Give it one row for each source line."
        )


def _without_spaces(text: str) -> str:
    return "".join(text[:4000].split())
