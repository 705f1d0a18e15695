"""The adjacency graph of two genomes (Bergeron, Mixtacki and Stoye), for users."""

from typing import TYPE_CHECKING

import rearrange
from rearrange.plugin import Genome
from rearrange_dcj.model import DCJ

if TYPE_CHECKING:
    import networkx


def adjacency_graph(
    source: Genome, target: Genome, *, shared_blocks: bool = False
) -> "networkx.MultiGraph":
    """A bipartite multigraph, whose components are the cycles and paths of the DCJ distance.

    Each adjacency and each telomere is a node, such as `("source", "1h", "2t")` or
    `("target", "3h")`, with the attributes `genome`, `extremities` and `bipartite` (0 for the
    source). Each extremity is an edge, with its name as the key, between the two nodes that hold
    it. With `shared_blocks`, only the blocks found exactly once in both genomes are used.
    """
    import networkx

    genomes = {"source": source, "target": target}
    problem = rearrange.pose(genomes, DCJ(), shared_blocks=shared_blocks)
    names = [block + end for block in problem.blocks for end in "th"]
    graph, holders = networkx.MultiGraph(), []
    for side, (genome, arrangement) in enumerate(zip(genomes, problem.pair, strict=True)):
        holder: dict[str, tuple[str, ...]] = {}
        for members in [*arrangement.adjacencies, *zip(arrangement.telomeres)]:
            extremities = tuple(names[member] for member in members)
            node = (genome, *extremities)
            graph.add_node(node, genome=genome, extremities=extremities, bipartite=side)
            holder |= dict.fromkeys(extremities, node)
        holders.append(holder)
    graph.add_edges_from((holders[0][name], holders[1][name], name, {}) for name in names)
    return graph
