"""What users should hear about their genomes, whatever the model."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import combinations, product

import numpy as np
from attrs import evolve

from rearrange.arrays import START
from rearrange.errors import Declined, InputError, a_few
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.fragmentation import fragmented
from rearrange.genomes.genome import Genome
from rearrange.interfaces.budget import current
from rearrange.interfaces.model import Model

_MOST_PAIRS, _MOST_BLOCKS = 300, 1_000_000
"""Past either, in all pairs together, genomes are compared with the first one only."""
_MOST_REPLICONS, _FEWEST_BLOCKS = 4, 20
"""Several sequences could be a bacterium's circles if they are few, and hold many blocks."""
_FEWEST_GENES, _FEWEST_ALONE = 1000, 20
_RAW_GENES = (
    "These blocks look like single genes, of which each misplaced one counts as events. "
    "--min-markers 3 builds synteny blocks from them."
)

Arranged = Mapping[str, Arrangement]


def assessed(genomes: Mapping[str, Genome]) -> tuple[dict[str, Genome], list[str]]:
    """The genomes, with those that are fragmented marked so, and notices on their quality."""
    found = fragmented({name: genome for name, genome in genomes.items() if len(genome.order)})
    marked = dict(genomes) | {name: evolve(genomes[name], fragmented=True) for name in found}
    named = a_few(f"{name} ({len(genomes[name].sequences):,} sequences)" for name in found)
    notice = (
        f"Taken as fragmented assemblies: {named}. Their scaffold ends are reported apart from "
        "events, but are part of distances and scores; --exclude drops sequences."
    )
    return marked, [notice] * bool(found) + [_RAW_GENES] * _are_raw_genes(list(genomes.values()))


def _are_raw_genes(genomes: list[Genome]) -> bool:
    """Synteny blocks end where some genome differs. Genes mostly do not, but some stand alone."""
    first = genomes[0]
    if first.markers or first.spans is None or len(first.order) < _FEWEST_GENES:
        return False
    if not all(genome.is_complete for genome in genomes):
        return False
    differs = np.zeros(2 * len(first.order), bool)
    alone = 0
    for genome in genomes[1:]:
        broken = genome.undirected.partners != first.undirected.partners
        differs |= broken
        alone = max(alone, int((broken[::2] & broken[1::2]).sum()))
    return bool(differs.mean() < 0.5 and alone >= _FEWEST_ALONE)


def other_readings(genomes: Mapping[str, Genome], model: Model) -> Iterator[str]:
    """Say when another strand, or a circular reading, would bring two genomes closer."""
    linear = {
        name: genome
        for name, genome in genomes.items()
        if not genome.circular.any()
        and len(genome.sequences)
        <= min(max(len(genome.order) / _FEWEST_BLOCKS, 1), _MOST_REPLICONS)
    }
    if len(linear) < 2 or 2 * len(linear) <= len(genomes):
        return
    searches = type(model).distance is Model.distance
    what = "lessen the breakpoints" if searches else "shorten the distance"
    measure = _breakpoints if searches else model.distance
    written = {name: model.arrange(genome) for name, genome in linear.items()}
    if any((genome.partners == START).any() for genome in written.values()):
        flipped = {name: model.arrange(_flipped(genome)) for name, genome in linear.items()}
        if pairs := _closer(written, written, flipped, measure):
            yield (
                "Linear chromosomes are read as written. Flipping one genome to its other strand "
                f"would {what} between {a_few(pairs, 3)}."
            )
    circles = {name: evolve(g, circular=~g.circular) for name, g in linear.items()}
    try:
        model.check(circles)
    except InputError:
        return
    closed = {name: model.arrange(genome) for name, genome in circles.items()}
    if pairs := _closer(written, closed, closed, measure):
        yield (
            f"Reading the chromosomes as circles would {what} between {a_few(pairs, 3)}. "
            "If they are circular, use --circular."
        )


def _closer(
    written: Arranged,
    sources: Arranged,
    targets: Arranged,
    measure: Callable[[Arrangement, Arrangement], int],
) -> list[str]:
    """The pairs that are closer as one of `sources` and one of `targets` than as written."""
    names = list(written)
    few = math.comb(len(names), 2) <= min(_MOST_PAIRS, _MOST_BLOCKS / written[names[0]].size)
    found = []
    for one, other in combinations(names, 2) if few else product(names[:1], names[1:]):
        current().check()
        ours, theirs = (np.minimum(written[name].partners, 0) for name in (one, other))
        if np.array_equal(ours, theirs):
            continue
        with suppress(Declined):
            before = measure(written[one], written[other])
            if (after := measure(sources[one], targets[other])) < before:
                found.append(f"{one} and {other} ({before:,} to {after:,})")
    return found


def _flipped(genome: Genome) -> Genome:
    bounds = len(genome.order) - genome.bounds[::-1]
    return Genome(genome.blocks, -genome.order[::-1], bounds, genome.circular)


def _breakpoints(source: Arrangement, target: Arrangement) -> int:
    """Half the extremities whose partners differ, rounded up."""
    return (int(np.count_nonzero(source.partners != target.partners)) + 1) // 2
