"""Reading large files, and building blocks from markers: `python benchmarks/reading.py`."""

import sys
import tempfile
from pathlib import Path

import numpy as np

import rearrange
from measure import SHARED, command, figure, seconds

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "examples"))
from make_markers import KINDS, busco_table, evolved, observed


def million_blocks(scratch: Path) -> None:
    rng, path = np.random.default_rng(1), scratch / "orders.txt"
    orders = (rng.permutation(10**6) + 1) * rng.choice([-1, 1], (2, 10**6))
    rows = (
        f">{n}\n{' '.join(map(str, order))} $\n"
        for n, order in zip("ab", orders.tolist(), strict=True)
    )
    path.write_text("".join(rows))
    took = seconds(lambda: rearrange.read_genomes(path), repeats=1)
    figure("reading two genomes of 1,000,000 blocks", took, "s")


def blocks(scratch: Path, genomes: int, markers: int) -> None:
    rng, folder = np.random.default_rng(1), scratch / f"{genomes}x{markers}"
    tree = rearrange.simulate("scj", leaves=genomes, blocks=2, operations=0, seed=1).tree
    events = [rng.choice(KINDS, 2, p=(0.6, 0.1, 0.15, 0.15)).tolist() for _ in tree.edges]
    at = evolved(tree, events, markers, 30, rng)
    folder.mkdir()
    for leaf in tree.leaves:
        table = busco_table(observed(at[leaf], rng), markers)
        (folder / f"{tree.names[leaf]}.tsv").write_text(table)
    usage = command("blocks", folder)
    assert usage.status == 0
    job = f"`blocks`, {genomes} BUSCO tables of {markers:,} markers, command"
    figure(job, usage.seconds, f"s, {usage.megabytes:.0f} MB", "30 s, 2 GB")


def brenthis(folder: Path) -> None:
    job = ["sample", folder / "markers", "--tree", folder / "tree.nwk", "-m", "restricted-dcj"]
    command(*job, "-n", 1, "--seed", 1)
    for draws, goal in ((1, "2.8 s"), (1000, "20 s")):
        usage = command(*job, "-n", draws, "--seed", 2)
        name = f"six butterflies, from markers to {draws:,} histories, command"
        figure(name, usage.seconds, f"s, status {usage.status}", goal)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        million_blocks(Path(scratch))
        for size in ((50, 5_000), (200, 5_000), (30, 7_500), (30, 30_000)):
            blocks(Path(scratch), *size)
    if (SHARED / "data" / "brenthis").is_dir():
        brenthis(SHARED / "data" / "brenthis")
