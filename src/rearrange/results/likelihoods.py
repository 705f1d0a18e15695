"""The result of `likelihood`."""

from typing import Any

from attrs import frozen

from rearrange.interfaces.problem import Problem
from rearrange.interfaces.target import target_as_json

UNSTEADY = "a likelihood's estimates vary too much for a sound interval; raise --effort"


@frozen(eq=False)
class Likelihood:
    """How probable the genomes are on one tree. Logarithms are natural, and intervals 95%."""

    problem: Problem
    log_likelihood: float
    interval: tuple[float, float]
    exact: bool
    score: int
    """The parsimony score, or the best found."""
    lower_bound: int
    method: str
    seed: int
    shortfalls: tuple[str, ...]
    log_bayes_factor: float = 0.0
    """Against the tree with the greatest likelihood, so at most 0."""
    bayes_factor_interval: tuple[float, float] = (0.0, 0.0)
    """For the logarithm."""

    @property
    def tree(self) -> str:
        """In Newick format."""
        return self.problem.tree.newick()

    def as_json(self) -> dict[str, Any]:
        """What `likelihood --json` prints for the tree. An infinite number is None."""

        def finite(*values: float) -> list[float | None]:
            return [value if abs(value) < float("inf") else None for value in values]

        return {
            "model": self.problem.model.name,
            "tree": self.tree,
            "target": target_as_json(self.problem.target),
            "log_likelihood": finite(self.log_likelihood)[0],
            "interval": finite(*self.interval),
            "exact": self.exact,
            "log_bayes_factor": finite(self.log_bayes_factor)[0],
            "bayes_factor_interval": finite(*self.bayes_factor_interval),
            "score": self.score,
            "optimal": self.lower_bound >= self.score,
            "lower_bound": self.lower_bound,
            "method": self.method,
            "seed": self.seed,
            "shortfalls": list(self.shortfalls),
        }
