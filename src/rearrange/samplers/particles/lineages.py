"""Trace finished particles back through the resampling."""

import numpy as np

from rearrange.arrays import Ints
from rearrange.jit import kernel


@kernel
def lineages(parents: Ints, chosen: Ints) -> Ints:
    """For each chosen particle and each step: the place of its ancestor that took the step."""
    places = np.empty((len(chosen), len(parents)), np.int64)
    for row, place in enumerate(chosen):
        for step in range(len(parents) - 1, -1, -1):
            places[row, step] = place
            place = parents[step, place]
    return places
