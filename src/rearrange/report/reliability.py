"""The end of the report: how many solutions there are, and how far to trust the draws."""

import math
from collections.abc import Iterator

from rearrange.report import posterior
from rearrange.report.chains import trace_plot
from rearrange.report.page import Headline, Overview, Section
from rearrange.report.summary import about_samples, how_drawn
from rearrange.report.words import number
from rearrange.results.counts import Count
from rearrange.results.samples import Samples
from rearrange.statistics.posterior import TOTAL

RELIABILITY = "How sure this is"


def reliability(samples: Samples) -> Section:
    """The score, the count and the guarantee. This has no plot, and so takes no time."""
    in_large_type = ("Score", "Best found", "Operations", "Parsimony", "Draws", "Shortfall")
    facts = [fact for fact in about_samples(samples) if fact[0] not in in_large_type]
    facts += [("Sampler", samples.sampler), ("Reference", samples.focus.reference)]
    facts += [("Note", note) for note in (*samples.problem.notices, *samples.statistics.notes)]
    return Section(RELIABILITY, _verdict(samples), [Overview(_headlines(samples), facts)])


def _verdict(samples: Samples) -> str:
    sentences = [
        "Many histories explain these genomes equally well. Everything above is an average over "
        "a random sample of them, so a support says how many agree. It takes for granted that "
        "the blocks, the tree and the model are right."
    ]
    if not samples.problem.is_parsimony:
        sentences = [
            "Everything above is an average over histories of any length, drawn in proportion to "
            "their probability, so a support is a posterior probability. It takes for granted that "
            "the blocks, the tree, the model and its priors are right."
        ]
    elif not samples.optimal:
        sentences.append(
            "A history with fewer operations may exist: none was found, but that is no proof."
        )
    if not samples.converged:
        sentences.append(
            "The sample has not converged: whole families of histories may be missing from it, and "
            "any support may be wrong. Run again with more --effort before you quote these numbers."
        )
    return " ".join(sentences)


def chain_sections(samples: Samples) -> Iterator[Section]:
    """The traces, if the draws come from chains."""
    if chains := samples.diagnostics:
        traces = trace_plot(chains)
        text = (
            "Chains that mix well overlap without a trend, and their autocorrelation falls to 0 "
            f"at once. One draw was kept in every {chains.thin:,} steps."
        )
        flat = "There is nothing to trace: the draws are too few, or all the same."
        yield Section("Chains", text if traces else flat, [traces] if traces else [])


def _headlines(samples: Samples) -> list[Headline]:
    proof = "proved to be the fewest"
    if not samples.optimal:
        proof = f"the best found; the optimum is at least {samples.lower_bound:,}"
    how = how_drawn(samples)
    if chains := samples.diagnostics:
        worth = f"worth about {chains.ess:,.0f} independent ones"
        how = f"{worth if samples.converged else 'not converged'}; from {how}"
    if not samples.problem.is_parsimony:
        total = posterior.found_in(samples)[TOTAL]
        spread = f"the posterior mean; 95% from {posterior.between(total)}"
        chance = f"the probability that there were only {samples.score:,}"
        return [
            Headline(f"Operations under {samples.problem.model.name}", number(total.mean), spread),
            Headline("Parsimonious", posterior.parsimonious(samples), chance),
            Headline("Draws", f"{len(samples):,}", how),
        ]
    return [
        Headline(f"Operations under {samples.problem.model.name}", f"{samples.score:,}", proof),
        _count_headline(samples.count),
        Headline("Draws", f"{len(samples):,}", how),
    ]


def _count_headline(count: Count | None) -> Headline:
    title = "Solutions with that many"
    if count is None or (count.log10_interval and math.isinf(count.log10_interval[1])):
        return Headline(title, "unknown", "no count is in reach")
    how = "counted exactly" if count.exact else "an estimate, with its interval below"
    if not (count.exact or count.is_estimate):
        title, how = f"{title}: at least", "those that were found, counted exactly"
    if count.log10 < (12 if count.exact else 6):
        return Headline(title, f"{count.count or round(10**count.log10):,}", how)
    power = math.floor(count.log10 + 0.003)
    digits = max(1, 10 ** (count.log10 - power))
    return Headline(
        title, f"{digits:.{1 + count.exact}f} \N{MULTIPLICATION SIGN} 10", how, str(power)
    )
