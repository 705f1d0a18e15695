"""How a failed check reads: what is wrong, on which input, and what to do."""

import contextlib
import os
import traceback
from collections.abc import Iterator, Mapping
from pathlib import Path

from rearrange.errors import Declined, InputError, OutOfTime
from rearrange.genomes.arrangement import Arrangement
from rearrange.interfaces.problem import Problem

_NOT_PLUGINS = (contextlib.__file__, f"{Path(__file__).parents[1]}{os.sep}")

FITTING = (
    "Cut only adjacencies that are there, and join only free extremities. `between` and `along` "
    "make operations from genomes."
)


class CheckFailed(AssertionError):
    """A model or a sampler does not do what its interface promises."""

    def __init__(self, finding: str, remedy: str, case: str = "") -> None:
        super().__init__(finding, remedy, case)
        self.finding, self.remedy, self.case = finding, remedy, case

    def __str__(self) -> str:
        case = ["Counterexample:", *(f"    {line}" for line in self.case.splitlines())]
        return "\n".join([self.finding, *(case if self.case else []), f"To do: {self.remedy}"])


def written(genome: Arrangement) -> str:
    """A genome's block order, as in an input file."""
    return repr(genome).removeprefix("<Arrangement ").removesuffix(">")


def _described(case: Problem | Mapping[str, Arrangement]) -> str:
    if not isinstance(case, Problem):
        return "\n".join(f">{name}\n{written(genome)}" for name, genome in case.items())
    tree = f", tree {case.tree.newick()}" if case.kind in ("labeling", "tree-scenario") else ""
    genomes = {case.tree.names[node]: genome for node, genome in case.known.items()}
    return f"# {case.model.name} {case.kind}{tree}\n{_described(genomes)}"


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
