"""`rearrange likelihood`."""

import json
from typing import Annotated

from typer import Option

from rearrange.cli import options as shared
from rearrange.cli.commands import finish
from rearrange.cli.terminal import facts, say, table


def likelihood(
    given: shared.Input,
    posterior: shared.Posterior,
    resources: shared.Resources,
    model: shared.Model,
    precision: Annotated[
        float, Option(help="The standard error of the logarithm that an estimate aims at.")
    ] = 0.05,
    sampler: shared.Sampler = None,
    seed: shared.Seed = None,
    as_json: shared.Json = False,
) -> None:
    """Weigh each tree in --tree by the probability of the genomes on it."""
    from rearrange.cli.reading import read
    from rearrange.commands import likelihood as api
    from rearrange.report.posterior import about_likelihoods, likelihood_listing

    found = read(given, model, for_a_program=as_json, all_trees=True)
    with resources.keywords() as keywords:
        rows = api.likelihood(
            found.genomes,
            model,
            tree=found.trees or None,
            pick=given.pick,
            shared_blocks=given.shared_blocks,
            sampler=sampler,
            precision=precision,
            seed=seed,
            progress=True,
            **vars(posterior),
            **keywords,
        )
    if as_json:
        say(json.dumps([row.as_json() for row in rows]))
    else:
        title, header, cells = likelihood_listing(rows)
        say(f"{facts(about_likelihoods(rows))}\n\n{title}\n{table(header, cells, left=2)}")
    finish(tuple(dict.fromkeys(shortfall for row in rows for shortfall in row.shortfalls)))
