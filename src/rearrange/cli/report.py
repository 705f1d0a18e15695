"""`rearrange report`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from rearrange.cli import options as shared
from rearrange.cli.commands import finish
from rearrange.cli.terminal import facts, say, table

if TYPE_CHECKING:
    from rearrange.results.samples import Samples


def report(
    folder: Annotated[str, Argument(metavar="DIR", help="A folder written by sample --out.")],
    focus: shared.Focus,
) -> None:
    """Write the tables and the report of a run again, perhaps with other options."""
    from rearrange.commands.recording import reanalyse

    samples = reanalyse(folder, **vars(focus))
    summarise(samples, folder)
    finish(samples.shortfalls)


def summarise(samples: "Samples", folder: str | None) -> None:
    """Print the answer, its guarantee and the main statistics."""
    from pathlib import Path

    from rearrange.report.listings import listings
    from rearrange.report.summary import about_samples

    rows = [*about_samples(samples), *(("Note", note) for note in samples.statistics.notes)]
    if folder:
        rows += [("Folder", folder), ("Report", str(Path(folder, "report.html")))]
    say(facts(rows))
    for listing in listings(samples):
        say(f"\n{listing.title}\n{table(listing.header, listing.rows, listing.left)}")
