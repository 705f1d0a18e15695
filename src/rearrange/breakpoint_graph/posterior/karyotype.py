"""A genome that knows its chromosomes as operations change it, and the weight of each operation.

An operation `(a, b, c, d)` cuts `a` from `b` and `c` from `d`, and joins `a` to `c` and `b` to `d`.
A cap is `TELOMERE`. The numbers of moves of each kind follow from six sums over the chromosomes,
so an operation costs a walk along those that it changes.
"""

import math
from typing import NamedTuple

import numpy as np

from rearrange.arrays import Floats, Ints
from rearrange.breakpoint_graph.posterior.kinds import (
    CIRCLE,
    EMPTY_SITE,
    FIRST_CAP,
    KIND_OF,
    LINEAR,
    RING,
    SECOND_CAP,
)
from rearrange.jit import borrowing, borrowing_inlined, internal, internal_inlined

CODE_BITS = 24
"""A site's code takes this many bits. Those above are free for other uses."""
_OWN_BITS = (1 << CODE_BITS) - 1


class Karyotype(NamedTuple):
    """A chromosome is named after one of its extremities."""

    partners: Ints
    labels: Ints
    """By extremity: twice its chromosome, plus 1 if it is the right end of its block."""
    chromosomes: Ints
    """By chromosome: twice its size, plus 1 for a ring."""
    sums: Floats
    """For linear chromosomes, then rings: their number, their adjacencies, and the squares."""
    sizes: Ints
    """By block: 1 plus its hidden sites."""

    @classmethod
    def empty(cls, sizes: Ints) -> "Karyotype":
        """A workspace for `lay_out`."""
        partners, labels, chromosomes = np.zeros((3, 2 * len(sizes)), np.int64)
        return cls(partners, labels, chromosomes, np.zeros(6), sizes)


class Rates(NamedTuple):
    """What sets the weight of an operation."""

    of_kind: Floats
    """The rate of each move, by whether the genome is irregular and by kind."""
    regular: int
    """`ANY`, `LINEAR` or `CIRCLE`."""
    blend: float
    """The share of `plain` in each weight. It is 0 except on the way to a likelihood."""
    plain: float
    """One weight for every DCJ."""


@borrowing
def lay_out(karyotype: Karyotype, genome: Ints) -> None:
    """Start from this genome."""
    for x in range(len(genome)):
        karyotype.partners[x], karyotype.labels[x] = genome[x], -1
    for index in range(len(karyotype.sums)):
        karyotype.sums[index] = 0
    for x in range(0, len(genome), 2):
        if karyotype.labels[x] < 0:
            _label(karyotype, x)


@internal
def perform(karyotype: Karyotype, rates: Rates, a: int, b: int, c: int, d: int) -> float:
    """Apply an operation, and give its weight."""
    row, weight = irregular(karyotype.sums, rates.regular), rates.blend * rates.plain
    rate = rates.of_kind[row, kind_of(karyotype, a, b, c, d)]
    if rate > 0:
        total, counts = 0.0, move_counts(karyotype.sums)
        for kind in range(len(counts)):
            total += rates.of_kind[row, kind] * counts[kind]
        weight += (1 - rates.blend) * rate / total
    labels = karyotype.labels
    one = labels[max(a, b)] >> 1 if max(a, b) >= 0 else -1
    other = labels[max(c, d)] >> 1 if max(c, d) >= 0 else -1
    for chromosome in (one, other if other != one else -1):
        if chromosome >= 0:
            _add(karyotype.sums, karyotype.chromosomes[chromosome], -1.0)
    rejoin(karyotype.partners, a, b, c, d)
    for x in (a, b, c, d):
        if x >= 0:
            labels[x] = -1
    for x in (a, b, c, d):
        if x >= 0 and labels[x] < 0:
            _label(karyotype, x)
    return float(weight)


@internal_inlined
def rejoin(partners: Ints, a: int, b: int, c: int, d: int) -> None:
    """Apply an operation to partners alone."""
    for x, y in ((a, c), (c, a), (b, d), (d, b)):
        if x >= 0:
            partners[x] = y


@internal
def _label(karyotype: Karyotype, start: int) -> None:
    """Walk the chromosome of `start` to the right, and then to the left unless it is a ring."""
    partners, labels, size, ring = karyotype.partners, karyotype.labels, 0, 0
    for side in range(2):
        x = partners[start] if side else start
        while x >= 0 and not ring:
            near = np.uint64(x)
            far = near ^ np.uint64(1)
            labels[near], labels[far] = 2 * start + side, 2 * start + 1 - side
            size += karyotype.sizes[near >> np.uint64(1)]
            x = partners[far]
            ring = 1 if x == start else 0
    karyotype.chromosomes[start] = 2 * size + ring
    _add(karyotype.sums, 2 * size + ring, 1.0)


@internal_inlined
def _add(sums: Floats, chromosome: int, sign: float) -> None:
    ring = chromosome & 1
    adjacencies = (chromosome >> 1) - 1 + ring
    sums[3 * ring] += sign
    sums[3 * ring + 1] += sign * adjacencies
    sums[3 * ring + 2] += sign * adjacencies * adjacencies


@internal_inlined
def irregular(sums: Floats, regular: int) -> int:
    """1 if the genome with these sums may not be an ancestor, else 0."""
    if regular == CIRCLE:
        return 1 if sums[0] > 0 or sums[3] > 1 else 0
    return 1 if regular == LINEAR and sums[3] > 0 else 0


@borrowing_inlined
def move_counts(sums: Floats) -> tuple[float, ...]:
    """The number of moves of each of the `KINDS`."""
    linear, sites, squares, ring_sites, ring_squares = sums[0], sums[1], sums[2], sums[4], sums[5]
    within = (squares + 3 * sites + ring_squares - ring_sites) / 2
    return (
        within,
        sites * sites - squares,
        4 * sites * (linear - 1),
        2 * linear * (linear - 1),
        sites,
        within,
        ring_sites * (ring_sites + 2 * sites + 4 * linear) - ring_squares,
        linear,
        ring_sites,
    )


@internal_inlined
def site_code(karyotype: Karyotype, first: int, second: int) -> int:
    """The code of a site, read from `first` to `second`."""
    if first < 0 and second < 0:
        return EMPTY_SITE
    label = karyotype.labels[first] if first >= 0 else karyotype.labels[second] ^ 1
    ring = karyotype.chromosomes[label >> 1] & 1
    return int(label << 3 | RING * ring | FIRST_CAP * (first < 0) | SECOND_CAP * (second < 0))


@internal_inlined
def kind_between(one: int, other: int, flipped: int) -> int:
    """The kind that joins the first ends of the sites with these codes, or else the first end of
    each to the second end of the other."""
    relation = min(((one ^ other) & _OWN_BITS) >> 3, 2)
    return int(KIND_OF[np.uint64((3 * flipped + relation) << 6 | (one & 7) << 3 | other & 7)])


@internal
def kind_of(karyotype: Karyotype, a: int, b: int, c: int, d: int) -> int:
    """The kind of an operation that is about to be performed."""
    return kind_between(site_code(karyotype, a, b), site_code(karyotype, d, c), 1)


@internal
def log_ring_sizes(karyotype: Karyotype) -> float:
    """The logarithm of the product of the sizes of the rings."""
    total = 0.0
    for x in range(len(karyotype.labels)):
        if karyotype.labels[x] == 2 * x and karyotype.chromosomes[x] & 1:
            total += math.log(karyotype.chromosomes[x] >> 1)
    return total
