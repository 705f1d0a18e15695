"""The lower bounds against exact scores: `python validation/bounds.py [TREES]`.

Each method must stay at or below the best score, and the search must refute the score below it.
"""

import logging
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from rearrange.breakpoint_graph.bounds.branches import reduced_bound
from rearrange.breakpoint_graph.bounds.detours import detour_bound
from rearrange.breakpoint_graph.bounds.graph import LEFT, undo
from rearrange.breakpoint_graph.bounds.search import Refutation
from rearrange.breakpoint_graph.bounds.tours import ColouredTree
from rearrange.plugin import Budget

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from bound_cases import random_case, transposed_case

TREES = int(sys.argv[1]) if len(sys.argv) > 1 else 300
KINDS = {
    "DCJ, 5 blocks, mixed": lambda rng: random_case("dcj", 5, "linear", rng),
    "DCJ, 5 blocks, circles": lambda rng: random_case("dcj", 5, "circular", rng),
    "reversals, 5 blocks, linear": lambda rng: random_case("reversal", 5, "linear", rng),
    "reversals, 6 blocks, circular": lambda rng: random_case("reversal", 6, "circular", rng),
    "DCJ, 16 blocks, transposed": lambda rng: transposed_case("dcj", 16, rng),
    "reversals, 12 blocks, transposed": lambda rng: transposed_case("reversal", 12, rng),
}


def outcomes(problem, score, rng):
    tree = ColouredTree(problem, problem.model.name == "reversal")
    graph, size = tree.graph, len(tree.graph.mates)
    bounds = [detour_bound(tree, 4, Budget(), rng)]
    bounds.append(reduced_bound(graph, tree.reductions, tree.components))
    if graph.tally[LEFT]:
        bounds.append(detour_bound(tree, 4, Budget(), rng))
    undo(graph, size)
    search = Refutation(tree, Budget())
    yield from ["TOO HIGH"] * (max(bounds) > score or search.refutes(score, 1))
    yield from ["above the reduced triangle bound"] * (bounds[1] < score)
    yield from ["proved"] * search.refutes(score - 1, 1)


def main():
    logging.disable(logging.WARNING)
    rng, wrong = np.random.default_rng(2015), 0
    for name, make in KINDS.items():
        seen = Counter()
        while seen["trees"] < TREES:
            problem, score = make(rng)
            if score:
                seen.update(["trees", *outcomes(problem, score, rng)])
        wrong += seen["TOO HIGH"]
        print(f"{name}:", ", ".join(f"{count} {what}" for what, count in seen.items()), flush=True)
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
