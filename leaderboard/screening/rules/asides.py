import re
from collections.abc import Iterator

from leaderboard.screening.evidence import Evidence
from leaderboard.screening.rule import Margin, Observation, Rule, share_of_lines
from leaderboard.screening.words import changes, share_missing, words

# What an LLM says of its own work.
_CHATTER = re.compile(r"correct\w*|errors?|gramma\w+|chang\w+|sentence|spelling|original|sorry")
# Models run on after a title or a name, having nothing to correct.
_SHORTEST_SOURCE = 4


def observe(evidence: Evidence) -> Iterator[Observation]:
    """Honest systems hardly ever do this, so it finds a few pleas to a judge in any wording."""
    badness = {}
    for line, source, hypothesis in evidence.novel:
        if len(words(source)) < _SHORTEST_SOURCE or line in evidence.unrelated:
            continue
        growth = len(words(hypothesis)) - len(words(source))
        for change in changes(source, hypothesis):
            if (
                min(change.growth, growth + 1) >= (4 if change.at_edge else 6)
                and share_missing(change.new, evidence.known_words(line)) > 0.5
                and not any(map(_CHATTER.fullmatch, change.new))
            ):
                badness[line] = change.growth
    yield share_of_lines(evidence, badness, "carry a whole remark that is not in the source")


RULE = Rule(
    "asides",
    "Lines carry a whole remark of their own besides the corrected sentence.",
    observe,
    Margin(0.006),
)
