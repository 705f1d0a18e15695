"""Choose the strongest method that fits the budget, and prepare it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar, get_type_hints

from attrs import evolve, frozen

from rearrange.arrays import Random
from rearrange.discovery.registry import check_declared, described, options_of, registry, scope
from rearrange.engine.parts import parts_of
from rearrange.engine.products import Settled, product
from rearrange.errors import Declined, InputError, OutOfTime, OverBudget, suggestion
from rearrange.interfaces.budget import Budget
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Chain, Improved, Independent, Sampler, Solutions

Item = TypeVar("Item")


@frozen
class Choice:
    """A prepared method."""

    sampler: Sampler
    solutions: Solutions
    hurried: bool
    """True if a stronger method was given up because of the time limit."""
    restarts: int = 0
    """How often the method has met a better score."""


def improving(choice: Choice, work: Callable[[Choice], Iterable[Item]]) -> Iterator[Item]:
    """The items of some work, which starts again whenever the method meets a better score."""
    while True:
        try:
            yield from work(choice)
        except Improved as better:
            choice = evolve(choice, solutions=better.solutions, restarts=choice.restarts + 1)
        else:
            return


def prepared(
    problem: Problem, budget: Budget, rng: Random, sampler: str | Sampler | None = None
) -> Solutions:
    """The solutions as a sampler prepares them: by default, the one that `auto` takes."""
    return choose(problem, candidates(problem, sampler), budget, rng, can_draw).solutions


def can_draw(solutions: Solutions) -> bool:
    """Whether a prepared method makes draws, and does not only count."""
    return isinstance(solutions, Independent | Chain)


def is_auto(sampler: str | Sampler | None) -> bool:
    """Whether the choice of sampler is left to the core."""
    return sampler is None or (isinstance(sampler, str) and sampler.casefold() == "auto")


def candidates(
    problem: Problem,
    sampler: str | Sampler | None = None,
    options: Mapping[str, object] | None = None,
) -> list[Sampler]:
    """The sampler that was asked for, with its options set, or those that `auto` tries."""
    if is_auto(sampler):
        if options:
            raise InputError("Options belong to a sampler. Name one with --sampler.")
        return [each for each in registry().taking(problem) if each.priority is not None]
    if isinstance(sampler, str):
        sampler = registry().sampler(sampler, problem)
    if not isinstance(sampler, Sampler):
        raise InputError(f"A sampler is a name or an instance of Sampler, not {sampler!r}.")
    check_declared(sampler)
    if not sampler.applies_to(problem):
        raise InputError(f"'{sampler.name}' does not serve {described(problem)}. {scope(sampler)}")
    return [_configured(sampler, options) if options else sampler]


def choose(
    problem: Problem,
    samplers: Sequence[Sampler],
    budget: Budget,
    rng: Random,
    suits: Callable[[Solutions], bool],
) -> Choice:
    """Prepare each sampler in turn, until one suits. Raises `Declined` with every reason."""
    if problem.part_kinds and not all(sampler.takes(problem) for sampler in samplers):
        return _by_parts(problem, samplers, budget, rng, suits)
    reasons, hurried, over = [], False, False
    for position, sampler in enumerate(samplers, 1):
        last = position == len(samplers)
        own = evolve(budget, insist=True) if last else budget
        try:
            with (own if last else own.share(0.5)).in_force():
                solutions = sampler.prepare(problem, own, rng)
                if suits(solutions):
                    return Choice(sampler, solutions, hurried)
        except Declined as reason:
            reasons.append(f"\n  {sampler.name}: {reason}")
            over |= isinstance(reason, OverBudget)
        except OutOfTime:
            hurried = True
    if hurried:
        raise OutOfTime("The time limit passed before there was a result.")
    raise (OverBudget if over else Declined)(
        f"No method can take this {described(problem)} problem." + "".join(reasons)
    )


def _by_parts(
    problem: Problem,
    samplers: Sequence[Sampler],
    budget: Budget,
    rng: Random,
    suits: Callable[[Solutions], bool],
) -> Choice:
    """Choose for each part of a tree with known ancestors, as `auto` does if none takes it."""
    parts, choices = parts_of(problem), []
    factors: list[Solutions] = []
    for position, part in enumerate(parts):
        if Settled.takes(part.forms[0], problem.has_scenarios):
            factors.append(Settled(part.forms[0], problem.has_scenarios))
            continue
        taken = (form for form in part.forms if any(each.takes(form) for each in samplers))
        form = next(taken, part.forms[0])
        own = [each for each in samplers if each.takes(form)] or candidates(form)
        try:
            with budget.share(2 / (1 + len(parts) - position)).in_force():
                choices.append(choose(form, own, budget, rng, suits))
        except Declined as reason:
            lower = problem.tree.names[part.edges[0] + 1]
            where = f"The known ancestors cut the tree. In the part with the branch to {lower}"
            raise type(reason)(f"{where}: {reason}") from None
        factors.append(choices[-1].solutions)
    sampler = _Several([choice.sampler for choice in choices])
    hurried = any(choice.hurried for choice in choices)
    return Choice(sampler, product(problem, parts, factors), hurried)


class _Several(Sampler):
    """The samplers of the parts, under their joint name and their weakest guarantee."""

    problems = ("labeling", "tree-scenario")

    def __init__(self, samplers: Sequence[Sampler]) -> None:
        self._samplers = samplers
        guarantees = {sampler.guarantee for sampler in samplers} - {"exact"}
        name = ", ".join(sorted({sampler.name for sampler in samplers})) or "exact"
        vars(self).update(name=name, guarantee=min(guarantees, default="exact"))

    def prepare(self, problem: Problem, budget: Budget, rng: Random) -> Solutions:
        return _by_parts(problem, self._samplers, budget, rng, can_draw).solutions


def _configured(sampler: Any, options: Mapping[str, object]) -> Sampler:
    from pydantic import TypeAdapter, ValidationError

    declared, types = options_of(sampler), get_type_hints(type(sampler))
    values = {}
    for written, value in options.items():
        name = written.replace("-", "_").casefold()
        if name not in declared:
            raise InputError(
                f"The sampler '{sampler.name}' has no option '{written}'. "
                + suggestion(name, declared)
            )
        try:
            values[name] = TypeAdapter(types.get(declared[name].name, Any)).validate_python(value)
        except ValidationError as error:
            raise InputError(f"The option {written}={value}: {error.errors()[0]['msg']}.") from None
    try:
        configured: Sampler = evolve(sampler, **values)
    except (TypeError, ValueError) as error:
        raise InputError(f"An option of '{sampler.name}': {error.args[0]}") from None
    return configured
