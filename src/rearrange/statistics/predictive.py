"""The posterior predictive check: do genomes that evolve as a draw says look like the real ones?

For each draw, new genomes evolve from a root like its own, with its sites, rates and numbers of
operations. A few features of the block orders are counted in those and in the data.
"""

import zlib
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np

from rearrange.arrays import START, Array, Ints, Random
from rearrange.discovery.posterior import posterior_sampler
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.operations import applied
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.posterior import SITES, rate_name
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.table import Key
from rearrange.interfaces.target import Posterior

OBSERVED, REPLICATED, HIGHER = "observed", "replicated", "share of replicates above"
_FEATURES = "breakpoints", "runs inverted in place", "cycles of two breakpoints", "reused ends"


class Predictive(Statistic):
    """Each feature in the data and in replicates, and how often a replicate has more. Ties count
    half. A share near 0 or 1 says that the model does not fit."""

    name = "predictive"
    columns = ("feature", "measure")
    in_summary = True

    def applies(self, problem: Problem) -> bool:
        return not problem.is_parsimony

    def cost(self, problem: Problem, draws: Draws) -> float:
        sites = fmean(_sites(problem, draws[row : row + 1]) for row in range(min(len(draws), 20)))
        return len(problem.tree) * (3e-4 + 1e-7 * sites) + 3e-9 * sites * float(draws.totals.mean())

    def measure(self, problem: Problem, draws: Draws) -> tuple[Sequence[Key], Array]:
        observed = _features([genome.partners for _, genome in sorted(problem.known.items())])
        rows = range(len(draws))
        replicated = np.array([_features(_replicate(problem, draws[at : at + 1])) for at in rows])
        higher = (np.sign(replicated - observed) + 1) / 2
        shown = _FEATURES[: 3 + (len(problem.known) > 2)]
        values = np.stack([np.broadcast_to(observed, higher.shape), replicated, higher], axis=2)
        keys = [(feature, each) for feature in shown for each in (OBSERVED, REPLICATED, HIGHER)]
        return keys, values[:, : len(shown)].reshape(len(draws), -1)


def _sites(problem: Problem, draw: Draws) -> int:
    assert isinstance(problem.target, Posterior)
    if SITES in draw.parameters:
        # Past this, hardly a site breaks twice, and more would only take longer.
        return min(
            int(draw.parameters[SITES][0]), len(problem.blocks) + 16 * int(draw.totals[0]) ** 2
        )
    sites = problem.target.sites
    return sites if isinstance(sites, int) else len(problem.blocks)


def _replicate(problem: Problem, draw: Draws) -> list[Ints]:
    """New genomes at the known nodes. The draw is its own seed, whatever batch it is in."""
    assert isinstance(problem.target, Posterior)
    root = problem.labelled(draw.labelings.dense()[0])[0] if draw.labelings else problem.known[0]
    parts = [draw.lengths, root.partners, *draw.parameters.values()]
    parts += [] if draw.flat is None else [draw.flat[draw.flat >= 0]]
    rng = np.random.default_rng([zlib.crc32(part.astype(float).tobytes()) for part in parts])
    if problem.target.sites != "blocks":
        root = _with_sites(problem, root, _sites(problem, draw), rng)
    model, simulator, genomes = problem.model, posterior_sampler(problem.model), [root]
    named = {kind: draw.parameters.get(rate_name(kind)) for kind in model.kinds}
    rates = {kind: float(rate[0]) for kind, rate in named.items() if rate is not None}
    for (parent, _), length in zip(problem.tree.edges, draw.lengths[0].tolist(), strict=True):
        scenario = simulator.evolve(model, genomes[parent], length, rates, rng)
        genomes.append(applied(genomes[parent], scenario))
    return [genomes[node].partners for node in sorted(problem.known)]


def _with_sites(problem: Problem, root: Arrangement, sites: int, rng: Random) -> Arrangement:
    """Chromosomes like those of `root`, which share the sites as their merged blocks would."""
    known = np.array([genome.partners for genome in problem.known.values()])
    opens = (known != known[0]).any(axis=0) | (known[0] < 0)
    chromosomes = [np.abs(blocks) - 1 for blocks, _ in root.chromosomes]
    merged = np.array([max(1, opens.reshape(-1, 2)[each].sum() // 2) for each in chromosomes])
    sizes = merged + rng.multinomial(max(0, sites - merged.sum()), rng.dirichlet(merged))
    circular = np.array([circular for _, circular in root.chromosomes])
    order, bounds = np.arange(1, sizes.sum() + 1, dtype=np.int32), np.append(0, sizes.cumsum())
    return Arrangement.from_order(order, bounds, circular, START in root.partners)


def _features(genomes: list[Ints]) -> Array:
    """The `_FEATURES`. The first three are summed over neighbouring genomes of the list."""
    from rearrange.genomes.block_order import read_out

    counts = np.zeros(len(_FEATURES))
    for one, other in pairwise(genomes):
        order = read_out(one[None])[0][0]
        leaving = 2 * np.abs(order) - 1 - (order < 0)
        left = leaving[(one[leaving] != other[leaving]) & (one[leaving] >= 0)]
        right = one[left]
        inverted = (other[left[:-1]] == left[1:]) & (other[right[:-1]] == right[1:])
        closed = (other[left] >= 0) & (other[right] >= 0) & (one[other[left]] == other[right])
        counts[:3] += len(left), inverted.sum(), closed.sum() / 2
    counts[3] = ((np.diff(np.sort(genomes, axis=0), axis=0) != 0).sum(axis=0) > 1).sum()
    return counts
