"""Tell assemblies that are in pieces from genomes that have many chromosomes.

Both have more sequences than their relatives. Scaffolds give themselves away by their names, or by
their sizes, which are as uneven as the pieces of a stick broken at random. A karyotype that arose
by fissions has sequences that are named as chromosomes, or are of much the same size.
"""

import re
from collections.abc import Mapping
from statistics import median
from typing import TypeVar

import numpy as np

from rearrange.genomes.genome import Genome

_Key = TypeVar("_Key")
_SCAFFOLD = re.compile(r"scaf|contig|ctg|[pu]tg\d|node_|unpl|random|^(chr)?un|^n[wt]_", re.I)
_CHROMOSOME = re.compile(r"chr|^lg|linkage", re.I)
_UNEVEN = 0.25
"""The smaller half of the sequences holds less than this share. Random breaks leave it 0.15."""
_MOST_CHROMOSOMES = 100


def fragmented(genomes: Mapping[_Key, Genome]) -> list[_Key]:
    """The genomes in which most ends of sequences are plainly gaps in the assembly."""
    counts = {name: len(genome.sequences) for name, genome in genomes.items()}
    drafts = {n for n, g in genomes.items() if _named(g, _SCAFFOLD) and _smaller_half(g) < _UNEVEN}
    others = sorted(count for name, count in counts.items() if name not in drafts)
    usual = median((others if drafts else others[:-1]) or [min(counts.values())])

    def is_fragmented(name: _Key, genome: Genome) -> bool:
        if name in drafts:
            return counts[name] > min(1.5 * usual + 2, _MOST_CHROMOSOMES)
        if counts[name] <= 3 * usual + 5:
            return False
        return _named(genome, _SCAFFOLD) or (
            not _named(genome, _CHROMOSOME)
            and (_smaller_half(genome) < _UNEVEN or counts[name] > 8 * usual)
        )

    return [
        name
        for name, genome in genomes.items()
        if 2 * genome.circular.sum() < counts[name] and is_fragmented(name, genome)
    ]


def _named(genome: Genome, pattern: re.Pattern[str]) -> bool:
    """Whether a third of the sequences or more have such names."""
    return 3 * sum(bool(pattern.search(name)) for name in genome.sequences) >= len(genome.sequences)


def _smaller_half(genome: Genome) -> float:
    """The share of the genome that is on the smaller half of its sequences."""
    weights = None if genome.spans is None else np.diff(genome.spans)[:, 0] + 1
    sizes = np.sort(np.bincount(genome.sequence_of, weights))
    middle = len(sizes) // 2
    return float((sizes[:middle].sum() + len(sizes) % 2 * sizes[middle] / 2) / sizes.sum())
