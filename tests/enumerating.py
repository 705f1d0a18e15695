"""Every solution of a small problem as draws, and what each statistic is by its definition."""

from collections import Counter, defaultdict
from itertools import combinations, islice, pairwise

import numpy as np
from attrs import evolve

from rearrange.genomes.operations import along, widened
from rearrange.interfaces.draws import Draws, Labelings, concatenated
from rearrange.report.samples import ReportedSamples
from rearrange.results.outcome import Outcome
from rearrange.results.stores import InMemory
from rearrange.statistics.focus import Focus
from rearrange.statistics.reversals import BASE_PAIR_BINS
from rearrange.testing import Exhaustive


def with_coordinates(problem):
    """Blocks of unequal lengths, with unequal gaps, on a tree with unequal branches."""
    genomes = {}
    for node, genome in problem.genomes.items():
        rng = np.random.default_rng(node)
        ends = np.cumsum(rng.integers(1, 400, 2 * len(genome.order))).reshape(-1, 2)
        genomes[node] = evolve(genome, spans=ends)
    times = tuple(0.5 * node for node in range(1, len(problem.tree)))
    tree = problem.tree if problem.rooted is None else evolve(problem.tree, lengths=times)
    return evolve(problem, genomes=genomes, tree=tree)


def all_histories(problem, most=300):
    """Each solution, as the genomes along each edge. None if they are too many."""
    histories = list(islice(Exhaustive(problem).solutions(), most + 1))
    return histories if len(histories) <= most else None


def at_nodes(history):
    return {0: history[0][0]} | {node: way[-1] for node, way in enumerate(history, 1)}


def length_of(problem, way):
    return len(way) - 1 if problem.has_scenarios else problem.model.distance(way[0], way[-1])


def as_draws(problem, history):
    rows = np.array([[at_nodes(history)[node].partners for node in problem.ancestors]])
    operations = np.concatenate(widened([along(way) for way in history]))[None]
    return Draws(
        np.array([[length_of(problem, way) for way in history]], np.int32),
        Labelings.from_dense(rows) if problem.ancestors else None,
        operations if problem.has_scenarios else None,
    )


def as_samples(problem, histories, shortfalls=()):
    """Samples with these draws, in batches of seven."""
    store, draws = InMemory(), [as_draws(problem, history) for history in histories]
    for begin in range(0, len(draws), 7):
        store.add(concatenated(draws[begin : begin + 7]))
    score = int(draws[0].totals[0])
    outcome = Outcome("listed", "exact", score, score, shortfalls=shortfalls, finished=True)
    return ReportedSamples(problem, 0, outcome, store)


def end_name(extremity):
    if extremity < 0:
        return ("start", "telomere")[extremity]
    return f"{extremity // 2 + 1}{'th'[extremity % 2]}"


def events_along(model, way):
    """The kind of each event of a scenario, with the genomes from before it to after it."""
    kinds = model.classify(way[0], along(way)[None])[0] if len(way) > 1 else ()
    step = 0
    while step < len(kinds):
        kind = (model.kinds or ["operation"])[kinds[step]]
        yield kind, way[step : (step := step + model.kind_costs.get(kind, 1)) + 1]


def root_children(problem):
    """The children of a root that has just two and no genome."""
    children = problem.tree.children[0]
    return children if len(children) == 2 and 0 not in problem.genomes else ()


def outgroup_and_ingroup(problem):
    def size(node):
        return 1 + sum(map(size, problem.tree.children[node]))

    return sorted(root_children(problem), key=lambda node: (size(node), -node))


def turned_segments(before, after):
    """The blocks of each segment whose reversal makes `after` of `before`."""
    for blocks, circular in before.chromosomes if before != after else ():
        for begin, end in combinations(range(len(blocks) * (1 + circular) + 1), 2):
            segment = (blocks * 2)[begin:end]
            if begin < len(blocks) and len(segment) <= len(blocks) - circular:
                x = 2 * abs(segment[0]) - 2 + (segment[0] < 0)
                y = 2 * abs(segment[-1]) - 2 + (segment[-1] > 0)
                partners = before.partners.copy()
                for end, other in [(x, before.partners[y]), (y, before.partners[x])]:
                    partners[end] = other
                    if other >= 0:
                        partners[other] = end
                if (partners == after.partners).all():
                    yield [abs(block) - 1 for block in segment]


def by_definition(problem, history, reference):
    """The value of each (statistic, key) in one solution."""
    values, names = Counter(), problem.tree.names
    for node in problem.ancestors:
        values.update(of_ancestor(problem, names[node], at_nodes(history)[node], reference))
    for (parent, node), way in zip(problem.tree.edges, history, strict=True):
        values["branches", (names[node], names[parent])] = length_of(problem, way)
        kinds = Counter(
            kind for kind, _ in events_along(problem.model, way) if problem.has_scenarios
        )
        total = kinds.total() if problem.has_scenarios else length_of(problem, way)
        for kind, count in kinds.items() if len(problem.model.kinds) > 1 else ():
            values["kinds", (kind,)] += count
            values["branch_kinds", (names[node], kind)] += count * (len(names) > 2)
            values.update(of_rate(problem, node, kind, count))
        values.update(of_rate(problem, node, "all", total))
        if node in root_children(problem):
            key = tuple(names[each] for each in outgroup_and_ingroup(problem))
            values["root_branch", key] += length_of(problem, way)
        for before, after in pairwise(way) if problem.has_scenarios else ():
            values.update(of_reversal(list(turned_segments(before, after)), reference))
    if problem.has_scenarios:
        values.update(of_breaks(problem, history, reference))
    return values


def of_ancestor(problem, name, genome, reference):
    values = {("adjacencies", (name, end_name(x), end_name(y))): 1 for x, y in genome.adjacencies}
    values["chromosomes", (name,)] = len(genome.chromosomes)
    values["chromosome_numbers", (name, len(genome.chromosomes))] = 1
    if not any(each.circular.any() for each in problem.genomes.values()):
        values["rings", (name,)] = any(circular for _, circular in genome.chromosomes)
    for blocks, _ in genome.chromosomes:
        held = Counter()
        for place in reference.places[np.abs(blocks) - 1]:
            held[reference.genome.sequence_of[place]] += reference.weights[place]
        for pair in combinations(sorted(held), 2):
            key = name, *(reference.genome.sequences[each] for each in pair)
            values["associations", key] = 1
            smaller = min(held[each] for each in pair)
            values["association_lengths", key] = smaller + values.get(
                ("association_lengths", key), 0
            )
    return values


def of_rate(problem, node, kind, count):
    times = problem.tree.lengths
    if not times:
        return {}
    together = outgroup_and_ingroup(problem) if node in root_children(problem) else [node]
    own = problem.tree.names[together[-1]], kind
    return {
        ("rates", own): count / sum(times[each - 1] for each in together),
        ("rates", ("whole tree", kind)): count / sum(times),
    }


def of_breaks(problem, history, reference):
    broken, values = Counter(), {}
    for way in history:
        for _, genomes in events_along(problem.model, way):
            for before, after in pairwise(genomes):
                for cut in set(before.adjacencies) - set(after.adjacencies):
                    broken.update(cut if cut in genomes[0].adjacencies else ())
    for left, right in reference.gaps.tolist():
        x = reference.entries[left] ^ 1 if left >= 0 else -1
        y = reference.entries[right] if right >= 0 else -1
        values["breakpoints", (end_name(x), end_name(y))] = (broken[x] + broken[y]) / 2
    values["reuse", ("reuse rate",)] = broken.total() / len(broken) if broken else 1
    values["reuse", ("block ends broken",)] = len(broken)
    values["reuse", ("block ends broken again",)] = sum(n > 1 for n in broken.values())
    values["reuse", ("most breaks at one end",)] = max(broken.values(), default=0)
    return values


def of_reversal(segments, reference):
    if not segments:
        return {}
    shorter = min(segments, key=lambda blocks: (len(blocks), -reference.places[blocks].min()))
    size = min(reference.weights[reference.places[blocks]].sum() for blocks in segments)
    return {
        ("reversals", ("reversals",)): 1,
        ("reversals", ("blocks reversed",)): len(shorter),
        ("reversals", ("base pairs reversed",)): size,
        ("reversal_sizes", (len(shorter),)): 1,
        ("reversal_lengths", next(b for b in pairwise(BASE_PAIR_BINS) if b[0] <= size < b[1])): 1,
    } | {("reversal_positions", (str(block + 1),)): 1 for block in shorter}


def in_each(problem, histories):
    """For each (statistic, key) that is not always 0: its value in each history."""
    reference, values = Focus.usual(problem).layout(problem), defaultdict(list)
    for history in histories:
        for key, value in by_definition(problem, history, reference).items():
            values[key].append(float(value))
    return {key: np.pad(v, (0, len(histories) - len(v))) for key, v in values.items() if any(v)}
