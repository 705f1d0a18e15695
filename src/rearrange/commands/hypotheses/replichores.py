"""Selection for balanced replichores on a circular chromosome (Darling, Miklós and Ragan).

The origin and the terminus of replication split the circle into two replichores. A reversal that
holds just one of the two points shifts the balance, unless it is centred on that point. Under the
null, reversals fall anywhere. They keep the sizes seen in the data, since short reversals leave the
balance alone without any selection.
"""

from functools import partial
from itertools import chain, islice
from numbers import Integral
from typing import Self

import numpy as np
from attrs import frozen

from rearrange.arrays import Floats, Ints, Random
from rearrange.commands.hypotheses.fine_genome import FineGenome
from rearrange.commands.hypotheses.hypothesis import Hypothesis, Walk
from rearrange.errors import InputError, a_few
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.block_order import read_out
from rearrange.genomes.operations import replay
from rearrange.interfaces.budget import current
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import Layout
from rearrange.interfaces.scenarios import edge_scenarios
from rearrange.statistics.reversals import reversals

_GENOMES_AT_ONCE = 256


@frozen
class NeutralReplichores(Hypothesis):
    """Where a reversal falls has nothing to do with the origin and the terminus."""

    name = "replichores"
    statistic = (
        "replichore imbalance: the difference between the replichores over their sum, averaged "
        "over the genomes of a history"
    )
    against = -1
    finding = "the replichores stay more balanced than reversals at random places would leave them"

    node: int
    """The reference genome."""
    origin: int
    terminus: int

    @classmethod
    def on(cls, problem: Problem, node: int, origin: int, terminus: int) -> Self:
        """The hypothesis for two positions on a genome, if the problem allows it."""
        layout, model = _layout(problem, node), problem.model
        if type(model).spans is Model.spans:
            raise InputError(_not_reversals(model))
        genomes = {problem.tree.names[v]: genome for v, genome in problem.genomes.items()}
        if others := [name for name, each in genomes.items() if each.circular.tolist() != [True]]:
            raise InputError(
                f"Replichores need one circular chromosome, unlike {a_few(others)}. "
                "--circular reads chromosomes as circles, and --exclude drops plasmids."
            )
        if not layout.has_coordinates:
            raise InputError(
                f"The lengths of the blocks are unknown in {layout.name}, so replichores cannot be "
                "measured. Give a file with coordinates in place of block orders."
            )
        size = int(layout.sizes[0])
        for option, position in (("--origin", origin), ("--terminus", terminus)):
            if not isinstance(position, Integral) or not 0 <= int(position) <= size:
                known = "has" if layout.genome.sizes is not None else "ends with its last block, at"
                raise InputError(
                    f"{option} {position} is not on {layout.name}, which {known} {size:,} bp."
                )
        if origin % size == terminus % size:
            raise InputError("--origin and --terminus are the same place.")
        return cls(node, int(origin), int(terminus))

    def describe(self, fine: FineGenome) -> str:
        return (
            f"no selection on replichores (origin {self.origin:,} and terminus {self.terminus:,} "
            f"on {fine.reference.name}): reversals of the observed sizes fall uniformly at "
            f"{fine.about}"
        )

    def measure(self, problem: Problem, draws: Draws) -> Floats:
        """Each operation counts with the mean of the genomes before it and after it."""
        assert draws.operations is not None
        layout, totals = _layout(problem, self.node), np.zeros(len(draws))
        for _, start, where in edge_scenarios(problem, draws):
            for row, scenario in zip(where[0].ravel(), draws.operations[where], strict=True):
                genomes, parts = chain([start], replay(start, scenario)), []
                while some := [each.partners for each in islice(genomes, _GENOMES_AT_ONCE)]:
                    current().check()
                    parts.append(self.imbalance(layout, np.array(some)))
                values = np.concatenate(parts)
                totals[row] += (values[1:] + values[:-1]).sum() / 2
        return totals / max(1, draws.operations.shape[1])

    def imbalance(self, layout: Layout, genomes: Ints) -> Floats:
        """For rows of partners: 0 if the replichores are equal, and up to 1."""
        orders, _ = read_out(genomes)
        places = layout.places[np.abs(orders) - 1]
        lengths, total = layout.weights[places], layout.weights.sum()
        begins, rows = np.cumsum(lengths, axis=1) - lengths, np.arange(len(orders))
        positions = []
        for place, offset in map(layout.carrier, (self.origin, self.terminus)):
            at = rows, np.argmax(places == place, axis=1)
            flipped = orders[at] != layout.genome.order[place]
            positions.append(begins[at] + np.where(flipped, lengths[at] - offset, offset))
        imbalance: Floats = np.abs(2 * np.abs(positions[0] - positions[1]) / total - 1)
        return imbalance

    def walks(self, fine: FineGenome, problem: Problem, draw: Draws) -> list[Walk]:
        found = reversals(problem, draw, fine.reference)
        if not found.blocks.all():
            raise InputError(_not_reversals(problem.model))
        sizes, weights = found.base_pairs[0], fine.weights
        by_edge = np.split(sizes, np.cumsum(draw.lengths[0])[:-1])
        return [partial(_reverse, weights, own, sizes) for own in by_edge]


def _not_reversals(model: Model) -> str:
    return (
        "The test of replichores needs a model whose every operation reverses a span of one "
        f"chromosome, and '{model.name}' does not. `rearrange models` lists the models."
    )


def _layout(problem: Problem, node: int) -> Layout:
    return Layout(problem.tree.names[node], problem.genomes[node])


def _reverse(
    weights: Floats,
    own: Floats,
    others: Floats,
    start: Arrangement,
    done: int,
    steps: int,
    rng: Random,
) -> Arrangement:
    """Reverse at random places. The sizes are the edge's own, and then any of the history."""
    sizes = np.concatenate([own[done:], rng.choice(others, steps)])[:steps]
    order = read_out(start.partners[None])[0][0]
    lengths = weights[np.abs(order) - 1]
    for size, turn in zip(sizes, rng.integers(len(order), size=steps), strict=True):
        current().check()
        order, lengths = np.roll(order, turn), np.roll(lengths, turn)
        held = np.searchsorted(np.cumsum(lengths) - lengths / 2, size)
        held = np.clip(held, 1, len(order) - 1)
        order[:held], lengths[:held] = -order[:held][::-1], lengths[:held][::-1]
    return Arrangement.from_order(order, np.array([0, len(order)]), np.array([True]), directed=True)
