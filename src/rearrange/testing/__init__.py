"""The conformance kit: hold a model and its samplers to the plain definitions.

`checks(model)` gives every check that applies. The other functions test one thing on one case.
"""

from rearrange.testing.cases import small_problems
from rearrange.testing.count_checks import check_count, judge_count
from rearrange.testing.definitions import Exhaustive, History
from rearrange.testing.draw_checks import check_draws, judge_draws
from rearrange.testing.input_checks import check_genomes
from rearrange.testing.kit import Check, checks
from rearrange.testing.model_checks import (
    check_bound,
    check_distance,
    check_moves,
    check_steps,
    check_wander,
)
from rearrange.testing.tallies import tally
from rearrange.testing.uniformity import uniformity
from rearrange.testing.verdicts import FALSE_ALARM, CheckFailed, Inconclusive, Verdict

__all__ = [
    "FALSE_ALARM",
    "Check",
    "CheckFailed",
    "Exhaustive",
    "History",
    "Inconclusive",
    "Verdict",
    "check_bound",
    "check_count",
    "check_distance",
    "check_draws",
    "check_genomes",
    "check_moves",
    "check_steps",
    "check_wander",
    "checks",
    "judge_count",
    "judge_draws",
    "small_problems",
    "tally",
    "uniformity",
]
