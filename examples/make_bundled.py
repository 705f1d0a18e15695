"""Simulate the bundled examples in src/rearrange/data. Run it from the root of the checkout.

`rearrange simulate` picks uniformly among a model's moves. Real genomes change mostly by short
inversions at fragile sites, and have coordinates, so this script has a process of its own.
"""

from pathlib import Path

import numpy as np

import rearrange

DATA = Path("src/rearrange/data")

Chromosomes = list[list[int]]


def flipped(blocks: list[int]) -> list[int]:
    return [-block for block in reversed(blocks)]


def cut(genome: Chromosomes, fragility: np.ndarray, rng: np.random.Generator) -> tuple[int, int]:
    """A chromosome and a gap in it, by the fragility of the block after the gap."""
    gaps = [(c, i) for c, blocks in enumerate(genome) for i in range(len(blocks))]
    weights = fragility[[abs(genome[c][i]) for c, i in gaps]]
    return gaps[rng.choice(len(gaps), p=weights / weights.sum())]


def mutate(genome: Chromosomes, fragility: np.ndarray, rng: np.random.Generator) -> Chromosomes:
    """One inversion, or sometimes a translocation, fusion or fission."""
    genome = [list(blocks) for blocks in genome]
    (c, i), (d, j), chance = cut(genome, fragility, rng), cut(genome, fragility, rng), rng.random()
    first, second = genome[c], genome[d]
    if len(genome) == 1 or c == d or chance < 0.7:
        end = i + rng.geometric(0.12)
        first[i:end] = flipped(first[i:end])
    elif chance < 0.94:
        genome[c], genome[d] = first[:i] + second[j:], second[:j] + first[i:]
    elif chance < 0.97:
        genome[c], genome[d] = first + second, []
    else:
        genome[c : c + 1] = first[:i], first[i:]
    return [blocks for blocks in genome if blocks]


def coordinates(genomes: dict[str, Chromosomes], size: float, rng: np.random.Generator) -> str:
    """The genomes as block coordinates, with blocks of about `size` base pairs."""
    blocks = sum(map(len, next(iter(genomes.values()))))
    lengths = size * rng.lognormal(-0.3, 0.8, blocks + 1)
    lines: dict[int, list[str]] = {block: [] for block in range(1, blocks + 1)}
    for name, genome in genomes.items():
        for number, order in enumerate(sorted(genome, key=len, reverse=True), 1):
            end = 0
            for block in order:
                start = end + int(size * rng.exponential(0.05))
                end = start + int(lengths[abs(block)] * rng.uniform(0.9, 1.1)) + 1
                strand = "+" if block > 0 else "-"
                lines[abs(block)].append(f"{name}.chr{number}:{start}-{end} {strand}\n")
    return "".join(f">{block}\n{''.join(rows)}" for block, rows in lines.items())


def make(name: str, newick: str, blocks: int, chromosomes: int, size: float, seed: int) -> None:
    """Evolve along a tree whose branch lengths are numbers of operations."""
    rng, tree = np.random.default_rng(seed), rearrange.parse_tree(newick)
    fragility = rng.gamma(0.7, size=blocks + 1) + 0.01
    at = [[part.tolist() for part in np.array_split(np.arange(1, blocks + 1), chromosomes)]]
    for (parent, _), length in zip(tree.edges, tree.lengths or (), strict=True):
        at.append(at[parent])
        for _ in range(int(length)):
            at[-1] = mutate(at[-1], fragility, rng)
    leaves = {tree.names[leaf]: at[leaf] for leaf in tree.leaves}
    text = "# Simulated genomes, not real data.\n" + coordinates(leaves, size, rng)
    (DATA / f"{name}.txt").write_text(text)
    if len(leaves) > 2:
        (DATA / f"{name}.nwk").write_text(f"[Simulated]\n{tree.newick()}\n")


if __name__ == "__main__":
    VERTEBRATES = (
        "(((((sim_human:20,sim_macaque:20):25,(sim_mouse:25,sim_rat:40):110):8,"
        "(sim_dog:50,sim_cow:70):12):50,sim_opossum:110):40,sim_chicken:130);"
    )
    PLASTIDS = "((sim_a:2,sim_b:3):2,(sim_c:2,sim_d:2):3,(sim_e:3,sim_f:2):2);"
    make("vertebrates", VERTEBRATES, 800, 20, 3e6, seed=1)
    make("mammals", "(sim_human:50,sim_mouse:130);", 300, 20, 8e6, seed=2)
    make("bacteria", "(sim_strain_a:6,sim_strain_b:8);", 60, 1, 6e4, seed=3)
    make("plastids", PLASTIDS, 40, 1, 3e3, seed=4)
    make("tiny-pair", "(sim_a:0,sim_b:3);", 4, 1, 1e4, seed=2)
    make("tiny", "((sim_a:1,sim_b:2):1,(sim_c:1,sim_d:2):1);", 4, 1, 1e4, seed=1)
