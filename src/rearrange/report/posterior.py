"""The posterior and the likelihood in words and small tables."""

from collections.abc import Iterator, Sequence

from rearrange.errors import a_few
from rearrange.interfaces.posterior import SITES, rate_name
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.target import Posterior
from rearrange.report.findings import ACROSS
from rearrange.report.words import number, plural
from rearrange.results.likelihoods import Likelihood
from rearrange.results.samples import Samples
from rearrange.statistics.posterior import TOTAL, Distribution, branch_name, distributions
from rearrange.statistics.predictive import HIGHER, OBSERVED, REPLICATED
from rearrange.statistics.root import root_branch

Rows = tuple[str, tuple[str, ...], Sequence[tuple[str, ...]]]
"""The title, the header and the cells of a small table."""

_SATURATED = 0.25
"""A length is called saturated if its variance is this share of the prior's. That share is also
how far its mean moves for each operation that is added to the prior mean."""
_MISFIT = 0.01
_FEWEST_REPLICATES, _MOST_BRANCHES = 50, 24


def _target(problem: Problem) -> Posterior:
    assert isinstance(problem.target, Posterior)
    return problem.target


def _settings(problem: Problem) -> tuple[str, str]:
    target = _target(problem)
    sites = {"inferred": "sites inferred", "blocks": "the blocks' own sites"}.get(
        str(target.sites), f"{target.sites} sites"
    )
    rates = "rates by kind" if target.rates == "by-kind" else "equal rates"
    rates = f", {rates}" * (len(problem.model.kinds) > 1)
    return "Prior", f"a mean of {target.prior_mean:g} operations on each branch; {sites}{rates}"


def found_in(samples: Samples) -> dict[str, Distribution]:
    """The distribution of each length and parameter."""
    return distributions(samples.statistics["distributions"])


def between(found: Distribution) -> str:
    """The 95% interval."""
    return " to ".join(f"{end:,.0f}" if end >= 100 else f"{end:g}" for end in found.interval)


def parsimonious(samples: Samples) -> str:
    """The probability that the history was no longer than the parsimony score."""
    total = found_in(samples)[TOTAL]
    share = total.shares[total.values <= samples.score].sum()
    return f"{share:.3f}" if share else f"under {min(1, 3 / max(samples.ess, 1)):.2g}"


def facts(samples: Samples) -> list[tuple[str, str]]:
    """What stands in place of the score and the count."""
    best = "parsimony has" if samples.optimal else "the shortest history found has"
    if not samples:
        return [_settings(samples.problem)]
    found = found_in(samples)
    total = found[TOTAL]
    rows = [
        _settings(samples.problem),
        ("Operations", f"{number(total.mean)} (95%: {between(total)}); {best} {samples.score}"),
        ("Parsimony", f"holds with probability {parsimonious(samples)}"),
    ]
    if SITES in found:
        rows.append(("Sites", f"{found[SITES].quantile(0.5):,.0f} (95%: {between(found[SITES])})"))
    return rows


def warnings(samples: Samples) -> Iterator[str]:
    """Where the answer is the prior's, and where the model does not fit."""
    mean = _target(samples.problem).prior_mean
    lengths = _branches(samples) or {samples.problem.tree.names[1]: found_in(samples)[TOTAL]}
    shares = {name: each.variance / (mean * (mean + 1)) for name, each in lengths.items()}
    if saturated := [name for name, share in shares.items() if share >= _SATURATED]:
        yield (
            f"The data are saturated on the way to {a_few(saturated)}: the upper end of the length "
            "is the prior's. Each operation added to --prior-mean adds "
            f"{max(shares.values()):.1g} to the mean."
        )
    misfits = [
        f"{feature} ({observed:,.0f} observed, {replicated:,.1f} expected)"
        for feature, observed, replicated, higher in _checks(samples)
        if min(higher, 1 - higher) < _MISFIT
    ]
    if misfits and samples.statistics["predictive"].draws >= _FEWEST_REPLICATES:
        yield f"The model does not fit the {'; nor the '.join(misfits)}. Trust the intervals less."


def _branches(samples: Samples) -> dict[str, Distribution]:
    found, root = found_in(samples), root_branch(samples.problem)
    return {
        name + ACROSS * bool(root and node == root.ingroup): found[branch_name(name)]
        for node, name in enumerate(samples.problem.tree.names)
        if branch_name(name) in found
    }


def _checks(samples: Samples) -> list[tuple[str, float, float, float]]:
    if (table := samples.statistics.get("predictive")) is None:
        return []
    return [
        (
            str(name),
            table[name, OBSERVED].mean,
            table[name, REPLICATED].mean,
            table[name, HIGHER].mean,
        )
        for name in dict.fromkeys(key[0] for key in table)
    ]


def listings(samples: Samples) -> list[Rows]:
    """The lengths of the branches, the rates, and the predictive check."""
    found, branches = found_in(samples), _branches(samples)
    longest = sorted(branches, key=lambda name: -branches[name].mean)[:_MOST_BRANCHES]
    lengths = [
        (name, number(each.mean), between(each))
        for name, each in branches.items()
        if name in longest
    ]
    lengths += [
        (f"all (parsimony: {samples.score})", number(found[TOTAL].mean), between(found[TOTAL]))
    ] * bool(lengths)
    rates = [
        (kind, f"{rate.quantile(0.5):g}", between(rate))
        for kind in samples.problem.model.kinds
        if (rate := found.get(rate_name(kind)))
    ]
    checks = [
        (feature, f"{observed:,.0f}", f"{replicated:,.1f}", f"{higher:.2f}")
        for feature, observed, replicated, higher in _checks(samples)
    ]
    return [
        ("Posterior lengths", ("branch to", "mean", "95% interval"), lengths),
        (
            "Rate of one move, over that of the mean move",
            ("kind", "median", "95% interval"),
            rates,
        ),
        (
            "Posterior predictive check",
            ("feature", "observed", "replicated", "share above"),
            checks,
        ),
    ]


def about_likelihoods(rows: Sequence[Likelihood]) -> list[tuple[str, str]]:
    """What all the trees of `likelihood` share."""
    problem = rows[0].problem
    size = f"{plural(len(problem.genomes), 'genome')} of {plural(len(problem.blocks), 'block')}"
    methods = ", ".join(dict.fromkeys(row.method + ", exact" * row.exact for row in rows))
    seed = [("Seed", str(rows[0].seed))] * (not all(row.exact for row in rows))
    return [
        ("Problem", f"{problem.model.name}, {size}"),
        _settings(problem),
        ("Method", methods),
        *seed,
    ]


def likelihood_listing(rows: Sequence[Likelihood]) -> Rows:
    """A row for each tree."""
    cells = [
        (
            str(at),
            row.tree if len(row.tree) <= 80 else row.tree[:77] + "...",
            f"{row.score}{'' if row.lower_bound >= row.score else ' (best found)'}",
            f"{row.log_likelihood:.2f}",
            "exact" if row.exact else "{:.2f} to {:.2f}".format(*row.interval),
            f"{row.log_bayes_factor:.2f}",
        )
        for at, row in enumerate(rows, 1)
    ]
    header = ("", "tree", "parsimony", "log likelihood", "95% interval", "log Bayes factor")
    return ("Marginal likelihoods, in natural logarithms", header, cells)
