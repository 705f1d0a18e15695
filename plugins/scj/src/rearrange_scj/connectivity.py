"""Connected components of a large sparse graph, with numpy alone.

Each round hooks every tree of the forest to its smallest neighbour and then flattens the trees
(after Shiloach and Vishkin). Loading scipy's would add 0.16 s to a command that takes 0.4 s.
"""

import numpy as np

from rearrange.plugin import Ints


def component_labels(size: int, links: Ints) -> Ints:
    """For each of `size` vertices, the smallest vertex that the rows of `links` connect it to."""
    label = np.arange(size)
    while len(links):
        np.minimum.at(label, links.max(axis=1), links.min(axis=1))
        while not np.array_equal(flatter := label[label], label):
            label = flatter
        links = label[links]
        links = links[links[:, 0] != links[:, 1]]
    return label


def sharing(keys: Ints) -> Ints:
    """Each pair of positions that hold the same key, as a row."""
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    found = [np.empty((0, 2), np.intp)]
    while len(first := np.flatnonzero(ordered[len(found) :] == ordered[: -len(found)])):
        found.append(np.column_stack([order[first], order[first + len(found)]]))
    return np.concatenate(found)


def packed(size: int, owners: Ints) -> tuple[Ints, Ints]:
    """For kernels: `order[bounds[i] : bounds[i + 1]]` are the positions whose owner is `i`."""
    order = np.argsort(owners, kind="stable")
    return order, np.searchsorted(owners[order], np.arange(size + 1))


def grouped(labels: Ints) -> dict[int, Ints]:
    """The positions that hold each label, ascending."""
    order = np.argsort(labels, kind="stable")
    found, begins = np.unique(labels[order], return_index=True)
    bounds = [*begins.tolist(), len(order)]
    return {label: order[bounds[i] : bounds[i + 1]] for i, label in enumerate(found.tolist())}
