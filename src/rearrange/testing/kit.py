"""Choose the checks that a model and its samplers call for."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial

from attrs import frozen

from rearrange.discovery.registry import registry, scope
from rearrange.errors import Declined, InputError, a_few, suggestion
from rearrange.interfaces.model import Model
from rearrange.interfaces.nearer import overrides
from rearrange.interfaces.problem import PROBLEMS, Problem
from rearrange.interfaces.sampler import Sampler
from rearrange.interfaces.target import TARGETS
from rearrange.testing.cases import small_problems
from rearrange.testing.count_checks import judge_count
from rearrange.testing.draw_checks import FEW, judge_draws
from rearrange.testing.input_checks import check_genomes
from rearrange.testing.model_checks import (
    check_bound,
    check_distance,
    check_moves,
    check_steps,
    check_wander,
)
from rearrange.testing.posterior_checks import check_posterior
from rearrange.testing.verdicts import CheckFailed, Verdict, conclusive

_FEW_ESTIMATES, _MOST_SOLUTIONS = 20, 150
_POSTERIOR_KINDS = ("pairwise", "tree-scenario")
"""The other problems have the same posterior, and are checked only if they are named."""
_ALL_DECLINED = (
    "The sampler declined every small input, so nothing was checked.",
    "Accept small inputs too, or check it on genomes of your own.",
)


@frozen
class Check:
    """One check. Calling it raises `CheckFailed` or `Inconclusive`, unless it passes."""

    name: str
    _run: Callable[[], Verdict | None]
    sampler: Sampler | None = None
    """The sampler that it checks, or None if it checks the model."""

    def judge(self) -> Verdict:
        """Run the check, and return its verdict even if that is inconclusive."""
        return self._run() or Verdict()

    def __call__(self) -> Verdict:
        return conclusive(self.judge())

    def __str__(self) -> str:
        return self.name


def checks(
    model: str | Model,
    samplers: Iterable[str | Sampler] | None = None,
    *,
    problems: Sequence[str] = PROBLEMS,
    cases: int = 16,
    seed: int = 0,
    on: Problem | None = None,
) -> list[Check]:
    """The checks of a model, and of some samplers: by default, all that are installed for it.

    Each sampler is tried on `cases` inputs for each of `problems` that it serves, or else `on`
    one problem. No work is done until a check is called, so the list suits
    `pytest.mark.parametrize`.
    """
    model = registry().model(model)
    for kind in problems:
        if kind not in PROBLEMS:
            raise InputError(f"There is no problem '{kind}'. {suggestion(kind, PROBLEMS)}")
    found = [Check(f"{model.name} moves", partial(check_moves, model))]
    for name, check, methods in (
        ("distance", check_distance, ["distance"]),
        ("bound", check_bound, ["lower_bound", "descents"]),
        ("steps", check_steps, ["steps", "count_steps"]),
        ("wander", check_wander, ["wander", "classify", "spans"]),
    ):
        if any(overrides(model, method) for method in methods):
            found.append(Check(f"{model.name} {name}", partial(check, model)))
    if on is not None:
        found.append(Check(f"{model.name} genomes", partial(check_genomes, on, seed)))
    inputs_of = {
        kind: cache(partial(small_problems, model, kind, cases, seed)) for kind in problems
    }
    for kind, sampler in _served(model, samplers, [on.kind] if on else problems):
        if not (sampler.applies_to(on) if on else sampler.weighs or not model.is_weighted):
            continue
        runs: dict[str, Callable[[], Verdict]] = {}
        if on is not None:
            runs["count"] = partial(judge_count, on, sampler, seed=seed)
            runs["draws"] = partial(judge_draws, on, sampler, seed=seed)
        elif "parsimony" in sampler.targets:
            runs["count"] = partial(_counts, inputs_of[kind], sampler, seed)
            runs["draws"] = partial(_draws, inputs_of[kind], sampler, seed)
        if not sampler.counts:
            runs.pop("count", None)
        if "posterior" in sampler.targets and (kind in _POSTERIOR_KINDS or problems != PROBLEMS):
            runs["posterior"] = partial(_posterior, inputs_of[kind], sampler, seed)
        prefix = f"{model.name} {kind} {sampler.name}"
        found += [Check(f"{prefix} {name}", run, sampler) for name, run in runs.items()]
    return found


def _served(
    model: Model, samplers: Iterable[str | Sampler] | None, kinds: Sequence[str]
) -> list[tuple[str, Sampler]]:
    serving = (
        (kind, each)
        for kind in kinds
        for target in TARGETS
        for each in registry().serving(model.name, kind, target)
    )
    installed = list({(kind, id(each)): (kind, each) for kind, each in serving}.values())
    if samplers is None:
        return installed
    served = []
    for wanted in samplers:
        if isinstance(wanted, Sampler):
            name = wanted.name
            mine = [(kind, wanted) for kind in kinds if wanted.serves(model.name, kind)]
        else:
            name = wanted
            mine = [(kind, each) for kind, each in installed if each.name == wanted.casefold()]
        if not mine:
            known = suggestion(name, sorted({each.name for _, each in installed}))
            known += f" {scope(wanted)}" if isinstance(wanted, Sampler) else registry().scopes(name)
            raise InputError(f"No sampler '{name}' serves {model.name} {a_few(kinds)}. {known}")
        served += mine
    return served


def _accepted(
    problems: list[Problem], judge: Callable[[Problem], Verdict]
) -> dict[Problem, Verdict]:
    """The verdict on each problem that the sampler takes."""
    verdicts = {}
    for problem in problems:
        with suppress(Declined):
            verdicts[problem] = judge(problem)
    return verdicts


def _posterior(inputs: Callable[[], list[Problem]], sampler: Sampler, seed: int) -> Verdict:
    return check_posterior(inputs(), sampler, seed)


def _counts(inputs: Callable[[], list[Problem]], sampler: Sampler, seed: int) -> Verdict:
    """Every input, but of estimates only a few, and then enough on the one with most solutions."""
    judge = partial(judge_count, sampler=sampler, seed=seed)
    if not (verdicts := _accepted(inputs(), partial(judge, n=_FEW_ESTIMATES))):
        raise CheckFailed(*_ALL_DECLINED)
    if estimated := [problem for problem in verdicts if verdicts[problem].detectable > 1]:
        return judge(max(estimated, key=lambda problem: verdicts[problem].solutions or 0))
    return Verdict()


def _draws(inputs: Callable[[], list[Problem]], sampler: Sampler, seed: int) -> Verdict:
    """A few draws on every input, and many on those with few enough solutions to show a bias."""
    verdicts = _accepted(inputs(), partial(judge_draws, sampler=sampler, n=FEW, seed=seed))
    if not verdicts:
        if sampler.counts:
            return Verdict(detail="It makes no draws.")
        raise CheckFailed(*_ALL_DECLINED)
    counts = {problem: verdict.solutions or 0 for problem, verdict in verdicts.items()}
    several = sorted((problem for problem in counts if counts[problem] > 1), key=counts.__getitem__)
    if not several:
        return Verdict(math.inf, "No input had two solutions. More --cases may find one.")
    telling = [problem for problem in several if counts[problem] <= _MOST_SOLUTIONS] or several[:1]
    richest = telling[-max(1, len(counts) // 5) :]
    tested = [judge_draws(problem, sampler, seed=seed) for problem in richest]
    return max(tested, key=lambda verdict: verdict.detectable)
