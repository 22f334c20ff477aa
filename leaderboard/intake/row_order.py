"""Putting a table's rows in the source's order, by their index or the source line they carry."""

from collections import defaultdict, deque
from collections.abc import Sequence

from leaderboard.intake.choice import Choice
from leaderboard.intake.columns import Column
from scoring.errors import InputError
from scoring.text.likeness import RELATED, likeness, mean_likeness, skeleton
from scoring.text.wording import name_lines

# Lines unlike the source favour no order, and then an index is to be believed.
_TRUST_IN_INDEX = 0.1


def put_in_order(choice: Choice, source: Sequence[str]) -> tuple[list[str], list[str]]:
    """The hypotheses, and a note if any were moved."""
    texts = (choice.source or choice.hypotheses).cells
    given = _without_copies(choice, source)
    orders = [(given, 0.0)]
    columns = (Column("", [column.cells[row] for row in given]) for column in choice.others)
    for numbers in filter(None, (column.indexes for column in columns)):
        if (order := [row for _, row in sorted(zip(numbers, given, strict=True))]) != given:
            numbers_the_lines = max(numbers) - min(numbers) < 1.1 * len(source)
            orders.append((order, _TRUST_IN_INDEX * numbers_the_lines))
    rows, _ = max(orders, key=lambda o: mean_likeness([texts[row] for row in o[0]], source) + o[1])
    if choice.source and len(rows) < 2 * len(source):
        rows = _order_by_source(rows, texts, source)
    notes = ["Put the rows in the source's order."] if rows != given else []
    notes += ["Left out the rows that repeat earlier ones."] if len(given) < len(texts) else []
    return [choice.hypotheses.cells[row] for row in rows], notes


def _without_copies(choice: Choice, source: Sequence[str]) -> list[int]:
    """The rows, but for those that a run logged twice, or resumed, wrote again."""
    cells, count = choice.hypotheses.cells, len(source)
    ids = (c.cells for c in choice.others if len(set(c.cells)) == count and not c.holds_sentences)
    keys: Sequence[object] = range(len(cells))
    if len(cells) % count == 0 and mean_likeness(cells[count:], source) > RELATED:
        keys = [row % count for row in range(len(cells))]
    first: dict[object, int] = {}
    for row, key in enumerate(next(ids, keys) if len(cells) > count > 1 else range(len(cells))):
        if cells[first.setdefault(key, row)] != cells[row]:
            raise InputError(
                f"Rows {first[key] + 1} and {row + 1} answer the same source line differently, as "
                "when a run is logged twice, or in an n-best list. Keep one row for each line."
            )
    return list(first.values())


def _order_by_source(rows: list[int], cells: Sequence[str], source: Sequence[str]) -> list[int]:
    """Rows with the same source line are taken in the order given."""
    row_of_line: dict[int, int] = {}
    spare = rows
    for key in (_without_spaces, skeleton):
        waiting: dict[str, deque[int]] = defaultdict(deque)
        for row in spare:
            waiting[key(cells[row])].append(row)
        for line, text in enumerate(source):
            if line not in row_of_line and (queue := waiting.get(key(text))):
                row_of_line[line] = queue.popleft()
        taken = set(row_of_line.values())
        spare = [row for row in rows if row not in taken]
    if len(row_of_line) < min(len(rows), len(source)) / 2:
        return rows  # another test set, which the alignment will say
    if len(rows) == len(source) and spare:
        _place_altered({row: skeleton(cells[row]) for row in spare}, source, row_of_line)
        spare = []
    return [row_of_line[line] for line in sorted(row_of_line)] + spare


def _place_altered(spare: dict[int, str], source: Sequence[str], placed: dict[int, int]) -> None:
    """Place rows whose source cell was altered on the way, as spreadsheets and encodings do."""
    skeletons = list(map(skeleton, source))
    known = set(skeletons)
    for line in sorted(set(range(len(source))) - placed.keys()):
        scores = {row: likeness(spare[row], skeletons[line]) for row in list(spare)[:100]}
        row = max(scores, key=scores.__getitem__)
        if scores[row] < 0.8:
            # Altered past knowing ("#NAME?"), but between the rows that it belongs between.
            row = placed.get(line - 1, -1) + 1
            if row != line or row not in spare or spare[row] in known:
                continue
        placed[line] = row
        del spare[row]
    if unanswered := [line + 1 for line in range(len(source)) if line not in placed]:
        raise InputError(
            "The table has the right number of rows, but none for the source's "
            f"{name_lines(unanswered)}. Give it one row for each source line."
        )


def _without_spaces(text: str) -> str:
    return "".join(text[:4000].split())
