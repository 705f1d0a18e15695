"""Exact medians under operations that cut and join two adjacencies, by branch and bound.

| module | job |
| --- | --- |
| `graph` | a partly chosen median |
| `bound` | the most that its completions can earn |
| `reductions` | choices that keep one optimum |
| `search`, `optimum` | one optimal median, within a limit on the work |
| `branches`, `support` | the choices that lead to some wanted median |
| `enumeration`, `diagram` | all wanted medians, counted and drawn without a list |
| `sampler` | the sampler `branch`, and what a model supplies |
"""
