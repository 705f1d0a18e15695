"""The kernels of the exact method: a table of parts and their numbers of scenarios.

With w = scenarios / distance!, a part's w is the sum, over its sorting reversals, of the product of
the w of the parts that remain, divided by its distance. A depth-first search fills the table. It
keeps w twice: as a logarithm, which guides the draws, and modulo enough primes to give the count.

A part's key is its grey edges alone, around a circle, in the least of their rotations and
reflections. None of those changes the count, since a circular chromosome can be read from anywhere,
either way.
"""

import math
from typing import NamedTuple

import numpy as np

from rearrange.kernels import copy_into, internal, internal_inlined, kernel
from rearrange.plugin import Array, Floats, Ints
from rearrange_reversal.distance import count_hurdles, examine
from rearrange_reversal.hurdles import link_cycles, list_clearing
from rearrange_reversal.layout import (
    extract,
    pair_of,
    reverse,
)
from rearrange_reversal.pairwise.parts import Parts, find_parts
from rearrange_reversal.steps import StepWorkspace, list_splits, step_workspace

STATES, PENDING, SUCCESSORS, WORK, REACH, ROOTS = range(6)
"""The entries of `TableSearch.tally`. `REACH` is the largest distance of a finished state."""

FINISHED, PAUSED, FULL = range(3)


class PartTable(NamedTuple):
    """The parts met so far, or *states*, by number."""

    keys: Array
    bounds: Ints
    """Where each state's key begins in `keys`."""
    slots: Ints
    """An open hash table of state numbers, with -1 where it is free."""
    log_weights: Floats
    """NaN until a state is finished."""


class TableSearch(NamedTuple):
    """A depth-first search that can be paused."""

    residues: Ints
    """Each state's w, modulo each prime."""
    primes: Ints
    inverses: Ints
    """The inverse of each distance, modulo each prime."""
    pending: Ints
    """A stack of rows: a state, its first successor (-1 until it is expanded), its distance."""
    successors: Ints
    """A stack with, for each sorting reversal of each open state, the states that it leaves, and
    then minus the number of reversals that it stands for."""
    roots: Ints
    """The state of each part that was asked for."""
    tally: Ints


class TableWorkspace(NamedTuple):
    """Scratch arrays."""

    workspace: StepWorkspace
    mate: Ints
    rings: Ints
    widths: Ints
    codes: Ints


@kernel
def table_workspace(edges: int, most_steps: int) -> TableWorkspace:
    """A workspace for parts of up to so many black edges and candidates."""
    mate, rings = np.empty(2 * edges, np.int32), np.empty(8 * edges, np.int32)
    widths = np.empty(edges, np.int32)
    return TableWorkspace(
        step_workspace(edges), mate, rings, widths, np.empty(most_steps + 1, np.int64)
    )


@internal
def _key_of(own_mate: Ints, rings: Ints) -> int:
    """Write the grey edges' lengths twice around, forward and mirrored. Find the least window."""
    size = len(own_mate)
    for position in range(size):
        length = own_mate[position] - position
        length += size * (length < 0)
        rings[position] = rings[size + position] = length
        rings[3 * size - 1 - position] = rings[4 * size - 1 - position] = size - length
    best = 0
    for ring in range(2):
        for begin in range(2 * size * ring, 2 * size * ring + size, 2):
            if rings[begin] <= rings[best] and begin != best:
                place = 0
                while place < size - 1 and rings[begin + place] == rings[best + place]:
                    place += 1
                best = begin if rings[begin + place] < rings[best + place] else best
    return best


@internal
def _slot_of(key: Ints, table: PartTable) -> int:
    """The slot that holds a key, or the free one where it belongs."""
    mixed = np.uint64(0)
    for length in key:
        mixed = (mixed + np.uint64(length)) * np.uint64(0x9E3779B97F4A7C15)
    slot = int(np.int64(mixed >> np.uint64(32)))
    while True:
        slot = (slot + 1) & (len(table.slots) - 1)
        state = table.slots[slot]
        if state < 0:
            return slot
        stored = table.keys[table.bounds[state] : table.bounds[state + 1]]
        if len(stored) == len(key):
            place = 0
            while place < len(key) and stored[place] == key[place]:
                place += 1
            if place == len(key):
                return slot


@kernel
def rehash(table: PartTable, states: int, edges: int) -> None:
    """Enter every state in an empty `slots`."""
    key = np.empty(2 * edges, np.int32)
    for state in range(states):
        stored = table.keys[table.bounds[state] : table.bounds[state + 1]]
        copy_into(key, stored)
        table.slots[_slot_of(key[: len(stored)], table)] = state


@internal
def list_candidates(
    mate: Ints, workspace: StepWorkspace, codes: Ints, widths: Ints
) -> tuple[int, int]:
    """List the splits, safe or not, and the other sorting reversals. Also gives the distance.

    Except in a fortress, merges that differ only within a row of shared adjacencies leave the same
    parts. The first black edge of the row stands for all, and `widths` gets how many each black
    edge stands for.
    """
    records = workspace.records[: len(mate) // 2]
    splits, penalty, runs = examine(mate, records)
    link_cycles(records)
    for edge in range(len(records)):
        workspace.members[edge], widths[edge] = edge, 1
    found = list_splits(workspace.members[: len(records)], records, codes)
    if penalty:
        if count_hurdles(records, runs)[0] == penalty:
            for edge in range(len(records) - 1, 0, -1):
                if mate[2 * edge] == 2 * edge + 1 and mate[2 * edge - 2] == 2 * edge - 1:
                    widths[edge - 1], widths[edge] = widths[edge] + 1, 0
        clearing = codes[found:]
        for code in clearing[
            : list_clearing(records, runs, workspace.slots, workspace.trial, clearing)
        ]:
            left, right = pair_of(code)
            codes[found] = code
            found += widths[left] > 0 and widths[right] > 0
    return found, splits + penalty


@internal_inlined
def _has_space(edges: int, table: PartTable, search: TableSearch) -> bool:
    states = search.tally[STATES]
    return bool(
        states + edges < len(table.log_weights)
        and table.bounds[states] + 2 * edges <= len(table.keys)
        and search.tally[PENDING] + edges < len(search.pending)
        and search.tally[SUCCESSORS] + edges < len(search.successors)
    )


@internal
def _enter(own_mate: Ints, rings: Ints, table: PartTable, search: TableSearch) -> int:
    """The state of a part, which is added if it is new, and made pending unless it is finished."""
    begin = _key_of(own_mate, rings)
    key = rings[begin : begin + len(own_mate)]
    slot, tally = _slot_of(key, table), search.tally
    if table.slots[slot] < 0:
        table.slots[slot] = new = tally[STATES]
        copy_into(table.keys[table.bounds[new] :], key)
        table.bounds[new + 1], table.log_weights[new] = table.bounds[new] + len(key), np.nan
        tally[STATES] += 1
    state = table.slots[slot]
    if math.isnan(table.log_weights[state]):
        search.pending[tally[PENDING], 0], search.pending[tally[PENDING], 1] = state, -1
        tally[PENDING] += 1
    return int(state)


@internal
def _expand(top: int, table: PartTable, search: TableSearch, scratch: TableWorkspace) -> bool:
    """Stack what each sorting reversal of a pending state leaves. False if the arrays are full."""
    state, tally, workspace = search.pending[top, 0], search.tally, scratch.workspace
    key = table.keys[table.bounds[state] : table.bounds[state + 1]]
    mate, begin = scratch.mate[: len(key)], tally[SUCCESSORS]
    for position in range(len(key)):
        mate[position] = (position + key[position]) % len(key)
    found, distance = list_candidates(mate, workspace, scratch.codes, scratch.widths)
    for code in scratch.codes[:found]:
        if not _has_space(len(mate) // 2, table, search):
            tally[PENDING], tally[SUCCESSORS] = top + 1, begin
            return False
        left, right = pair_of(code)
        reverse(mate, left, right)
        after, parts = find_parts(mate, workspace)
        if after < distance:
            for part in range(parts):
                members = workspace.members[workspace.bounds[part] : workspace.bounds[part + 1]]
                if len(members) > 2:  # Two black edges have one scenario, so w is 1.
                    own_mate = workspace.own_mate[: 2 * len(members)]
                    extract(mate, members, workspace.rank, own_mate)
                    search.successors[tally[SUCCESSORS]] = _enter(
                        own_mate, scratch.rings, table, search
                    )
                    tally[SUCCESSORS] += 1
            search.successors[tally[SUCCESSORS]] = -scratch.widths[left] * scratch.widths[right]
            tally[SUCCESSORS] += 1
        reverse(mate, left, right)
    edges = len(mate) // 2
    tally[WORK] += (found + 1) * (edges + len(search.primes) // 2) + edges * edges // 32
    search.pending[top, 1], search.pending[top, 2] = begin, distance
    return True


@internal
def _finish(top: int, table: PartTable, search: TableSearch) -> None:
    """Sum over the successors of a state, which are all finished."""
    state, begin, distance = search.pending[top, 0], search.pending[top, 1], search.pending[top, 2]
    successors = search.successors[begin : search.tally[SUCCESSORS]]
    largest, scaled, term = -np.inf, 0.0, 0.0
    for successor in successors:
        if successor >= 0:
            term += table.log_weights[successor]
            continue
        if term > largest:
            largest, scaled = term, scaled * math.exp(largest - term)
        scaled, term = scaled - successor * math.exp(term - largest), 0.0
    table.log_weights[state] = largest + math.log(scaled / distance)
    for column in range(len(search.primes)):
        prime, total, product = search.primes[column], 0, 1
        for successor in successors:
            product *= search.residues[successor, column] if successor >= 0 else -successor
            product = product % prime if product >= prime else product
            if successor < 0:
                total, product = total + product, 1
        search.residues[state, column] = total % prime * search.inverses[distance, column] % prime
    search.tally[SUCCESSORS] = begin
    search.tally[REACH] = max(search.tally[REACH], distance)


@kernel
def explore(
    parts: Parts, table: PartTable, search: TableSearch, edges: int, steps: int, until: int
) -> int:
    """Go on until all parts are finished, the work reaches `until`, or the arrays are full."""
    scratch, tally = table_workspace(edges, steps), search.tally
    while tally[WORK] < until:
        top, root = tally[PENDING] - 1, tally[ROOTS]
        if top < 0:
            if root == len(search.roots):
                return FINISHED
            own_mate = parts.mate[parts.begins[root] : parts.ends[root]]
            if not _has_space(len(own_mate) // 2, table, search):
                return FULL
            search.roots[root] = _enter(own_mate, scratch.rings, table, search)
            tally[ROOTS] += 1
        elif not math.isnan(table.log_weights[search.pending[top, 0]]):
            tally[PENDING] = top
        elif search.pending[top, 1] >= 0:
            _finish(top, table, search)
        elif not _expand(top, table, search, scratch):
            return FULL
    return PAUSED


@kernel
def inverses_modulo(primes: Ints, largest: int) -> Ints:
    """The inverse of each number up to `largest`, modulo each prime."""
    inverses = np.empty((largest + 2, len(primes)), np.int64)
    for column in range(len(primes)):
        prime, inverses[1, column] = primes[column], 1
        for number in range(2, largest + 1):
            negated = prime - prime // number
            inverses[number, column] = negated * inverses[prime % number, column] % prime
    return inverses


@internal
def log_weight(own_mate: Ints, rings: Ints, table: PartTable) -> float:
    """The logarithm of w for a finished part."""
    begin = _key_of(own_mate, rings)
    return float(
        table.log_weights[table.slots[_slot_of(rings[begin : begin + len(own_mate)], table)]]
    )
