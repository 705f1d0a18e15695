"""One search: a best labeling, and the moves around it, from many runs of simulated annealing.

The best labeling is relinked with the result of each run. It takes the parts that are better, and
the parts that are as good enter the library. So a run need only be right in one part of the genome
to be of use, and every labeling met is joined to the others by moves of the library.
"""

from collections import deque

import numpy as np

from rearrange.arrays import Floats, Ints, Random
from rearrange.breakpoint_graph.labelings.library import Library
from rearrange.breakpoint_graph.labelings.relinking import (
    CLUSTERS,
    CYCLES,
    EXCHANGES,
    GROUPS,
    NODE,
    PAIRS,
    RISE,
    STEP,
)
from rearrange.breakpoint_graph.labelings.space import LabelingSpace
from rearrange.breakpoint_graph.labelings.topology import Karyotype

_FAR = 12
"""The sites of a switch that may lead to another island."""

_SWEEPS, _TEMPERATURES = (30, 150), (0.001, 0.08)
_SINGLE_SWEEPS, _STRAYING_SWEEPS = (200, 700), (2, 20)
_SINGLES_IF_HARD, _HARD_TEMPERATURES = 6, (0.002, 0.01)
_RUNS_PER_SCAN = 6
_MET_BYTES = 10_000_000


class BetterScore(Exception):
    """A labeling has been met whose score is lower than the best one's."""

    def __init__(self, labeling: Ints) -> None:
        super().__init__(labeling)
        self.labeling = labeling


class Search:
    """Its labeling wanders among those with its best score."""

    def __init__(
        self, space: LabelingSpace, labeling: Ints, library: Library | None = None
    ) -> None:
        self.space, self.labeling = space, labeling
        self.library = Library(space.width) if library is None else library
        self.score = space.score(labeling)
        self.runs = self.improved_at = 0
        self.fresh_scores: list[int] = []
        """What each run from scratch reached."""
        self.met: list[Ints] = []
        """Labelings with the best score, from each time that the library grew."""
        self.far: deque[Ints] = deque(maxlen=16)
        """The latest ones that a large switch led to."""
        self.losses = np.ones(space.ancestors)
        """For each ancestor, at how many sites runs have been worse than the best."""

    def run(self, rng: Random) -> None:
        """Anneal all ancestors from scratch or, in turn, one at which runs tend to fail."""
        space = self.space
        self.runs += 1
        if self.runs % 2 or self.runs < 8:
            sweeps = _SWEEPS[0] if self.runs < 3 else log_uniform(*_SWEEPS, rng)
            found = space.from_scratch(_cooling(sweeps, _TEMPERATURES, rng), rng)
            self.fresh_scores.append(space.score(found))
            if self.runs == 1 and self.fresh_scores[0] < self.score:
                self.labeling, self.score = found, self.fresh_scores[0]
            self.relink(found)
        else:
            for _ in range(_SINGLES_IF_HARD if self._is_hard else 1):
                self._redraw_one(rng)
        self.look_around(self.runs % _RUNS_PER_SCAN == 0, rng)

    @property
    def _is_hard(self) -> bool:
        """Whether runs from scratch hardly ever reach the best score."""
        return len(self.fresh_scores) >= 20 * (1 + self.fresh_scores.count(self.score))

    def _redraw_one(self, rng: Random) -> None:
        space, odds = self.space, self.losses**2
        node = int(rng.choice(space.ancestors, p=odds / odds.sum()))
        sweeps = log_uniform(*_SINGLE_SWEEPS, rng) / (3 if space.topology.karyotype else 1)
        temperatures = _cooling(sweeps, _HARD_TEMPERATURES if self._is_hard else _TEMPERATURES, rng)
        found = space.redrawn(self.labeling, node, temperatures, rng)
        space.anneal(found, np.zeros(3), rng)
        self.relink(found)

    def look_around(self, scans: bool, rng: Random) -> None:
        """Wander a little, uniformly or by weight, and look for moves from there."""
        self.wander(2, rng.random() < 0.5, rng)
        if scans:
            self.library.add(
                self.space.scan(self.labeling, rng.random() < 0.5, rng), are_exchanges=True
            )
        near = self.labeling.copy()
        self.space.anneal(near, _cooling(_SWEEPS[0] // 2, _TEMPERATURES, rng), rng)
        self.relink(near)
        if self.space.topology.karyotype != Karyotype.ANY and rng.random() < 0.5:
            self.borrow(rng)

    def borrow(self, rng: Random) -> None:
        """Take the valid parts of a labeling that has strayed among genomes with other circles.
        That finds moves, such as transpositions, whose first step the karyotype rules out."""
        strayed = self.labeling.copy()
        self.space.stray(strayed, int(log_uniform(*_STRAYING_SWEEPS, rng)), rng)
        for kind in (CLUSTERS, CYCLES, PAIRS):
            self._approach(strayed, kind)

    def _approach(self, other: Ints, kind: int) -> bool:
        """Whether any step was taken."""
        journal = self.space.approach(self.labeling, other, kind)
        if len(journal):
            self.library.add(journal[journal[:, RISE] == 0], kind == EXCHANGES)
            self._note(self.score + _rise(journal))
            if len(journal) >= _FAR and np.bincount(journal[:, STEP]).max() >= _FAR:
                self.far.append(self.labeling.copy())
        return len(journal) > 0

    def wander(self, sweeps: int, weighed: bool, rng: Random) -> None:
        """Walk on the library."""
        self._note(self.space.walk(self.labeling, self.library.moves, sweeps, rng, weighed=weighed))

    def relink(self, other: Ints) -> None:
        """Bring the other labeling together with this one, by the smallest steps that make neither
        worse."""
        space, labeling, size, kind = self.space, self.labeling, len(self.library), EXCHANGES
        while kind <= GROUPS and not np.array_equal(labeling, other):
            if self._approach(other, kind):
                kind = EXCHANGES
                continue
            journal = space.approach(other, labeling, kind)
            np.add.at(self.losses, journal[journal[:, RISE] < 0, NODE], kind > EXCHANGES)
            kind = EXCHANGES if len(journal) else kind + 1
        # Hurdles and karyotypes can tie all the groups together.
        if kind > GROUPS and (rise := space.score(other) - self.score) <= 0:
            node, x = np.nonzero(labeling != other)
            columns = 0 * x, 0 * x + rise, node, x, labeling[node, x], other[node, x]
            self.library.add(
                np.column_stack(columns).astype(np.int32)[: len(x) * (rise == 0)], False
            )
            labeling[:] = other
            self._note(self.score + rise)
        if len(self.library) > size and len(self.met) * labeling.nbytes < _MET_BYTES:
            self.met.append(labeling.copy())

    def _note(self, score: int) -> None:
        if score < self.score:
            self.score, self.met, self.improved_at = score, [], self.runs
            self.far.clear()


def _rise(journal: Ints) -> int:
    """A step is named by its first row."""
    return int(journal[journal[:, STEP] == np.arange(len(journal)), RISE].sum())


def log_uniform(low: float, high: float, rng: Random) -> float:
    """A number whose logarithm is uniform."""
    return float(low * (high / low) ** rng.random())


def _cooling(sweeps: float, among: tuple[float, float], rng: Random) -> Floats:
    """From a random temperature to a tenth of it, and then 0. Some runs stay at 0, which is
    best where exchanges that keep the score are many."""
    progress = np.arange(1, int(sweeps) + 1) / int(sweeps)
    hottest = log_uniform(*among, rng) * (rng.random() < 0.7)
    temperatures: Floats = hottest * 0.1**progress * (progress < 0.8)
    return temperatures
