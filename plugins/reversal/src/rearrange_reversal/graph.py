"""A pair of genomes as a breakpoint graph, and one scenario that sorts it."""

from typing import Any

import numpy as np

import rearrange
from rearrange.plugin import START, TELOMERE, Genome, Problem
from rearrange_reversal.model import Reversal


def sorting_scenario(
    source: Genome, target: Genome, *, seed: int = 0, shared_blocks: bool = False
) -> list[tuple[int, int]]:
    """One shortest scenario, quickly, as the first and last position of each reversal, from 1.

    It is not a uniform draw; `rearrange.sample` makes those.
    """
    from rearrange_reversal.layout import graph_of, operations_of
    from rearrange_reversal.pairwise.sorting import sorting_moves

    start, end = _posed(source, target, shared_blocks).pair
    moves = sorting_moves(graph_of(start, end), np.random.default_rng(seed))
    spans = Reversal().spans(start, operations_of(moves)[None])[0]
    return [(first, last) for first, last in spans.tolist()]


def breakpoint_graph(source: Genome, target: Genome, *, shared_blocks: bool = False) -> Any:
    """The breakpoint graph, as a `networkx.MultiGraph`.

    Nodes are extremities such as `"3h"`, and `"start"` and `"end"` around a linear chromosome, in
    the order of the source. Each has its `position`, its `cycle` and its `component`, and says
    whether that is `unoriented` and whether it is a `hurdle`. Edges are adjacencies, with the key
    `"source"` or `"target"`. The graph has the `distance` and the numbers of `cycles` and
    `hurdles`, and says whether it is a `fortress`.
    """
    import networkx

    from rearrange_reversal.distance import blank_records, examine
    from rearrange_reversal.layout import graph_of

    problem = _posed(source, target, shared_blocks)
    points, mate = laid_out = graph_of(*problem.pair)
    records = blank_records(laid_out.edges)
    splits, penalty, _ = examine(mate, records)
    components = records[records["component"]]
    unoriented = components["oriented"] == 0
    in_hurdle = unoriented & (components["runs"] == 1)
    hurdles = len(np.unique(records["component"][in_hurdle]))
    graph = networkx.MultiGraph(
        distance=splits + penalty,
        cycles=laid_out.edges - splits,
        hurdles=hurdles,
        fortress=penalty > hurdles,
    )
    about_edges = {
        "cycle": np.unique(records["cycle"], return_inverse=True)[1].tolist(),
        "component": np.unique(records["component"], return_inverse=True)[1].tolist(),
        "unoriented": unoriented.tolist(),
        "hurdle": in_hurdle.tolist(),
    }
    frame = {START: "start", TELOMERE: "end"}
    names = [frame.get(x) or problem.blocks[x >> 1] + "th"[x & 1] for x in points.tolist()]
    for position, name in enumerate(names):
        about = {key: values[position // 2] for key, values in about_edges.items()}
        graph.add_node(name, position=position, **about)
    for position, other in enumerate(mate.tolist()):
        graph.add_edge(names[position], names[position ^ 1], key="source")
        graph.add_edge(names[position], names[other], key="target")
    return graph


def _posed(source: Genome, target: Genome, shared_blocks: bool) -> Problem:
    genomes = {"source": source, "target": target}
    return rearrange.pose(genomes, Reversal(), shared_blocks=shared_blocks)
