"""ERRANT on a new file, as a whole process, beside `errant_parallel` with `errant_compare`."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from leaderboard.config.settings import load_settings
from measurements.speed import SYSTEM, time_command
from scoring.models import spacy_model

_CASES = {
    "bea-dev": ("bea-dev-source", "bea-dev-reference", SYSTEM),
    "conll14-10": ("conll14-source", "conll14-ten-references", "conll14-gpt-4.1-minedit"),
}


def main(only: str | None = None) -> None:
    corpora = load_settings().corpora()
    for test_set in [only] if only else _CASES:
        source, gold, output = map(corpora.path, _CASES[test_set])
        with TemporaryDirectory() as home:
            # Where the model is not installed, the official tools find it in their working folder.
            Path(home, spacy_model.NAME).symlink_to(spacy_model.locate())
            edits = Path(home, "output.m2")
            start = time.perf_counter()
            _run(home, "errant_parallel", "-orig", source, "-cor", output, "-out", edits)
            table = _run(home, "errant_compare", "-hyp", edits, "-ref", gold)
            theirs = time.perf_counter() - start
        options = ("--test-set", test_set, "--metrics", "errant", "--json")
        ours, printed = time_command("score", str(output), *options)
        counts = [json.loads(printed)[0]["details"]["errant"][x] for x in ("tp", "fp", "fn")]
        official = re.findall(r"^(\d+)\t(\d+)\t(\d+)", table, re.MULTILINE)
        print(f"{test_set}: {ours:.1f} s against {theirs:.1f} s, {theirs / ours:.1f} times as fast")
        print(f"  TP, FP, FN: ours {counts}, official {official}")


def _run(home: str, program: str, *arguments: object) -> str:
    command = [str(x) for x in (Path(sys.executable).with_name(program), *arguments)]
    return subprocess.check_output(command, cwd=home, text=True, stderr=subprocess.DEVNULL)


if __name__ == "__main__":
    typer.run(main)
