"""A root with two children, which the genomes do not determine.

Every operation can be undone, so each genome on the way from one child to the other fits as well as
the rest. Only the two branches together mean something, and no direction along them.
"""

from typing import NamedTuple

import numpy as np
from attrs import evolve

from rearrange.arrays import Ints
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.table import Column, Table

UNDETERMINED = "undetermined root"


class RootBranch(NamedTuple):
    """The two children of such a root. Their branches are read as one, from `outgroup`."""

    outgroup: int
    """The child with fewer descendants."""
    ingroup: int


def root_branch(problem: Problem) -> RootBranch | None:
    """The branch across the root, if the root is unknown and has two children."""
    children = problem.tree.children[0]
    if len(children) != 2 or 0 in problem.genomes:
        return None
    first, second = children
    is_smaller = second - first < len(problem.tree) - second
    return RootBranch(first, second) if is_smaller else RootBranch(second, first)


def joined_branches(problem: Problem) -> tuple[Ints, Ints]:
    """For each node: the node that names its branch, and the node where that branch begins."""
    named, parents = np.arange(len(problem.tree)), np.array(problem.tree.parents)
    if root := root_branch(problem):
        named[root.outgroup], parents[[*root]] = root.ingroup, root.outgroup
    return named, parents


def with_root_noted(problem: Problem, table: Table) -> Table:
    """The table with a note in each row that is about such a root, or a branch of it."""
    if root := root_branch(problem):
        for heading, nodes in (("ancestor", [0]), ("branch", [*root])):
            if column := table.columns.get(heading):
                names = {problem.tree.names[node] for node in nodes}
                noted = np.array([word in names for word in column.words], np.intp)
                return evolve(table, note=Column([None, UNDETERMINED], noted[column.rows]))
    return table
