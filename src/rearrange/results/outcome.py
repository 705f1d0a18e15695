"""What is known about a run, apart from its draws."""

from attrs import frozen

from rearrange.arrays import Floats
from rearrange.interfaces.sampler import Guarantee, Marginals
from rearrange.results.counts import Count


@frozen(eq=False)
class Diagnostics:
    """How a chain was run, and how it went."""

    chains: int
    """Draw `i` comes from chain `i % chains`."""
    burn_in: int
    thin: int
    ess: float
    rhat: float
    converged: bool
    features: tuple[str, ...]
    traces: Floats
    """The features of the first draws, with the axes chain, draw and feature."""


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
    restarts: int = 0
    """How often a better score made the run start again."""
    count: Count | None = None
    diagnostics: Diagnostics | None = None
    marginals: Marginals | None = None

    @property
    def optimal(self) -> bool:
        """Whether the score is proved to be the optimum."""
        return self.lower_bound >= self.score
