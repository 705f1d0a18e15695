"""Apply an operation in place, for kernels. Importing this module loads numba."""

from rearrange.arrays import TELOMERE, Ints
from rearrange.genomes.operations import CUT, JOIN
from rearrange.jit import borrowing_inlined


@borrowing_inlined
def apply_to(partners: Ints, operation: Ints) -> None:
    """Make the cuts of one operation, and then its joins."""
    for side in (CUT, JOIN):
        for pair in range(operation.shape[1]):
            for end in range(2):
                x, y = operation[side, pair, end], operation[side, pair, 1 - end]
                if x >= 0:
                    partners[x] = y if side == JOIN else TELOMERE
