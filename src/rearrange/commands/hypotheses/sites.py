"""Where a null history may break a genome: `--sites`, and its default.

Genes are chosen without regard to rearrangements, so most neighbours stay together, and the gaps
between them are the sites. Synteny blocks end only where something broke, so hardly any adjacency
is conserved, and the blocks hide all the sites that never broke.
"""

from collections.abc import Iterable

import numpy as np

from rearrange.arrays import Bools, Floats, Ints
from rearrange.commands.hypotheses.fine_genome import FineGenome
from rearrange.errors import InputError
from rearrange.genomes.genome import Genome, on_blocks
from rearrange.interfaces.reference import Layout
from rearrange.limits import check_limit

_PER_BLOCK, _FEWEST, _MOST = 8, 2_000, 50_000
"""How finely base pairs are cut into segments."""

ASK_FOR_SITES = (
    "For synteny blocks, give --sites N with the number of genes that they were built from, or "
    "--sites bases if they have coordinates. For genes or markers, give --sites blocks."
)


def usual_sites(reference: Layout, genomes: Iterable[Genome]) -> str:
    """The sites that suit the blocks. `genomes` are all that were read, picked or not."""
    left, right = reference.gaps.T
    inner = (left >= 0) & (right >= 0)
    broken = _broken(reference, genomes)[left[inner]]
    if (~broken).sum() >= len(broken) // 10:
        if not reference.has_coordinates:
            return "blocks"
        by_length = _log_likelihood(_sites_after(reference)[left[inner]], broken)
        return "gaps" if by_length > _log_likelihood(np.ones(len(broken)), broken) + 1 else "blocks"
    if reference.has_coordinates:
        return "bases"
    raise InputError(
        f"{broken.sum():,} of the {len(broken):,} adjacencies of {reference.name} are broken in "
        "some genome, as among synteny blocks. Such blocks hide the sites that never broke, and "
        f"reuse by chance depends on their number. {ASK_FOR_SITES}"
    )


def _broken(reference: Layout, genomes: Iterable[Genome]) -> Bools:
    """At each place: whether some genome has another block after that one."""
    own = reference.genome
    leaving = reference.entries ^ 1
    partners, broken = own.undirected.partners[leaving], np.zeros(len(leaving), bool)
    for genome in on_blocks(genomes, own.blocks):
        if len(genome.order):
            other, present = Layout("", genome), genome.copies > 0
            left, right = other.gaps[(other.gaps >= 0).all(axis=1)].T
            ends = other.entries[left] ^ 1, other.entries[right]
            following = np.full(2 * len(own.blocks), -1)
            following[ends[0]], following[ends[1]] = ends[1], ends[0]
            broken |= (
                (following[leaving] != partners) & present[leaving >> 1] & present[partners >> 1]
            )
    return broken


def _log_likelihood(sites: Floats | Ints, broken: Bools) -> float:
    """Of the broken gaps, if each has so many sites and all sites break at the best common rate."""
    expected = np.geomspace(1e-4, 10, 200)[:, None] / sites.mean()
    sizes, repeats = np.unique(sites[broken], return_counts=True)
    of_broken = np.log(-np.expm1(-expected * sizes)) @ repeats
    return float((of_broken - expected[:, 0] * sites[~broken].sum()).max())


def cut_at(reference: Layout, sites: str | int) -> FineGenome:
    """The reference, cut at `bases`, `gaps`, `blocks` or a number of even sites."""
    written = str(sites).casefold().replace(",", "").replace("_", "")
    if written == "blocks":
        size = len(reference.spans)
        about = f"the ends of the {size:,} blocks"
        bounds = reference.genome.bounds
        return FineGenome(reference, bounds, reference.spans, np.ones(size, bool), about)
    if written in ("bases", "gaps"):
        if not reference.has_coordinates:
            raise InputError(
                f"--sites {written} needs the blocks' coordinates, and the input has none."
            )
        return _at_bases(reference) if written == "bases" else _in_gaps(reference)
    if not (written.isascii() and written.isdigit() and len(written) < 20):
        raise InputError(f"--sites is bases, gaps, blocks or a number of markers, not '{sites}'.")
    return _evenly(reference, int(written))


def _evenly(reference: Layout, number: int) -> FineGenome:
    if number < len(reference.spans):
        raise InputError(f"--sites {number} is fewer than the {len(reference.spans):,} blocks.")
    check_limit("blocks", number, "--sites")
    bounds, spans = _bins(reference, number)
    about = f"the ends of {len(spans):,} evenly spaced markers"
    return FineGenome(reference, bounds, spans, np.ones(len(spans), bool), about)


def _at_bases(reference: Layout) -> FineGenome:
    shortest = max(1, int(np.diff(reference.spans).min()))
    total = int(np.diff(_extents(reference)).sum())
    most = max(_MOST, _PER_BLOCK * len(reference.spans))
    number = int(np.clip(_PER_BLOCK * total // shortest, _FEWEST, most))
    bounds, spans = _bins(reference, min(number, total))
    about = f"any base pair, where gaps and blocks under {shortest:,} bp go unseen"
    visible = _in_blocks(reference, bounds, spans)
    return FineGenome(reference, bounds, spans, visible, about, shortest)


def _in_gaps(reference: Layout) -> FineGenome:
    """Each block is one segment, and unseen ones of no length stand in the gap after it."""
    sites = _sites_after(reference)
    begins = np.concatenate([[0], np.cumsum(sites)])
    spans = np.repeat(reference.spans[:, [1, 1]], sites, axis=0)
    spans[begins[:-1]] = reference.spans
    visible = np.isin(np.arange(len(spans)), begins)
    about = "any base pair between the blocks"
    return FineGenome(reference, begins[reference.genome.bounds], spans, visible, about)


def _sites_after(reference: Layout) -> Ints:
    """At each place: sites in proportion to the length of the next gap, and at least one."""
    genome, (starts, ends) = reference.genome, reference.spans.T
    first, last = genome.bounds[:-1], genome.bounds[1:] - 1
    lengths = np.roll(starts, -1) - ends
    lengths[last] = genome.circular * (reference.sizes - ends[last] + starts[first])
    lengths = np.maximum(lengths, 1)
    sites: Ints = np.maximum(1, np.rint(_PER_BLOCK * lengths / lengths.mean())).astype(int)
    return sites


def _extents(reference: Layout) -> Ints:
    """For each sequence, the stretch in which a break can be seen: all of a circle."""
    genome, spans = reference.genome, reference.spans
    inner = [spans[genome.bounds[:-1], 0], np.maximum.reduceat(spans[:, 1], genome.bounds[:-1])]
    whole = [np.zeros_like(reference.sizes), reference.sizes]
    return np.where(genome.circular, whole, inner).T


def _bins(reference: Layout, number: int) -> tuple[Ints, Ints]:
    """About `number` segments of equal length: their bounds by sequence, and their spans."""
    extents = _extents(reference)
    lengths = np.maximum(np.diff(extents).ravel(), 1)
    counts = np.maximum(1, np.rint(number * (lengths / lengths.sum()))).astype(int)
    cuts = [
        np.linspace(start, end, count + 1).round().astype(np.int64)
        for (start, end), count in zip(extents, counts, strict=True)
    ]
    spans = np.concatenate([np.column_stack([each[:-1], each[1:]]) for each in cuts])
    return np.concatenate([[0], np.cumsum(counts)]), spans


def _in_blocks(reference: Layout, bounds: Ints, spans: Ints) -> Bools:
    """Which segments overlap a block."""
    inside = []
    for blocks, segments in zip(
        np.split(reference.spans, reference.genome.bounds[1:-1]),
        np.split(spans, bounds[1:-1]),
        strict=True,
    ):
        reach = np.concatenate([[-1], np.maximum.accumulate(blocks[:, 1])])
        inside.append(reach[np.searchsorted(blocks[:, 0], segments[:, 1])] > segments[:, 0])
    return np.concatenate(inside)
