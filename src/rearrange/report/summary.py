"""The answer and its guarantee in words, as labelled lines for the terminal and the report."""

import math
from collections.abc import Iterator
from statistics import median

from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import GUARANTEES
from rearrange.interfaces.table import NOT_CONVERGED
from rearrange.report import posterior
from rearrange.report.words import plural
from rearrange.results.counts import UNSOUND, Count
from rearrange.results.samples import Samples
from rearrange.statistics.root import root_branch

Facts = list[tuple[str, str]]


def about_problem(problem: Problem) -> Facts:
    """The model, the problem and the input."""
    sizes = {problem.tree.names[node]: len(g.sequences) for node, g in problem.genomes.items()}
    what = f"{plural(len(sizes), 'genome')} of {plural(len(problem.blocks), 'block')}"
    if problem.kind == "pairwise":
        what = f"from {' to '.join(problem.tree.names)}, {plural(len(problem.blocks), 'block')}"
    low, high = min(sizes.values()), max(sizes.values())
    if low == high:
        sequences = f"{low:,} in each genome"
    elif len(sizes) <= 16:
        sequences = ", ".join(f"{name} {size:,}" for name, size in sizes.items())
    else:
        sequences = f"{low:,} to {high:,} per genome, median {median(sizes.values()):g}"
    circles = sum(int(genome.circular.sum()) for genome in problem.genomes.values())
    if circles:
        sequences += (
            "; " + ("all" if circles == sum(sizes.values()) else f"{circles:,}") + " circular"
        )
    else:
        sequences += "; all linear" + " (--circular reads them as circles)" * (high == 1)
    rows = [("Problem", f"{problem.model.name} {problem.kind}, {what}"), ("Sequences", sequences)]
    if problem.rooted is not None:
        root = "rooted: the root is an ancestor of its own"
        root = root if problem.rooted else "unrooted: the top node has three or more children"
        known = ", ".join(problem.tree.names[node] for node in problem.known_ancestors)
        known = f", beside the known {known}" * bool(known)
        rows.append(("Tree", f"{plural(len(problem.ancestors), 'ancestor')}{known}; {root}"))
    return rows


def _score(score: int, lower_bound: int) -> tuple[str, str]:
    if lower_bound >= score:
        return "Score", f"{score}, proved optimal"
    return "Best found", f"{score}, not proved optimal; the optimum is at least {lower_bound}"


def _solutions(count: Count | None, said: tuple[str, ...] = ()) -> tuple[str, str]:
    if count is None:
        return "Solutions", "not counted: no method is in reach"
    doubt = f"; {UNSOUND}" * (UNSOUND in count.shortfalls and UNSOUND not in said)
    which = "" if count.optimal else f" with score {count.score}"
    return "Solutions", f"{count}{which}{', an estimate' * count.is_estimate}{doubt}"


def _closing(remarks: tuple[str, ...], shortfalls: tuple[str, ...]) -> Facts:
    return [*(("Note", each) for each in remarks), *(("Shortfall", each) for each in shortfalls)]


def about_count(problem: Problem, count: Count) -> Facts:
    """The result of `count`."""
    return [*about_problem(problem), *count_facts(count, problem.notices)]


def count_facts(count: Count, told: tuple[str, ...] = ()) -> Facts:
    """A count by itself, without the notices that have been `told`."""
    rows = [
        _score(count.score, count.lower_bound),
        _solutions(count, count.shortfalls),
        ("Method", count.method),
    ]
    if count.seed is not None:
        rows.append(("Seed", str(count.seed)))
    remarks = tuple(each for each in count.notices if each not in told)
    return rows + _closing(remarks, count.shortfalls)


def how_drawn(samples: Samples) -> str:
    """The method's guarantee, and what it is a guarantee of."""
    method, problem = GUARANTEES[samples.guarantee], samples.problem
    target = "in proportion to the operations' weights" if problem.model.is_weighted else "uniform"
    target = target if problem.is_parsimony else f"the {problem.target.name}"
    if samples.guarantee == "exact":
        return f"{method} and exactly {'' if problem.is_parsimony else 'from '}{target}"
    return f"{method} whose target is {target}"


def about_samples(samples: Samples) -> Facts:
    """The result of `sample`."""
    how = f"{how_drawn(samples)} (sampler {samples.sampler})"
    rows = about_problem(samples.problem)
    if samples.problem.is_parsimony:
        rows += [_score(samples.score, samples.lower_bound), _solutions(samples.count)]
    else:
        rows += posterior.facts(samples)
    rows.append(("Draws", f"{len(samples):,}, {how}"))
    if chains := samples.diagnostics:
        agreement = f"R-hat {chains.rhat:.3f}" if chains.rhat < math.inf else "no movement seen"
        verdict = "converged" if chains.converged else "not converged"
        run = f"{plural(chains.chains, 'chain')}, burn-in {chains.burn_in:,}, thin {chains.thin:,}"
        rows.append(("Chains", f"{verdict}: ESS {chains.ess:,.0f}, {agreement}; {run}"))
    remarks = (*samples.remarks, *(_about_reading(samples) if samples else ()))
    return [*rows, ("Seed", str(samples.seed)), *_closing(remarks, samples.shortfalls)]


def caveats(samples: Samples) -> Iterator[str]:
    """Where the model or the prior does not suit these genomes."""
    problem, statistics = samples.problem, samples.statistics
    genomes = {problem.tree.names[node]: genome for node, genome in problem.genomes.items()}
    kinds, rings = (
        {str(key): each.mean for (key,), each in statistics.get(name, {}).items()}
        for name in ("kinds", "rings")
    )
    rings = {problem.tree.names[node]: 0.0 for node in problem.ancestors} | rings
    if root_branch(problem):
        del rings[problem.tree.names[0]]
    yield from problem.model.caveats(genomes, kinds, rings)
    yield from () if problem.is_parsimony else posterior.warnings(samples)


def _about_reading(samples: Samples) -> Iterator[str]:
    """What a reader must know before trusting the tables."""
    problem = samples.problem
    yield from caveats(samples)
    if root_branch(problem):
        yield (
            f"The genomes do not determine the root, {problem.tree.names[0]}: it fits anywhere "
            "between its two children. Its two branches are shown as one."
        )
    if not samples.converged:
        yield f"The tables are marked '{NOT_CONVERGED}', and no support in them is certain."
