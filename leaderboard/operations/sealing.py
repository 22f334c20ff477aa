"""Splitting a benchmark into a round's two folders, and knowing the sealed one again.

The sealed folder is a benchmark of the final lines. Its SHA256SUMS lists every other file, and the
checksum of that list is the round's. So a corrected gold shows that nothing else was changed.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import tomlkit

from leaderboard.screening.calibration import MIN_HONEST
from scoring.corpora.benchmark import Benchmark
from scoring.corpora.description import FILE_NAME, GROUPS, describe
from scoring.corpora.download import Corpora, split_lines
from scoring.errors import InputError
from scoring.ranking.credit import GUARDED
from scoring.text.decoding import decode

_SUMS = "SHA256SUMS"
_M2_SENTENCE = re.compile(r"^(?=[ \t]*S(?: |$))", re.MULTILINE)

Texts = dict[str, str]
"""By a file's name."""


def split(
    whole: Benchmark, corpora: Corpora, out: Path, closes: str, practice: int, **choices: Any
) -> Benchmark:
    """Write `out`/served and `out`/sealed, and return the first. `choices` are further keys."""
    size = len(whole.source)
    if whole.round:
        raise InputError(f"{whole.folder} is a round already. Name a benchmark with all its lines.")
    if not 0 < practice < size:
        raise InputError(
            f"`round.practice` is {practice:,}, but must be 1 to {size - 1:,}: some of the "
            f"{size:,} lines are for practice, and the rest are final."
        )
    # Another name, so that it shares no store with a board that has all the references.
    choices |= {"name": f"{whole.name[:54]}-round"}
    final, sealed = _part(whole, range(practice, size), choices)
    sealed[FILE_NAME] = tomlkit.dumps(final)
    sealed[_SUMS] = "".join(f"{_sha256(text)}  {name}\n" for name, text in sealed.items())
    first, served = _part(whole, range(practice), choices)
    terms = {"closes": closes, "practice": practice, "sealed_sha256": _sha256(sealed[_SUMS])}
    described = describe(first | {"round": terms})
    served[described.source] = as_file(whole.source)
    served[FILE_NAME] = tomlkit.dumps(first | described.model_dump(include={"round"}))
    benchmark = Benchmark(out / "served", corpora, described, served)
    try:
        benchmark.check()
        benchmark.final(sealed).check()
    except InputError as error:
        raise InputError(f"`round.practice` leaves too few lines in one part. {error}") from None
    folders = {out / "sealed": sealed, out / "served": served}
    for folder in filter(Path.exists, folders):
        raise InputError(f"{folder} exists already. Choose another --out.")
    for folder, texts in folders.items():
        write_folder(folder, texts)
    return benchmark


def read_sealed(folder: Path, served: Benchmark) -> tuple[Texts, list[str]]:
    """The round's sealed files, and the names of those of its gold that have been corrected."""
    assert served.round
    promised = served.round.sealed_sha256
    if not (folder / _SUMS).is_file():
        raise InputError(f"{folder} has no {_SUMS}. Name the `sealed` folder of `round new`.")
    texts = {_SUMS: _read(folder / _SUMS)}
    if _sha256(texts[_SUMS]) != promised:
        raise InputError(
            f"{folder} is not this round's sealed folder: the checksum of its {_SUMS} is "
            f"{_sha256(texts[_SUMS])}, but `round.sealed_sha256` is {promised}."
        )
    sums = {name: sum_ for sum_, name in (x.split("  ", 1) for x in texts[_SUMS].splitlines())}
    texts |= {name: _read(folder / name) for name in sums}
    changed = [name for name in sums if _sha256(texts[name]) != sums[name]]
    if FILE_NAME not in changed:
        final = served.final(texts, folder)
        final.check()
        if set(changed) <= set(final.described.gold_files):
            _require_same_round(served, final)
            return texts, changed
    raise InputError(
        f"These files in {folder} are not those that `round.sealed_sha256` promised: "
        f"{', '.join(changed)}. Only the gold may be corrected."
    )


def lacks(benchmark: Benchmark) -> Iterator[str]:
    """What an organiser may want to add before the round opens, and what is off without it."""
    if not (benchmark.source_url or benchmark.downloads):
        yield "The site can't say where the source is. Set `source_url`, or `downloads = true`."
    if not benchmark.published and benchmark.headline == GUARDED:
        yield (
            "The guarded score needs a baseline that improves on the source, so the absolute "
            "ensemble, a mean of ranks that is easy to game, would rank. Add one under "
            '`[baselines]`, or set `headline = "errant"`.'
        )
    if not benchmark.published:
        yield "With no baseline, no entry is screened. A maintainer can still flag one."
    elif (count := len(benchmark.published) + len(benchmark.honest)) < MIN_HONEST:
        yield (
            f"Most screening rules are off: they need {MIN_HONEST} outputs under `[baselines]` "
            f"or `[honest]`, and there are {count}."
        )


def write_folder(folder: Path, texts: Mapping[str, str]) -> None:
    folder.mkdir(parents=True, mode=0o700)  # The text may be licensed, or secret.
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())


def as_folder(benchmark: Benchmark) -> Texts:
    described, texts = _part(benchmark, range(len(benchmark.source)), {})
    return texts | {FILE_NAME: tomlkit.dumps(described)}


def _part(
    whole: Benchmark, span: range, choices: Mapping[str, Any]
) -> tuple[dict[str, Any], Texts]:
    """The description and the files of a benchmark with only these lines."""
    given, lines = whole.described, slice(span.start, span.stop)
    described = given.model_dump(exclude={"quotable", *GROUPS}, exclude_defaults=True)
    described |= {"source": "source.txt", "title": whole.title, **choices}
    texts = {"source.txt": as_file(whole.source[lines])}
    if given.gold:
        sentences = _M2_SENTENCE.split(whole.text(given.gold).replace("\r\n", "\n"))[1:]
        described["gold"], texts["gold.m2"] = "gold.m2", "".join(sentences[lines])
    else:
        described["references"] = [f"reference{i + 1}.txt" for i in range(len(given.references))]
        for name, file in zip(described["references"], given.references, strict=True):
            texts[name] = as_file(split_lines(whole.text(file))[lines])
    if whole.source_url:
        described["source_url"] = whole.source_url
    if not span.start and (quotable := _within(whole.quotable, span)):  # One excerpt for the site.
        described["quotable"] = quotable
    described["subsets"] = {
        name: x for name, old in whole.subsets.items() if (x := _within(old, span))
    }
    for group, systems in zip(GROUPS, (whole.published, whole.attacks, whole.honest), strict=True):
        for system in systems:
            output = getattr(given, group)[system.name].model_dump(exclude_defaults=True)
            output |= {"file": f"output-{system.name}.txt"} | (
                {"url": system.url} if system.url else {}
            )
            described.setdefault(group, {})[system.name] = output
            texts[output["file"]] = as_file(system.lines[lines])
    return described, texts


def _require_same_round(served: Benchmark, final: Benchmark) -> None:
    if final.source != served.whole_source[len(served.source) :]:
        raise InputError("The sealed `source` is not the rest of the source that teams corrected.")
    on_board = {x.name for x in (*served.published, *served.attacks)}
    for system in (*final.published, *final.attacks):
        if system.name not in on_board:
            raise InputError(
                f"`{system.kind}s.{system.name}` was sealed. Put it back in the served {FILE_NAME}."
            )


def _within(lines: range, span: range) -> list[int]:
    """The first and the last of those that lie in the span, counted from 1 there."""
    first, last = max(lines.start, span.start) + 1, min(lines.stop, span.stop)
    return [first - span.start, last - span.start] if first <= last else []


def _read(path: Path) -> str:
    """How a file was saved or sent since does not change its checksum."""
    try:
        return decode(path.read_bytes()).replace("\r\n", "\n")
    except FileNotFoundError:
        raise InputError(f"{path} is missing. `round.sealed_sha256` promised it.") from None


def as_file(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
