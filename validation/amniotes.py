"""The ancestor of human and dog, beside the karyotype that chromosome painting gives.

Run `python validation/amniotes.py [SEED]`. It needs ../shared/data, and only reports.
"""

import sys
from pathlib import Path

import rearrange

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "amniotes"
PAINTED = ["3/21", "4/8", "7/16", "12/22", "14/15", "16/19"]

if __name__ == "__main__":
    samples = rearrange.sample(
        rearrange.read_genomes(DATA / "blocks.txt"),
        "restricted-dcj",
        tree=rearrange.read_tree(DATA / "tree.nwk"),
        problem="labeling",
        seed=int(sys.argv[1]) if sys.argv[1:] else 1,
        ancestor="Homo_sapiens,Canis_familiaris",
        reference="Homo_sapiens",
    )
    (name,) = samples.focus.ancestors
    print(samples, samples.status)
    numbers = samples.statistics["chromosome_numbers"].items()
    print(
        "Chromosomes (painting: 23):",
        {key[1]: round(each.mean, 2) for key, each in numbers if key[0] == name},
    )
    found = {
        f"{first}/{second}": round(each.mean, 2)
        for (ancestor, first, second), each in samples.statistics["associations"].items()
        if ancestor == name
    }
    print("Associations of the painting:", {pair: found.get(pair, 0) for pair in PAINTED})
    print(
        "Others above 0.5:",
        {pair: each for pair, each in found.items() if each > 0.5 and pair not in PAINTED},
    )
