"""The public API for writing plugins. It loads no compiled code; see `rearrange.kernels`."""

from rearrange.arrays import START, TELOMERE, Array, Bools, Floats, Ints, Random, log_mean
from rearrange.discovery.derived import Derived
from rearrange.discovery.hooks import hookimpl
from rearrange.engine.choosing import prepared
from rearrange.errors import Declined, InputError, OverBudget, a_few
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome
from rearrange.genomes.operations import CUT, JOIN, along, between, in_time_order, replay
from rearrange.genomes.tree import Tree
from rearrange.interfaces.budget import Budget, current
from rearrange.interfaces.candidates import Candidates
from rearrange.interfaces.draws import Draws, Labelings
from rearrange.interfaces.model import Model
from rearrange.interfaces.posterior import PosteriorSampler
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Chain, Improved, Independent, Marginals, Sampler, Solutions
from rearrange.interfaces.single_chromosome import SingleChromosome
from rearrange.interfaces.statistic import Statistic
from rearrange.interfaces.target import Parsimony, Posterior
from rearrange.samplers.enumerated import listed
from rearrange.samplers.particles.chain import ParticleChain
from rearrange.samplers.particles.proposal import Population, Proposal
from rearrange.samplers.window import Stretches, Window

__all__ = [
    "CUT",
    "JOIN",
    "START",
    "TELOMERE",
    "Arrangement",
    "Array",
    "Bools",
    "Budget",
    "Candidates",
    "Chain",
    "Declined",
    "Derived",
    "Draws",
    "Floats",
    "Genome",
    "Improved",
    "Independent",
    "InputError",
    "Ints",
    "Labelings",
    "Marginals",
    "Model",
    "OverBudget",
    "Parsimony",
    "ParticleChain",
    "Population",
    "Posterior",
    "PosteriorSampler",
    "Problem",
    "Proposal",
    "Random",
    "Sampler",
    "SingleChromosome",
    "Solutions",
    "Statistic",
    "Stretches",
    "Tree",
    "Window",
    "a_few",
    "along",
    "between",
    "current",
    "hookimpl",
    "in_time_order",
    "listed",
    "log_mean",
    "prepared",
    "replay",
]
