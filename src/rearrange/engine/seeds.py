"""One seed gives every task its own stream, whichever worker runs it."""

import secrets
from enum import IntEnum, auto
from numbers import Integral

import numpy as np

from rearrange.arrays import Random
from rearrange.errors import InputError


class Purpose(IntEnum):
    """What a stream is for. Stored runs are resumed by these numbers, so add only at the end."""

    PREPARE = auto()
    DRAW = auto()
    START = auto()
    WARM_UP = auto()
    ESTIMATE = auto()
    SIMULATE = auto()


def settled(seed: int | None) -> int:
    """The user's seed, or a fresh one that is short enough to type again."""
    if seed is None:
        return secrets.randbelow(10**9)
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"A seed is a whole number from 0 up, not {seed!r}.")
    return int(seed)


def stream(seed: int, purpose: Purpose, *position: int) -> Random:
    """The random numbers of one task."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(purpose, *position)))
