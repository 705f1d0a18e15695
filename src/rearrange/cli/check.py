"""`rearrange check`."""

import json
import math
import textwrap
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from rearrange.cli import options as shared
from rearrange.cli.terminal import say
from rearrange.errors import Declined, InputError

if TYPE_CHECKING:
    from rearrange.testing import Check

FAILED, INCONCLUSIVE = 1, 3


def check(
    model: Annotated[str, Argument(help="The model; `rearrange models` lists them.")],
    given: shared.Input,
    sampler: Annotated[
        list[str] | None, Option(metavar="NAME", help="Check only this sampler. May be repeated.")
    ] = None,
    problem: Annotated[
        list[str] | None, Option(metavar="NAME", help="Check only this problem. May be repeated.")
    ] = None,
    cases: Annotated[int, Option(min=1, help="Random inputs for each problem.")] = 16,
    seed: Annotated[int, Option(min=0, help="The seed of the inputs and the draws.")] = 0,
    effort: Annotated[
        float, Option(metavar="FACTOR", help="Multiply the budgets of work and memory.")
    ] = 1.0,
    as_json: shared.Json = False,
) -> None:
    """Test a model and its samplers, on small random inputs or on your genomes."""
    from rearrange.cli.reading import read_problem
    from rearrange.interfaces.budget import Budget
    from rearrange.interfaces.problem import PROBLEMS
    from rearrange.testing import checks

    own = None
    if given != shared.Input():
        if len(problem or ()) > 1:
            raise InputError("With genomes, name at most one --problem.")
        own, _ = read_problem(given, model, problem[0] if problem else None, None, as_json)
    kinds = PROBLEMS if own else problem or PROBLEMS
    rows: list[dict[str, Any]] = []
    model_failed = False
    with Budget.starting_now(None, effort).in_force():
        for each in checks(model, sampler or None, problems=kinds, cases=cases, seed=seed, on=own):
            row, text = ({"result": "skipped"}, "") if model_failed else _outcome(each)
            rows.append({"check": each.name} | row)
            if not as_json and not model_failed:
                word = "FAILED" if row["result"] == "failed" else row["result"]
                say(f"{word:<7} {each.name}\n{textwrap.indent(text, ' ' * 8)}".rstrip())
            model_failed |= row["result"] == "failed" and each.sampler is None
    results = [row["result"] for row in rows]
    say(json.dumps(rows) if as_json else _summary(results))
    if "failed" in results or "inconclusive" in results:
        raise Exit(FAILED if "failed" in results else INCONCLUSIVE)


def _outcome(each: "Check") -> tuple[dict[str, Any], str]:
    """A check's result, for programs and in words."""
    from rearrange.testing import CheckFailed

    try:
        verdict = each.judge()
    except CheckFailed as failure:
        row = {"finding": failure.finding, "counterexample": failure.case, "remedy": failure.remedy}
        return {"result": "failed"} | row, str(failure)
    except Declined as reason:
        return {"result": "declined", "detail": str(reason)}, str(reason).splitlines()[-1].strip()
    found: dict[str, Any] = {"result": "ok" if verdict.passed else "inconclusive"}
    if verdict.detectable > 1:
        bias = verdict.detectable if math.isfinite(verdict.detectable) else None
        found |= {"detectable_bias": bias, "detail": verdict.detail}
    return found, str(verdict)


def _summary(results: list[str]) -> str:
    others = {
        "inconclusive": "could have missed a large bias",
        "declined": "did not run, since the sampler declines the input",
        "skipped": "were skipped, since they build on the one that failed",
    }
    said = [f"{results.count(key)} {words}." for key, words in others.items() if key in results]
    return " ".join([f"{results.count('ok')} of {len(results)} checks passed.", *said])
