"""Bring genomes onto the same blocks, each exactly once."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from rearrange.arrays import Bools
from rearrange.errors import InputError, a_few
from rearrange.genomes.genome import Genome, in_natural_order, on_blocks


def on_one_list(genomes: Mapping[str, Genome]) -> dict[str, Genome]:
    """The genomes, all referring to one list of block names."""
    lists = {id(genome.blocks): genome.blocks for genome in genomes.values()}
    if len(lists) == 1:
        return dict(genomes)
    blocks = in_natural_order(set().union(*lists.values()))
    return dict(zip(genomes, on_blocks(genomes.values(), blocks), strict=True))


def occurrence(genomes: Mapping[str, Genome]) -> tuple[Bools, Bools]:
    """Which blocks are in some genome, and which are in every genome exactly once."""
    size = len(next(iter(genomes.values())).blocks)
    somewhere, shared = np.zeros(size, bool), np.ones(size, bool)
    for genome in genomes.values():
        copies = genome.copies
        somewhere |= copies > 0
        shared &= copies == 1
    return somewhere, shared


def on_equal_blocks(
    genomes: Mapping[str, Genome], shared_blocks: bool
) -> tuple[dict[str, Genome], list[str]]:
    """Complete genomes on one list of blocks, and notices about what that cost."""
    genomes = on_one_list(genomes)
    if all(genome.is_complete for genome in genomes.values()):
        return genomes, []
    for name, genome in genomes.items():
        if not len(genome.order):
            raise InputError(
                f"{genome.origin}: the genome '{name}' has no blocks. Leave it out with --pick, "
                "or group it with others through --names."
            )
    somewhere, shared = occurrence(genomes)
    lost = somewhere & ~shared
    shared_blocks |= all(genome.aligned for genome in genomes.values())
    if lost.any() and not (shared_blocks and shared.any()):
        raise InputError(_unequal(genomes, lost, int(shared.sum())))
    names = next(iter(genomes.values())).blocks
    blocks = tuple(names[block] for block in np.flatnonzero(shared))
    kept = dict(zip(genomes, on_blocks(genomes.values(), blocks), strict=True))
    return kept, [_losses(genomes, kept, lost)] if lost.any() else []


def _unequal(genomes: Mapping[str, Genome], lost: Bools, shared: int) -> str:
    blocks = next(iter(genomes.values())).blocks
    shown = np.flatnonzero(lost)[:4]
    copies = {name: genome.copies[shown] for name, genome in genomes.items()}
    lines = [f"{lost.sum():,} of the blocks are missing from a genome or repeated in one:"]
    for column, block in enumerate(shown):
        faults = {
            "missing from": [name for name in genomes if copies[name][column] == 0],
            "repeated in": [name for name in genomes if copies[name][column] > 1],
        }
        told = "; ".join(f"{how} {a_few(names, 3)}" for how, names in faults.items() if names)
        lines.append(f"  block {blocks[block]}: {told}")
    if twins := _case_twins([blocks[block] for block in np.flatnonzero(lost)]):
        lines.append(twins)
    if shared:
        lines.append(f"--shared-blocks keeps the {shared:,} found exactly once in every genome.")
        lines.append("If they are genes or markers, --min-markers 3 builds blocks from them.")
    else:
        lines.append(
            "No block is in every genome exactly once, so --shared-blocks would keep none. If the "
            "records are sequences and not genomes, group them with --names."
        )
    return "\n".join(lines)


def _case_twins(names: list[str]) -> str:
    folded = Counter(name.casefold() for name in names)
    twins = [name for name in names if folded[name.casefold()] > 1]
    return (
        f"Some block names differ only in letter case: {a_few(sorted(twins, key=str.casefold), 4)}."
        if twins
        else ""
    )


def _losses(before: Mapping[str, Genome], after: Mapping[str, Genome], lost: Bools) -> str:
    kept = len(next(iter(after.values())).blocks)
    faults = Counter({name: int((g.copies[lost] != 1).sum()) for name, g in before.items()})
    causes = a_few(f"{name} ({count:,})" for name, count in faults.most_common() if count)
    aligned = all(genome.aligned for genome in before.values())
    choice = "Taking the segments that all genomes share" if aligned else "--shared-blocks"
    text = (
        f"{choice} keeps {kept:,} blocks and drops {lost.sum():,}. "
        f"Blocks missing or repeated, by genome: {causes}."
    )
    pairs = Counter({name: _covered(before[name]) - _covered(after[name]) for name in before})
    if worst := [
        f"{name} {bases:,} ({bases / _covered(before[name]):.1%})"
        for name, bases in pairs.most_common()
        if bases
    ]:
        text += f" Base pairs lost: {a_few(worst)}."
    blocks = next(iter(before.values())).blocks
    return f"{text} {_case_twins([blocks[block] for block in np.flatnonzero(lost)])}".strip()


def _covered(genome: Genome) -> int:
    return 0 if genome.spans is None else int(np.diff(genome.spans).sum())
