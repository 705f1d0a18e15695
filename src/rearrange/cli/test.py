"""`rearrange test`."""

import json
from typing import Annotated, Any

from typer import Argument, Option

from rearrange.cli import options as shared
from rearrange.cli.commands import finish
from rearrange.cli.terminal import facts, say
from rearrange.errors import InputError, suggestion

_HYPOTHESES = ("breakpoints", "replichores")
_ALSO_KNOWN_AS = {"rbm": "breakpoints", "breakpoint": "breakpoints", "replichore": "replichores"}


def run_test(
    hypothesis: Annotated[
        str,
        Argument(
            metavar="breakpoints|replichores",
            help="The Random Breakpoint Model, or selection for balanced replichores.",
        ),
    ],
    given: shared.Input,
    resources: shared.Resources,
    model: shared.Model,
    reference: Annotated[
        str | None,
        Option(metavar="GENOME", help="The genome that positions and lengths are measured on."),
    ] = None,
    origin: Annotated[
        int | None, Option(metavar="BP", help="For replichores: the origin on --reference.")
    ] = None,
    terminus: Annotated[
        int | None, Option(metavar="BP", help="For replichores: the terminus on --reference.")
    ] = None,
    sites: Annotated[
        str | None,
        Option(
            metavar="bases|gaps|blocks|N",
            help="Where the null may break: at any base pair, at any between the blocks, equally "
            "at each end of a block, or between N even markers. By default, as suits the blocks.",
        ),
    ] = None,
    simulations: Annotated[int, Option(help="How many null data sets.")] = 199,
    n: Annotated[int, Option("-n", help="The most draws from each data set.")] = 20,
    sampler: shared.Sampler = None,
    option: shared.SamplerOptions = None,
    seed: shared.Seed = None,
    as_json: shared.Json = False,
) -> None:
    """Test for fragile sites, or for selection on replichores."""
    from rearrange.cli.reading import read
    from rearrange.commands.hypotheses.api import breakpoint_test, replichore_test

    name = _ALSO_KNOWN_AS.get(hypothesis.casefold(), hypothesis.casefold())
    if name not in _HYPOTHESES:
        raise InputError(f"There is no test '{hypothesis}'. {suggestion(name, _HYPOTHESES)}")
    if given == shared.Input():
        raise InputError(shared.NO_GENOMES)
    if name == "breakpoints" and (origin, terminus) != (None, None):
        raise InputError("--origin and --terminus belong to `rearrange test replichores`.")
    if name == "replichores" and None in (origin, terminus):
        raise InputError("Give --origin and --terminus, in base pairs on the genome --reference.")
    found = read(given, model, None, sampler, as_json)
    asked: dict[str, Any] = {"reference": reference, "sites": sites, "simulations": simulations}
    asked |= {"n": n, "seed": seed, "sampler": sampler, "options": shared.sampler_options(option)}
    asked |= {"tree": found.tree, "pick": given.pick, "shared_blocks": given.shared_blocks}
    with resources.keywords() as keywords:
        if origin is None or terminus is None:
            result = breakpoint_test(found.genomes, model, progress=True, **asked, **keywords)
        else:
            result = replichore_test(
                found.genomes,
                model,
                origin=origin,
                terminus=terminus,
                progress=True,
                **asked,
                **keywords,
            )
    if as_json:
        say(json.dumps(result.as_json()))
    else:
        say(facts(result.facts()))
    finish(result.shortfalls)
