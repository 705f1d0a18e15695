"""What a model proposes to particles."""

from typing import NamedTuple

from rearrange.arrays import Floats, Ints


class Candidates(NamedTuple):
    """A few random next operations for each of many genomes, each drawn independently.

    The first two axes of each array are the genome and the try.
    """

    operations: Ints
    log_chances: Floats
    """The chance with which one try gives this operation. Every operation that begins a shortest
    scenario must have some chance."""
    log_counts: Floats
    """A guess at the number of scenarios after the operation, up to a factor that all share. A poor
    guess costs time and causes no bias. Minus infinity marks a dead end, or no move at all."""
