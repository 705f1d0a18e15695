"""Rename, group and drop the records and sequences of a file."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import islice

import numpy as np
from attrs import evolve

from rearrange.errors import InputError, a_few
from rearrange.formats.cells import rows
from rearrange.formats.context import Context
from rearrange.formats.source import Source, quoted
from rearrange.genomes.genome import Genome, joined
from rearrange.genomes.names import Names
from rearrange.genomes.shared_blocks import occurrence

_log = logging.getLogger("rearrange")


def read_names(source: Source, genomes: Collection[str]) -> dict[str, str]:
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


def names_by_prefix(genomes: Mapping[str, Genome], context: Context) -> dict[str, str] | None:
    """For records that are sequences called `genome.sequence`: the genome of each.

    That is how they are meant if the records share no block, and the genomes share most.
    """
    names = {record: record.partition(".")[0] for record in genomes}
    are_sequences = all(genome.sequences == (record,) for record, genome in genomes.items())
    if not (are_sequences and 1 < len(set(names.values())) < len(names)):
        return None
    if any(map(context.expected.get, genomes)) or occurrence(genomes)[1].any():
        return None
    somewhere, shared = occurrence(regrouped(genomes, names))
    return names if 2 * shared.sum() > somewhere.sum() else None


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


def patterns_of(exclude: str | Iterable[str]) -> list[str]:
    """The patterns of `--exclude`, which may be given with commas between them."""
    given = [exclude] if isinstance(exclude, str) else exclude
    return [part.strip() for each in given for part in str(each).split(",") if part.strip()]


def is_excluded(record: str, sequence: str, pattern: str) -> bool:
    """Whether a pattern matches a sequence, by its own name or as `RECORD.SEQUENCE`."""
    names = [sequence, f"{record}.{sequence}"] if "." in pattern else [sequence]
    return any(fnmatchcase(name.casefold(), pattern.casefold()) for name in names)


def excluding(genomes: dict[str, Genome], patterns: Sequence[str]) -> dict[str, Genome]:
    """Drop the sequences that match a pattern. A record of one sequence lends it its name, unless
    the pattern matches the name of a sequence."""
    single = {name for name, genome in genomes.items() if len(genome.sequences) <= 1}
    for pattern in patterns:
        gone = {
            name: np.array([is_excluded(name, title, pattern) for title in genome.sequences], bool)
            for name, genome in genomes.items()
        }
        if not any(each.any() for name, each in gone.items() if name not in single):
            lent = (name for name in single & gone.keys() if is_excluded(name, name, pattern))
            gone |= {name: np.ones(1, bool) for name in lent}
        dropped = sum(int(each.sum()) for each in gone.values())
        genomes = {
            name: genome.keeping(~gone[name][genome.sequence_of]) if gone[name].any() else genome
            for name, genome in genomes.items()
            if not (name in single and gone[name].any() and is_excluded(name, name, pattern))
        }
        if not any(len(genome.order) for genome in genomes.values()):
            raise InputError(f"--exclude {pattern} leaves no sequence.")
        if dropped:
            _log.warning("--exclude %s drops %s sequences.", pattern, f"{dropped:,}")
        else:
            _log.warning("--exclude %s matches no sequence; * stands for any text.", pattern)
    return genomes


def without_faults(
    genomes: Mapping[str, Genome],
    context: Context,
    names: Mapping[str, str],
    patterns: Sequence[str],
) -> dict[str, Genome]:
    """Raise the first fault in what is used, and leave out the other genomes that have one."""
    records = dict.fromkeys([*genomes, *(record for record, _ in context.faults)])
    used = context.used({names.get(record, record) for record in records})
    unsound: dict[str, InputError] = {}
    for (record, sequence), error in context.faults.items():
        titles = [sequence] if sequence else []
        titles += [record] * (record not in genomes or len(genomes[record].sequences) <= 1)
        if any(is_excluded(record, title, pattern) for title in titles for pattern in patterns):
            continue
        if names.get(record, record) in used:
            raise error
        unsound.setdefault(names.get(record, record), error)
    for name, error in islice(unsound.items(), 3):
        _log.warning("%s is not used, and could not be: %s", name, error)
    return {name: g for name, g in genomes.items() if names.get(name, name) not in unsound}
