import re
from pathlib import Path

from benchmarks.evasion import report
from benchmarks.evasion.trials import run_trials
from leaderboard.cli.context import offline_scorer
from leaderboard.cli.output import remark, show_progress
from leaderboard.config.home import corpora_of
from leaderboard.config.settings import load_settings
from leaderboard.screening.bundled import load_honest, load_screener
from scoring.corpora.bea_dev import BeaDev
from scoring.metrics import ALWAYS_VOTING

PAGE = Path(__file__).parents[2] / "docs" / "screening.md"


def main() -> None:
    settings = load_settings()
    benchmark = BeaDev(corpora_of(settings))
    everything = offline_scorer(settings)
    voting = offline_scorer(settings, ALWAYS_VOTING)
    with show_progress() as progress:
        whole = load_screener(benchmark, everything, progress)
        honest = [*whole.known.baselines, *load_honest(benchmark, everything, progress)]
        # Judging hundreds of blends would take hours, so they meet every check but the judge's.
        screener = load_screener(benchmark, voting, progress)
        hosts = [*screener.known.baselines, *load_honest(benchmark, voting, progress)]
        trials = run_trials(screener, hosts, benchmark, voting, progress)
    sections = {
        "thresholds": report.thresholds(whole),
        "left-out": report.left_out(whole, honest),
        "full-strength": report.full_strength(whole, trials),
        "curve": report.curve(trials),
        "worst-cases": report.worst_cases(trials),
    }
    page = re.sub(
        r"<!-- ([\w-]+) -->\n.*?<!-- end -->",
        lambda match: f"<!-- {match[1]} -->\n{sections[match[1]]}\n<!-- end -->",
        PAGE.read_text("utf-8"),
        flags=re.DOTALL,
    )
    PAGE.write_text(page, "utf-8")
    report.plot(trials, PAGE.with_name("evasion.png"))
    remark(f"Wrote {PAGE}.")


if __name__ == "__main__":
    main()
