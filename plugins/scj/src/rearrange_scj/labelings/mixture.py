"""A mixture of tilted weights, in the form that the kernels read."""

from typing import NamedTuple, Self

import numpy as np

from rearrange.plugin import Bools, Floats, Ints


class Mixture(NamedTuple):
    """M(x) is a product over groups of variables, of a sum of exp(offset + field . x) for each of
    the group's tilts. A variable that is in no group has only the field in use."""

    group: Ints
    """For each variable, or -1."""
    counts: Ints
    """For each group, its number of tilts."""
    offsets: Floats
    """With axes group and tilt."""
    fields: Floats
    """With axes variable and tilt."""

    @classmethod
    def plain(cls, size: int) -> Self:
        """No groups."""
        return cls(np.full(size, -1), np.zeros(0, np.int64), np.zeros((0, 0)), np.zeros((size, 0)))

    def terms(self, bits: Bools) -> Floats:
        """The logarithm of each term of each group's sum."""
        terms, present = self.offsets.copy(), bits & (self.group >= 0)
        np.add.at(terms, self.group[present], self.fields[present])
        return terms
