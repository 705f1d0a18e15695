"""Decide which samplers of which models are to run on an input."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from attrs import evolve

from rearrange.commands.api import Posing, posed
from rearrange.commands.comparison.evidence import Trial
from rearrange.commands.comparison.rows import Row
from rearrange.commands.comparison.trial import crash, failure
from rearrange.commands.posing import pose
from rearrange.commands.targets import Targeting
from rearrange.discovery.registry import check_declared, registry
from rearrange.engine.choosing import is_auto
from rearrange.errors import InputError, suggestion
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome
from rearrange.interfaces.model import Model
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.sampler import Sampler

Part = TypeVar("Part", Model, Sampler)

Entry = tuple[Problem, Sampler] | Trial
"""A trial to run, or the row that stands in for it."""


class _Unchosen(Model):
    """Takes any genomes, so that a fault of the input is told apart from a model's refusal."""

    name = "any model"

    def moves(self, genome: Arrangement) -> list[Arrangement]:
        return []


def planned(
    genomes: Mapping[str, Genome] | Problem,
    model: str | Model | Sequence[str | Model] | None,
    sampler: str | Sampler | Sequence[str | Sampler] | None,
    posing: Posing,
) -> tuple[Problem, list[Entry]]:
    """The input, and each model's samplers in turn. A model that was not asked for, and has none
    of the samplers, is left out."""
    if isinstance(genomes, Problem):
        problem, usual = posed(genomes, None, posing), [genomes.model]
    else:
        tree, kind, pick = posing.get("tree"), posing.get("problem"), posing.get("pick")
        with _logging_only(lambda record: False):  # Each model has these notices too.
            problem = pose(
                genomes, _Unchosen(), tree, kind, pick, posing.get("shared_blocks", False)
            )
        usual = [offer.part for offer in registry().models]
    models = {each.name: each for each in map(registry().model, _listed(model) or usual)}
    samplers = _listed(sampler)
    _check_names(samplers, list(models), problem.kind)
    with _logging_only(partial(_is_new, {})):
        entries: list[Entry] = []
        for each in models.values():
            own = _posed_for(each, genomes, problem, posing)
            if isinstance(own, Trial):
                wanted = not samplers or any(_named(s, each.name, problem.kind) for s in samplers)
                entries += [own] * (wanted or bool(model))
            elif taking := _taking(own, samplers):
                entries += [(own, one) for one in taking]
            elif model:
                entries.append(failure(own, None, "refused", "None of these samplers serves it."))
    rows = [each.row for each in entries if isinstance(each, Trial)]
    if rows and len(rows) == len(entries) and any(map(posing.get, Targeting.__annotations__)):
        raise InputError(rows[0].reason)  # The fault may lie in the target's options.
    return problem, entries


@contextmanager
def _logging_only(wanted: Callable[[logging.LogRecord], bool]) -> Iterator[None]:
    logging.getLogger("rearrange").addFilter(wanted)
    try:
        yield
    finally:
        logging.getLogger("rearrange").removeFilter(wanted)


def _is_new(said: dict[str, logging.LogRecord], record: logging.LogRecord) -> bool:
    """Models give the same notice with figures of their own, which stand in brackets."""
    return said.setdefault(re.sub(r"\(.*?\)", "", record.getMessage()), record) is record


def _listed(given: str | Part | Sequence[str | Part] | None) -> list[str | Part]:
    if isinstance(given, str) or not isinstance(given, Sequence):
        return [] if given is None else [given]
    return list(given)


def _check_names(samplers: list[str | Sampler], models: list[str], kind: str) -> None:
    for asked in samplers:
        if isinstance(asked, Sampler):
            check_declared(asked)
        elif not isinstance(asked, str):
            raise InputError(f"A sampler is a name or an instance of Sampler, not {asked!r}.")
        if not any(_named(asked, model, kind) for model in models):
            known = [each.name for model in models for each in _named("auto", model, kind)]
            name = asked if isinstance(asked, str) else asked.name
            raise InputError(
                f"There is no sampler '{name}' for {' or '.join(models)} {kind}. "
                + suggestion(name, known)
            )


def _named(asked: str | Sampler, model: str, kind: str) -> list[Sampler]:
    """The samplers that a name may mean, for any target."""
    if isinstance(asked, Sampler):
        return [asked] * asked.serves(model, kind)
    serving = (offer.part for offer in registry().samplers if offer.part.serves(model, kind))
    return [each for each in serving if is_auto(asked) or each.name.casefold() == asked.casefold()]


def _posed_for(
    model: Model, genomes: Mapping[str, Genome] | Problem, problem: Problem, posing: Posing
) -> Problem | Trial:
    """The problem under one model, or the row of a model that cannot take it."""
    try:
        if not isinstance(genomes, Problem):
            return posed(genomes, model, posing | {"problem": problem.kind})
        model.check({problem.tree.names[node]: each for node, each in problem.genomes.items()})
        return evolve(problem, model=model)
    except InputError as error:
        return Trial(Row(model.name, None, problem.kind, "refused", str(error)))
    except Exception as error:
        return Trial(Row(model.name, None, problem.kind, "crashed", crash(error)))


def _taking(problem: Problem, asked: list[str | Sampler]) -> list[Sampler]:
    installed, found = registry().taking(problem), []
    for each in asked:
        if isinstance(each, Sampler):
            found += [each] * each.applies_to(problem)
        elif is_auto(each):
            found += [one for one in installed if one.priority is not None]
        else:
            found += [one for one in installed if one.name.casefold() == each.casefold()]
    return list({id(each): each for each in found}.values()) if asked else installed
