"""Count the scenarios of parts that do not interfere.

Parts with d1, d2, ... operations interleave in (d1 + d2 + ...)! / (d1! d2! ...) ways, whichever
scenario each has. Equal parts are raised to a power, so thousands of them cost as much as one.
"""

from collections.abc import Iterable

from flint import fmpz


def factorial(number: int) -> fmpz:
    """Far faster than `math.factorial` on the numbers of real genomes."""
    return fmpz.fac_ui(number)  # type: ignore[arg-type]  # The stub asks for an fmpz.


def interleaved(parts: Iterable[tuple[int, int | fmpz, int]]) -> fmpz:
    """The number of scenarios, given for each kind of part its distance, scenarios and copies."""
    total, alone, orders = 0, fmpz(1), fmpz(1)
    for distance, scenarios, copies in parts:
        total += distance * copies
        alone *= fmpz(scenarios) ** copies
        orders *= factorial(distance) ** copies
    return factorial(total) // orders * alone
