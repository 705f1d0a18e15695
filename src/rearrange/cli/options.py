"""Options that several commands take."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated, Any

from typer import Argument, Option

from rearrange.errors import InputError

NO_GENOMES = "No genomes are given. Name a file, --example or --permutation."

MODEL = Option("--model", "-m", metavar="MODEL", help="The model; `rearrange models` lists them.")
Model = Annotated[str, MODEL]
Problem = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="pairwise, median, median-scenario, labeling or tree-scenario. By default pairwise "
        "for two genomes, median for more, and labeling with a tree.",
    ),
]
Sampler = Annotated[
    str | None, Option(metavar="NAME", help="By default auto: the strongest that fits the budget.")
]
SamplerOptions = Annotated[
    list[str] | None,
    Option("--option", "-o", metavar="KEY=VALUE", help="An option of the sampler; see below."),
]
Seed = Annotated[int | None, Option(help="One seed gives one output. By default, a fresh one.")]
Json = Annotated[bool, Option("--json", help="Print JSON in place of the summary.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the earlier output in --out.")]


def sampler_options(written: list[str] | None) -> dict[str, str]:
    """The `KEY=VALUE` pairs as a mapping."""
    for pair in written or ():
        if "=" not in pair:
            raise InputError(f"--option takes KEY=VALUE, not '{pair}'.")
    pairs = (pair.split("=", 1) for pair in written or ())
    return {key.strip(): value.strip() for key, value in pairs}


@dataclass
class Input:
    """Where the genomes come from, and which parts are used. `cli.reading` reads them."""

    genomes: Annotated[
        str | None,
        Argument(help="A file of genomes, a folder of markers, or - for standard input."),
    ] = None
    example: Annotated[
        str | None, Option(metavar="NAME", help="A bundled, simulated input, such as vertebrates.")
    ] = None
    permutation: Annotated[
        str | None, Option(metavar="BLOCKS", help='Sort a signed permutation, as "-3 2 1 -4".')
    ] = None
    tree: Annotated[str | None, Option(metavar="FILE", help="A Newick or NEXUS tree.")] = None
    pick: Annotated[
        str | None, Option(metavar="A,B,...", help="Use these genomes, in this order.")
    ] = None
    circular: Annotated[bool, Option("--circular", help="Read chromosomes as circles.")] = False
    shared_blocks: Annotated[
        bool, Option("--shared-blocks", help="Keep the blocks that each genome has exactly once.")
    ] = False
    names: Annotated[
        str | None, Option(metavar="MAP.tsv", help="Rename and group the file's records.")
    ] = None
    exclude: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Drop sequences, as '*_random'.")
    ] = None
    orthogroups: Annotated[
        str | None, Option(metavar="FILE", help="Which genes of BED or GFF3 files belong together.")
    ] = None
    min_markers: Annotated[
        int | None,
        Option(metavar="K", help="No piece of fewer markers makes an event. By default 3."),
    ] = None
    time_limit: float | None = field(default=None, init=False, compare=False)
    """The command's `--max-time`, which reading obeys too."""


@dataclass
class Posterior:
    """The model of evolution behind the posterior."""

    prior_mean: Annotated[
        float | None,
        Option(
            metavar="M",
            help="The operations expected on a branch before the data are seen. By default a "
            "quarter of the blocks, once those that always go together are merged.",
        ),
    ] = None
    sites: Annotated[
        str | None,
        Option(metavar="inferred|blocks|N", help="How many places can break. By default inferred."),
    ] = None
    rates: Annotated[
        str | None,
        Option(metavar="by-kind|equal", help="By default, each kind of operation has its own."),
    ] = None


@dataclass
class Target(Posterior):
    """The distribution that draws follow."""

    target: Annotated[
        str | None,
        Option(
            metavar="parsimony|posterior",
            help="The shortest histories, which is the default, or all by their probability.",
        ),
    ] = None


@dataclass
class Focus:
    """What the statistics and the report look at."""

    ancestor: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Show the common ancestor of two genomes, or one by its name."),
    ] = None
    reference: Annotated[
        str | None, Option(metavar="GENOME", help="Measure and paint on this genome.")
    ] = None
    threshold: Annotated[
        float | None,
        Option(metavar="SUPPORT", help="What joins regions and linkage groups. By default 0.9."),
    ] = None
    origin: Annotated[
        int | None, Option(metavar="BP", help="The origin of replication, on --reference.")
    ] = None
    terminus: Annotated[
        int | None, Option(metavar="BP", help="Its terminus. With both, inversions are placed.")
    ] = None


@dataclass
class Resources:
    """How long a command may take, and where its work is done."""

    max_time: Annotated[
        float | None, Option(metavar="SECONDS", help="Stop then, and give what there is.")
    ] = None
    effort: Annotated[
        float | None, Option(metavar="FACTOR", help="Multiply the budgets of work and memory.")
    ] = None
    jobs: Annotated[int, Option("--jobs", "-j", metavar="N", help="Use this many cores.")] = 1
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Use this dask.distributed scheduler.")
    ] = None
    _began: float = field(default_factory=time.monotonic, init=False)

    @contextmanager
    def keywords(self) -> Iterator[dict[str, Any]]:
        """The same as keywords of the Python API, with the time that reading took deducted."""
        given: dict[str, Any] = {"jobs": self.jobs, "max_time": self.max_time}
        if self.max_time is not None and self.max_time > 0:
            spent = time.monotonic() - self._began
            given["max_time"] = max(self.max_time - spent, min(self.max_time, 0.5))
        if self.effort is not None:
            given["effort"] = self.effort
        if self.scheduler is None:
            yield given
        else:
            from rearrange.engine.cluster import cluster

            with cluster(self.scheduler) as (executor, threads):
                yield given | {"executor": executor, "jobs": max(threads, self.jobs)}
