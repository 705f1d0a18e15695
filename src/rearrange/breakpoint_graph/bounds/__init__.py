"""Proved lower bounds on the score of a DCJ or reversal labeling (docs/methods/bounds.md).

| module | job |
| --- | --- |
| `proof` | `lower_bound`, which tries the methods in order of cost |
| `packing` | the tour bound; pairs and triples of leaves, packed into the tree |
| `graph`, `tours` | the breakpoint graph of a whole tree, and its triangle bound |
| `reductions` | decisions that keep the best DCJ score |
| `detours`, `program` | a linear program for what the triangle bound misses |
| `search`, `branches`, `obstacles` | a branch and bound, with extra circles and hurdles |
"""
