"""Run the process forwards: a kind in proportion to its total rate, and a uniform move of it."""

from rearrange.arrays import TELOMERE, Ints, Random
from rearrange.breakpoint_graph.posterior.karyotype import (
    Karyotype,
    Rates,
    irregular,
    kind_of,
    lay_out,
    move_counts,
    perform,
)
from rearrange.breakpoint_graph.posterior.kinds import (
    CIRCULARISATION,
    FISSION,
    FUSION,
    LINEARISATION,
    TERMINAL,
)
from rearrange.jit import borrowing, internal


@borrowing
def evolve_steps(
    karyotype: Karyotype, start: Ints, rates: Rates, out: Ints, telomeres: Ints, rng: Random
) -> int:
    """Write random operations to all rows of `out` but the last, which is for a ring to return.
    Gives their number. The blocks have no hidden sites, and `telomeres` is workspace."""
    lay_out(karyotype, start)
    partners = karyotype.partners
    for step in range(len(out)):
        row = irregular(karyotype.sums, rates.regular)
        kind = _drawn_kind(karyotype, rates, row, rng)
        if kind < 0 or (step == len(out) - 1 and not row):
            return step
        ends = 0
        for x in range(len(partners) * (kind in (TERMINAL, FUSION, CIRCULARISATION))):
            telomeres[ends], ends = x, ends + (partners[x] < 0)
        while True:
            a, c = int(rng.random() * len(partners)), int(rng.random() * len(partners))
            if ends:
                a = telomeres[int(rng.random() * ends)]
                c = c if kind == TERMINAL else telomeres[int(rng.random() * ends)]
            b, d = partners[a], partners[c]
            if kind in (FISSION, LINEARISATION):
                c = d = TELOMERE
            elif c in (a, b) or (min(b, d) >= 0 and rng.random() < 0.5):
                continue  # An operation on two adjacencies has twice as many names as the others.
            if kind_of(karyotype, a, b, c, d) == kind:
                break
        out[step, 0], out[step, 1], out[step, 2], out[step, 3] = a, b, c, d
        perform(karyotype, rates, a, b, c, d)
    return len(out)


@internal
def _drawn_kind(karyotype: Karyotype, rates: Rates, row: int, rng: Random) -> int:
    """-1 if there is no move."""
    chosen, total = -1, 0.0
    for kind, count in enumerate(move_counts(karyotype.sums)):
        total += count * rates.of_kind[row, kind]
        if rng.random() * total < count * rates.of_kind[row, kind]:
            chosen = kind
    return chosen
