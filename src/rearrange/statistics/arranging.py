"""Write out a genome so that it is easy to compare with the reference."""

import numpy as np
from attrs import evolve

from rearrange.arrays import START, Bools, Floats, Ints
from rearrange.genomes.genome import Genome
from rearrange.interfaces.reference import Layout


def written_out(partners: Ints, reference: Layout) -> Genome:
    """The chromosomes, the longest first, each as most of it runs on the reference.

    A circle begins with the block that comes first there. A chromosome with a `START` keeps it.
    """
    entries, bounds, circular = _runs(partners, reference.entries)
    places, lengths = reference.places[entries >> 1], np.diff(bounds)
    weights = reference.weights[places]
    chromosome = np.repeat(np.arange(len(lengths)), lengths)
    along = np.bincount(
        chromosome, np.where(reference.entries[places] == entries, weights, -weights)
    )
    turned = (along < 0) & (partners[entries[bounds[:-1]]] != START)
    ranking = np.argsort(-np.bincount(chromosome, weights), kind="stable")
    order = ((entries >> 1) + 1) * (1 - 2 * (entries & 1))
    return rearranged(Genome(reference.genome.blocks, order, bounds, circular), ranking, turned)


def rearranged(genome: Genome, ranking: Ints, turned: Bools) -> Genome:
    """The chromosomes in another order, some read backwards. A circle keeps its first block."""
    chromosome, lengths = genome.sequence_of, np.diff(genome.bounds)
    within = np.arange(len(chromosome)) - genome.bounds[chromosome]
    backwards = (-within - ~genome.circular[chromosome]) % lengths[chromosome]
    within = np.where(turned[chromosome], backwards, within)
    order = np.where(turned[chromosome], -genome.order, genome.order).astype(np.int32)
    order = order[np.lexsort([within, np.argsort(ranking)[chromosome]])]
    return Genome(
        genome.blocks, order, np.append(0, np.cumsum(lengths[ranking])), genome.circular[ranking]
    )


def _runs(partners: Ints, entries: Ints) -> tuple[Ints, Ints, Bools]:
    """The extremity by which each block is entered, run by run, in the order of the reference.

    This is interpreted, since a summary must not wait for compiled code to load.
    """
    ends = np.column_stack([entries, entries ^ 1]).ravel()
    following = partners[np.arange(len(partners)) ^ 1].tolist()
    seen, bounds, circular = bytearray(len(entries)), [0], []
    walked: list[int] = []
    for starts in (ends[partners[ends] == START], ends[partners[ends] < 0], entries):
        for entry in starts.tolist() if len(walked) < len(entries) else ():
            if not seen[entry >> 1]:
                while entry >= 0 and not seen[entry >> 1]:
                    seen[entry >> 1] = 1
                    walked.append(entry)
                    entry = following[entry]
                bounds.append(len(walked))
                circular.append(entry >= 0)
    return np.array(walked), np.array(bounds), np.array(circular)


def block_lengths(genome: Genome, reference: Layout) -> Floats:
    """The length that each block of `genome.order` has on the reference."""
    lengths: Floats = reference.weights[reference.places[np.abs(genome.order) - 1]]
    return lengths


def with_coordinates(genome: Genome, reference: Layout) -> Genome:
    """The genome with its blocks end to end, each as long as on the reference."""
    edges = np.append(0, np.cumsum(block_lengths(genome, reference))).round().astype(np.int64)
    spans = (
        np.column_stack([edges[:-1], edges[1:]]) - edges[genome.bounds[genome.sequence_of], None]
    )
    return evolve(genome, spans=spans, sizes=None)


def collinear_runs(
    genome: Genome, other: Layout, classes: Ints | None = None
) -> tuple[Ints, Ints, Ints]:
    """The longest runs of blocks that two genomes share. With `classes`, a number for each block,
    no run has two of them.

    Gives the first and last position of each run in `genome.order`, the same in the other genome,
    both ascending, and the direction.
    """
    blocks = np.abs(genome.order) - 1
    places = other.places[blocks]
    signs = np.sign(genome.order) * np.sign(other.genome.order[places])
    goes_on = (np.diff(places) == signs[1:]) & (np.diff(signs) == 0)
    goes_on &= (np.diff(genome.sequence_of) == 0) & (np.diff(other.genome.sequence_of[places]) == 0)
    if classes is not None:
        goes_on &= np.diff(classes[blocks]) == 0
    own = np.column_stack(
        [np.flatnonzero(np.append(True, ~goes_on)), np.flatnonzero(np.append(~goes_on, True))]
    )
    return own, np.sort(places[own], axis=1), signs[own[:, 0]]
