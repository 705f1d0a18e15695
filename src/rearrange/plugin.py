"""The public API for writing plugins. It loads no compiled code; see `rearrange.kernels`."""

from rearrange.analysis.statistic import Statistic
from rearrange.arrangement import Arrangement
from rearrange.arrays import START, TELOMERE, Array, Bools, Floats, Ints, Random
from rearrange.budget import Budget, current
from rearrange.choosing import prepared
from rearrange.draws import Draws, Labelings
from rearrange.errors import Declined, InputError, OverBudget, a_few
from rearrange.genome import Genome
from rearrange.hooks import hookimpl
from rearrange.methods.listed import listed
from rearrange.methods.window import Stretches, Window
from rearrange.model import Model
from rearrange.operations import CUT, JOIN, along, between, in_time_order, replay
from rearrange.problem import Problem
from rearrange.sampler import Chain, Improved, Independent, Marginals, Sampler, Solutions
from rearrange.single_chromosome import SingleChromosome
from rearrange.tree import Tree

__all__ = [
    "CUT",
    "JOIN",
    "START",
    "TELOMERE",
    "Arrangement",
    "Array",
    "Bools",
    "Budget",
    "Chain",
    "Declined",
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
    "Problem",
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
    "prepared",
    "replay",
]
