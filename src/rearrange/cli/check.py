"""`rearrange check`."""

import json
import textwrap
from typing import Annotated

from typer import Argument, Exit, Option

from rearrange.cli import options as shared
from rearrange.cli.terminal import say

FAILED = 1


def check(
    model: Annotated[str, Argument(help="The model; `rearrange models` lists them.")],
    sampler: Annotated[
        list[str] | None, Option(metavar="NAME", help="Check only this sampler. May be repeated.")
    ] = None,
    problem: Annotated[
        list[str] | None, Option(metavar="NAME", help="Check only this problem. May be repeated.")
    ] = None,
    cases: Annotated[int, Option(min=1, help="Random inputs for each problem.")] = 16,
    seed: Annotated[int, Option(min=0, help="The seed of the inputs and the draws.")] = 0,
    as_json: shared.Json = False,
) -> None:
    """Test a model and its samplers against exhaustive search. Exits with 1 on a failure."""
    from rearrange.interfaces.problem import PROBLEMS
    from rearrange.testing import CheckFailed, checks

    wanted = checks(model, sampler or None, problems=problem or PROBLEMS, cases=cases, seed=seed)
    rows: list[dict[str, str]] = []
    model_failed = False
    for each in wanted:
        row, details = {"check": each.name, "result": "skipped"}, ""
        if not model_failed:
            try:
                each()
                row["result"] = "ok"
            except CheckFailed as failure:
                row |= {"result": "failed", "finding": failure.finding}
                row |= {"counterexample": failure.case, "remedy": failure.remedy}
                details = "\n" + textwrap.indent(str(failure), " " * 8)
                model_failed = each.sampler is None
            if not as_json:
                say(f"{'FAILED' if details else 'ok':<8}{each.name}{details}")
        rows.append(row)
    results = [row["result"] for row in rows]
    summary = f"{results.count('ok')} of {len(rows)} checks passed."
    if skipped := results.count("skipped"):
        summary += f" {skipped} were skipped, since they build on the one that failed."
    say(json.dumps(rows) if as_json else summary)
    if "failed" in results:
        raise Exit(FAILED)
