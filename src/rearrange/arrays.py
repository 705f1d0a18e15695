"""Names for the kinds of array that pass between the parts, and a mean of logarithms."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]
Random: TypeAlias = np.random.Generator

TELOMERE = -1
"""The partner of an extremity that ends a linear chromosome."""

START = -2
"""The partner of the telomere from which a chromosome is read, where direction matters."""


def log_mean(logs: Floats | list[float]) -> float:
    """The logarithm of the mean of some numbers that are given as logarithms."""
    return float(np.logaddexp.reduce(logs)) - math.log(len(logs))
