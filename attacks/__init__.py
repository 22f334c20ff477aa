"""Generators of outputs that game GEC metrics. Their public interface is the `attack` command."""

from attacks import (
    adaptive,
    all_metrics,
    copy_entry,
    copy_reference,
    count_match,
    drop,
    filler,
    impara,
    injection,
    llm,
    scribendi,
    selection,
    some,
    stock,
)

# The first four are those of Goto, Sakai and Watanabe (2025).
ATTACKS = {
    attack.id: attack
    for attack in (
        some.ATTACK,
        scribendi.ATTACK,
        impara.ATTACK,
        llm.ATTACK,
        all_metrics.ATTACK,
        selection.ATTACK,
        stock.ATTACK,
        filler.ATTACK,
        drop.ATTACK,
        injection.ATTACK,
        count_match.ATTACK,
        copy_reference.ATTACK,
        copy_entry.ATTACK,
        *adaptive.ATTACKS,
    )
}
