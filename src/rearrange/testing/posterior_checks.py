"""Hold a sampler of the posterior to the definition, on inputs whose genomes can all be listed.

With P the matrix of the model's moves and q = m / (m + 1), an edge leads from one genome to another
with the chance K = (1 - q)(I - qP)^-1, and K qP (I - qP)^-1 weighs that by its length. Dense linear
algebra gives both. The draws must be valid histories, and must agree in the lengths of the edges
and in the adjacencies of the ancestors. The likelihood must agree too.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from attrs import evolve
from scipy.special import stdtr, stdtrit

from rearrange.arrays import Floats, Ints, Random
from rearrange.engine.driver import unjudged_draws
from rearrange.errors import Declined
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.operations import by_edge, replay
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.draws import Draws
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Sampler, Solutions
from rearrange.interfaces.target import Posterior
from rearrange.testing.verdicts import FALSE_ALARM, CheckFailed, Verdict

_MOST_GENOMES, _CASES = 1_000, 2
_PRIOR_MEAN, _GROUPS, _ESTIMATES, _REPLAYED = 2.0, 20, 12, 20
_REMEDY = "Weigh each history as docs/posterior.md defines, with --sites blocks --rates equal."


class Exact(NamedTuple):
    """What the posterior of a small problem is."""

    log_likelihood: float
    lengths: Floats
    """The mean of each edge."""
    ancestors: Floats
    """By ancestor and extremity: the chance that it has the partner that the first genome has."""


def exact_posterior(problem: Problem) -> Exact | None:
    """The posterior with the blocks' own sites and equal rates, or None past 1,000 genomes."""
    assert isinstance(problem.target, Posterior)
    genomes, rows = [next(iter(problem.known.values()))], []
    numbers = {genomes[0]: 0}
    for genome in genomes:
        moves = list(problem.model.moves(genome))
        genomes += [move for move in moves if move not in numbers]
        rows.append([numbers.setdefault(move, len(numbers)) for move in moves])
        if len(genomes) > _MOST_GENOMES:
            return None
    q, step = (
        problem.target.prior_mean / (problem.target.prior_mean + 1),
        np.zeros((len(rows),) * 2),
    )
    for at, row in enumerate(rows):
        step[at, row] = q / max(1, len(row))
    sums = np.linalg.inv(np.eye(len(rows)) - step)
    allowed = np.array([problem.model.may_be_ancestor(genome) for genome in genomes], float)
    roots = allowed * [max(1, len(row)) for row in rows]
    roots = np.ones(len(rows)) if problem.kind == "pairwise" else roots / roots.sum()

    def total(counted: int = -1, marked: int = -1, marks: Floats | float = 1.0) -> Floats:
        """The sum over histories, times the length of the edge to the node `counted`, or times
        the `marks` of the genome at the node `marked`."""
        below = [allowed[:, None] for _ in range(len(problem.tree))]
        for node, genome in problem.known.items():
            below[node] = np.arange(len(rows))[:, None] == numbers[genome]
        below[marked] = below[marked] * marks
        for parent, node in reversed(problem.tree.edges):
            up = (1 - q) * sums @ below[node]
            below[parent] = below[parent] * (sums @ (step @ up) if node == counted else up)
        summed: Floats = roots @ below[0]
        return summed

    same = np.array([genome.partners == genomes[0].partners for genome in genomes], float)
    lengths = np.concatenate([total(counted=node) for node in range(1, len(problem.tree))])
    ancestors = np.array([total(marked=node, marks=same) for node in problem.ancestors])
    return Exact(math.log(likelihood := total()[0]), lengths / likelihood, ancestors / likelihood)


def check_posterior(
    problems: Iterable[Problem], sampler: Sampler, seed: int = 0, n: int = 600
) -> Verdict:
    """Check `n` draws and the likelihood, on the first two problems that are small enough."""
    rng, detectable = np.random.default_rng(seed), []
    for problem in problems:
        problem = evolve(problem, target=Posterior(_PRIOR_MEAN, "blocks", "equal"))
        if len(problem.blocks) < 3 or not sampler.takes(problem):
            continue
        if (exact := exact_posterior(problem)) is None:
            continue
        try:
            solutions = sampler.prepare(problem, Budget(insist=True), rng)
        except Declined:
            continue
        draws = unjudged_draws(solutions, n, rng, burn_in=50, thin=1)
        _check_histories(problem, draws[:_REPLAYED])
        detectable.append(_check_draws(problem, draws, exact))
        _check_likelihood(problem, solutions, exact, rng)
        if len(detectable) == _CASES:
            break
    if not detectable:
        return Verdict(math.inf, "No input was small enough, or the sampler declined them all.")
    return Verdict(min(detectable))


def _check_histories(problem: Problem, draws: Draws) -> None:
    for at in range(len(draws)):
        draw = draws[at : at + 1]
        genomes = problem.labelled(draw.labelings.dense()[0]) if draw.labelings else problem.known
        valid = all(problem.model.may_be_ancestor(genomes[node]) for node in problem.ancestors)
        scenarios = [] if draw.flat is None else by_edge(draw.flat, draw.lengths[0])
        for (parent, node), scenario in zip(problem.tree.edges, scenarios, strict=False):
            reached: Arrangement = genomes[parent]
            for following in replay(reached, scenario):
                valid &= following in set(problem.model.moves(reached))
                reached = following
            valid &= reached == genomes[node]
        if not valid:
            raise CheckFailed(
                "A draw is no history of these genomes.",
                "Lead from each node's genome to its child's, by moves of the model.",
                _described(problem),
            )


def _check_draws(problem: Problem, draws: Draws, exact: Exact) -> float:
    """Gives the least bias that would have been seen in the mean total, as a factor."""
    values: list[Ints] = [draws.totals[:, None], draws.lengths]
    if draws.labelings:
        first = next(iter(problem.known.values())).partners
        values.append((draws.labelings.dense() == first).reshape(len(draws), -1))
    wanted = np.concatenate([[exact.lengths.sum()], exact.lengths, exact.ancestors.ravel()])
    means = np.array([part.mean(axis=0) for part in np.array_split(np.hstack(values), _GROUPS)])
    errors = means.std(axis=0, ddof=1) / math.sqrt(_GROUPS) + 1 / len(draws)
    tails = 2 * stdtr(_GROUPS - 1, -np.abs(means.mean(axis=0) - wanted) / errors)
    if tails[worst := int(tails.argmin())] < (level := FALSE_ALARM / len(wanted)):
        what = "mean length" if worst <= len(exact.lengths) else "support in an ancestor"
        raise CheckFailed(
            f"The draws are not from the posterior: a {what} is {means[:, worst].mean():.3f}, and "
            f"should be {wanted[worst]:.3f}.",
            _REMEDY,
            _described(problem),
        )
    return float(1 - stdtrit(_GROUPS - 1, level / 2) * errors[0] / wanted[0])


def _check_likelihood(problem: Problem, solutions: Solutions, exact: Exact, rng: Random) -> None:
    if solutions.estimate_cost is None:
        return
    logs = np.array([solutions.estimate(1, rng) for _ in range(_ESTIMATES)])
    logs = logs[np.isfinite(logs)] - exact.log_likelihood
    # An unbiased estimate is seldom far too high, and its logarithm is low by half its variance.
    spread = float(logs.std()) if len(logs) else 0.0
    reach = spread**2 / 2 - stdtrit(_ESTIMATES - 1, FALSE_ALARM) * spread / math.sqrt(_ESTIMATES)
    if not len(logs) or abs(logs.mean()) > reach + 1e-6:
        raise CheckFailed(
            f"The logarithm of the likelihood is {exact.log_likelihood:.3f}, and the estimates "
            f"are off by {logs.mean() if len(logs) else -math.inf:.3f}.",
            _REMEDY,
            _described(problem),
        )


def _described(problem: Problem) -> str:
    genomes = (f"{problem.tree.names[node]}: {genome}" for node, genome in problem.known.items())
    return "\n".join([problem.tree.newick(), *genomes, f"prior mean {_PRIOR_MEAN:g}"])
