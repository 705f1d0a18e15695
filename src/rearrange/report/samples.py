"""Samples that can show themselves: as figures, as a report and in a notebook."""

from pathlib import Path
from typing import TYPE_CHECKING

from rearrange.formats.source import StrPath
from rearrange.report.listings import listings
from rearrange.report.summary import about_samples
from rearrange.results.samples import Samples
from rearrange.storage.files import write_text

if TYPE_CHECKING:
    from rearrange.report.page import Plot


class ReportedSamples(Samples):
    """What `sample` and `read_run` return. Jinja and matplotlib load when something is shown."""

    def plots(self) -> dict[str, "Plot"]:
        """The figures of the report, by name. Each shows in a notebook, and can be saved."""
        from rearrange.report.run import run_plots

        return run_plots(self)

    def write_report(self, path: StrPath) -> None:
        """Write the report: one HTML file that works offline."""
        from rearrange.report.run import run_page

        write_text(Path(path), run_page(self).html)

    def _repr_html_(self) -> str:
        from rearrange.report.page import fragment

        return fragment(about_samples(self), *(listings(self) if self else ()))
