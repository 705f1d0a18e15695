"""Short names for figures, in place of the long ones that assemblies have."""

import re
from collections import Counter
from collections.abc import Sequence

from rearrange.genomes.genome import natural

_ACCESSION = re.compile(r"(?:[A-Z]{2}_[A-Z]{0,6}|[A-Z]{1,6})\d{4,}(?:\.\d+)?")
_NUMBERED = re.compile(
    r"(?:.*[._|-])??(?:chr(?:omosome)?|lg|super|scaffold)[._-]?([^\W_]{1,4})", re.I
)
_ASSEMBLY = re.compile(r"GC[AF]_\d{9}\.\d+_(.+?)(?:_genomic)?|(.+?)[._]GC[AF]_\d{9}.*")


def label(name: str, most: int = 40) -> str:
    """A name as a figure shows it: without what XML forbids, and shortened in the middle."""
    name = re.sub("[\x00-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", name)
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def without_prefixes(sequences: Sequence[str]) -> list[str]:
    """`chr3`, `SUPER_3` and `species.chromosome_3` as `3`."""
    found = map(_NUMBERED.fullmatch, sequences)
    return _distinct([each[1] if each else "" for each in found], sequences)


def accession_numbers(sequences: Sequence[str]) -> dict[str, str]:
    """A number for each accession, in the order in which they were issued."""
    accessions = sorted(filter(_ACCESSION.fullmatch, sequences), key=natural)
    taken = set(without_prefixes(sequences))
    mark = "#" * any(str(number + 1) in taken for number in range(len(accessions)))
    return {name: f"{mark}{number}" for number, name in enumerate(accessions, 1)}


def sequence_labels(sequences: Sequence[str]) -> list[str]:
    """The names of a genome's sequences, for where there is little room."""
    numbers = accession_numbers(sequences)
    return [label(numbers.get(name, name), 14) for name in without_prefixes(sequences)]


def genome_labels(names: Sequence[str], most: int = 40) -> list[str]:
    """The names of genomes, without the accession of the assembly where more is left."""
    found = map(_ASSEMBLY.fullmatch, names)
    short = [each[1] or each[2] if each else "" for each in found]
    return [label(name, most) for name in _distinct(short, names)]


def _distinct(short: Sequence[str], names: Sequence[str]) -> list[str]:
    """Each short name where there is one that nothing else has, and otherwise the name."""
    wanted = [each or name for each, name in zip(short, names, strict=True)]
    times = Counter(wanted)
    return [each if times[each] == 1 else name for each, name in zip(wanted, names, strict=True)]
