"""Count-F1 beside F0.5 under each condition, and how many answers could be read."""

import io

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from scoring.studies.errorbench.passages import Condition
from scoring.studies.errorbench.report import Missing, Report, label

# From the palette of Okabe and Ito, which colour-blind readers can tell apart.
_COLOURS = {"count_f1_mean": "#E69F00", "overlap": "#56B4E9", "errant_sentence": "#0072B2"}
_BAR_WIDTH = 0.27


def plot_svg(report: Report) -> str:
    """The same figures give the same bytes. The judge's and the corpus's names are not in it."""
    scores = report.missing_output[Missing.AS_EMPTY]["scores"]
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    axes = figure.subplots()
    places = np.arange(len(Condition))
    for offset, (measure, colour) in enumerate(_COLOURS.items(), start=-1):
        heights = [scores[condition][measure] for condition in Condition]
        bars = axes.bar(
            places + offset * _BAR_WIDTH, heights, _BAR_WIDTH, color=colour, label=label(measure)
        )
        axes.bar_label(bars, fmt="%.2f", fontsize=8)
    read = {c: report.passages - report.counting[c]["unreadable_totals"] for c in Condition}
    axes.set_xticks(places, [f"{c}\n({n})" for c, n in read.items()])
    axes.set_xlabel(f"Condition (totals that could be read, of {report.passages})")
    axes.set(ylim=(0, 1.08), ylabel="Score (missing output as empty)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(_COLOURS), frameon=False)
    svg = io.StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "errorbench"}):
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator"]))
    return "<svg" + svg.getvalue().partition("<svg")[2]
