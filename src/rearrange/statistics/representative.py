"""The draw that stands for an ancestor best.

It has the most frequent number of chromosomes. Of those draws, it is the one whose associations
differ least from those of all draws, and then the one whose adjacencies do.
"""

import numpy as np

from rearrange.arrays import Ints
from rearrange.interfaces.draws import Labelings
from rearrange.interfaces.reference import Layout
from rearrange.statistics.associations import associations
from rearrange.statistics.chromosomes import chromosomes


def representative(ancestor: Labelings, reference: Layout) -> Ints:
    """The partners of the chosen draw, given the draws of one ancestor."""
    partners: Ints = ancestor.base[0].copy()
    if not len(ancestor.sites):
        return partners
    found, values = chromosomes(ancestor), ancestor.values
    numbers = found.numbers[:, 0]
    present = associations(found, reference)[1] > 0
    by_associations = present @ (2 * present.sum(axis=0) - len(values))
    states = np.arange(len(ancestor.sites)) * (ancestor.base.size + 2) + values
    _, which, counts = np.unique(states.ravel(), return_inverse=True, return_counts=True)
    by_adjacencies = counts[which].reshape(values.shape).sum(axis=1)
    best = np.lexsort([-by_adjacencies, -by_associations, numbers != np.bincount(numbers).argmax()])
    partners[ancestor.sites] = values[best[0]]
    return partners
