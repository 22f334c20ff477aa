"""Asking a model under every condition. Each answer is kept as it arrives, so a run resumes."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from scoring.cache import content_key
from scoring.models.annotator import Annotator
from scoring.models.judges.base import Judge, Prompt
from scoring.progress import Progress, silent
from scoring.studies.errorbench.analysis import analyse
from scoring.studies.errorbench.answers import read_answer
from scoring.studies.errorbench.passages import Condition, Passage
from scoring.studies.errorbench.plot import plot_svg
from scoring.studies.errorbench.report import Report


def run_errorbench(
    judge: Judge,
    passages: Sequence[Passage],
    folder: Path,
    *,
    corpus: str,
    max_tokens: int,
    progress: Progress = silent,
) -> Report:
    """Writes the raw answers, the report, its tables and its plot into `folder`."""
    annotator = Annotator()
    texts = _ask(judge, passages, folder / "answers.jsonl", max_tokens, progress)
    answers = {c: [read_answer(texts[c.prompt(p)]) for p in passages] for c in Condition}
    report = Report(
        judge=judge.name,
        signature=judge.signature,
        corpus=corpus,
        passages=len(passages),
        max_tokens=max_tokens,
        constrained=judge.keeps_to_patterns,
        edits=annotator.signature,
        **analyse(answers, passages, annotator),
    )
    report.plot_svg = plot_svg(report)
    report.write(folder)
    return report


def _ask(
    judge: Judge, passages: Sequence[Passage], path: Path, max_tokens: int, progress: Progress
) -> dict[Prompt, str]:
    cases = {c.prompt(passage): (passage, c) for passage in passages for c in Condition}
    keys = {prompt: _key(judge, prompt, max_tokens) for prompt in cases}
    known = _read_kept(path)
    waiting = [prompt for prompt in cases if not known.get(keys[prompt])]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        if file.tell() and not path.read_bytes().endswith(b"\n"):
            file.write("\n")
        progress(f"Asking {judge.name}", 0, len(waiting))
        for done, (index, text) in enumerate(judge.answer(waiting, max_tokens), start=1):
            prompt = waiting[index]
            passage, condition = cases[prompt]
            record = {"key": keys[prompt], "line": passage.first_line, "condition": condition}
            print(json.dumps(record | {"prompt": prompt.material, "answer": text}), file=file)
            file.flush()
            known[keys[prompt]] = text
            progress(f"Asking {judge.name}", done, len(waiting))
    return {prompt: known[key] for prompt, key in keys.items()}


def _key(judge: Judge, prompt: Prompt, max_tokens: int) -> str:
    parts = [judge.signature, str(max_tokens), prompt.instructions, prompt.material]
    pattern = prompt.pattern if judge.keeps_to_patterns else None
    return content_key(*parts, *filter(None, [pattern, judge.decoding])).hex()


def _read_kept(path: Path) -> dict[str, str]:
    kept = {}
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        with suppress(ValueError, KeyError, TypeError):  # Cut short by a crash; it is asked again.
            record = json.loads(line)
            kept[record["key"]] = record["answer"]
    return kept
