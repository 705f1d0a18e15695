"""What models share whose distance counts the cycles of a breakpoint graph: DCJ and reversals.

Plugins import from this module alone, and `__init__.pyi` lists its names. Each loads on first use,
so a plugin can subclass the samplers without loading numba. docs/reference/breakpoint-graph.md
describes them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
