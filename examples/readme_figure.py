"""Draw docs/figure.png: two figures of the report on the simulated butterflies."""

import io
import sys
from pathlib import Path

import numpy as np
from matplotlib import image

import rearrange
from rearrange.report.style import styled


def pixels(plot):
    picture = io.BytesIO()
    with styled():
        plot.figure.savefig(picture, format="png", dpi=130)
    picture.seek(0)
    return image.imread(picture)


if __name__ == "__main__":
    example = rearrange.example("butterflies")
    options = {"tree": example.tree, "reference": "sim_skipper", "seed": 1}
    samples = rearrange.sample(example.genomes, "restricted-dcj", **options)
    plots = samples.plots()
    path = sys.argv[1] if sys.argv[1:] else Path(__file__).parents[1] / "docs" / "figure.png"
    image.imsave(path, np.vstack([pixels(plots["karyotypes"]), pixels(plots["ribbons-1"])]))
