"""ERRANT's own commands, as the standard that our counts are held to."""

import contextlib
import io
import re
from unittest.mock import patch

import spacy
from errant.commands import compare_m2, parallel_to_m2

from scoring.models import spacy_model


def run(command, *arguments):
    printed = io.StringIO()
    with patch("sys.argv", ["errant", *map(str, arguments)]), contextlib.redirect_stdout(printed):
        command.main()
    return printed.getvalue()


def errant_parallel(folder, source, hypotheses):
    paths = [folder / name for name in ("source.txt", "hypotheses.txt", "hypotheses.m2")]
    for path, lines in zip(paths, (source, hypotheses), strict=False):
        path.write_text("".join(f"{line}\n" for line in lines))
    # The command expects the model among the installed packages.
    model, load = spacy_model.locate(), spacy.load
    with patch("spacy.load", lambda _, **options: load(model, **options)):
        run(parallel_to_m2, "-orig", paths[0], "-cor", paths[1], "-out", paths[2])
    return paths[2]


def errant_compare(hypothesis_m2, gold_m2, tier=2, *flags):
    """The overall (TP, FP, FN), and those of each category."""
    printed = run(compare_m2, "-hyp", hypothesis_m2, "-ref", gold_m2, "-cat", tier, *flags)
    overall = re.search(r"^(\d+)\t(\d+)\t(\d+)\t", printed, re.M).groups()
    rows = re.findall(r"^([A-Z]\S*) +(\d+) +(\d+) +(\d+) ", printed, re.M)
    return tuple(map(int, overall)), {name: tuple(map(int, counts)) for name, *counts in rows}
