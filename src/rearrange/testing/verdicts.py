"""How a check ends: it passes, fails or is inconclusive, and says what bias it could have seen."""

import contextlib
import math
import os
import traceback
from collections.abc import Iterator, Mapping
from pathlib import Path

from attrs import frozen

from rearrange.errors import Declined, InputError, OutOfTime, a_few
from rearrange.genomes.arrangement import Arrangement
from rearrange.interfaces.problem import Problem

FALSE_ALARM = 1e-6
"""The chance that one of the kit's statistical tests fails a correct method."""

TOLERANCE = 1.5
"""A statistical test passes only if it could have seen a bias by this factor."""

FITTING = (
    "Cut only adjacencies that are there, and join only free extremities. `between` and `along` "
    "make operations from genomes."
)

_NOT_PLUGINS = (contextlib.__file__, f"{Path(__file__).parents[1]}{os.sep}")
_MOST_SHOWN_BLOCKS = 30


@frozen
class Verdict:
    """The outcome of a check that found no fault."""

    detectable: float = 1.0
    """The least bias that it could have seen, as a factor: 1 if exact, and infinite for none."""
    detail: str = ""
    solutions: int | None = None
    """The true number of solutions, if it is known."""

    @property
    def passed(self) -> bool:
        """False if the check is inconclusive."""
        return self.detectable <= TOLERANCE

    def __str__(self) -> str:
        seen = f"It could have seen a bias by a factor of {self.detectable:.3g}. "
        return (seen * (1 < self.detectable < math.inf) + self.detail).strip()


class CheckFailed(AssertionError):
    """A model or a sampler does not do what its interface promises."""

    def __init__(self, finding: str, remedy: str, case: str = "") -> None:
        super().__init__(finding, remedy, case)
        self.finding, self.remedy, self.case = finding, remedy, case

    def __str__(self) -> str:
        case = ["Counterexample:", *(f"    {line}" for line in self.case.splitlines())]
        return "\n".join([self.finding, *(case if self.case else []), f"To do: {self.remedy}"])


class Inconclusive(AssertionError):
    """A check found no fault, but could have missed a large bias."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.verdict = verdict

    def __str__(self) -> str:
        return f"The check is inconclusive. {self.verdict}"


def conclusive(verdict: Verdict) -> Verdict:
    """The verdict, if it is a pass."""
    if not verdict.passed:
        raise Inconclusive(verdict)
    return verdict


def written(genome: Arrangement) -> str:
    """A genome's block order, as in an input file."""
    return repr(genome).removeprefix("<Arrangement ").removesuffix(">")


def _described(case: Problem | Mapping[str, Arrangement]) -> str:
    if isinstance(case, Problem):
        tree = f", tree {case.tree.newick()}" if case.kind in ("labeling", "tree-scenario") else ""
        genomes = {case.tree.names[node]: genome for node, genome in case.known.items()}
        return f"# {case.model.name} {case.kind}{tree}\n{_described(genomes)}"
    if (blocks := next(iter(case.values())).size) > _MOST_SHOWN_BLOCKS:
        return f"# {a_few(case)}: {blocks:,} blocks, numbered in the order of their names"
    return "\n".join(f">{name}\n{written(genome)}" for name, genome in case.items())


@contextlib.contextmanager
def trying(case: Problem | Mapping[str, Arrangement]) -> Iterator[None]:
    """Attach the input to a failure, and treat a crash in the plugin as one."""
    try:
        yield
    except CheckFailed as failure:
        failure.case = failure.case or _described(case)
        raise
    except (Declined, OutOfTime):
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        if frames[-1].name == Arrangement.rejoined.__name__ and isinstance(error, InputError):
            raise CheckFailed(
                f"An operation does not fit the genome. {error}", FITTING, _described(case)
            ) from error
        theirs = [frame for frame in frames if not frame.filename.startswith(_NOT_PLUGINS)]
        where = (theirs or frames)[-1]
        raise CheckFailed(
            f"{type(error).__name__} in `{where.name}` ({where.filename}, line {where.lineno}): "
            f"{error}",
            "Make the code handle this input, or refuse it: a model raises InputError in `check`, "
            "and a sampler raises Declined in `prepare`.",
            _described(case),
        ) from error
