"""Run a Monte Carlo test: analyse the real data, and then many null simulations alike."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from typing import TypedDict, Unpack, cast

import numpy as np
from attrs import evolve, frozen

from rearrange import clock
from rearrange.commands.api import Posing, posed
from rearrange.commands.hypotheses.breakpoints import RandomBreakpoints
from rearrange.commands.hypotheses.hypothesis import Hypothesis
from rearrange.commands.hypotheses.replichores import NeutralReplichores
from rearrange.commands.hypotheses.result import LEVEL, Significance
from rearrange.commands.hypotheses.simulating import Analysis, Null
from rearrange.commands.hypotheses.sites import ASK_FOR_SITES, cut_at, usual_sites
from rearrange.engine.choosing import candidates
from rearrange.engine.progress import progress
from rearrange.engine.request import whole
from rearrange.engine.seeds import Purpose, settled, stream
from rearrange.engine.workers import Workers, running
from rearrange.errors import Declined, InputError, OutOfTime
from rearrange.genomes.genome import Genome
from rearrange.genomes.tree import Tree
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Sampler
from rearrange.limits import check_limit
from rearrange.results.counts import OUT_OF_TIME, UNPROVED
from rearrange.statistics.focus import Focus

_WITH_SCENARIOS = {"median": "median-scenario", "labeling": "tree-scenario"}
_PAIRS_PER_TASK = 4
_MOST_EARLY_FAILURES = 8
_LONG_SECONDS = 120
_MISFIT = 4
"""In standard deviations of the null."""


class _Input(TypedDict, total=False):
    tree: Tree | None
    problem: str | None
    pick: str | Sequence[str] | None
    shared_blocks: bool


class Keywords(_Input, total=False):
    """The keywords of both tests. The others are those of `rearrange.sample`."""

    reference: str | None
    """The genome that lengths are measured on. By default, the first with coordinates."""
    sites: str | int | None
    """Where a null history may break: `bases`, `gaps`, `blocks`, or a number of even markers."""
    simulations: int
    n: int
    """The most draws from each data set."""
    seed: int | None
    sampler: str | Sampler | None
    options: Mapping[str, object] | None
    max_time: float | None
    effort: float
    jobs: int
    executor: Executor | None
    progress: bool


def breakpoint_test(
    genomes: Mapping[str, Genome] | Problem,
    model: str | Model | None = None,
    **keywords: Unpack[Keywords],
) -> Significance:
    """Test the Random Breakpoint Model against fragile sites. See `Keywords` for the keywords."""
    return _tested(lambda problem, node: RandomBreakpoints(), genomes, model, **keywords)


def replichore_test(
    genomes: Mapping[str, Genome] | Problem,
    model: str | Model | None = None,
    *,
    origin: int,
    terminus: int,
    **keywords: Unpack[Keywords],
) -> Significance:
    """Test for selection that keeps replichores balanced. `origin` and `terminus` are base pairs
    on the genome `reference`, which must be named. See `Keywords` for the keywords."""

    def hypothesis(problem: Problem, node: int) -> Hypothesis:
        found = NeutralReplichores.on(problem, node, origin, terminus)
        if keywords.get("reference") is None:
            raise InputError("Name the genome that the origin and terminus are on: --reference.")
        return found

    return _tested(hypothesis, genomes, model, **keywords)


def _tested(
    hypothesis_on: Callable[[Problem, int], Hypothesis],
    genomes: Mapping[str, Genome] | Problem,
    model: str | Model | None,
    *,
    reference: str | None = None,
    sites: str | int | None = None,
    simulations: int = 199,
    n: int = 20,
    seed: int | None = None,
    sampler: str | Sampler | None = None,
    options: Mapping[str, object] | None = None,
    max_time: float | None = None,
    effort: float = 1.0,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: bool = False,
    **posing: Unpack[_Input],
) -> Significance:
    check_limit("draws", (whole("--simulations", simulations, 1) or 0) * (whole("-n", n, 1) or 0))
    seed = settled(seed)
    with running(max_time, effort, jobs, executor) as workers:
        problem = posed(genomes, model, cast(Posing, posing))
        if not problem.is_parsimony:
            raise InputError("The tests are made on most parsimonious histories. Drop the target.")
        problem = evolve(problem, kind=_WITH_SCENARIOS.get(problem.kind, problem.kind))
        layout = Focus.usual(problem).changed(problem, reference=reference).layout(problem)
        node = next(
            v for v, each in problem.genomes.items() if problem.tree.names[v] == layout.name
        )
        hypothesis = hypothesis_on(problem, node)
        everyone = genomes.genomes.values() if isinstance(genomes, Problem) else genomes.values()
        fine = cut_at(layout, usual_sites(layout, everyone) if sites is None else sites)
        analysis = Analysis(candidates(problem, sampler, options), n)
        observed = analysis(problem, stream(seed, Purpose.DRAW))
        if observed.score == 0:
            raise InputError("The genomes are all the same, so there is nothing to test.")
        null = Null(hypothesis, problem, node, fine, analysis, observed)
        value = float(hypothesis.measure(problem, observed.draws).mean())
        values = _Simulator(null, seed, workers, progress).run(simulations)
    result = _judged(null, value, values, seed, finished=len(values) == simulations)
    if sites is None and isinstance(hypothesis, RandomBreakpoints):
        _check_fit(result)
    return result


def _check_fit(result: Significance) -> None:
    """Nothing but a choice of blocks by their breaks leaves far less reuse than chance does."""
    spread = float(np.std(result.simulated))
    if len(result.simulated) >= 19 and result.observed < result.null_mean - _MISFIT * spread:
        raise InputError(
            f"The reuse is {result.observed:.2f}, far below the {result.null_mean:.2f} that chance "
            "gives at the sites that these blocks suggest. So there are more sites, as if "
            f"conserved adjacencies had been merged. {ASK_FOR_SITES}"
        )


@frozen
class _Simulator:
    null: Null
    seed: int
    workers: Workers
    shown: bool

    def run(self, wanted: int) -> list[float]:
        """The statistic of each simulation, or of the first ones if time runs out."""
        size = 1 if self.null.problem.ancestors else _PAIRS_PER_TASK
        tasks = ((self.seed, range(k, min(k + size, wanted))) for k in range(0, wanted, size))
        values: list[float] = []
        reasons: list[str] = []
        began = clock.now()
        with progress("Simulating", wanted, self.shown) as advance, suppress(OutOfTime):
            for part in self.workers.map(Null.statistics, self.null, tasks):
                if not values:
                    _warn_if_long((clock.now() - began) * wanted / len(part))
                reasons += [each for each in part if isinstance(each, str)]
                values += [math.nan if isinstance(each, str) else each for each in part]
                advance(len(part))
                if len(reasons) >= min(wanted, max(_MOST_EARLY_FAILURES, len(values) // 2)):
                    raise Declined(f"The null cannot be simulated. {reasons[0]}")
        if len(values) == len(reasons):
            raise OutOfTime("The time limit passed before the first simulation was done.")
        return values


def _warn_if_long(seconds: float) -> None:
    if seconds > _LONG_SECONDS:
        logging.getLogger("rearrange").info(
            "On one core, the simulations take about %.0f minutes. --jobs, --scheduler, fewer "
            "--simulations or a pair of genomes (--pick) shorten that.",
            seconds / 60,
        )


def _judged(
    null: Null, value: float, values: list[float], seed: int, finished: bool
) -> Significance:
    hypothesis, problem = null.hypothesis, null.problem
    simulated = np.array([each for each in values if not math.isnan(each)])
    ties = np.isclose(simulated, value, rtol=1e-9, atol=1e-12)
    milder = np.count_nonzero(~ties & (hypothesis.against * (simulated - value) < 0))
    failed = len(values) - len(simulated)
    notices = {
        "Every simulation has the observed value, so this model gives the test no power here.": (
            ties.all()
        ),
        f"{failed:,} simulations could not be completed, and count against a rejection.": failed,
        "So few simulations cannot reach the 5% level.": LEVEL * (len(values) + 1) < 1,
    }
    return Significance(
        hypothesis.name,
        problem.model.name,
        problem.kind,
        null.observed.score,
        null.observed.optimal,
        null.observed.sampler,
        null.fine.reference.name,
        hypothesis.describe(null.fine),
        hypothesis.statistic,
        value,
        (1 + len(values) - int(milder)) / (1 + len(values)),
        hypothesis.finding,
        tuple(simulated.tolist()),
        failed,
        seed,
        problem,
        (*problem.notices, *(text for text, applies in notices.items() if applies)),
        (UNPROVED,) * (not null.observed.optimal) + (OUT_OF_TIME,) * (not finished),
    )
