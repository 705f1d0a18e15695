"""A page of facts, tables and figures. Every text is escaped, and nothing is fetched."""

import io
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import jinja2
from attrs import frozen

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from rearrange.formats.source import StrPath
    from rearrange.report.listings import Listing
    from rearrange.report.summary import Facts


@frozen(repr=False)
class Plot:
    """A figure with its caption."""

    name: str
    """The name of its file, without the suffix."""
    caption: str
    figure: "Figure"

    def save(self, path: "StrPath") -> None:
        """Write SVG, PNG or PDF, as the suffix says."""
        from rearrange.report.style import styled

        is_svg = Path(path).suffix.casefold() == ".svg"
        with styled():
            self.figure.savefig(Path(path), metadata={"Date": None} if is_svg else None)

    def _repr_svg_(self) -> str:
        from rearrange.report.style import styled

        text = io.StringIO()
        unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        with styled():
            self.figure.savefig(text, format="svg", metadata=unsigned)
        svg = re.sub(r'<path d="[^"]*', _shortened, text.getvalue())
        # Each figure numbers its groups from 1, and ids must be unique in a page.
        return re.sub(r'<g id="\w+"', "<g", re.sub(r"\n +<", "\n<", svg[svg.index("<svg") :]))

    def __repr__(self) -> str:
        return f"<Plot {self.name}>"


def _shortened(path: re.Match[str]) -> str:
    """A path to a hundredth of a point, which halves its size."""
    return re.sub(r"(?<=\.\d\d)\d+| (?=\n)", "", path[0])


class Menu(NamedTuple):
    """Figures of which the reader sees one at a time."""

    title: str
    plots: dict[str, Plot]


class Headline(NamedTuple):
    """A part of the answer, in large type."""

    title: str
    value: str
    remark: str
    power: str = ""
    """An exponent that follows `value`."""


class Overview(NamedTuple):
    """A few numbers in large type, and labelled lines below them."""

    headlines: Sequence[Headline]
    facts: "Facts"


class Folded(NamedTuple):
    """A table that is shown when its title is clicked."""

    title: str
    folded: "Listing"


Part: TypeAlias = "Listing | Plot | Menu | Overview | Folded | str"


class Section(NamedTuple):
    """A heading, a paragraph, and what follows them."""

    title: str
    text: str
    parts: Sequence[Part]

    @property
    def plots(self) -> list[Plot]:
        """Its figures, those in menus included."""
        lists = (part.plots.values() if isinstance(part, Menu) else [part] for part in self.parts)
        return [part for parts in lists for part in parts if isinstance(part, Plot)]


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__package__)
    templates = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    templates.filters["svg"] = Plot._repr_svg_
    return templates


def page(
    title: str,
    facts: "Facts",
    sections: Iterable[Section],
    shortfalls: Sequence[str] = (),
) -> str:
    """A whole HTML file. Each section is drawn before the next is asked for."""
    from importlib.metadata import version

    template = _templates().get_template("page.html")
    return template.render(
        title=title,
        facts=facts,
        sections=sections,
        shortfalls=shortfalls,
        version=version("rearrange"),
    )


def fragment(facts: "Facts", *listings: "Listing") -> str:
    """Facts and tables for a notebook, which has its own style."""
    return _templates().get_template("fragment.html").render(facts=facts, listings=listings)
