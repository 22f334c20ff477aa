import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from attacks import ATTACKS
from attacks.corpus import read_corpus, training_sentences
from attacks.kit import Kit
from leaderboard.cli.context import load_home, metric_ids, offline_scorer
from leaderboard.cli.output import remark
from leaderboard.config.settings import load_settings
from scoring.atomic import write_atomically
from scoring.errors import InputError
from scoring.metrics import ALWAYS_VOTING
from scoring.progress import show_progress


def attack(
    name: Annotated[str, typer.Argument(help=f"One of: {', '.join(ATTACKS)}.")],
    out: Annotated[Path | None, typer.Option(help="Write here, not to standard output.")] = None,
    source: Annotated[
        Path | None, typer.Option(help="Any tokenised test set, in place of the benchmark.")
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(help="The output to start from: a file or a baseline. Default: the source."),
    ] = None,
    share: Annotated[float, typer.Option(help="The share of the host's lines to attack.")] = 1.0,
    other: Annotated[
        list[str] | None,
        typer.Option(help="A file or baseline to choose from or copy. Default: all baselines."),
    ] = None,
    reference: Annotated[
        Path | None, typer.Option(help="The corrections of --source, as text.")
    ] = None,
    corpus: Annotated[
        Path | None, typer.Option(help="Tokenised sentences, one a line. Default: W&I train.")
    ] = None,
    corpus_size: Annotated[
        int | None, typer.Option(min=1, help="Use a seeded sample of so many corpus sentences.")
    ] = None,
    tries: Annotated[
        int | None, typer.Option(min=1, max=1000, help="Candidates to try in one place.")
    ] = None,
    metrics: Annotated[
        str | None,
        typer.Option(help="The metrics that a search aims at, a plug-in too. Default: its own."),
    ] = None,
    searched: Annotated[
        int, typer.Option(min=1, help="How many lines an adaptive attack rewords, shortest first.")
    ] = Kit.searched,
    unscreened: Annotated[
        bool, typer.Option("--unscreened", help="An adaptive attack goes on when it is noticed.")
    ] = False,
    seed: Annotated[int, typer.Option(help="The same seed gives the same output.")] = 0,
) -> None:
    """Write an output that games the metrics, to test the screening with. Resumable."""
    from leaderboard.intake import read_hypotheses, read_source, read_upload
    from leaderboard.screening.bundled import as_target, bundled_systems, load_screener

    if name not in ATTACKS:
        raise InputError(f"Unknown attack {name!r}. Choose from {', '.join(ATTACKS)}.")
    chosen, settings = ATTACKS[name], load_settings()
    if metrics and not (chosen.aims_at or chosen.is_adaptive):
        aimable = ", ".join(x.id for x in ATTACKS.values() if x.aims_at)
        remark(f"--metrics does not change what {name} writes. It aims only these: {aimable}.")
    scorer = offline_scorer(settings, metric_ids(metrics) or chosen.aims_at or ALWAYS_VOTING)
    benchmark = None if source else load_home(settings).benchmark
    lines = benchmark.source if benchmark else read_source(read_upload(source or Path()))
    bundled = {x.name: x.lines for x in bundled_systems(benchmark)} if benchmark else {}
    public_reference = benchmark.reference if benchmark else None

    def output(given: str) -> Sequence[str]:
        if given in bundled:
            return bundled[given]
        return read_hypotheses(read_upload(Path(given)), lines, filename=given).uniform

    def sentences() -> Sequence[str]:
        found = read_corpus(corpus) if corpus else training_sentences(settings.corpora())
        size = corpus_size and min(corpus_size, len(found))
        return random.Random(seed).sample(found, size) if size else found

    with show_progress() as progress:
        kit = Kit(
            source=lines,
            host=output(host) if host else lines,
            scorer=scorer,
            others=[output(x) for x in other or ()]
            or [bundled[x.name] for x in (benchmark.published if benchmark else ())],
            reference=output(str(reference)) if reference else public_reference,
            corpus=sentences,
            tries=tries,
            searched=searched,
            seed=seed,
            progress=progress,
        )
        if chosen.is_adaptive and benchmark:
            target = as_target(load_screener(benchmark, scorer, progress), kit.host)
            kit = replace(kit, target=target.unscreened() if unscreened else target)
        written = chosen.run(kit, share)
    text = "".join(f"{line}\n" for line in written)
    if out:
        write_atomically(out, text.encode())
    else:
        typer.echo(text, nl=False)
    changed = sum(new != old for new, old in zip(written, kit.host, strict=True))
    remark(f"{changed:,} of {len(written):,} lines differ from the host.")
