"""Draw a uniform DCJ scenario of one cycle, in linear time.

Write the cycle as a ring of slots. Slot k holds an adjacency (x_k, y_k) of the source, and the
target joins y_k to x_(k+1). A sorting operation, or split, exchanges the y of two slots.

Take a uniform labelled tree on as many vertices as there are slots, with its edges in a uniform
order, and read each edge as an exchange. Together they move the y around one ring, and numbering
the vertices along that ring gives a scenario. Every scenario comes from equally many trees (Dénes;
for DCJ, Ouangraoua and Bergeron).
"""

from rearrange.arrays import Ints, Random
from rearrange.jit import inlined, kernel
from rearrange.kernels import below


@kernel
def draw_splits(size: int, splits: Ints, scratch: Ints, rng: Random) -> None:
    """Fill `splits[: size - 1]` with the two slots of each operation of a uniform scenario.

    `splits` has two columns. `scratch` has two columns and at least `size` rows.
    """
    _draw_tree(size, splits, scratch, rng)
    for last in range(size - 2, 0, -1):
        other = below(last + 1, rng)
        for end in range(2):
            splits[last, end], splits[other, end] = splits[other, end], splits[last, end]
    _number_along_ring(size, splits, scratch)


@inlined
def _draw_tree(size: int, edges: Ints, children: Ints, rng: Random) -> None:
    """Decode a uniform Prüfer sequence, whose entries are the parents in `edges[:, 1]`."""
    for vertex in range(size):
        children[vertex, 0] = 0
    for edge in range(size - 1):
        parent = below(size, rng) if edge < size - 2 else size - 1
        edges[edge, 1] = parent
        children[parent, 0] += 1
    scanned, freed = -1, size
    for edge in range(size - 1):
        if freed > scanned:
            scanned += 1
            while children[scanned, 0]:
                scanned += 1
            freed = scanned
        edges[edge, 0] = freed
        parent = edges[edge, 1]
        children[parent, 0] -= 1
        freed = size if children[parent, 0] else parent


@inlined
def _number_along_ring(size: int, edges: Ints, scratch: Ints) -> None:
    held, slot = 0, 1
    for vertex in range(size):
        scratch[vertex, held] = vertex
    for edge in range(size - 1):
        a, b = edges[edge, 0], edges[edge, 1]
        scratch[a, held], scratch[b, held] = scratch[b, held], scratch[a, held]
    vertex = 0
    for number in range(size - 1, -1, -1):  # Each slot ends with the y of the one before it.
        scratch[vertex, slot] = number
        vertex = scratch[vertex, held]
    for edge in range(size - 1):
        for end in range(2):
            edges[edge, end] = scratch[edges[edge, end], slot]
