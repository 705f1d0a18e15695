"""The tables of a run folder."""

from pathlib import Path

from rearrange.formats.tsv import format_tsv
from rearrange.samples import Samples
from rearrange.storage.files import write_text


def write_outputs(samples: Samples, folder: Path) -> list[Path]:
    """Write the tables, and return their paths."""
    rows = [(edge, each.mean(), each.std()) for edge, each in samples.lengths.items()]
    write_text(folder / "branches.tsv", format_tsv(("branch", "mean", "sd"), rows))
    return [folder / "branches.tsv"]
