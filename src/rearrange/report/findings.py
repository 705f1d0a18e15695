"""What the tables say about each branch and each ancestor, gathered for text and figures."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rearrange.interfaces.table import Estimate
from rearrange.results.samples import Samples
from rearrange.statistics.root import joined_branches, root_branch

ACROSS = " (across the root)"
ROOT_EXPLAINED = (
    "The genomes do not determine a root with two children: it fits equally well anywhere between "
    "them. So its two branches are shown as one, and which way their events went is unknown. An "
    "outgroup would turn it into an ancestor like the others."
)


class Branch(NamedTuple):
    """A branch of the tree, or the two of an undetermined root together."""

    node: int
    parent: int
    operations: Estimate
    kinds: dict[str, float]
    """The mean number of events of each kind, where the draws have scenarios."""


def branches(samples: Samples) -> dict[int, Branch]:
    """Each branch, by the node that it leads to. The one across the root leads to the ingroup."""
    problem, statistics = samples.problem, samples.statistics
    names, (named, parents) = problem.tree.names, joined_branches(problem)
    nodes = {name: node for node, name in enumerate(names)}
    kinds: dict[int, Counter[str]] = defaultdict(Counter)
    for (branch, kind), each in statistics.get("branch_kinds", {}).items():
        kinds[int(named[nodes[str(branch)]])][str(kind)] += each.mean  # type: ignore[assignment]
    lengths = {node: statistics["branches"].at(node - 1) for node in range(1, len(names))}
    if root := root_branch(problem):
        del lengths[root.outgroup]
        lengths[root.ingroup] = statistics["root_branch"].at(0)
    return {
        node: Branch(node, int(parents[node]), each, dict(kinds[node]))
        for node, each in lengths.items()
    }


def kinds_on(samples: Samples, found: Iterable[Branch], least: float = 0) -> list[str]:
    """The kinds of event of which one of these branches has `least` or more."""
    seen = {kind for each in found for kind, mean in each.kinds.items() if mean >= least}
    return [kind for kind in samples.problem.model.kinds if kind in seen]


class Karyotype(NamedTuple):
    """The supports for an ancestor's chromosomes."""

    numbers: dict[int, float]
    associations: dict[tuple[int, int], float]
    """By the positions of two sequences of the reference. The longest come first."""

    @property
    def likeliest(self) -> int:
        """The number of chromosomes with the most support."""
        return max(self.numbers, key=self.numbers.__getitem__)

    @property
    def interval(self) -> tuple[int, int]:
        """The numbers between which the central 95% of the draws lie."""
        shares = np.cumsum([*self.numbers.values()])
        low, high = np.searchsorted(shares / shares[-1], [0.025, 0.975])
        return [*self.numbers][low], [*self.numbers][high]


def karyotypes(samples: Samples) -> dict[int, Karyotype]:
    """Each ancestor whose chromosomes were measured, by node."""
    found: dict[int, Karyotype] = defaultdict(lambda: Karyotype({}, {}))
    ancestors, statistics = samples.problem.ancestors, samples.statistics
    if table := statistics.get("chromosome_numbers"):
        rows = table.columns["ancestor"].rows, table.columns["chromosomes"].values()
        for position, number, support in zip(*rows, table.estimates.mean.tolist(), strict=True):
            found[ancestors[position]].numbers[number] = support
        table, lengths = map(statistics.get, ("associations", "association_lengths"))
        if table and lengths:
            table = table.taken(np.argsort(-lengths.estimates.mean, kind="stable"))
            keys = np.column_stack([column.rows for column in table.columns.values()]).tolist()
            for (position, *pair), support in zip(keys, table.estimates.mean.tolist(), strict=True):
                found[ancestors[position]].associations[pair[0], pair[1]] = support
    return dict(found)


def has_karyotypes(samples: Samples) -> bool:
    """Whether the chromosomes of the ancestors were measured, and some genome has several."""
    problem, table = samples.problem, samples.statistics.get("chromosome_numbers")
    if not table:
        return False
    determined = table.columns["ancestor"].rows >= bool(root_branch(problem))
    numbers = [*table.columns["chromosomes"].values()[determined]]
    return bool(max(numbers + [len(genome.sequences) for genome in problem.genomes.values()]) > 1)
