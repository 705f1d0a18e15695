"""Labelings under a distance that counts breakpoint-graph cycles; see docs/methods/labelings.md.

| module | job |
| --- | --- |
| `sampler`, `rules` | the sampler `tempered`, and what a model supplies |
| `topology`, `space` | the tree for the kernels, and the calls into them |
| `exchanges`, `rewriting`, `weights` | what a change does to the score, and to the weight |
| `annealing`, `relinking`, `scanning` | kernels that find labelings and moves |
| `search`, `contraction`, `library` | one search, and the moves that it has found |
| `exploration`, `listing` | independent searches, their stopping rule and their evidence |
| `pools`, `closure` | Sankoff's recurrence over pools of ancestors, and how they are filled |
| `metropolis`, `proposals` | the chain on the library, and the estimate of the count |
| `shortcuts`, `islands` | what the chain needs where it is slow, or cannot cross at all |
| `weighing`, `growing`, `rooting` | the true weights of edges, scenarios, and the root |
| `sifting` | the genomes between two, by rejection |
| `solutions`, `preparing` | draws and counts for the core, and the choice between them |
"""
