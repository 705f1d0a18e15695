"""Apply an operation in place, for kernels. Importing this module loads numba."""

from rearrange.arrays import Ints
from rearrange.genomes.operations import CUT, JOIN
from rearrange.kernels import borrowing_inlined, rejoin


@borrowing_inlined
def apply_to(partners: Ints, operation: Ints) -> None:
    """Make the cuts of one operation, and then its joins."""
    rejoin(partners, operation[None], 0, CUT, JOIN)
