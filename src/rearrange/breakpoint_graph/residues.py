"""Compute a large integer from its residues modulo many small primes.

The inputs go down a tree of remainders and the result comes up it by the Chinese remainder theorem,
so the cost of both is nearly linear in the length of the numbers.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from flint import fmpz

from rearrange.arrays import Ints
from rearrange.errors import OverBudget

PRIME_BITS = 23
"""Each prime is between 2^23 and 2^24, and so above any number of blocks."""

MOST_BITS = 11_000_000
"""There are enough such primes for a result of this length."""

Modular = Callable[[Ints, Ints], Ints]
"""From the inputs' residues (a row for each input) and the primes, the result's residues."""


def primes_for(bits: int) -> Ints:
    """Enough primes to tell apart the numbers in `range(2**bits)`."""
    if bits > MOST_BITS:
        raise OverBudget(f"the exact count needs a sum of more than {MOST_BITS:,} bits.")
    needed = bits // PRIME_BITS + 1
    return _largest_primes(needed.bit_length())[:needed]


def with_residues(residues: Sequence[int], primes: Sequence[int]) -> int:
    """The least number with these residues modulo a few primes."""
    modulus = math.prod(primes)
    terms = (
        modulus // prime * (residue * pow(modulus // prime, -1, prime))
        for residue, prime in zip(residues, primes, strict=True)
    )
    return sum(terms) % modulus


def from_residues(solve: Modular, inputs: Sequence[fmpz], bits: int, lanes: int) -> fmpz:
    """A result in `range(2**bits)`. `solve` gets at most `lanes` primes at a time."""
    primes = primes_for(bits)
    return _solved(solve, inputs, np.array_split(primes, math.ceil(len(primes) / lanes)))


def _solved(solve: Modular, inputs: Sequence[fmpz], batches: Sequence[Ints]) -> fmpz:
    if len(batches) == 1:
        primes = batches[0].tolist()
        residues = np.array([[number % prime for prime in primes] for number in map(int, inputs)])
        return fmpz(with_residues(solve(residues, batches[0]).tolist(), primes))
    halves = batches[: len(batches) // 2], batches[len(batches) // 2 :]
    left, right = map(_product, halves)
    low = _solved(solve, [number % left for number in inputs], halves[0])
    high = _solved(solve, [number % right for number in inputs], halves[1])
    return low + left * ((high - low) * pow(left, -1, right) % right)


def _product(batches: Sequence[Ints]) -> fmpz:
    if len(batches) == 1:
        return fmpz(math.prod(batches[0].tolist()))
    return _product(batches[: len(batches) // 2]) * _product(batches[len(batches) // 2 :])


@cache
def _largest_primes(doublings: int) -> Ints:
    """At least 2^doublings of the primes, or all of them, descending."""
    top = 2 << PRIME_BITS
    low = top - min(top // 2, 1000 + (20 << doublings))
    prime = np.ones(top - low, bool)
    for divisor in (2, *range(3, math.isqrt(top) + 1, 2)):
        prime[-low % divisor :: divisor] = False
    return low + np.flatnonzero(prime)[::-1]
