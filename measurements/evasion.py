"""False flags, caught attacks, and what an adaptive attack gains. Rewrites the docs' tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import typer

from attacks import ATTACKS
from attacks.kit import Attack, Kit, Target
from leaderboard.cli.context import offline_scorer
from leaderboard.cli.output import print_table, remark
from leaderboard.config.settings import load_settings
from leaderboard.screening.bundled import (
    as_target,
    load_honest,
    load_screener,
)
from leaderboard.screening.evidence import Output
from leaderboard.screening.findings import Screener, screen
from leaderboard.screening.rule import finds_a_combination
from leaderboard.screening.rules import RULES
from scoring.corpora.benchmark import Benchmark, load_benchmark
from scoring.metrics import ALWAYS_VOTING
from scoring.progress import Progress, show_progress
from scoring.ranking.credit import CREDITS, GUARDED, uncredited_lines
from scoring.scorer import Scorer
from scoring.text.retokenising import retokenise

DOCS = Path(__file__).parents[1] / "docs"
# The best baseline, the weakest, a system of another group, and a fluent LLM.
HOSTS = ("T5-11B", "GECToR-2024", "bea19-kakao-brain", "llm-teacher-rubric")


def main(adaptive: bool = True, only: str | None = None) -> None:
    """ONLY is bea-dev or conll14. The adaptive attacks run on BEA-dev, and take longest."""
    settings = load_settings()
    voters = offline_scorer(settings, ALWAYS_VOTING)
    with show_progress() as progress:
        for name in [only] if only else ["bea-dev", "conll14"]:
            benchmark = load_benchmark(name, settings.corpora())
            screener = load_screener(benchmark, voters, progress)
            honest = [*screener.known.baselines, *load_honest(benchmark, screener.guard, progress)]
            if name != "bea-dev":
                headings, *rows = _verdicts(screener, honest)
                print_table(headings, rows)
                continue
            _write(name, _verdicts(screener, honest))
            _write("checks", _checks(screener))
            if adaptive:
                errant = offline_scorer(settings, ["errant"])
                hosts = [next(x for x in honest if x.name == host) for host in HOSTS]
                columns = [list(_attack(x, benchmark, screener, errant, progress)) for x in hosts]
                names = [f"`{x.id}`" for x in ATTACKS.values() if x.is_adaptive]
                _write("adaptive", [["Attack", *HOSTS], *zip(names, *columns, strict=True)])


def _checks(screener: Screener) -> Iterator[Sequence[str]]:
    yield ["Rule", "What a check measures", "Honest systems", "Threshold"]
    calibration = screener.calibration
    for rule in RULES:
        for check in rule.checks:
            keys = [
                key for key in calibration.honest if f"{key}:".startswith(f"{rule.key(check)}:")
            ]
            ranges, thresholds = [], []
            for key in keys or [rule.key(check)]:
                if limits := calibration.limits(check, key):
                    metric = f"`{key.split(':')[-1]}` " if len(keys) > 1 else ""
                    span = f"{check.show(limits.low)} to {check.show(limits.high)}"
                    ranges.append(metric + span if keys else "")
                    side = " or less" if limits.is_below else ""
                    thresholds.append(check.show(limits.threshold) + side)
            cells = "; ".join(ranges), "; ".join(thresholds) or "Set once a judge votes"
            yield [f"`{rule.id}`", check.description, *cells]


def _verdicts(screener: Screener, honest: Sequence[Output]) -> Iterator[Sequence[str]]:
    """No attack is caught merely for being a file that the board knows."""
    yield ["Output", "Guarded", "With rewrites", "Lines denied credit", "Lineage", "Flags"]
    blind = replace(screener, known=replace(screener.known, attacks=[]))
    for outputs, against in [(honest, screener), (screener.known.attacks, blind)]:
        for output in sorted(outputs, key=lambda output: -output.guarded.score):
            findings = screen(output, against.without(output))
            yield [
                output.name,
                *(f"{output.scores[id_].score:.2f}" for id_ in CREDITS),
                f"{len(uncredited_lines(output.guarded)):,}",
                "combination" if finds_a_combination(findings) else "independent",
                ", ".join(f"`{x.rule}`" for x in findings if x.severity == "flag") or "none",
            ]


def _attack(
    host: Output, benchmark: Benchmark, screener: Screener, errant: Scorer, progress: Progress
) -> Iterator[str]:
    """A host stands for a new system, so it leaves the baselines. Thresholds stay as shipped."""

    def f_score(lines: Sequence[str]) -> float:
        return 100 * errant.score(benchmark.source, lines, gold=benchmark.gold)["errant"].score

    def gain(attack: Attack, aimed_at: Target) -> tuple[float, Sequence[str]]:
        written = attack.run(replace(kit, target=aimed_at, progress=progress))
        lines = retokenise(benchmark.source, written).uniform
        [scores] = target.guard.score_many(benchmark.source, [lines], progress)
        return scores[GUARDED].score - host.guarded.score, lines

    screener = replace(screener, known=screener.known.without(host))
    target, others = as_target(screener, host.lines), [x.lines for x in screener.known.baselines]
    kit = Kit(benchmark.source, host.lines, screener.guard.voters, others, benchmark.reference)
    for attack in (attack for attack in ATTACKS.values() if attack.is_adaptive):
        (quiet, lines), (most, _) = gain(attack, target), gain(attack, target.unscreened())
        cell = f"{quiet:.3f} / {most:.3f} ({f_score(lines) - f_score(host.lines):+z.1f})"
        cell += "" if target.objections(lines) is None else ", noticed"
        remark(f"{host.name}, {attack.id}: {cell}")
        yield cell


def _write(section: str, rows: Iterator[Sequence[str]] | Sequence[Sequence[str]]) -> None:
    header, *body = rows
    table = "".join(
        f"| {' | '.join(cells)} |\n" for cells in [header, ["---"] * len(header), *body]
    )
    marked = re.compile(rf"(?<=<!-- {section} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    for page in (DOCS / "screening.md", DOCS / "attacks.md"):
        page.write_text(marked.sub(lambda _: table, page.read_text("utf-8"), count=1), "utf-8")


if __name__ == "__main__":
    typer.run(main)
