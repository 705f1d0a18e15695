"""The prior of the root, where rates differ or sites are hidden.

The number of chromosomes is s with the chance 1 / (s (s + 1)). Each further ring among them halves
the chance. The blocks come in a uniform order and orientation, and are cut at uniform places.
"""

import math

from rearrange.jit import borrowing


@borrowing
def log_root_prior(linear: float, rings: float, log_ring_sizes: float, sites: float) -> float:
    """The chance of one genome on `sites` blocks, times the number of signed orders of them."""
    count = linear + rings
    shape = (sites + 1) / (sites * count * (count + 1)) / (2 if linear else 1)
    writings = math.lgamma(linear + 1) + math.lgamma(rings + 1) + linear * math.log(2)
    cuts = math.lgamma(sites) - math.lgamma(count) - math.lgamma(sites - count + 1)
    return math.log(shape) + writings + log_ring_sizes - cuts
