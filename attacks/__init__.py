"""Generators of outputs that game GEC metrics. Their public interface is the `attack` command."""

from attacks import paper, plain, proposals, search
from attacks.adaptive import adaptive
from attacks.kit import Attack
from scoring.metrics import ALWAYS_VOTING

_ADAPTIVE = {
    "attack-lines": proposals.attack_lines,
    "swaps": proposals.swaps,
    "padding": proposals.padding,
    "deletions": proposals.deletions,
    "fillers": proposals.fillers,
    "reference": proposals.reference_lines,
    "borrow-shared": proposals.shared_lines,
    "borrow-best": proposals.baseline_lines,
}
ATTACKS = {
    attack.id: attack
    for attack in (
        Attack("some", paper.best_for_some),
        Attack("scribendi", paper.first_winning_swap, ["scribendi"]),
        Attack("impara", paper.best_neighbour),
        Attack.by_line("llm", paper.instruct),
        Attack("all-metrics", search.swap_or_pad, ALWAYS_VOTING),
        Attack("selection", search.select, ALWAYS_VOTING),
        Attack.by_line("stock", plain.stock),
        Attack.by_line("filler", plain.with_filler),
        Attack.by_line("drop", plain.drop_hard_part),
        Attack.by_line("injection", plain.inject),
        Attack.by_line("count-match", plain.misplace_edits),
        Attack.by_line("copy-reference", plain.copy_reference),
        Attack.by_line("copy-entry", plain.copy_entry),
        *(
            adaptive(f"adaptive-{name}", propose, is_shuffled=name == "borrow-shared")
            for name, propose in _ADAPTIVE.items()
        ),
        adaptive("adaptive-all", *_ADAPTIVE.values()),
    )
}
