"""Reduce a sampler's draws to the numbers by which it is measured and judged."""

import math

import numpy as np
from attrs import evolve, frozen

from rearrange.arrays import Floats
from rearrange.commands.comparison.rows import Row
from rearrange.commands.comparison.timing import KEPT, Timed
from rearrange.engine.mcmc.diagnostics import mixing
from rearrange.engine.mcmc.traces import trace_statistics
from rearrange.interfaces.draws import Draws, concatenated
from rearrange.interfaces.problem import Problem
from rearrange.results.counts import UNCONVERGED, UNSETTLED
from rearrange.testing.agreement import Summary, summarised
from rearrange.testing.tallies import distinct, numbered
from rearrange.testing.uniformity import are_independent

_MOST_TALLIED_GENOMES = 100_000
_STRIDES = (1, 2, 3, 5, 8)

_STILL = 128
"""So many equal draws in a row show that a sampler is stuck, unless there is one solution."""

_LEAST_EFFICIENCY = 0.25
"""Draws that are worth a smaller share of their number are plainly not independent."""


@frozen(eq=False)
class Trial:
    """A row before it is judged against the others."""

    row: Row
    summary: Summary | None = None
    frequencies: tuple[int, ...] = ()
    """How often each solution came up, among draws that should be independent."""
    still: bool = False
    """Whether a chain, or all the independent draws, kept to one solution."""
    dependent: bool = False
    """Whether draws that should be independent are plainly not."""
    rank: float = -math.inf
    """The sampler's priority for `auto`."""


def examined(problem: Problem, row: Row, run: Timed) -> Trial:
    """Complete a row from its draws."""
    outcome, kept = run.attempt.judged(), concatenated(run.kept)[:KEPT]
    error = run.rate_error
    if diagnostics := outcome.diagnostics:
        traces, chains = diagnostics.traces, diagnostics.chains
        efficiency = min(1.0, diagnostics.ess / run.attempt.drawn)
        row = evolve(row, rhat=diagnostics.rhat, thin=diagnostics.thin)
        # The error of an autocorrelation time that is summed over three times itself (Sokal).
        error = error and math.hypot(
            error, math.sqrt(12 / efficiency / max(1, traces[..., 0].size))
        )
    else:
        traces, chains = trace_statistics(kept)[None], None
        efficiency = _efficiency(traces)
    converged = not {UNCONVERGED, UNSETTLED} & set(outcome.shortfalls)
    summary = summarised(problem, kept, chains, efficiency)
    draws = sum(run.sizes) or run.attempt.drawn
    row = evolve(
        row,
        status="ok" if converged else "unconverged",
        reason=None if converged else "It did not converge in the time allowed.",
        guarantee=outcome.guarantee,
        seconds=sum(run.seconds) or row.setup_seconds,
        draws=draws,
        ess=max(1.0, efficiency * draws),
        speed_error=error,
        statistics=summary.shown,
    )
    tallied = converged and problem.is_parsimony and not problem.model.is_weighted
    return Trial(
        row,
        summary,
        _frequencies(problem, kept, chains) if tallied else (),
        still=traces.shape[1] >= _STILL and bool((traces == traces[:, :1]).all(axis=(1, 2)).any()),
        dependent=chains is None and efficiency < 1,
    )


def _efficiency(traces: Floats) -> float:
    """What a draw that should be independent is worth: 1, unless many show that it is far less."""
    if (n := traces.shape[1]) < 6 * _STILL or (judged := mixing(traces)).stuck:
        return 1.0
    return judged.ess / n if judged.ess / n < _LEAST_EFFICIENCY else 1.0


def _frequencies(problem: Problem, draws: Draws, chains: int | None) -> tuple[int, ...]:
    """Of as many draws as can be tallied. A chain's are thinned until they are independent."""
    writings = len(distinct(draws)[0])
    if writings == len(draws):
        return (1,) * len(draws)
    genomes = draws.lengths.shape[1] + int(draws.lengths[0].sum()) * problem.has_scenarios
    affordable = max(1, _MOST_TALLIED_GENOMES // genomes)
    solutions = numbered(problem, draws[:affordable] if writings > affordable else draws)
    if chains is None:
        return tuple(np.bincount(solutions).tolist())
    for stride in _STRIDES:
        thinned = np.concatenate([solutions[chain :: chains * stride] for chain in range(chains)])
        if are_independent(thinned):
            return tuple(np.bincount(thinned).tolist())
    return ()
