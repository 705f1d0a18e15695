"""Simulate a BUSCO table for each genome of a tree: `python examples/make_markers.py FOLDER`.

With the folder src/rearrange/data, this makes the bundled example `butterflies`. As in real tables,
some markers are missing, repeated or misplaced, and a few lie on unplaced scaffolds.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import rearrange

Chromosomes = list[np.ndarray]
Row = tuple[int, str, int, int, str]
"""A marker's number, sequence, start, end and strand."""

KINDS = ("inversion", "translocation", "fusion", "fission")


def mutated(genome: Chromosomes, kind: str, rng: np.random.Generator, least: int) -> Chromosomes:
    """After one event, which leaves no piece of fewer than `least` markers."""
    genome = [-each[::-1] if rng.random() < 0.5 else each for each in genome]
    room = np.array([max(len(each) - 2 * least + 1, 0) for each in genome])
    weights = None if kind == "fusion" else room / room.sum()
    c, d = rng.choice(len(genome), 2, replace=False, p=weights)
    first, second = genome[c], genome[d]
    if kind == "fusion":
        genome[c], genome[d] = np.concatenate([first, second]), first[:0]
        return [each for each in genome if len(each)]
    i, j = least + rng.integers(room[c]), least + rng.integers(room[d])
    if kind == "inversion":
        end = rng.integers(i + least, len(first) + 1)
        genome[c] = np.concatenate([first[:i], -first[i:end][::-1], first[end:]])
    elif kind == "translocation":
        genome[c], genome[d] = np.append(first[:i], second[j:]), np.append(second[:j], first[i:])
    else:
        genome[c : c + 1] = first[:i], first[i:]
    return genome


def evolved(
    tree: rearrange.Tree,
    events: Sequence[Sequence[str]],
    markers: int,
    chromosomes: int,
    rng: np.random.Generator,
    least: int = 1,
) -> list[Chromosomes]:
    """The genome at each node, after the events of each edge."""
    root = (rng.permutation(markers) + 1) * rng.choice([-1, 1], markers)
    at = [np.array_split(root, chromosomes)]
    for (parent, _), kinds in zip(tree.edges, events, strict=True):
        at.append(at[parent])
        for kind in kinds:
            at[-1] = mutated(at[-1], kind, rng, least)
    return at


def observed(
    genome: Chromosomes,
    rng: np.random.Generator,
    names: str = "chr{}",
    faults: tuple[float, float, float] = (0.04, 0.01, 0.01),
) -> list[Row]:
    """The markers as found, given the shares that are missing, repeated and misplaced."""
    genome = sorted(genome, key=len, reverse=True)
    signed = np.concatenate(genome)
    sequences = np.repeat(np.arange(len(genome)), list(map(len, genome)))
    places = np.arange(len(signed)) + 0.0
    fate = rng.choice(4, len(signed), p=[*faults, 1 - sum(faults)])
    staying, moving = np.flatnonzero(fate % 2), np.flatnonzero((fate == 1) | (fate == 2))
    beside = rng.integers(len(signed), size=len(moving))
    order = np.argsort(np.append(places[staying], beside + rng.uniform(0.1, 0.9, len(moving))))
    signed = np.append(signed[staying], signed[moving] * rng.choice([-1, 1], len(moving)))[order]
    sequences = np.append(sequences[staying], sequences[beside])[order]
    edges = np.cumsum(rng.integers([5_000, 1_000], [150_000, 20_000], (len(signed), 2)))
    spans = edges.reshape(-1, 2)
    spans = spans - (spans[np.searchsorted(sequences, sequences), :1] - 20_000)
    return [
        (abs(marker), names.format(sequence + 1), start, end, "-+"[marker > 0])
        for marker, sequence, (start, end) in zip(
            signed.tolist(), sequences.tolist(), spans.tolist(), strict=True
        )
    ]


def busco_table(rows: list[Row], markers: int, stranded: bool = True) -> str:
    """The rows as in BUSCO's `full_table.tsv`."""
    copies: dict[int, list[Row]] = {marker: [] for marker in range(1, markers + 1)}
    for row in rows:
        copies[row[0]].append(row)
    header = ["# Busco id", "Status", "Sequence", "Gene Start", "Gene End", "Strand"]
    table = [["# Simulated markers, not real data."], header[: 5 + stranded]]
    for marker, found in copies.items():
        status = ("Missing", "Complete", "Duplicated")[min(len(found), 2)]
        table += [
            [f"{marker}at0", status, *map(str, row[1 : 4 + stranded])] for row in found or [()]
        ]
    return "".join("\t".join(row) + "\n" for row in table)


def make_butterflies(folder: Path) -> None:
    """Six genomes of 600 markers, from an ancestor of 15 chromosomes."""
    newick = (
        "((((sim_ringlet:4,sim_heath:4):5,sim_wall:9):6,(sim_admiral:7,sim_peacock:7):8):10,"
        "sim_skipper:25);"
    )
    tree, rng = rearrange.parse_tree(newick), np.random.default_rng(1)
    inversion, _, fusion, fission = KINDS
    events = [
        [],
        [fusion, inversion],
        [fusion, fusion, inversion],
        [fusion, inversion],
        [fission, inversion],
        [inversion, inversion],
        [inversion],
        [fission, inversion],
        [fusion, inversion],
        [inversion, inversion, inversion],
    ]
    at = evolved(tree, events, 600, 15, rng, least=8)
    (folder / "butterflies").mkdir(parents=True, exist_ok=True)
    (folder / "butterflies.nwk").write_text(f"[Simulated]\n{newick}\n")
    for number, leaf in enumerate(tree.leaves, 1):
        rows = observed(at[leaf], rng, f"SIM{number}{{:03}}.1")
        for scaffold, row in enumerate(rng.choice(len(rows), 2, replace=False), 1):
            rows[row] = (rows[row][0], f"SIM{number}9{scaffold:02}.1", 2_000, 9_000, "+")
        (folder / "butterflies" / f"{tree.names[leaf]}.tsv").write_text(busco_table(rows, 600))


if __name__ == "__main__":
    make_butterflies(Path(sys.argv[1] if len(sys.argv) > 1 else "."))
