"""The tree with its numbers, for ggtree and iTOL."""

import re
from collections.abc import Mapping, Sequence

from rearrange.interfaces.table import NOT_CONVERGED
from rearrange.report.colours import BLUE, INK, kind_colours
from rearrange.report.findings import branches, karyotypes, kinds_on
from rearrange.results.samples import Samples
from rearrange.statistics.root import root_branch


def branches_newick(samples: Samples) -> str:
    """The tree with the mean number of operations on each edge."""
    lengths = samples.statistics["branches"].estimates.mean.tolist()
    comments = {} if samples.converged else {0: _nhx({"status": NOT_CONVERGED})}
    return samples.problem.tree.newick(lengths, comments) + "\n"


def annotated_newick(samples: Samples) -> str:
    """The tree in NHX. An undetermined root is midway, and the ingroup has its branch's tags."""
    problem, found, numbers = samples.problem, branches(samples), _chromosomes(samples)
    tags: dict[int, dict[str, object]] = {node: {} for node in range(len(problem.tree))}
    lengths = [0.0] * len(problem.tree)
    for node, (number, support) in numbers.items():
        tags[node] |= {"chromosomes": number, "chromosomes_support": support}
    kinds = kinds_on(samples, found.values())
    for node, (_, _, operations, events) in found.items():
        lengths[node] = operations.mean
        tags[node] |= {"operations": operations.mean, "operations_sd": operations.sd}
        tags[node] |= {kind: events.get(kind, 0) for kind in kinds}
    if root := root_branch(problem):
        lengths[root.outgroup] = lengths[root.ingroup] = lengths[root.ingroup] / 2
    comments = {node: _nhx(own | {"status": samples.status}) for node, own in tags.items()}
    return problem.tree.newick(lengths[1:], comments) + "\n"


def _nhx(tags: Mapping[str, object]) -> str:
    values = (f"{value:.6g}" if isinstance(value, float) else value for value in tags.values())
    names = (re.sub(r"\W+", "_", name) for name in tags)
    return f"[&&NHX:{':'.join(map('{}={}'.format, names, values))}]"


def itol_datasets(samples: Samples) -> dict[str, str]:
    """By name: a label with each node's chromosomes, and a pie of the events on each branch."""
    names, found = samples.problem.tree.names, branches(samples)
    numbers = []
    for node, (number, _) in _chromosomes(samples).items():
        position = 1 if samples.problem.tree.children[node] else -1  # At the node, or outside.
        numbers.append((names[node], f"n = {number}", position, INK, "normal", 1, 0))
    datasets = {"chromosomes": _dataset(samples, "TEXT", "Chromosomes", [], numbers)}
    if kinds := kinds_on(samples, found.values()):
        colours = kind_colours(samples.problem.model.kinds)
        fields = [("FIELD_LABELS", *kinds), ("FIELD_COLORS", *(colours[kind] for kind in kinds))]
        pies = []
        for node, each in found.items():
            means = [round(each.kinds.get(kind, 0), 6) for kind in kinds]
            if radius := round(sum(means) ** 0.5, 3):
                pies.append((names[node], 0.5, radius, *means))
        datasets["events"] = _dataset(samples, "PIECHART", "Events by kind", fields, pies)
    return datasets


def _dataset(
    samples: Samples,
    form: str,
    title: str,
    settings: list[tuple[str, ...]],
    data: Sequence[tuple[object, ...]],
) -> str:
    title += "" if samples.converged else f" ({NOT_CONVERGED})"
    rows = [("DATASET_LABEL", title), ("COLOR", BLUE), *settings, ("DATA",), *data]
    lines = [f"DATASET_{form}", "SEPARATOR TAB", *("\t".join(map(str, row)) for row in rows)]
    return "\n".join(lines) + "\n"


def _chromosomes(samples: Samples) -> dict[int, tuple[int, float]]:
    """By node: the likeliest number of chromosomes and its support, unless it is undetermined."""
    problem = samples.problem
    numbers = {node: (len(genome.sequences), 1.0) for node, genome in problem.genomes.items()}
    for node, each in karyotypes(samples).items():
        if node or not root_branch(problem):
            numbers[node] = each.likeliest, each.numbers[each.likeliest]
    return numbers
