"""Read genomes from whatever the user has, and build blocks on the way in if that is markers."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import TypedDict, Unpack

from attrs import evolve

from rearrange.errors import InputError, a_few
from rearrange.formats.context import Context
from rearrange.formats.genomes import Given, read_records
from rearrange.formats.placements import MarkerOrder
from rearrange.formats.source import Readable, Source
from rearrange.genomes.genome import Genome
from rearrange.genomes.names import Names
from rearrange.genomes.tree import Tree
from rearrange.markers.blocks import Blocks
from rearrange.markers.building import MIN_MARKERS, build_blocks

_log = logging.getLogger("rearrange")


class Reading(TypedDict, total=False):
    """The keywords of `read_genomes`."""

    circular: bool
    names: "Readable | Mapping[str, str] | None"
    exclude: str | Iterable[str]
    orthogroups: "Readable | None"


def read_genomes(
    path: Given,
    *,
    min_markers: int | None = None,
    pick: str | Sequence[str] | None = None,
    tree: Tree | None = None,
    **reading: Unpack[Reading],
) -> dict[str, Genome]:
    """Read a file, a folder with a file for each genome, standard input for `-`, a data frame, or
    a mapping from each genome's name to its file or data frame. The content tells the format.

    `circular` closes every chromosome. `names` maps records to genome names, and so renames and
    groups them. `exclude` drops the sequences whose names match a pattern such as `*_random`.
    `pick` keeps the genomes named. With it or a `tree`, faults in unused genomes do not matter.
    Markers are made into blocks, as by `blocks`; `orthogroups` and `min_markers` are as there.
    """
    genomes, _ = load(path, min_markers, Context.of(pick, tree), reading)
    if isinstance(genomes, Blocks):
        _log.info("%s", genomes.summary())
    return dict(genomes)


def parse_genomes(text: str, *, circular: bool = False) -> dict[str, Genome]:
    """Read genomes from text in any of the formats of `read_genomes`."""
    return read_genomes(Source("the text", text), circular=circular)


def blocks(
    markers: Given,
    *,
    min_markers: int | None = None,
    pick: str | Sequence[str] | None = None,
    tree: Tree | None = None,
    **reading: Unpack[Reading],
) -> Blocks:
    """Build synteny blocks from the markers of the genomes in use.

    No piece of fewer than `min_markers`, by default 3, makes an event. `orthogroups` is a table of
    the genes that belong together. The other arguments are those of `read_genomes`.
    """
    least = MIN_MARKERS if min_markers is None else min_markers
    built, _ = load(markers, least, Context.of(pick, tree), reading)
    assert isinstance(built, Blocks)
    return built


def load(
    given: Given,
    least: int | None,
    context: Context,
    reading: Reading,
    beside: Iterable[object] = (),
) -> tuple[Mapping[str, Genome], str]:
    """The genomes, which are `Blocks` if they were built from markers, and the input's checksum."""
    if least is not None and (not isinstance(least, Integral) or least < 1):
        raise InputError(f"--min-markers must be a whole number, at least 1, not {least}.")
    context = evolve(context, markers=least is not None)
    genomes, checksum = read_records(given, context, beside=beside, **reading)
    if context.pick is not None:
        names = Names(genomes)
        picked = (
            names.find(name, f"There is no genome '{name}' to pick.") for name in context.pick
        )
        genomes = {name: genomes[name] for name in picked}
    are_markers = any(isinstance(genome, MarkerOrder) for genome in genomes.values())
    if least is None and reading.get("orthogroups") is None and not are_markers:
        return genomes, checksum
    used = context.used(genomes)
    if unused := [name for name in genomes if name not in used]:
        _log.warning("Left out, as the tree has no such leaf: %s.", a_few(unused, 8))
    genomes = {name: genome for name, genome in genomes.items() if name in used}
    return build_blocks(genomes, MIN_MARKERS if least is None else int(least)), checksum
