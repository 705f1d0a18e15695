"""The parts of the report that are about genomes: whole ancestors first, and later their detail."""

from collections.abc import Iterator

import numpy as np
from attrs import frozen

from rearrange.interfaces.reference import extremity_names
from rearrange.report import genomes, ribbons
from rearrange.report.findings import ROOT_EXPLAINED, branches, has_karyotypes, karyotypes
from rearrange.report.karyotypes import association_plot, number_plot
from rearrange.report.labels import accession_numbers
from rearrange.report.listings import Listing, ancestor_listing, branch_listing, karyotype_listing
from rearrange.report.page import Folded, Menu, Part, Plot, Section
from rearrange.report.paint import Paint
from rearrange.report.painted_tree import painted_tree
from rearrange.report.trees import tree_plot
from rearrange.report.words import share
from rearrange.results.samples import Samples
from rearrange.statistics.focus import lineages
from rearrange.statistics.regions import Ancestor
from rearrange.statistics.root import root_branch

_MOST_ANCESTORS, _MOST_IN_DETAIL, _MOST_RIBBON_PLOTS, _MOST_ROWS = 12, 8, 3, 200


@frozen
class GenomeSections:
    """Draws the sections. The page has the ancestors' regions or their karyotypes one by one, and
    `everything` has both."""

    samples: Samples
    paint: Paint
    everything: bool

    def opening(self) -> Iterator[Section]:
        """What the genomes and their ancestors look like."""
        if len(self.samples.problem.tree) == 2:
            yield self._pair()
            return
        yield self._tree()
        yield from self._ribbons()
        if has_karyotypes(self.samples) and self._nodes:
            yield self._karyotypes()

    def details(self) -> Iterator[Section]:
        """The length of each branch, and what is settled of the order of blocks."""
        samples = self.samples
        if len(samples.problem.tree) > 2:
            tree = tree_plot(samples.problem, branches(samples), self._nodes)
            yield Section("Branch lengths", "", [tree, branch_listing(samples, 2 * _MOST_ROWS)])
        if shown := [*samples.reconstructions(self._nodes)]:
            yield self._regions(shown)
            yield self._support(shown)

    @property
    def _nodes(self) -> list[int]:
        return self.samples.featured(_MOST_ANCESTORS)[:_MOST_ROWS]

    def _title(self, node: int) -> str:
        problem = self.samples.problem
        name = problem.tree.names[node]
        if node == 0 and root_branch(problem):
            return f"{name}, the root, which the genomes do not determine"
        return (
            name
            if problem.rooted is None
            else f"{name}, the common ancestor of {lineages(problem)[node]}"
        )

    def _accessions(self) -> list[Part]:
        reference = self.paint.reference
        numbers = {} if self.paint.is_gradient else accession_numbers(reference.genome.sequences)
        rows = [(number, name) for name, number in numbers.items()][:_MOST_ROWS]
        table = Listing("", ("in the figures", "accession"), rows, 2)
        return [Folded(f"The sequences of {reference.name}", table)] if rows else []

    def _pair(self) -> Section:
        problem, paint = self.samples.problem, self.paint
        rows = [(problem.tree.names[node], problem.genomes[node], True) for node in (0, 1)]
        other = int(rows[0][0] == paint.reference.name)
        name, genome, _ = rows[other]
        figure = ribbons.ribbon_figure(paint, rows, 1 - other)
        plots = [Plot("ribbons", f"{ribbons.CAPTION} {paint.meaning}", figure)]
        if self.everything:
            figure = genomes.genome_rows(paint, [(name, paint.comparable(genome), "sequence")])
            plots.append(Plot("genomes", paint.meaning, figure))
        if not paint.is_gradient:
            plots.append(
                Plot(
                    "chromosomes",
                    paint.meaning,
                    genomes.genome_bars(paint, genome, name, "sequence"),
                )
            )
        return Section("The two genomes", "", [*plots, *self._accessions()])

    def _tree(self) -> Section:
        problem = self.samples.problem
        parts: list[Part] = [painted_tree(self.samples, self.paint), *self._accessions()]
        if root_branch(problem):
            parts.append(ROOT_EXPLAINED)
        if not problem.model.whole_chromosomes:
            parts.append(
                f"The model {problem.model.name} leaves a gap wherever the genomes hold no "
                "evidence, so its ancestors are pieces of chromosomes, and not karyotypes."
            )
        if not problem.has_scenarios:
            kind = "median-scenario" if problem.kind == "median" else "tree-scenario"
            parts.append(
                f"These draws are ancestors only. With --problem {kind}, they have events too."
            )
        return Section("Chromosomes along the tree", "", parts)

    def _ribbons(self) -> Iterator[Section]:
        samples, problem, plots = self.samples, self.samples.problem, {}
        tops = (
            self._nodes
            if samples.focus.ancestors
            else sorted([*self._nodes, *problem.known_ancestors])
        )
        tops = [node for node in tops if node or not root_branch(problem)]
        for number, top in enumerate(tops[:_MOST_RIBBON_PLOTS], 1):
            nodes = ribbons.lineage_rows(problem.tree, top)
            rows = [
                (problem.tree.names[v], samples.survey.genomes[v], v in problem.genomes)
                for v in nodes
            ]
            figure = ribbons.ribbon_figure(self.paint, rows, nodes.index(top))
            caption = (
                f"Time runs upwards and downwards from {problem.tree.names[top]}. {ribbons.CAPTION}"
            )
            plots[self._title(top)] = Plot(f"ribbons-{number}", caption, figure)
        if plots:
            yield Section("From an ancestor to its descendants", "", [Menu("Ancestor", plots)])

    def _karyotypes(self) -> Section:
        samples, paint, whole = (
            self.samples,
            self.paint,
            self.samples.problem.model.whole_chromosomes,
        )
        names, found, word = (
            samples.problem.tree.names,
            karyotypes(samples),
            "chromosome" if whole else "piece",
        )
        shown, plots = {names[node]: found[node] for node in self._nodes}, {}
        for number, node in enumerate(
            self._nodes[: _MOST_IN_DETAIL * (whole or self.everything)], 1
        ):
            figure = genomes.genome_bars(
                paint, samples.survey.genomes[node], self._title(node), word
            )
            caption = f"The draw that stands for this ancestor best. {paint.meaning}"
            plots[self._title(node)] = Plot(f"karyotype-{number}", caption, figure)
        text = (
            "A support is the share of the solutions in which something holds. An association is "
            "two chromosomes of the reference that have blocks on one chromosome of the ancestor."
        )
        parts: list[Part | None] = [
            karyotype_listing(samples, paint.labels, _MOST_ANCESTORS, 120),
            Menu("Ancestor", plots),
            number_plot(shown, f"{word}s"),
            association_plot(shown, paint.labels, paint.reference.name),
            self._linkage(),
        ]
        title = "Ancestral karyotypes" if whole else "Pieces of ancestral chromosomes"
        return Section(title, text, [part for part in parts if part])

    def _linkage(self) -> Listing | None:
        if not (table := self.samples.statistics.get("linkage_groups")):
            return None
        problem, lengths, rows = (
            self.samples.problem,
            table.details["length"].values().astype(float),
            [],
        )
        for node in self._nodes:
            own = table.columns["ancestor"].rows == problem.ancestors.index(node)
            main = int(np.searchsorted(np.cumsum(lengths[own]), 0.95 * lengths[own].sum())) + 1
            least = share(table.estimates.mean[own].min())
            rows.append((problem.tree.names[node], f"{own.sum():,}", f"{main:,}", least))
        title = "Linkage groups: blocks that lie on one chromosome, in whatever order"
        return Listing(title, ("ancestor", "groups", "groups that hold 95%", "least support"), rows)

    def _regions(self, shown: list[Ancestor]) -> Section:
        samples, paint, plots = self.samples, self.paint, {}
        overview = genomes.genome_rows(
            paint, [(each.name, each.regions, "region") for each in shown]
        )
        caption = f"Each ancestor's regions, the longest first. {paint.meaning}"
        if not samples.focus.ancestors and len(shown) == _MOST_ANCESTORS:
            caption += " These are the oldest ancestors that differ from their parents;"
            caption += " --ancestor selects others."
        in_detail = not paint.is_gradient and (
            self.everything or not samples.problem.model.whole_chromosomes
        )
        for number, each in enumerate(shown[: _MOST_IN_DETAIL * in_detail], 1):
            figure = genomes.genome_bars(paint, each.regions, self._title(each.node), "region")
            plots[self._title(each.node)] = Plot(f"regions-{number}", paint.meaning, figure)
        text = (
            "A region is a run of blocks joined by adjacencies with a support of at least "
            f"{samples.focus.threshold:g}. It ends wherever the solutions disagree about the order."
        )
        parts: list[Part] = [Plot("ancestors", caption, overview), Menu("Ancestor", plots)]
        return Section(
            "Ancestral regions", text, [*parts, ancestor_listing(samples, _MOST_ANCESTORS)]
        )

    def _support(self, shown: list[Ancestor]) -> Section:
        table, reference = self.samples.statistics.get("adjacencies"), self.paint.reference
        text = (
            "The support of an adjacency is the share of solutions in which the ancestor has it. "
        )
        text += (
            "These values are exact."
            if table and table.estimates.exact.all()
            else "It is estimated from the draws."
        )
        parts: list[Part] = [genomes.support_plot(shown, table)]
        names, rows = extremity_names(self.samples.problem.blocks), []
        for each in shown:
            below = np.flatnonzero(~each.kept)
            for row in below[np.argsort(-each.support[below], kind="stable")[:10]]:
                adjacency = "-".join(names[end] for end in each.pairs[row])
                where = " and ".join(reference.whereabouts(each.pairs[row]))
                rows.append((each.name, adjacency, where, f"{each.support[row]:.3f}"))
        if rows:
            title = "The best adjacencies below the threshold, up to 10 for each ancestor"
            header = (
                "ancestor",
                "adjacency",
                f"where the two lie in {reference.name} (sequence:position)",
                "support",
            )
            parts.append(Listing(title, header, rows, 3))
        return Section("Adjacency support", text, parts)
