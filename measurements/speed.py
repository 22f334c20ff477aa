"""Scoring speed beside gec-metrics, measured in one run.

    pip install --no-deps --target peer gec-metrics==0.1.1 gecommon fuzzywuzzy Levenshtein \\
        python-Levenshtein
    python -m measurements.speed peer
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
import typer
from torch import Tensor, nn
from torch.nn.modules.module import register_module_forward_hook

from leaderboard.config.settings import load_settings
from leaderboard.intake import read_hypotheses
from measurements import upload_to_rank
from measurements.peer import run_peer, write_checkpoints
from scoring import Scorer, ScoringConfig
from scoring.cache import MemoryCache
from scoring.corpora.benchmark import Benchmark, load_benchmark
from scoring.known_answers import check_known_answers
from scoring.metrics import ALWAYS_VOTING
from scoring.models.onednn import OneDnnLinear
from scoring.ranking.trueskill import ENVIRONMENT, rate

_SYSTEM = "bea19-kakao-brain"
_PEER_LINES = 96
Pairs = Sequence[tuple[str, str]]


def main(peer: Path, release: Path | None = None, sample_step: int = 4) -> None:
    """PEER is the folder that gec-metrics was installed in, and RELEASE a checkout to time beside
    this one. The two slowest cases score every SAMPLE_STEP-th line and are scaled up."""
    corpora = load_settings().corpora()
    benchmark, file = load_benchmark("bea-dev", corpora), corpora.path(_SYSTEM)
    output = read_hypotheses(file.read_bytes(), benchmark.source).lines
    pairs = list(zip(benchmark.source, output, strict=True))
    bundled = [*benchmark.baselines, *benchmark.attacks]
    new = [pair for i, pair in enumerate(pairs) if all(x.lines[i] != pair[1] for x in bundled)]
    print(f"{_SYSTEM}: {len(new):,} of {len(pairs):,} lines are not in the shipped scores")
    print(f"bfloat16: {'used' if Scorer([]).models.is_rough else 'not used'}")
    checkouts = filter(None, [release, Path(__file__).parents[1]])
    seconds = {f"whole process in {x}": _commands(file, x.resolve()) for x in checkouts}
    if release:
        upload_to_rank.main(release)
    seconds["running scorer"] = _running_scorer(pairs)
    seconds["no cached line"] = _time_sample(
        Scorer(ALWAYS_VOTING, cache=MemoryCache()), pairs, sample_step
    )
    with TemporaryDirectory() as folder:
        write_checkpoints(Path(folder))
        config = ScoringConfig(
            some_weights=folder, impara_weights=f"{folder}/qe", precision="float32"
        )
        official = Scorer(ALWAYS_VOTING, config=config)
        sample = pairs[:: len(pairs) // _PEER_LINES][:_PEER_LINES]
        ours = official.score(*_unzip(sample))
        seconds["official architecture"] = _time_sample(official, new, sample_step)
        peer_seconds, theirs = run_peer(peer, Path(folder), *_unzip(sample))
    peer_seconds *= len(pairs) / len(sample)
    print(f"gec-metrics: {peer_seconds:,.0f} s, scaled up from {len(sample)} lines")
    for metric, scores in theirs.items():
        print(
            f"  {metric}: ours differs by at most {abs(ours[metric].per_line - scores).max():.1e}"
        )
    for work, taken in seconds.items():
        print(f"{work}: {taken:.1f} s, {peer_seconds / taken:.0f} times the peer")
    _trueskill(Scorer(["scribendi"]), benchmark)


def _commands(file: Path, checkout: Path) -> float:
    def run(*arguments: str) -> float:
        command = [sys.executable, "-m", "leaderboard", *arguments]
        variables = os.environ | {"GEC_HOME": home, "PYTHONPATH": str(checkout)}
        return _time(
            lambda: subprocess.run(
                command, cwd=home, env=variables, check=True, capture_output=True
            )
        )

    with TemporaryDirectory() as home:
        print(f"{checkout}: first board: {run('board'):.1f} s")
        for arguments in (["--help"], ["check", str(file)], ["board"]):
            print(f"{checkout}: {arguments[0]}: {run(*arguments):.2f} s")
        return run("score", str(file), "--metrics", ",".join(ALWAYS_VOTING))


def _running_scorer(pairs: Pairs) -> float:
    scorer = Scorer(ALWAYS_VOTING)
    check_known_answers(scorer)
    with _counting_flops() as flops:
        seconds = _time(lambda: scorer.score(*_unzip(pairs)))
    rows, weight = torch.randn(2048, 3072), torch.randn(3072, 3072)
    layer = OneDnnLinear(weight, None, rough=False)
    for name, product in (("torch", lambda: rows @ weight), ("oneDNN", lambda: layer(rows))):
        peak = 2 * len(rows) * weight.numel() / min(_time(product) for _ in range(8))
        share = sum(flops) / seconds / peak
        print(f"useful FLOP/s: {share:.0%} of {name}'s float32 product ({peak / 1e9:.0f} GFLOP/s)")
    return seconds


@contextmanager
def _counting_flops() -> Iterator[list[int]]:
    """Only the linear layers count as useful, and they see no padding."""
    flops: list[int] = []

    def count(module: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        if isinstance(module, OneDnnLinear | nn.Linear):
            flops.append(2 * inputs[0].numel() * output.shape[-1])

    with register_module_forward_hook(count):
        yield flops


def _time_sample(scorer: Scorer, pairs: Pairs, step: int) -> float:
    check_known_answers(scorer)
    sample = pairs[::step]
    return _time(lambda: scorer.score(*_unzip(sample))) * len(pairs) / len(sample)


def _trueskill(scorer: Scorer, benchmark: Benchmark, package_lines: int = 100) -> None:
    outputs = [system.lines for system in [*benchmark.published, *benchmark.attacks]]
    columns = [x["scribendi"].per_line for x in scorer.score_many(benchmark.source, outputs)]
    scores = np.column_stack(columns).astype(np.float64)
    ratings = [ENVIRONMENT.create_rating() for _ in outputs]

    def play() -> None:
        for line in scores[:package_lines].tolist():
            for i, j in combinations(range(len(line)), 2):
                teams = [(ratings[i],), (ratings[j],)]
                (ratings[i],), (ratings[j],) = ENVIRONMENT.rate(teams, ranks=[-line[i], -line[j]])

    theirs = _time(play) * len(scores) / package_lines
    ours = min(_time(lambda: rate(scores)) for _ in range(3))
    print(f"TrueSkill: {ours:.3f} s, {theirs / ours:,.0f} times the package ({theirs:.0f} s)")


def _unzip(pairs: Pairs) -> tuple[list[str], list[str]]:
    return [source for source, _ in pairs], [hypothesis for _, hypothesis in pairs]


def _time(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


if __name__ == "__main__":
    typer.run(main)
