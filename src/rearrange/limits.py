"""The largest inputs that are accepted."""

from rearrange.errors import InputError

LIMITS = {
    "bytes of input": 1_000_000_000,
    "blocks": 1_000_000,
    "genomes": 10_000,
    "tree nodes": 30_000,
    "blocks times tree nodes": 500_000_000,
    "genomes times markers": 200_000_000,
    "draws": 1_000_000_000,
    "chains": 1_000,
    "sites": 1_000_000,
    "operations expected on an edge": 100_000,
    "simulated operations": 10_000_000,
}


def check_limit(what: str, amount: int, where: str = "") -> None:
    """Refuse an amount that is past its limit."""
    if amount > LIMITS[what]:
        prefix = f"{where}: the" if where else "The"
        raise InputError(f"{prefix} {what} are past the limit of {LIMITS[what]:,}.")
