import numpy as np
import pytest

import rearrange

PIECES = [[2, 1], [2, 1], [2, 4, 3, 5, 1], [1], [-1], [-2, 1], [3, -1, 2], [3, 2, 1], [-3, 1, -2]]


@pytest.fixture(scope="session")
def to_identity():
    """Pose the pair from a permutation, written out or as a list, to the identity."""

    def posed(permutation, circular=False):
        blocks = permutation.split() if isinstance(permutation, str) else list(permutation)
        end = " @\n" if circular else " $\n"
        orders = [" ".join(map(str, order)) + end for order in (blocks, range(1, len(blocks) + 1))]
        genomes = rearrange.parse_genomes(">source\n{}>target\n{}".format(*orders))
        return rearrange.pose(genomes, "reversal")

    return posed


@pytest.fixture(scope="session")
def nested():
    """Make a permutation by putting small components, good and bad, in place of random blocks."""

    def made(pieces, rng, start=(1,)):
        order = np.array(start)
        for _ in range(pieces):
            piece = np.array(PIECES[rng.integers(len(PIECES))])
            place, extra = rng.integers(len(order)), len(piece) + 1
            block, sign = abs(order[place]), np.sign(order[place])
            inner = np.array([block, *(piece + np.sign(piece) * block), block + extra])
            order = order + np.sign(order) * extra * (abs(order) > block)
            order = np.concatenate([order[:place], sign * inner[::sign], order[place + 1 :]])
        return order.tolist()

    return made
