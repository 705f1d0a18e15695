"""A history on a tree, in arrays, and the parts of its weight."""

import math
from typing import NamedTuple

from rearrange.arrays import Floats, Ints
from rearrange.breakpoint_graph.posterior.karyotype import (
    Karyotype,
    Rates,
    irregular,
    kind_of,
    lay_out,
    log_ring_sizes,
    move_counts,
    perform,
)
from rearrange.jit import borrowing
from rearrange.samplers.posterior.root import log_root_prior


class History(NamedTuple):
    """Edge `v - 1` leads to node `v`."""

    genomes: Ints
    """A row of partners for each node."""
    steps: Ints
    """By edge: its operations, and room for more."""
    lengths: Ints


class Ledger(NamedTuple):
    """A row for each operation of a history."""

    weights: Floats
    irregular: Ints
    """Whether the genome before it is."""
    kinds: Ints
    moves: Floats
    """How many moves of each kind that genome has."""


@borrowing
def fill_ledger(
    ledger: Ledger, history: History, parents: Ints, karyotype: Karyotype, rates: Rates
) -> None:
    """Replay the history."""
    row = 0
    for edge in range(len(history.lengths)):
        lay_out(karyotype, history.genomes[parents[edge + 1]])
        steps = history.steps[edge]
        for step in range(history.lengths[edge]):
            a, b, c, d = steps[step, 0], steps[step, 1], steps[step, 2], steps[step, 3]
            for kind, count in enumerate(move_counts(karyotype.sums)):
                ledger.moves[row, kind] = count
            ledger.irregular[row] = irregular(karyotype.sums, rates.regular)
            ledger.kinds[row] = kind_of(karyotype, a, b, c, d)
            ledger.weights[row] = perform(karyotype, rates, a, b, c, d)
            row += 1


@borrowing
def log_root(karyotype: Karyotype, genome: Ints, rates: Rates, stationary: bool) -> float:
    """The logarithm of the prior of a root, up to a constant: its number of moves if the process
    is `stationary`."""
    lay_out(karyotype, genome)
    sums = karyotype.sums
    if irregular(sums, rates.regular):
        return -math.inf
    if not stationary:
        sites = sums[0] + sums[1] + sums[4]
        return log_root_prior(sums[0], sums[3], log_ring_sizes(karyotype), sites)
    moves = 0.0
    for kind, count in enumerate(move_counts(sums)):
        moves += count * (rates.of_kind[0, kind] > 0)
    return math.log(max(moves, 1.0))
