"""Count and uniformly sample most parsimonious genome rearrangement histories.

Names load on first use, so that the command line starts quickly. `__init__.pyi` lists them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
