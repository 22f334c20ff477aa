"""Whether each line answers its own source line.

Only a line that answers another source line is out of place. One that answers none is the
screening's business.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from leaderboard.intake.likeness import RELATED, likeness, mean_likeness, skeleton
from scoring.errors import InputError
from scoring.text.wording import excerpt, name_lines, runs_of

_CLOSE = 0.75
_NEARBY = (1, -1, 2, -2)
_END_LETTERS = 15
_DRIFT_WINDOW = 5
_SHORT_RUN_LINES = 10
_SHORT_RUN_SHARE = 0.02
_TEST_SETS = {
    4477: "the BEA-2019 test set",
    4384: "the BEA-2019 dev set",
    1312: "the CoNLL-2014 test set",
    1381: "the CoNLL-2013 test set",
    2695: "the FCE test set",
    754: "the JFLEG dev set",
    747: "the JFLEG test set",
}


def check_line_count(lines: Sequence[str], source: Sequence[str]) -> None:
    count, expected = len(lines), len(source)
    if count == expected:
        return
    counts = f"The file has {count} line{'s' * (count != 1)}, but the source has {expected}."
    each, rest = divmod(count, expected)
    if each and not rest and mean_likeness(lines[::each], source) > _CLOSE:
        raise InputError(
            f"{counts} That is {each} lines for each source line, as in an n-best list. "
            "Keep only the best hypothesis of each."
        )
    if (at := _first_drift(lines, source)) is not None:
        finding = f"It drifts from the source at line {at + 1}"
        cure = _likely_case(count, expected, at)
    elif (at := min(count, expected)) < expected:
        finding = f"It follows the source and stops before line {at + 1}"
        cure = "This looks like a partial run. Run your system on the rest, and send all the lines."
    else:
        finding = f"It follows the source to its end, and goes on at line {at + 1}"
        cure = "Remove the extra lines."
    raise _refusal(f"{counts} {finding}", cure, at, lines, source)


def check_order(lines: Sequence[str], source: Sequence[str]) -> list[str]:
    """Refuse a large shift or shuffle, and note a few lines out of place."""
    moved, slipped = _misplaced(lines, source)
    short_run = max(_SHORT_RUN_LINES, _SHORT_RUN_SHARE * len(source))
    if len(moved) > min(short_run, max(2, len(source) / 2)):
        # A lone line may resemble another by chance, and a run has gaps where lines are rewritten.
        at = max(runs_of(list(moved), step=_SHORT_RUN_LINES), key=len)[0]
        offsets = Counter(target - index for index, target in moved.items())
        cause, cure = (
            ("shifted", "Look there for a line that was dropped, added or split in two.")
            if sum(count for _, count in offsets.most_common(3)) > 0.8 * len(moved)
            else ("shuffled", "Put them in the source's order, or add a column of line numbers.")
        )
        finding = (
            f"The file has the right number of lines, but about {len(moved):,} of them are "
            f"{cause}, starting where line {at + 1} answers source line {moved[at] + 1}"
        )
        raise _refusal(finding, cure, at, lines, source)
    if not (misplaced := sorted((moved | slipped).items())):
        return []
    return [
        f"Out of order, and scored where they stand: {name_lines([i + 1 for i, _ in misplaced])}. "
        f"For example, line {misplaced[0][0] + 1} answers source line {misplaced[0][1] + 1}."
    ]


def _answers(lines: Sequence[str], source: Sequence[str]) -> Iterator[int | None]:
    """For each line, the source line that it follows most closely, if it follows any."""
    targets = list(map(skeleton, source))
    line_with = {key: at for at, text in enumerate(targets) for key in _keys(text)}
    offset = 0
    for at, text in enumerate(map(skeleton, lines[: len(source)])):
        own = likeness(text, targets[at])
        answer, best = (at if own >= RELATED else None), max(own, _CLOSE)
        if own < 1 and text:
            found = [line_with.get(key, -1) for key in _keys(text)[: 3 if answer is None else 1]]
            for other in (at + offset, *(at + step for step in _NEARBY), *found):
                if 0 <= other < len(source) and (score := likeness(text, targets[other])) > best:
                    answer, best = other, score
        offset = offset if answer is None else answer - at
        yield answer


def _keys(text: str) -> tuple[str, str, str]:
    """A correction seldom changes both ends of a line."""
    return text, f"{text[:_END_LETTERS]} ", f" {text[-_END_LETTERS:]}"


def _first_drift(lines: Sequence[str], source: Sequence[str]) -> int | None:
    """The first line from which on hardly any answers its source line."""
    astray = [answer != at for at, answer in enumerate(_answers(lines, source))]
    for at in range(len(astray)):
        window = astray[at : at + _DRIFT_WINDOW]
        if astray[at] and sum(window) >= 0.8 * len(window):
            # A line that was split, or joined to the next, still starts where it should.
            short, long = sorted(map(skeleton, (lines[at], source[at])), key=len)
            is_part = 20 <= len(short) < 0.7 * len(long)
            if not is_part or likeness(short, long[: len(short)]) <= _CLOSE:
                return at
    return None


def _misplaced(lines: Sequence[str], source: Sequence[str]) -> tuple[dict[int, int], ...]:
    """Lines that were reordered, and lines that slipped to a neighbour, with what they answer."""
    answers = list(_answers(lines, source))
    unanswered = {at for at, answer in enumerate(answers) if answer != at}
    moved: dict[int, int] = {}
    slipped: dict[int, int] = {}
    reused = 0
    for at, answer in enumerate(answers):
        if answer is None or answer == at:
            continue
        if answer in unanswered:
            moved[at] = answer
            unanswered.remove(answer)
        text = skeleton(lines[at])
        if likeness(text, skeleton(source[at])) < RELATED:
            reused += at not in moved
            is_near = answer - at in _NEARBY and len(text) > _END_LETTERS  # not by chance
            if is_near or slipped.get(at - 1) == answer:
                slipped[at] = answer
    # A reordering uses each sentence once. Constant and nearest-neighbour output reuses them.
    is_reordering = len(moved) > max(1, 4 * reused)
    is_slip = 4 * len(slipped) > reused and len(set(lines)) > len(lines) / 2
    return moved if is_reordering else {}, slipped if is_slip else {}


def _refusal(
    finding: str, cure: str, at: int, lines: Sequence[str], source: Sequence[str]
) -> InputError:
    own = f"  your line {at + 1}: {excerpt(lines[at]) or '(empty)'}\n" if at < len(lines) else ""
    error = InputError(f"{finding}:\n{own}{cure}" if own else f"{finding}. {cure}")
    if at < len(source):
        # Only a local command shows an error's notes, to someone who has the source.
        error.add_note(f"  source line {at + 1}: {excerpt(source[at])}")
    return error


def _likely_case(count: int, expected: int, drift: int) -> str:
    if drift < _DRIFT_WINDOW and count in _TEST_SETS:
        return (
            f"This looks like output for {_TEST_SETS[count]}, which has {count} lines. "
            "Run your system on this benchmark's source instead."
        )
    if count < 0.9 * expected:
        return "This looks like a partial run, or output for another test set. Send all the lines."
    if count > expected:
        return "Look there for a heading, a comment, or a hypothesis that runs over several lines."
    return "Look there for a line that was dropped or joined. Leave an empty line for no output."
