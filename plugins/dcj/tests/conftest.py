import numpy as np
import pytest

import rearrange
from rearrange.plugin import TELOMERE, Arrangement, Genome


@pytest.fixture(scope="session")
def pair_with():
    """Builds the pairwise problem whose adjacency graph has components at the given distances."""

    def build(joining=(), cutting=(), cycles=(), odd=()):
        # Each component: its extremities, the genome of its first adjacency, and if it closes.
        walks = [(2 * d, 1, False) for d in joining] + [(2 * d, 0, False) for d in cutting]
        walks += [(2 * d + 2, 0, True) for d in cycles] + [(2 * d + 1, 0, False) for d in odd]
        blocks = (sum(size for size, _, _ in walks) + 1) // 2
        partners = np.full((2, 2 * blocks), TELOMERE, np.int32)
        unused = iter(np.random.default_rng(0).permutation(2 * blocks).tolist())
        for size, first, closed in walks:
            walk = [next(unused) for _ in range(size)]
            for k in range(size - 1 + closed):
                x, y = walk[k], walk[(k + 1) % size]
                partners[(first + k) % 2, [x, y]] = y, x
        names = tuple(str(block + 1) for block in range(blocks))
        source, target = (Genome.from_arrangement(Arrangement(row), names) for row in partners)
        return rearrange.pose({"source": source, "target": target}, "dcj")

    return build
