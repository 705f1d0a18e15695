"""Find every optimal history of a small problem, for any model.

This is Sankoff's dynamic programming on the tree, with whole genomes as states. The cost of a
subtree, as seen from each genome further up its edge, spreads breadth first from the labels of
the subtree's root. A genome is dropped once that cost and a lower bound on the rest of the tree
pass a limit, as in Siepel and Moret's median search. The bound is half a tour from the genome
through the other leaves, since such a tour passes each edge twice. No genome on a history within
the limit is dropped, so the first limit that admits a history yields all the optimal ones.

The work grows exponentially with the length of the edges and with the gap between the optimum
and half the tour of all leaves. Without a gap, only optimal steps are ever followed.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from rearrange import costs
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.operations import difference
from rearrange.interfaces.move_graph import Ball, MoveGraph
from rearrange.interfaces.nearer import (
    check_onward,
    checked_distance,
    faulty,
    nearer_moves,
    overrides,
)
from rearrange.interfaces.problem import Problem


class Routes(NamedTuple):
    """The optimal ways down one edge, from each label that its upper node can have."""

    cost: dict[int, int]
    """The operations still to come below each genome on the way."""
    onward: dict[int, Collection[int]]
    """The genomes that can come next."""
    ends: set[int]
    """The genomes that can label the lower node."""


class Histories(NamedTuple):
    """All optimal histories."""

    score: int
    roots: set[int]
    edges: list[Routes]


class Formula:
    """Distances to one genome, from the model's own `distance` and `steps`."""

    def __init__(self, graph: MoveGraph, centre: int) -> None:
        self.graph = graph
        self.centre = centre
        self._target = graph.genome(centre)
        # A model that leaves `steps` to the default is unlikely to have a compiled distance.
        self._seconds = graph.genome_seconds * (1 if overrides(graph.model, "steps") else 4)
        self._moves: int | None = None
        self._distances = {centre: checked_distance(graph.model, self._target, self._target)}
        self._nearer: dict[int, Collection[int]] = {centre: ()}

    def distance(self, source: int) -> int:
        """The least number of operations from a genome to the centre."""
        if source not in self._distances:
            self.graph.spend(self._seconds, 1)
            genome = self.graph.genome(source)
            self._distances[source] = checked_distance(self.graph.model, genome, self._target)
        return self._distances[source]

    def nearer(self, source: int) -> Collection[int]:
        """The neighbours of a genome that are one step closer to the centre."""
        if source not in self._nearer:
            graph, distance = self.graph, self.distance(source)
            genome = graph.genome(source)
            if overrides(graph.model, "steps"):
                found = self._by_steps(genome, distance)
            elif graph.listable or graph.is_listed(source):
                moves = graph.neighbours(source)
                check_onward(graph.model, genome, distance, map(self.distance, moves))
                found = [move for move in moves if self._distances[move] < distance]
            else:
                found = self._by_trial(genome)
            self._distances.update(dict.fromkeys(found, distance - 1))
            graph.spend(4 * graph.genome_seconds, 2 + len(found) // 4)
            self._nearer[source] = found
        return self._nearer[source]

    def _by_steps(self, genome: Arrangement, distance: int) -> list[int]:
        graph = self.graph
        graph.expect((distance - 1) ** 2 * graph.genome_seconds)
        steps = graph.model.steps(genome, self._target)
        graph.expect(len(steps) * graph.genome_seconds)
        made = (graph.number(genome.rejoined(*step)) for step in steps.tolist())
        found = list(dict.fromkeys(made))
        if not found or (distance == 1 and found != [self.centre]):
            left = difference(genome, self._target)
            raise faulty(graph.model, f"its `steps` do not lead on, with this left to do: {left}")
        return found

    def _by_trial(self, genome: Arrangement) -> list[int]:
        """In a large space, few of the other moves come again, so they are not kept."""
        graph, each = self.graph, costs.trial(genome.size)
        if self._moves is None:
            graph.expect(genome.size**2 / 2 * each)
            self._moves = 0
            for _ in graph.model.moves(genome):
                graph.spend(each)
                self._moves += 1
        graph.spend(self._moves * each)
        return [graph.number(move) for move in nearer_moves(graph.model, genome, self._target)]


Ruler = Ball | Formula


def optimal_histories(problem: Problem, graph: MoveGraph) -> Histories:
    """Search, within the graph's budget."""
    graph.expect(10 * len(problem.tree) * graph.genome_seconds)
    numbers = {node: graph.number(genome) for node, genome in problem.known.items()}
    kind = Formula if overrides(graph.model, "distance") else Ball
    shared: dict[int, Ruler] = {number: kind(graph, number) for number in set(numbers.values())}
    rulers = {node: shared[number] for node, number in numbers.items()}
    if problem.ancestors:
        return _TreeSearch(problem, graph, rulers).histories()
    score = rulers[1].distance(numbers[0])
    _refuse_long_edges(graph, score, 1)
    return Histories(score, {numbers[0]}, [_down_to_leaf(rulers[1], {numbers[0]}, True)])


def _refuse_long_edges(graph: MoveGraph, score: float, edges: int) -> None:
    """An edge usually has over 2^length genomes on its ways. As a last resort, hope for fewer."""
    length = min(score / edges / (3 if graph.budget.insist else 1), 60)
    graph.expect(edges * 2**length * length * graph.genome_seconds)


def _down_to_leaf(leaf: Ruler, starts: Iterable[int], stepwise: bool) -> Routes:
    cost = {start: leaf.distance(start) for start in starts}
    onward: dict[int, Collection[int]] = {leaf.centre: ()}
    if not stepwise:
        onward |= {start: (leaf.centre,) for start in cost if start != leaf.centre}
        return Routes(cost | {leaf.centre: 0}, onward, {leaf.centre})
    graph, layers = leaf.graph, _grouped(cost)
    for distance in range(max(layers), 0, -1):
        began, layer = graph.seconds, layers[distance]
        for done, genome in enumerate(layer, 1):
            cost[genome], onward[genome] = distance, leaf.nearer(genome)
            layers[distance - 1].update(onward[genome])
            graph.spend(10 * costs.LOOKUP * (1 + len(onward[genome])), 2)
            graph.expect((graph.seconds - began) / (done + 3) * (len(layer) - done))
    return Routes(cost | {leaf.centre: 0}, onward, {leaf.centre})


class _Spread(NamedTuple):
    """The cost of a subtree from the genomes on the edge above it."""

    labels: Mapping[int, int]
    """The cost of the subtree for each label of its root."""
    cost: dict[int, int]
    followed: dict[int, dict[int, Collection[int]]]
    """By cost: the moves that were followed from each genome."""

    def routes(self, starts: Iterable[int], graph: MoveGraph) -> Routes:
        """Trace the spread back from the labels of the upper node."""
        onward: dict[int, list[int]] = {start: [] for start in starts}
        waiting = _grouped({start: self.cost[start] for start in onward})
        while waiting:
            level = max(waiting)
            layer = waiting.pop(level)
            for below, moves in self.followed.get(level - 1, {}).items():
                above = layer.intersection(moves)
                graph.spend(costs.LOOKUP * (len(moves) + 10 * len(above)), len(above) // 4)
                for genome in above:
                    onward[genome].append(below)
                if above:
                    onward.setdefault(below, [])
                    waiting[level - 1].add(below)
        cost = {genome: self.cost[genome] for genome in onward}
        ends = {genome for genome in onward if self.labels.get(genome) == cost[genome]}
        return Routes(cost, dict(onward), ends)


def _grouped(cost: Mapping[int, int]) -> defaultdict[int, set[int]]:
    layers = defaultdict(set)
    for genome, level in cost.items():
        layers[level].add(genome)
    return layers


class _TreeSearch:
    """The search on a tree whose known genomes are its leaves."""

    def __init__(self, problem: Problem, graph: MoveGraph, rulers: dict[int, Ruler]) -> None:
        self.problem, self.graph, self.rulers = problem, graph, rulers
        tree = problem.tree
        self.tour = [rulers[leaf] for leaf in tree.leaves]
        legs = (b.distance(a.centre) for a, b in pairwise([*self.tour, self.tour[0]]))
        self.toured = [0, *accumulate(legs)]
        """The length of the tour up to each leaf, and back to the first."""
        self.spans = {leaf: (place, place) for place, leaf in enumerate(tree.leaves)}
        """The places in the tour of the first and the last leaf below each node."""
        for node in reversed(problem.ancestors):
            below = tree.children[node]
            self.spans[node] = self.spans[below[0]][0], self.spans[below[-1]][1]

    def histories(self) -> Histories:
        """Raise the limit until some history is within it."""
        tree, graph = self.problem.tree, self.graph
        limit = least = (self.toured[-1] + 1) // 2
        _refuse_long_edges(graph, least, len(tree) - 1)
        met = 0
        while not (found := self._climb(limit)):
            # A higher limit costs little more once the search stops meeting new genomes.
            saturated, met = len(graph.partners) < 1.1 * met, len(graph.partners)
            limit += max(1, (limit - least) * 2 if saturated else (limit - least) // 2)
            self._foresee(2 * graph.seconds)
        roots, spreads = found
        score = min(roots.values())
        labels = [{genome for genome, cost in roots.items() if cost == score}]
        edges = []
        for parent, node in tree.edges:
            if node in self.rulers:
                routes = _down_to_leaf(
                    self.rulers[node], labels[parent], self.problem.has_scenarios
                )
            else:
                routes = spreads.pop(node).routes(labels[parent], graph)
            edges.append(routes)
            labels.append(routes.ends)
        return Histories(score, labels[0], edges)

    def _climb(self, limit: int) -> tuple[dict[int, int], dict[int, _Spread]] | None:
        """The cost of the tree for each label of the root that keeps it within the limit."""
        spreads: dict[int, _Spread] = {}
        ancestors, began = self.problem.ancestors, self.graph.seconds
        for done, node in enumerate(reversed(ancestors)):
            self._foresee((self.graph.seconds - began) / (done + 1) * (len(ancestors) - done))
            children = self.problem.tree.children[node]
            leaves = [child for child in children if child in self.rulers]
            tables = [spreads[child].cost for child in children if child in spreads]
            if not tables:
                first = leaves.pop(0)
                tables = [self._spread(first, {self.rulers[first].centre: 0}, limit).cost]
            rest = (self._rest(node)[1] + 1) // 2
            labels = {
                genome: sum(table[genome] for table in tables)
                for genome in set(tables[0]).intersection(*tables[1:])
            }
            for leaf in leaves:
                self.graph.spend(5 * costs.LOOKUP * (len(labels) + 10))
                distance = self.rulers[leaf].distance
                labels = {
                    genome: total
                    for genome, cost in labels.items()
                    if (total := cost + distance(genome)) + rest <= limit
                }
            labels = {genome: cost for genome, cost in labels.items() if cost + rest <= limit}
            if overrides(self.problem.model, "may_be_ancestor"):
                allowed = self.problem.model.may_be_ancestor
                self.graph.spend(4 * self.graph.genome_seconds * len(labels))
                labels = {g: cost for g, cost in labels.items() if allowed(self.graph.genome(g))}
            if not labels:
                self.graph.spend(0, -sum(2 * len(spread.cost) for spread in spreads.values()))
                return None
            if node:
                spreads[node] = self._spread(node, labels, limit)
        return labels, spreads

    def _foresee(self, seconds: float) -> None:
        """Pass to the next method if the work, going on as it has, will not fit."""
        if not (self.graph.listable or self.graph.budget.insist):
            self.graph.expect(seconds)

    def _rest(self, node: int) -> tuple[Sequence[Ruler], int]:
        """The leaves just before and after a subtree in the tour, and the way between them."""
        first, last = self.spans[node]
        if last - first + 1 == len(self.tour):
            return (), 0
        before, after = (first - 1) % len(self.tour), (last + 1) % len(self.tour)
        way = self.toured[before] - self.toured[after] + self.toured[-1] * (before < after)
        return (self.tour[before], self.tour[after]), way

    def _spread(self, node: int, labels: Mapping[int, int], limit: int) -> _Spread:
        graph, (flanks, way) = self.graph, self._rest(node)
        spread = _Spread(labels, {}, {})
        waiting = _grouped(labels)
        seen: set[int] = set()
        while waiting:
            level = min(waiting)
            layer = waiting.pop(level) - seen
            seen |= layer
            slack = dict.fromkeys(layer, 2 * (limit - level) - way)
            for leaf in flanks:
                graph.spend(5 * costs.LOOKUP * (len(slack) + 10))
                slack = {g: left - leaf.distance(g) for g, left in slack.items() if left >= 0}
            slack = {genome: left for genome, left in slack.items() if left >= 0}
            spread.cost.update(dict.fromkeys(slack, level))
            followed = spread.followed[level] = {}
            # A step takes 2 from the slack, and wins 1 back for each flank that it approaches.
            if free := {g for g, left in slack.items() if left >= 2 or graph.is_listed(g)}:
                waiting[level + 1] |= graph.around(free)
            for genome, left in slack.items():
                if genome in free:
                    followed[genome] = graph.neighbours(genome)
                else:
                    approached = flanks[: left + 1]
                    followed[genome] = {n for leaf in approached for n in leaf.nearer(genome)}
                    waiting[level + 1].update(followed[genome])
            graph.spend(20 * costs.LOOKUP * (len(slack) + 10), 2 * len(slack))
        return spread
