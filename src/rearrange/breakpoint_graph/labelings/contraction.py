"""The median problem of one ancestor, less the adjacencies that most of its neighbours have.

Every DCJ median has those. Removing one links the two partners that each neighbour gave its ends
(Caprara), which leaves a smaller problem with shorter cycles and the same differences in score.
"""

import numpy as np

from rearrange.arrays import TELOMERE, Ints


class Contraction:
    """`rows` are the neighbours, on the extremities that are left."""

    def __init__(self, genome: Ints, neighbours: Ints) -> None:
        is_fixed = (genome >= 0) & (2 * (neighbours == genome).sum(axis=0) > len(neighbours))
        self._genome, self._left = genome, np.flatnonzero(~is_fixed)
        rows = neighbours[:, self._left]
        row, column = np.nonzero((rows >= 0) & is_fixed[rows])
        while len(row):
            ends = rows[row, column] = neighbours[row, genome[rows[row, column]]]
            going = (ends >= 0) & is_fixed[ends]
            row, column = row[going], column[going]
        numbers = np.full(len(genome) + 1, TELOMERE, np.int32)
        numbers[self._left] = np.arange(len(self._left))
        self.rows: Ints = numbers[rows]

    def expanded(self, row: Ints) -> Ints:
        """The whole genome that has this row."""
        genome = self._genome.copy()
        genome[self._left] = np.where(row >= 0, self._left[row], TELOMERE)
        return genome
