"""Choose the checks that a model and its samplers call for."""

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
from rearrange.testing.cases import small_problems
from rearrange.testing.failure import CheckFailed
from rearrange.testing.model_checks import check_distance, check_moves, check_steps, check_wander
from rearrange.testing.sampler_checks import check_count, check_draws

_FEW_DRAWS = 40
_MOST_SOLUTIONS = 150
_ALL_DECLINED = (
    "The sampler declined every small input, so nothing was checked.",
    "Accept small inputs too, or call `check_count` and `check_draws` on inputs of your own.",
)


@frozen
class Check:
    """One check. Calling it raises `CheckFailed` if it fails."""

    name: str
    run: Callable[[], None]
    sampler: Sampler | None = None
    """The sampler that it checks, or None if it checks the model."""

    def __call__(self) -> None:
        self.run()

    def __str__(self) -> str:
        return self.name


def checks(
    model: str | Model,
    samplers: Iterable[str | Sampler] | None = None,
    *,
    problems: Sequence[str] = PROBLEMS,
    cases: int = 16,
    seed: int = 0,
) -> list[Check]:
    """The checks of a model, and of some samplers: by default, all that are installed for it.

    Each sampler is tried on `cases` inputs for each of `problems` that it serves. No work is done
    until a check is called, so the list suits `pytest.mark.parametrize`.
    """
    model = registry().model(model)
    for kind in problems:
        if kind not in PROBLEMS:
            raise InputError(f"There is no problem '{kind}'. {suggestion(kind, PROBLEMS)}")
    found = [Check(f"{model.name} moves", partial(check_moves, model))]
    for name, check, methods in (
        ("distance", check_distance, ["distance"]),
        ("steps", check_steps, ["steps", "count_steps"]),
        ("wander", check_wander, ["wander", "classify", "spans"]),
    ):
        if any(overrides(model, method) for method in methods):
            found.append(Check(f"{model.name} {name}", partial(check, model)))
    inputs_of = {
        kind: cache(partial(small_problems, model, kind, cases, seed)) for kind in problems
    }
    for kind, sampler in _served(model, samplers, problems):
        name, inputs = f"{model.name} {kind} {sampler.name}", inputs_of[kind]
        if sampler.counts:
            found.append(Check(f"{name} count", partial(_counts, inputs, sampler, seed), sampler))
        found.append(Check(f"{name} draws", partial(_draws, inputs, sampler, seed), sampler))
    return found


def _served(
    model: Model, samplers: Iterable[str | Sampler] | None, kinds: Sequence[str]
) -> list[tuple[str, Sampler]]:
    installed = [(kind, each) for kind in kinds for each in registry().serving(model.name, kind)]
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


def _accepted(problems: list[Problem], check: Callable[[Problem], int]) -> dict[Problem, int]:
    """Check each problem that the sampler takes, and note how many solutions it has."""
    counts = {}
    for problem in problems:
        with suppress(Declined):
            counts[problem] = check(problem)
    return counts


def _counts(inputs: Callable[[], list[Problem]], sampler: Sampler, seed: int) -> None:
    if not _accepted(inputs(), partial(check_count, sampler=sampler, seed=seed)):
        raise CheckFailed(*_ALL_DECLINED)


def _draws(inputs: Callable[[], list[Problem]], sampler: Sampler, seed: int) -> None:
    """A few draws on every input, and many on those with few enough solutions to show a bias."""
    counts = _accepted(inputs(), partial(check_draws, sampler=sampler, n=_FEW_DRAWS, seed=seed))
    if not counts and not sampler.counts:  # Otherwise it may be a method that only counts.
        raise CheckFailed(*_ALL_DECLINED)
    several = sorted((problem for problem in counts if counts[problem] > 1), key=counts.__getitem__)
    telling = [problem for problem in several if counts[problem] <= _MOST_SOLUTIONS] or several[:1]
    richest = telling[-max(1, len(counts) // 5) :]
    for problem in counts:
        if problem in richest:
            check_draws(problem, sampler, seed=seed)
