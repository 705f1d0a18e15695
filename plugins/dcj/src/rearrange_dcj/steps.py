"""The sorting operations of a pair, in time proportional to their number.

They are the splits of each ring, and the two ways to exchange ends between a slot of a joining path
and an adjacency of a cutting path.
"""

import numpy as np

from rearrange.kernels import kernel
from rearrange.plugin import Ints, OverBudget
from rearrange_dcj.components import Components, write_operation

MOST_LISTED = 30_000_000
"""At 32 bytes each, this many operations take about 1 GB."""


def count_steps(components: Components) -> int:
    """The number of sorting operations."""
    distances = components.distances.astype(np.int64)
    splits = (distances * (distances + 1) // 2).sum()
    exchanges = 2 * (distances[components.joining] + 1).sum() * distances[components.cutting].sum()
    return int(splits + exchanges)


def list_steps(components: Components) -> Ints:
    """Each sorting operation, once."""
    count = count_steps(components)
    if count > MOST_LISTED:
        raise OverBudget(
            f"There are {count:,} optimal next operations; at most {MOST_LISTED:,} can be listed."
        )
    operations = np.empty((count, 2, 2, 2), np.int32)
    _write_exchanges(components, operations[_write_splits(components, operations) :])
    return operations


@kernel
def _write_splits(components: Components, operations: Ints) -> int:
    slots, row = components.slots, 0
    for ring, start in enumerate(components.starts):
        end = start + components.distances[ring] + 1
        for a in range(start, end):
            for b in range(a + 1, end):
                write_operation(operations, row, slots[a, 0], slots[a, 1], slots[b, 0], slots[b, 1])
                row += 1
    return row


@kernel
def _write_exchanges(components: Components, operations: Ints) -> None:
    slots, starts, distances, row = components.slots, components.starts, components.distances, 0
    for joining in components.joining:
        for a in range(starts[joining], starts[joining] + distances[joining] + 1):
            x, y = slots[a, 0], slots[a, 1]
            for cutting in components.cutting:
                for b in range(starts[cutting], starts[cutting] + distances[cutting]):
                    write_operation(operations, row, x, y, slots[b, 0], slots[b, 1])
                    write_operation(operations, row + 1, x, y, slots[b, 1], slots[b, 0])
                    row += 2
