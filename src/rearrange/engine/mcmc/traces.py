"""Numbers that show whether a chain moves, for any model and problem.

Edge lengths alone would miss a chain that is stuck in anything else, and a pair's one length never
varies. So each draw is also hashed: every choice in it adds a pseudo-random amount to several sums.
"""

import numpy as np

from rearrange.arrays import Array, Floats, Ints
from rearrange.genomes.operations import JOIN, adjacency_codes
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem

_EDGES, _SUMS = 24, 8


def trace_names(problem: Problem) -> list[str]:
    """What each column of `trace_statistics` measures, before those of the draws' parameters."""
    edges = problem.tree.names[1:]
    names = ["total length", *(f"length of {name}" for name in edges if 1 < len(edges) <= _EDGES)]
    kinds = ["edge lengths"] * (len(edges) > _EDGES) + ["ancestors"] * bool(problem.ancestors)
    kinds += ["operations used", "order of operations"] * problem.has_scenarios
    return names + [f"{kind}, hash {number + 1}" for kind in kinds for number in range(_SUMS)]


def trace_statistics(draws: Draws) -> Floats:
    """A row for each draw. Equal solutions have equal rows, in whichever batch they are."""
    columns: list[Array] = [draws.totals[:, None]]
    edges = draws.lengths.shape[1]
    if edges > 1:
        hashed = edges > _EDGES
        columns.append(draws.lengths @ _amounts(np.arange(edges)) if hashed else draws.lengths)
    if labelings := draws.labelings:
        base = labelings.base.ravel()
        fixed = np.delete(np.arange(len(base)) << 32 ^ base, labelings.sites)
        varying = labelings.sites.astype(np.int64) << 32 ^ labelings.values
        columns.append(_sums(varying) + _sums(fixed[None]))
    if draws.operations is not None:
        codes = adjacency_codes(draws.operations)
        sides = np.where(codes < 0, np.uint64(0), _mixed(codes)).sum(axis=3)
        amounts = _amounts(sides[..., 0] + np.uint64(3) * sides[..., 1]).astype(np.float64)
        steps, totals = np.arange(amounts.shape[1]), draws.totals[:, None]
        amounts[steps >= totals] = 0
        sums = amounts.sum(axis=1)
        columns += [sums, steps @ amounts - (totals - 1) / 2 * sums]
    columns += [values[:, None] for values in draws.parameters.values()]
    return np.hstack(columns).astype(np.float64)


def slowest_choices(draws: Draws, chains: int, most: int = 4) -> Floats:
    """Whether each draw has the few common adjacencies that change most rarely within chains.

    One slow choice among thousands is lost in a sum. The draws come from each chain in turn.
    """
    found = [np.zeros((len(draws), 0), bool)]
    if draws.labelings:
        found.append(draws.labelings.values == draws.labelings.values[-1])
    if draws.operations is not None and draws.operations.size:
        found.append(_presence(adjacency_codes(draws.operations[:, :, JOIN])))
    present = np.hstack(found)
    share = present.mean(axis=0)
    common = np.flatnonzero(share * (1 - share) > 0.1)
    changes = (present[chains:, common] != present[:-chains, common]).mean(axis=0)
    slowest = common[np.argsort(changes / (share * (1 - share))[common], kind="stable")[:most]]
    return present[:, slowest].astype(np.float64)


def _presence(codes: Ints) -> Array:
    """Which draws have each of the codes of the last draw, up to a few thousand."""
    rows = codes.reshape(len(codes), -1)
    watched = np.unique(rows[-1])
    watched = watched[:: len(watched) // 4000 + 1]
    place = np.minimum(np.searchsorted(watched, rows), len(watched) - 1)
    row, column = np.nonzero(watched[place] == rows)
    present = np.zeros((len(rows), len(watched)), bool)
    present[row, place[row, column]] = True
    return present


def _mixed(values: Array) -> Array:
    """A 64-bit hash of each value, by two rounds of multiplying and folding."""
    mixed = values.astype(np.uint64) + np.uint64(1)
    for factor in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9):
        mixed *= np.uint64(factor)
        mixed ^= mixed >> np.uint64(31)
    return mixed


def _amounts(values: Array) -> Array:
    """Eight small pseudo-random numbers for each value, on a new last axis."""
    return np.ascontiguousarray(_mixed(values))[..., None].view(np.int8)


def _sums(values: Array) -> Array:
    sums: Array = np.einsum("dvs->ds", _amounts(values), dtype=np.int64)
    return sums
