"""Rename, group and drop the records and sequences of a file."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

import numpy as np
from attrs import evolve

from rearrange.errors import InputError, a_few
from rearrange.formats.source import Source, quoted
from rearrange.formats.tables import rows
from rearrange.genomes.genome import Genome, joined
from rearrange.genomes.names import Names

_log = logging.getLogger("rearrange")


def read_names(source: Source, genomes: Mapping[str, Genome]) -> dict[str, str]:
    """A table from record to genome name. Rows for no record, as a header, are skipped."""
    records = Names(genomes)
    for delimiter in "\t,; ":
        names: dict[str, str] = {}
        skipped = []
        for index, cells in rows(source, delimiter):
            if (record := records.get(cells[0])) is None:
                skipped += [cells[0]] * (not cells[0].startswith("#"))
            elif len(cells) < 2 or not cells[1] or (delimiter == " " and len(cells) > 2):
                raise source.error(
                    index, f"{quoted(cells[0])} needs a tab and one genome name after it."
                )
            elif names.setdefault(record, cells[1]) != cells[1]:
                raise source.error(index, f"the record {quoted(record)} is given two names.")
        if names:
            if skipped and len(names) < len(genomes):
                _log.warning(
                    "%s names records that are not there: %s.", source.name, a_few(skipped)
                )
            return names
    raise source.error(
        0, f"the first column names none of the records, which are {a_few(genomes)}."
    )


def regrouped(genomes: Mapping[str, Genome], names: Mapping[str, str]) -> dict[str, Genome]:
    """Give the records their new names. Those with the same name become one genome."""
    groups: dict[str, dict[str, Genome]] = defaultdict(dict)
    for record, genome in genomes.items():
        groups[names.get(record, record)][record] = genome
    return {
        name: joined(
            [
                _titled(genome, record) if len(group) > 1 else genome
                for record, genome in group.items()
            ]
        )
        for name, group in groups.items()
    }


def _titled(genome: Genome, record: str) -> Genome:
    """Name a record's sequences after it, so that they stay apart within a group."""
    if len(genome.sequences) == 1:
        return evolve(genome, sequences=(record,))
    return evolve(genome, sequences=tuple(f"{record}.{name}" for name in genome.sequences))


def excluding(genomes: dict[str, Genome], patterns: Sequence[str]) -> dict[str, Genome]:
    """Drop the sequences that match a pattern. A record of one sequence lends it its name."""
    for pattern in (
        part.strip() for given in patterns for part in given.split(",") if part.strip()
    ):
        kept, dropped = {}, 0
        for name, genome in genomes.items():
            alias = [name] if len(genome.sequences) <= 1 else []
            if _matches(alias, pattern):
                dropped += 1
                continue
            gone = np.array(
                [_matches([title, f"{name}.{title}"], pattern) for title in genome.sequences], bool
            )
            dropped += int(gone.sum())
            kept[name] = genome.keeping(~gone[genome.sequence_of]) if gone.any() else genome
        if not kept:
            raise InputError(f"--exclude {pattern} leaves no sequence.")
        if dropped:
            _log.warning("--exclude %s drops %s sequences.", pattern, f"{dropped:,}")
        else:
            _log.warning("--exclude %s matches no sequence; * stands for any text.", pattern)
        genomes = kept
    return genomes


def _matches(names: Sequence[str], pattern: str) -> bool:
    return any(fnmatchcase(name.casefold(), pattern.casefold()) for name in names)
