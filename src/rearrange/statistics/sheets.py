"""Tables that list blocks, markers and links, and estimate nothing.

Where they place something on an ancestor, that is the draw which stands for it.
"""

from collections.abc import Callable, Sequence

import numpy as np

from rearrange.arrays import Array
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.reference import Layout
from rearrange.interfaces.table import Column
from rearrange.statistics.arranging import collinear_runs, with_coordinates
from rearrange.statistics.root import joined_branches, root_branch
from rearrange.statistics.survey import Survey

Sheet = dict[str, Column]
_STRANDS = "-", "+"
_Maker = Callable[[Survey, Sequence[int]], Sheet]


def sheets(problem: Problem) -> dict[str, _Maker]:
    """By name, what makes each table that applies, given the ancestors that are selected."""
    makers: dict[str, _Maker] = {"links": _links, "link_sequences": _link_sequences}
    if problem.ancestors:
        makers["ancestral_blocks"] = _blocks
        if any(genome.markers for genome in problem.genomes.values()):
            makers["ancestral_markers"] = _markers
    return makers


def _stacked(parts: Sequence[dict[str, Array]], words: dict[str, Sequence[str]]) -> Sheet:
    """One table of several. A column that has `words` holds positions in them."""
    columns = {heading: np.concatenate([part[heading] for part in parts]) for heading in parts[0]}
    return {
        heading: Column(words[heading], values) if heading in words else Column.of(values)
        for heading, values in columns.items()
    }


def _blocks(survey: Survey, nodes: Sequence[int]) -> Sheet:
    problem, parts = survey.problem, []
    for node, position in zip(nodes, np.searchsorted(problem.ancestors, nodes), strict=True):
        genome = survey.genomes[node]
        blocks, spans = np.abs(genome.order) - 1, _layout(survey, node).spans
        parts.append(
            {
                "ancestor": np.full(len(blocks), node),
                "block": blocks,
                "linkage_group": survey.groups[position, blocks] + 1,
                "chromosome": genome.sequence_of + 1,
                "start": spans[:, 0],
                "end": spans[:, 1],
                "strand": (genome.order > 0).astype(int),
            }
        )
    return _stacked(
        parts, {"ancestor": problem.tree.names, "block": problem.blocks, "strand": _STRANDS}
    )


def _markers(survey: Survey, nodes: Sequence[int]) -> Sheet:
    """The rows of the blocks, each once for every marker, in the order along the chromosome."""
    problem, blocks = survey.problem, _blocks(survey, nodes)
    held = next(genome.markers for genome in problem.genomes.values() if genome.markers)
    markers = [held.get(block, ()) for block in problem.blocks]
    counts = np.array([*map(len, markers)])
    sizes, firsts = (each[blocks["block"].rows] for each in (counts, np.cumsum(counts) - counts))
    rows = np.repeat(np.arange(len(sizes)), sizes)
    within = np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[rows]
    within = np.where(blocks["strand"].rows[rows], within, sizes[rows] - 1 - within)
    marker = Column([name for each in markers for name in each], firsts[rows] + within)
    kept = {
        heading: blocks[heading].taken(rows) for heading in ("block", "linkage_group", "chromosome")
    }
    return {"ancestor": blocks["ancestor"].taken(rows), "marker": marker} | kept


def _layout(survey: Survey, node: int) -> Layout:
    """A genome with its own coordinates, or else with the lengths of the reference."""
    genome = survey.genomes[node]
    if genome.spans is None or not survey.reference.has_coordinates:
        genome = with_coordinates(genome, survey.reference)
    return Layout(survey.problem.tree.names[node], genome)


def _linked(survey: Survey) -> dict[int, Layout]:
    nodes = range(bool(root_branch(survey.problem)), len(survey.problem.tree))
    return {node: _layout(survey, node) for node in nodes}


def _sequence_ids(layouts: dict[int, Layout]) -> tuple[list[str], dict[int, int]]:
    """A name for each sequence that no other genome uses, and the number of each genome's first."""
    ids: list[str] = []
    firsts = {}
    for node, layout in layouts.items():
        firsts[node] = len(ids)
        ids += [f"{layout.name}.{sequence}" for sequence in layout.genome.sequences]
    return ids, firsts


def _link_sequences(survey: Survey, _: Sequence[int]) -> Sheet:
    layouts = _linked(survey)
    ids, firsts = _sequence_ids(layouts)
    parts = [
        {
            "bin_id": np.full(len(layout.sizes), node),
            "seq_id": firsts[node] + np.arange(len(layout.sizes)),
            "length": layout.sizes,
        }
        for node, layout in layouts.items()
    ]
    return _stacked(parts, {"bin_id": survey.problem.tree.names, "seq_id": ids})


def _links(survey: Survey, _: Sequence[int]) -> Sheet:
    """The runs of blocks that the two ends of each branch share. Positions count from 1."""
    layouts, parents, parts = _linked(survey), joined_branches(survey.problem)[1].tolist(), []
    ids, firsts = _sequence_ids(layouts)
    for child in (node for node in layouts if parents[node] not in (-1, node)):
        *runs, signs = collinear_runs(layouts[parents[child]].genome, layouts[child])
        part: dict[str, Array] = {}
        for suffix, node, places in zip(("", "2"), (parents[child], child), runs, strict=True):
            layout = layouts[node]
            part |= {
                f"bin_id{suffix}": np.full(len(signs), node),
                f"seq_id{suffix}": firsts[node] + layout.genome.sequence_of[places[:, 0]],
                f"start{suffix}": layout.spans[places[:, 0], 0] + 1,
                f"end{suffix}": layout.spans[places[:, 1], 1],
            }
        parts.append(part | {"strand": (signs > 0).astype(int)})
    names = survey.problem.tree.names
    return _stacked(
        parts,
        {"bin_id": names, "bin_id2": names, "seq_id": ids, "seq_id2": ids, "strand": _STRANDS},
    )
