"""Build synteny blocks from markers that may be missing, repeated, misplaced or without a strand.

1. A marker counts in a genome that has it once, if at least half of the genomes do.
2. Where none of a genome's nearest relatives has it in the same run, it is a stray in that genome.
3. Each genome is given the markers that it lacks, at the places that a relative suggests.
4. Pieces that are too short, and by which two related genomes still differ, are dropped from all.
5. What is left is chained.

Each genome is compared with a fixed number of others, so time grows with genomes times markers.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from rearrange.arrays import Bools, Ints
from rearrange.errors import InputError, a_few
from rearrange.formats.placements import MarkerOrder
from rearrange.genomes.genome import Genome
from rearrange.interfaces.budget import current
from rearrange.limits import check_limit
from rearrange.markers.blocks import Account, Blocks
from rearrange.markers.chains import Chains, chained
from rearrange.markers.filling import filled
from rearrange.markers.linkage import check_order
from rearrange.markers.relatives import dissimilarities, nearest_first, spanning_pairs
from rearrange.markers.tracks import Track, collinear

MIN_MARKERS = 3
_RELATIVES = 6
_FEW_MARKERS = 200
"""With `--min-markers 1`, so few markers are taken in any order, as the genes of an organelle."""
_LEAST_KEPT = 0.25


def build_blocks(genomes: Mapping[str, Genome], least: int = MIN_MARKERS) -> Blocks:
    """The blocks of genomes on one list of markers. No piece of under `least` makes an event."""
    if len(genomes) < 2:
        raise InputError(f"Blocks need at least two genomes, and there is only {a_few(genomes)}.")
    names, size = list(genomes), len(next(iter(genomes.values())).blocks)
    check_limit("genomes times markers", len(names) * size)
    found = [_without_tandems(genome) for genome in genomes.values()]
    single = np.array([genome.copies == 1 for genome in found])
    common = single.sum(axis=0) >= max(2, len(names) / 2)
    _check_shared(genomes, single & common)
    tracks = [
        Track(np.abs(genome.order) - 1, genome.sequence_of).keeping(once & common)
        for genome, once in zip(found, single, strict=True)
    ]
    apart = dissimilarities(tracks, size)
    if least > 1 or common.sum() > _FEW_MARKERS:
        check_order(names, tracks, spanning_pairs(apart), size)
    placed = [
        _without_strays(
            track, [tracks[h] for h in nearest_first(apart, g)[:_RELATIVES]], least, size
        )
        for g, track in enumerate(tracks)
    ]
    own = np.array([track.has(size) for track in placed])
    whole, kept = _made_whole(placed, own.sum(axis=0) > 0, least)
    chains = chained(whole, kept, own, _strands(found, own), least)
    if len(chains.markers) < _LEAST_KEPT * common.sum():
        raise InputError(_too_little(names, own, common, len(chains.markers), least))
    return _blocks(dict(zip(names, found, strict=True)), chains, own, common, least)


def _without_tandems(genome: Genome) -> Genome:
    """Copies of a marker that follow each other, as isoforms and tandem repeats do, are one."""
    again = (np.diff(np.abs(genome.order)) == 0) & (np.diff(genome.sequence_of) == 0)
    return genome.keeping(np.append(True, ~again)) if again.any() else genome


def _check_shared(genomes: Mapping[str, Genome], usable: Bools) -> None:
    counts = usable.sum(axis=1)
    poor = [name for name, count in zip(genomes, counts, strict=True) if 20 * count <= counts.max()]
    if poor:
        genome = genomes[poor[0]]
        examples = a_few(genome.blocks[abs(marker) - 1] for marker in genome.order[:3])
        raise InputError(
            f"Hardly any markers of {a_few(poor)}, such as {examples}, are single copies that the "
            "other genomes share. If they are genes, say with --orthogroups FILE which belong "
            "together. BUSCO tables must all be of one lineage dataset."
        )


def _without_strays(track: Track, relatives: Sequence[Track], least: int, size: int) -> Track:
    current().check()
    if least == 1:
        return track
    return track.keeping(
        np.any([collinear(track, other, least, size) for other in relatives], axis=0)
    )


def _made_whole(tracks: Sequence[Track], wanted: Bools, least: int) -> tuple[list[Track], Bools]:
    """The genomes with what they lack filled in, and the markers that are to be chained."""
    size, kept = len(wanted), wanted.copy()
    apart = dissimilarities(tracks, size)
    whole = []
    for genome, track in enumerate(tracks):
        current().check()
        whole.append(filled(track, [tracks[h] for h in nearest_first(apart, genome)], wanted))
    for one, other in spanning_pairs(apart):
        current().check()
        kept &= collinear(whole[one], whole[other], least, size)
    return whole, kept


def _strands(genomes: Sequence[Genome], own: Bools) -> Ints:
    strands = np.zeros(own.shape, np.int8)
    for row, genome in zip(strands, genomes, strict=True):
        if not isinstance(genome, MarkerOrder) or genome.stranded:
            row[np.abs(genome.order) - 1] = np.sign(genome.order)
    signed: Ints = strands * own
    return signed


def _too_little(names: Sequence[str], own: Bools, common: Bools, kept: int, least: int) -> str:
    counts = own.sum(axis=1)
    fewest = a_few(f"{names[g]} ({counts[g]:,})" for g in np.argsort(counts, kind="stable")[:3])
    return (
        f"With --min-markers {least}, blocks would hold only {kept:,} of {common.sum():,} markers, "
        "which is too few for a history. Lower it, or leave out with --pick the genomes that have "
        f"fewest markers in order: {fewest}."
    )


def _blocks(
    found: Mapping[str, Genome], chains: Chains, own: Bools, common: Bools, least: int
) -> Blocks:
    marker_names = next(iter(found.values())).blocks
    names = tuple(str(number) for number in range(1, len(chains.firsts) + 1))
    members = {
        name: tuple(marker_names[marker] for marker in markers.tolist())
        for name, markers in zip(names, np.split(chains.markers, chains.firsts[1:]), strict=True)
    }
    block_of = np.zeros(len(marker_names), np.int32)
    block_of[chains.markers] = np.repeat(np.arange(1, len(names) + 1), chains.lengths)
    genomes, accounts = {}, []
    for (name, genome), has, directions in zip(found.items(), own, chains.directions, strict=True):
        used = genome.keeping((has & (block_of > 0))[np.abs(genome.order) - 1])
        numbers = block_of[np.abs(used.order) - 1]
        firsts = np.flatnonzero(np.diff(numbers, prepend=0))
        spans = None
        if used.spans is not None:
            ends = np.maximum.reduceat(used.spans[:, 1], firsts)
            spans = np.column_stack([used.spans[firsts, 0], ends])
        order = (numbers[firsts] * directions[numbers[firsts] - 1]).astype(np.int32)
        bounds = np.searchsorted(firsts, used.bounds)
        genomes[name] = Genome(
            names,
            order,
            bounds,
            used.circular,
            used.sequences,
            spans,
            used.sizes,
            used.origin,
            members,
        )
        accounts.append(Account.of(name, genome, used, has, common, block_of > 0))
    return Blocks(genomes, members, tuple(accounts), least)
