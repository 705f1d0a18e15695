"""The DCJ distance, in linear time.

It is the number of blocks, less the cycles and half the odd paths of the adjacency graph (Bergeron,
Mixtacki and Stoye). An odd path has a telomere of each genome.

The graph is not walked, since each link would wait for the one before it to come from memory.
The source's adjacencies are taken as short paths, and the target's adjacencies splice them, one at
a time. Only the two ends of each path are kept.
"""

import numpy as np

from rearrange.kernels import kernel
from rearrange.plugin import Ints


@kernel
def distance(source: Ints, target: Ints) -> int:
    """The distance between two tables of partners."""
    size = len(source)
    # A telomere of the source is a negative end. Writes to it fall in the two spare places.
    far_end, smaller = np.empty(size + 2, np.int32), np.empty(size // 2 + 1, np.int32)
    adjacencies = cycles = odd_paths = 0
    for x in range(size):
        far_end[x], smaller[adjacencies] = source[x], x
        adjacencies += target[x] > x
    for k in range(adjacencies):
        x = smaller[k]
        y = target[x]
        a, b = far_end[x], far_end[y]
        cycles += a == y
        far_end[a], far_end[b] = b, a
    for x in range(size):
        odd_paths += max(target[x], far_end[x]) < 0
    return size // 2 - cycles - odd_paths // 2
