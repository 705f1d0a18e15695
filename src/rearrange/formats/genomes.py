"""Read the records of a file, a folder or data frames, and apply the options that shape them."""

import hashlib
import logging
import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from attrs import evolve

from rearrange.errors import InputError, a_few
from rearrange.formats.context import Context
from rearrange.formats.detection import parse
from rearrange.formats.folders import genome_files
from rearrange.formats.orthogroups import Orthogroups
from rearrange.formats.records import (
    excluding,
    names_by_prefix,
    patterns_of,
    read_names,
    regrouped,
    without_faults,
)
from rearrange.formats.source import Readable, Source
from rearrange.genomes.genome import Genome
from rearrange.genomes.shared_blocks import on_one_list

Given: TypeAlias = "Readable | Mapping[str, Readable]"
"""A file, a folder, a data frame, or a file or a data frame for each genome."""


class Records(NamedTuple):
    """What was read. Genomes of markers are still a `MarkerOrder` each."""

    genomes: dict[str, Genome]
    checksum: str


def read_records(
    given: Given,
    context: Context,
    *,
    circular: bool = False,
    names: "Readable | Mapping[str, str] | None" = None,
    exclude: str | Iterable[str] = (),
    orthogroups: "Readable | None" = None,
    beside: Iterable[object] = (),
) -> Records:
    """See `rearrange.read_genomes`. `beside` has other inputs, which are no genomes of a folder."""
    groups = None if orthogroups is None else Orthogroups(Source.of(orthogroups, "orthogroups"))
    context = evolve(
        context, genes=groups is not None, markers=context.markers or groups is not None
    )
    if isinstance(given, str | PathLike) and str(given) and Path(given).is_dir():
        others = (
            each.name if isinstance(each, Source) else each
            for each in (names, orthogroups, *beside)
        )
        paths = [Path(each) for each in others if isinstance(each, str | PathLike)]
        given = genome_files(Path(given), context, paths)
    if isinstance(given, Mapping):
        genomes, checksum = _read_each(given, context, groups, renamed=names is not None)
    else:
        source = Source.of(given)
        genomes, checksum = _parsed(source, context, groups, None), source.checksum
    if groups:
        genomes = groups.named(genomes)
    if names is not None and not isinstance(names, Mapping):
        records = dict.fromkeys([*genomes, *(record for record, _ in context.faults)])
        names = read_names(Source.of(names, "names"), records)
    if names is None and not isinstance(given, Mapping):
        names = names_by_prefix(genomes, context)
    patterns = patterns_of(exclude)
    genomes = excluding(without_faults(genomes, context, names or {}, patterns), patterns)
    genomes = on_one_list(genomes) if genomes else genomes
    if names is not None:
        genomes = regrouped(genomes, names)
    if circular:
        genomes = {
            name: evolve(g, circular=np.ones_like(g.circular)) for name, g in genomes.items()
        }
    return Records(genomes, checksum)


def _parsed(
    source: Source, context: Context, groups: Orthogroups | None, genome: str | None
) -> dict[str, Genome]:
    faults = len(context.faults)
    genomes = parse(source, context, genome)
    if len(context.faults) == faults and not any(len(each.order) for each in genomes.values()):
        raise source.error(0, f"there are no {'markers' if genome else 'blocks'} in this file.")
    return {name: groups.matched(name, g) for name, g in genomes.items()} if groups else genomes


def _read_each(
    files: Mapping[str, Readable], context: Context, groups: Orthogroups | None, renamed: bool
) -> Records:
    """Read a file for each genome, one at a time, but not those that are known to be unused."""
    if not files or not all(isinstance(name, str) and name for name in files):
        raise InputError("Give a file or a data frame of markers for the name of each genome.")
    used = set(files) if renamed else context.used(files)
    if (unused := [name for name in files if name not in used]) and not context.pick:
        log = logging.getLogger("rearrange")
        log.warning("Left out, as the tree has no such leaf: %s.", a_few(unused, 8))
    genomes: dict[str, Genome] = {}
    checksum = hashlib.sha256()
    for name in (name for name in files if name in used):
        try:
            source = Source.of(files[name], f"the data frame of {name}")
            found = _parsed(source, context, groups, name)
        except InputError as error:
            context.fault(name, None, error)
            continue
        checksum.update(f"{name}\t{source.checksum}\n".encode())
        for record, genome in found.items():
            if genomes.setdefault(record, genome) is not genome:
                raise InputError(f"{genome.origin}: {record} is also in {genomes[record].origin}.")
    return Records(genomes, checksum.hexdigest())


def from_permutation(
    permutation: str | Iterable[int], *, circular: bool = False
) -> dict[str, Genome]:
    """The genome `source`, as written, and the genome `target`, with its blocks in order."""
    text = permutation if isinstance(permutation, str) else " ".join(map(str, permutation))
    try:
        written = Source(
            "the permutation", ">source\n" + " ".join(text.strip("[] ").replace(",", " ").split())
        )
        source = read_records(written, Context(), circular=circular).genomes["source"]
    except InputError as error:
        raise InputError(re.sub(r", line \d+", "", str(error), count=1)) from None
    size = len(source.blocks)
    order = np.arange(1, size + 1, dtype=np.int32)
    closed = np.array([source.circular.all()])
    return {"source": source, "target": Genome(source.blocks, order, np.array([0, size]), closed)}
