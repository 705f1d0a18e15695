"""What is known about a run, apart from its draws."""

from attrs import frozen

from rearrange.engine.mcmc.diagnostics import Diagnostics
from rearrange.interfaces.sampler import Guarantee, Marginals
from rearrange.results.counts import Count


@frozen(eq=False)
class Outcome:
    """The method that was used, what it found, and what it can promise."""

    sampler: str
    guarantee: Guarantee
    score: int
    lower_bound: int
    remarks: tuple[str, ...] = ()
    shortfalls: tuple[str, ...] = ()
    finished: bool = False
    repeatable: bool = True
    """False if the time limit changed the method or its thinning, and so the draws."""
    count: Count | None = None
    diagnostics: Diagnostics | None = None
    marginals: Marginals | None = None
