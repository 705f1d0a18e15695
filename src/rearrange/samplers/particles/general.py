"""Particles for any model: each is a whole genome on its way to the target.

At each step a particle gets a few random candidates: from the model's `propose`, or else from the
list of the operations that its bound allows. The *gain* of a candidate is the guessed number of
scenarios after it, over the guess before it and over its chance. A particle's weight is multiplied
by the mean gain, and it takes one candidate in proportion to the gains. The guesses cancel along a
scenario, so each scenario has the expected weight 1, whatever they are. A particle that meets a
dead end, or ends elsewhere than at the target, has the weight 0.
"""

import math
from typing import ClassVar

import numpy as np
from attrs import field, frozen, validators

from rearrange import costs
from rearrange.arrays import Array, Floats, Ints, Random
from rearrange.discovery.derived import Derived
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.operations import through, widened
from rearrange.interfaces.budget import Budget, current
from rearrange.interfaces.candidates import Candidates
from rearrange.interfaces.descent import Descent
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.move_graph import LISTABLE_BLOCKS
from rearrange.interfaces.nearer import faulty, overrides
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Sampler
from rearrange.samplers.particles.chain import ParticleChain
from rearrange.samplers.particles.proposal import Population, Proposal

_LISTED_TRIES = 2


class GenomeProposal(Proposal):
    """Scenarios of one length. With `weighted`, each counts by its operations' weights."""

    def __init__(self, descent: Descent, problem: Problem, length: int, weighted: bool) -> None:
        self._descent, self._model, (self._source, self._target) = (
            descent,
            problem.model,
            problem.pair,
        )
        self.distance, self._weighted = length, weighted
        blocks, rng = self._source.size, np.random.default_rng(0)
        has_detours = length > descent.bound(self._source)
        self._is_proposed = (
            length > 0
            and not has_detours
            and self._model.propose(self._source.partners[None], self._target, rng) is not None
        )
        if self._is_proposed:
            step, recorded = costs.proposed_step(blocks), 64
            self.usual_size = 400  # So that the calls in each step cost little.
        else:
            step = costs.LISTED_STEP + descent.listing_seconds(
                self._source, length, has_detours
            ) * (
                blocks > LISTABLE_BLOCKS  # The lists of fewer blocks are soon all remembered.
            )
            recorded = 16 * blocks
        self.particle_seconds = (1 + length) * step
        self.particle_bytes = 8 * blocks + (1 + length) * recorded

    def grow(self, size: int, rng: Random) -> Population:
        """The choices are operations if the model proposes them, and else the genomes passed."""
        from rearrange.samplers.particles.stepping import take_step

        genomes = np.tile(self._source.partners, (size, 1))
        log_weights, guesses = np.zeros(size), np.zeros(size)
        choices, ancestry = [], np.empty((self.distance, size), np.int32)
        for step in range(self.distance):
            current().check()
            found = self._candidates(genomes, log_weights > -np.inf, self.distance - step, rng)
            gains = found.log_counts - found.log_chances - guesses[:, None]
            if self._weighted and isinstance(self._model, Derived):
                rows = np.isfinite(gains).any(axis=1)
                gains[rows] += np.log(self._model.weigh(genomes[rows], found.operations[rows]))
            parents, taken = take_step(genomes, log_weights, found.operations, gains, rng)
            ancestry[step] = parents
            guesses = np.where(log_weights > -np.inf, found.log_counts[parents, taken], 0)
            choices.append(
                found.operations[parents, taken] if self._is_proposed else genomes.copy()
            )
        log_weights[(genomes != self._target.partners).any(axis=1)] = -np.inf
        recorded = np.array(choices) if choices else np.empty((0, *genomes.shape), np.int32)
        return Population(log_weights - guesses, recorded, ancestry)

    def _candidates(self, genomes: Ints, alive: Array, left: int, rng: Random) -> Candidates:
        if self._is_proposed:
            proposed = self._model.propose(genomes, self._target, rng)
            if proposed is None or not (proposed.log_counts - proposed.log_chances < np.inf).all():
                raise faulty(self._model, "`propose` gives None, a chance of 0, or NaN")
            return proposed
        alike: dict[bytes, list[int]] = {}
        for row in np.flatnonzero(alive).tolist():
            alike.setdefault(genomes[row].tobytes(), []).append(row)
        shape = len(genomes), _LISTED_TRIES
        log_chances, log_counts = np.zeros(shape), np.full(shape, -np.inf)
        places, drawn = [], [np.full((0, _LISTED_TRIES, 2, 1, 2), -1, np.int32)]
        for rows in alike.values():
            listed, chances, guesses = self._listed(Arrangement(genomes[rows[0]].copy()), left)
            if len(listed):
                picks = np.cumsum(chances)[:-1].searchsorted(rng.random((len(rows), shape[1])))
                log_chances[rows], log_counts[rows] = np.log(chances[picks]), guesses[picks]
                places += rows
                drawn.append(listed[picks])
        found = np.concatenate(widened(drawn))
        operations = np.full((*shape, *found.shape[2:]), -1, np.int32)
        operations[places] = found
        return Candidates(operations, log_chances, log_counts)

    def _listed(self, genome: Arrangement, left: int) -> tuple[Ints, Floats, Floats]:
        """The operations that may be next, their chances, and the guesses after them.

        Detours far outnumber descents, and are mostly useless. So each spare step is guessed to be
        worth as much as any detour at any time, and is spent at a uniform time.
        """
        listed = self._descent.onward(genome)
        chances, guesses = np.ones(len(listed)), np.zeros(len(listed))
        if (spare := left - self._descent.bound(genome)) > 0:
            listed = self._descent.onward(genome, left)
            after = (genome.rejoined(*operation) for operation in listed.tolist())
            spares = left - 1 - np.fromiter(map(self._descent.bound, after), int)
            guesses = spares * math.log(left * genome.size)
            chances = np.exp(guesses - spare * math.log(left * genome.size)) + 1e-3
        return listed, chances / (chances.sum() or 1), guesses

    def scenarios(self, choices: Array) -> Ints:
        """The operations of some lineages."""
        return choices if self._is_proposed else through(self._source, choices)


class GenomeParticles(ParticleChain):
    """The chain for one pair. Its estimate is the number of scenarios, whatever their weights."""

    def __init__(self, problem: Problem, size: int | None, budget: Budget, rng: Random) -> None:
        model, (source, target) = problem.model, problem.pair
        descent = Descent(model, target)
        if overrides(model, "lower_bound") and not overrides(model, "distance"):
            self._bound, length = descent.length(source)
        else:
            self._bound = length = model.distance(source, target)
        self._proposal = GenomeProposal(descent, problem, length, model.is_weighted)
        super().__init__([self._proposal], size, budget, rng)
        self.unique = length < 2
        self._counter = None
        if model.is_weighted:
            plain = GenomeProposal(descent, problem, length, weighted=False)
            self._counter = ParticleChain([plain], size, budget, rng)
            self.estimate_cost = self._counter.estimate_cost

    @property
    def lower_bound(self) -> int:
        return self._bound

    def estimate(self, effort: int, rng: Random) -> float:
        return ParticleChain.estimate(self._counter or self, effort, rng)

    def collect(self, observations: Array, rng: Random) -> Draws:
        return Draws.of_pair(self._proposal.scenarios(observations))


@frozen
class GeneralParticles(Sampler):
    """Grow many scenarios side by side, by the steps that a lower bound allows."""

    name = "particles"
    problems = ("pairwise",)
    guarantee = "particles"
    counts = ("estimate",)
    priority: ClassVar[int | None] = 0
    weighs = True

    particles: int | None = field(
        default=None,
        validator=validators.optional(validators.ge(1)),
        metadata={"help": "The size of a population. By default, a short warm-up chooses it."},
    )

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> GenomeParticles:
        """Find the length of the scenarios, and the size of the populations."""
        return GenomeParticles(problem, self.particles, budget, rng)
