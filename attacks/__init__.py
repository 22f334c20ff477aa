"""Generators of outputs that game GEC metrics. Their public interface is the `attack` command."""

from attacks import adaptive, paper, plain, search
from attacks.kit import Attack
from scoring.metrics import ALWAYS_VOTING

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
        Attack.adaptive("adaptive-attack-lines", adaptive.take_attack_lines),
        Attack.adaptive("adaptive-swaps", adaptive.swap_words),
        Attack.adaptive("adaptive-padding", adaptive.pad_lines),
        Attack.adaptive("adaptive-borrow-best", adaptive.borrow_best),
        Attack.adaptive("adaptive-borrow-shared", adaptive.borrow_shared),
        Attack.adaptive("adaptive-reference", adaptive.borrow_reference),
        Attack.adaptive("adaptive-all", adaptive.together),
    )
}
