"""The conformance kit: hold a model and its samplers to the plain definitions.

`checks(model)` gives every check that applies. The other functions test one thing on one case.
"""

from rearrange.testing.cases import small_problems
from rearrange.testing.definitions import Exhaustive, History
from rearrange.testing.failure import CheckFailed
from rearrange.testing.kit import Check, checks
from rearrange.testing.model_checks import check_distance, check_moves, check_steps, check_wander
from rearrange.testing.sampler_checks import check_count, check_draws
from rearrange.testing.uniformity import FALSE_ALARM, tally, uniformity

__all__ = [
    "FALSE_ALARM",
    "Check",
    "CheckFailed",
    "Exhaustive",
    "History",
    "check_count",
    "check_distance",
    "check_draws",
    "check_moves",
    "check_steps",
    "check_wander",
    "checks",
    "small_problems",
    "tally",
    "uniformity",
]
