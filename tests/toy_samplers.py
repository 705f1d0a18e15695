"""Samplers with known behaviour, on the orders of four independent cuts."""

import itertools
import math

import numpy as np
from attrs import frozen

import rearrange
from rearrange.plugin import Chain, Improved, Sampler, Solutions, along

PROBLEM = rearrange.pose(rearrange.parse_genomes(">a\n1 2 3 4 5 $\n>b\n1 $ 2 $ 3 $ 4 $ 5 $"), "scj")


def scenario(order):
    genomes = [PROBLEM.pair[0]]
    for cut in order:
        genomes.append(genomes[-1].rejoined([cut]))
    return along(genomes)


SCENARIOS = np.array(list(map(scenario, itertools.permutations(PROBLEM.pair[0].adjacencies))))


class Sticky(Chain):
    """Each step redraws the scenario with some chance, within one of some islands."""

    score, cost = 4, 2e-5

    def __init__(self, chance, islands):
        self.chance, self.size = chance, len(SCENARIOS) // islands

    def start(self, number, rng):
        return number * self.size % len(SCENARIOS)

    def advance(self, state, steps, rng):
        if rng.random() < 1 - (1 - self.chance) ** steps:
            return state - state % self.size + int(rng.integers(self.size))
        return state

    def observe(self, state):
        return SCENARIOS[state].copy()


@frozen
class StickySampler(Sampler):
    name, problems, guarantee = "sticky", ("pairwise",), "chain"
    chance: float = 0.01
    islands: int = 1

    def prepare(self, problem, budget, rng):
        return Sticky(self.chance, self.islands)


class Mistaken(Sticky):
    """Believes that the best score is 5, until it has gone some way."""

    score, lower_bound = 5, 4

    def advance(self, state, steps, rng):
        if rng.random() < 0.001:
            raise Improved(Sticky(1.0, 1))
        return super().advance(state, steps, rng)


class MistakenSampler(Sampler):
    name, problems, guarantee = "mistaken", ("pairwise",), "chain"

    def prepare(self, problem, budget, rng):
        return Mistaken(1.0, 1)


class Noisy(Solutions):
    """Unbiased lognormal estimates of 24, whose variance falls with the effort."""

    score = 4

    def __init__(self, variance, cost):
        self.variance, self.estimate_cost = variance, cost

    def estimate(self, effort, rng):
        variance = self.variance / effort
        return math.log(24) + rng.normal(-variance / 2, math.sqrt(variance))


@frozen
class NoisySampler(Sampler):
    name, problems, guarantee, counts = "noisy", ("pairwise",), "particles", ("estimate",)
    variance: float = 4.0
    cost: float = 0.02

    def prepare(self, problem, budget, rng):
        return Noisy(self.variance, self.cost)
