"""Search, draws and estimates for labelings under a distance that counts breakpoint-graph cycles.

| module | job |
| --- | --- |
| `exchanges` | one move at one ancestor: its proposal, and its effect on an edge |
| `walk` | the arrays of a chain |
| `regions` | where the chain works next, and at what heat |
| `excursions` | the chain, which leaves the best labelings and returns to them |
| `survey` | an edge's distance, and a guess at its number of scenarios |
| `space` | what a model supplies, and how the chain is run |
| `search` | the best score that the chain can find |
| `bound` | a proved lower bound on the score |
| `rooting` | the root of a tree with scenarios, which is drawn exactly |
| `solutions` | draws and estimates, for the core |
| `sampler` | the sampler and its options |
"""
