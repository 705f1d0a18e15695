"""The DCJ distance, in linear time.

It is the number of blocks, less the cycles and half the odd paths of the adjacency graph (Bergeron,
Mixtacki and Stoye). An odd path has a telomere of each genome.
"""

import numpy as np

from rearrange.kernels import inlined, kernel
from rearrange.plugin import Bools, Ints


@kernel
def distance(source: Ints, target: Ints) -> int:
    """The distance between two tables of partners."""
    seen = np.zeros(len(source), np.bool_)
    odd_paths = cycles = 0
    for extremity in range(len(source)):
        if min(source[extremity], target[extremity]) < 0 and not seen[extremity]:
            if source[extremity] < 0:
                odd_paths += _walk(extremity, target, source, seen)
            else:
                odd_paths += _walk(extremity, source, target, seen)
    for extremity in range(len(source)):
        if not seen[extremity]:
            cycles += 1
            _walk(extremity, source, target, seen)
    return len(source) // 2 - cycles - odd_paths // 2


@inlined
def _walk(start: int, first: Ints, second: Ints, seen: Bools) -> bool:
    """Follow the two genomes in turn. True if the walk ends at a telomere of the first."""
    here = start
    while True:
        # Unsigned indices spare numba's test for negative ones, which would slow each link.
        seen[np.uint32(here)] = True
        across = first[np.uint32(here)]
        if across < 0:
            return True
        seen[np.uint32(across)] = True
        here = second[np.uint32(across)]
        if here < 0 or here == start:
            return False
