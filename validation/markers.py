"""Hold blocks from markers to a known truth: `python validation/markers.py [SEEDS [MODEL]]`.

Of each genome's markers, 4% are missing, 1% repeated and 1% misplaced. Breakpoints fall anywhere,
so some events are below any resolution. The history is a best labeling, by default under
restricted DCJ.
"""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np

import rearrange

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "examples"))
from make_markers import KINDS, busco_table, evolved, observed

SETTINGS = [
    (6, 5000, 30, 60, 1),
    (6, 2000, 20, 60, 1),
    (6, 2000, 20, 60, 3),
    (12, 5000, 30, 200, 1),
    (40, 5000, 30, 300, 1),
]
"""Genomes, markers, chromosomes at the root, events, and the fewest markers that one moves."""
SHARES = (0.6, 0.1, 0.15, 0.15)


def trial(
    setting: tuple[int, ...], stranded: bool, seed: int, model: str
) -> tuple[float, int, int]:
    """Events found over true ones; ancestors more than one chromosome out; and all ancestors."""
    leaves, markers, chromosomes, total, least = setting
    rng = np.random.default_rng(seed)
    tree = rearrange.simulate("scj", leaves=leaves, blocks=2, operations=0, seed=seed).tree
    lengths = rng.multinomial(total, np.full(len(tree) - 1, 1 / (len(tree) - 1)))
    events = [rng.choice(KINDS, length, p=SHARES).tolist() for length in lengths]
    at = evolved(tree, events, markers, chromosomes, rng, least)
    with tempfile.TemporaryDirectory() as folder:
        for leaf in tree.leaves:
            table = busco_table(observed(at[leaf], rng), markers, stranded)
            Path(folder, f"{tree.names[leaf]}.tsv").write_text(table)
        genomes = rearrange.blocks(folder)
    best = rearrange.sample(genomes, model, tree=tree, problem="labeling", n=1, seed=seed)[0]
    # The root may lie anywhere between its two children, so no method can find it.
    errors = [
        len(genome.sequences) - len(at[tree.names.index(name)])
        for name, genome in best.ancestors.items()
        if name != tree.names[0]
    ]
    return best.score / total, sum(abs(error) > 1 for error in errors), len(errors)


if __name__ == "__main__":
    logging.disable()
    seeds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
    model = sys.argv[2] if len(sys.argv) > 2 else "restricted-dcj"
    print(
        "genomes markers events least strands | found over true: mean, range | ancestors out by 2+"
    )
    for setting in SETTINGS:
        for stranded in (True, False):
            ratios, out, ancestors = np.array(
                [trial(setting, stranded, seed, model) for seed in seeds]
            ).T
            print(
                f"{setting[0]:7} {setting[1]:7} {setting[3]:6} {setting[4]:5} {stranded!s:>7} | "
                f"{ratios.mean():.3f} {ratios.min():.3f} {ratios.max():.3f} | "
                f"{out.sum():.0f} of {ancestors.sum():.0f}",
                flush=True,
            )
