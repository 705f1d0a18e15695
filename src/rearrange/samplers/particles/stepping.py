"""One step of a population of whole genomes, each with a few candidate operations."""

import math

import numpy as np

from rearrange.arrays import Floats, Ints, Random
from rearrange.genomes.applying import apply_to
from rearrange.kernels import copy_into, kernel, resample, weighted

_RESAMPLE_BELOW = 0.6
"""The effective share of the particles. Each resampling loses lineages."""


@kernel
def take_step(
    genomes: Ints, log_weights: Floats, operations: Ints, log_gains: Floats, rng: Random
) -> tuple[Ints, Ints]:
    """Weigh each particle by the mean gain of its candidates, resample, and let each take one of
    its parent's in proportion to the gains. Returns the parents, and the candidates taken."""
    size, tries = log_gains.shape
    gains, totals = np.zeros((size, tries)), np.zeros(size)
    for index in range(size):
        largest = log_gains[index].max()
        for number in range(tries if largest > -np.inf else 0):
            gains[index, number] = math.exp(log_gains[index, number] - largest)
            totals[index] += gains[index, number]
        log_weights[index] += largest + math.log(max(totals[index], 1.0) / tries)
    parents, taken = np.arange(size).astype(np.int32), np.zeros(size, np.int32)
    weights, log_mean = np.exp(log_weights - log_weights.max()), np.nan
    if weights.sum() ** 2 < _RESAMPLE_BELOW * size * (weights**2).sum():
        log_mean = resample(log_weights.copy(), parents, rng)
    for index, parent in enumerate(parents):
        if parent != index:
            copy_into(genomes[index], genomes[parent])
    for index, parent in enumerate(parents):
        if not math.isnan(log_mean):
            log_weights[index] = log_mean
        if log_weights[index] > -np.inf:
            taken[index] = weighted(gains[parent], tries, totals[parent], rng)
            apply_to(genomes[index], operations[parent, taken[index]])
    return parents, taken
