"""Short windows miss scenarios, the diagnostics say so, and the default sampler gets it right.

Redrawing three steps at a time cannot lead from every scenario of this pair to every other, so each
chain stays among the few that it can reach from its start. Its draws look fine on their own. The
chains disagree with one another, though, and that is reported as a failure to converge.
"""

import logging
from collections import Counter

import rearrange
from rearrange.testing import uniformity

PERMUTATION = "2 7 -5 -1 6 3 -4"
DRAWS = 4000
RUNS = {
    "windows of 3": {"sampler": "window", "options": {"width": 3}, "effort": 0.05},
    "the default sampler": {},
}

logging.disable(logging.WARNING)
problem = rearrange.pose(rearrange.from_permutation(PERMUTATION), "reversal")
count = rearrange.count(problem)
print(f"{PERMUTATION} has {count.count} scenarios of {count.score} reversals.\n")
print(f"{f'{DRAWS:,} draws from':20} {'found':>5} {'uniform, p':>10} {'R-hat':>6}  warnings")
for title, settings in RUNS.items():
    samples = rearrange.sample(problem, n=DRAWS, seed=1, **settings)
    seen = Counter(samples)
    rhat = f"{samples.diagnostics.rhat:.2f}" if samples.diagnostics else "-"
    p_value, warnings = uniformity(seen.values(), count.count), "; ".join(samples.shortfalls)
    print(f"{title:20} {len(seen):5} {p_value:10.2g} {rhat:>6}  {warnings or 'none'}")
