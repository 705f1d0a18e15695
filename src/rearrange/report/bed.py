"""BED6 on the reference genome."""

from collections.abc import Iterable

import numpy as np

from rearrange.arrays import Floats, Ints
from rearrange.formats.tsv import cell
from rearrange.genomes.genome import Genome
from rearrange.interfaces.reference import Layout
from rearrange.interfaces.table import Table
from rearrange.statistics.arranging import collinear_runs
from rearrange.statistics.hotspots import FALSE_DISCOVERIES


class Bed:
    """Writes features. Browsers show no comments, so any warning is a `suffix` of each name."""

    def __init__(self, reference: Layout, suffix: str) -> None:
        self._reference, self._suffix = reference, suffix
        self._sequences = np.array([*map(cell, reference.genome.sequences)], object)

    def chromosomes(self, genome: Genome, word: str) -> str:
        """A line for each run of blocks that a chromosome shares with the reference."""
        own, places, signs = collinear_runs(genome, self._reference)
        order = np.argsort(places[:, 0])
        names = (f"{word}{number + 1}" for number in genome.sequence_of[own[order, 0]])
        strands = np.where(signs[order] > 0, "+", "-")
        return self._runs(places[order, 0], names, np.zeros(len(order), int), strands)

    def linkage_groups(self, groups: Ints, supports: Floats) -> str:
        """A line for each run of blocks in one group. The score is 1,000 times its support."""
        genome = self._reference.genome
        along = groups[np.abs(genome.order) - 1]
        firsts = np.union1d(genome.bounds[:-1], np.flatnonzero(np.diff(along)) + 1)
        names = (f"group{number + 1}" for number in along[firsts])
        return self._runs(
            firsts, names, (1000 * supports[along[firsts]]).astype(int), "." * len(firsts)
        )

    def hotspots(self, table: Table) -> str:
        """The gaps with more breaks than expected, by rank. The score is 1,000 times 1 - q."""
        expected, q = (table.details[name].values().astype(float) for name in ("expected", "q"))
        rows = np.flatnonzero(table.estimates.mean > expected)
        gaps = table.estimates.codes[rows]
        names = (
            f"{'hotspot' if q[row] <= FALSE_DISCOVERIES else 'candidate'}{row + 1}" for row in rows
        )
        sequences = self._reference.gap_sequences[gaps]
        scores = (1000 * (1 - q[rows])).astype(int)
        return self._lines(
            sequences, self._reference.gap_spans[gaps], names, scores, "." * len(rows)
        )

    def _runs(
        self, firsts: Ints, names: Iterable[str], scores: Ints, strands: Iterable[str]
    ) -> str:
        """Lines for runs that cover the reference, given the place where each begins."""
        reference = self._reference
        spans = reference.spans[firsts, 0], np.maximum.reduceat(reference.spans[:, 1], firsts)
        sequences = reference.genome.sequence_of[firsts]
        return self._lines(sequences, np.column_stack(spans), names, scores, strands)

    def _lines(
        self,
        sequences: Ints,
        spans: Ints,
        names: Iterable[str],
        scores: Ints,
        strands: Iterable[str],
    ) -> str:
        rows = zip(
            self._sequences[sequences], spans.tolist(), names, scores.tolist(), strands, strict=True
        )
        return "".join(
            f"{sequence}\t{start}\t{end}\t{name}{self._suffix}\t{score}\t{strand}\n"
            for sequence, (start, end), name, score, strand in rows
        )
