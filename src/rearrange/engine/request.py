"""What the user asked of a run. With the problem, it determines the draws."""

from numbers import Integral
from typing import Any, Self

from attrs import asdict, field, frozen

from rearrange.engine.seeds import settled
from rearrange.errors import InputError
from rearrange.limits import check_limit

DEFAULT_DRAWS, DEFAULT_CHAINS = 1000, 4


@frozen
class Request:
    """The parameters that a run folder records, and that `--resume` uses again."""

    n: int
    seed: int
    sampler: str = "auto"
    options: dict[str, Any] = field(factory=dict)
    chains: int = DEFAULT_CHAINS
    burn_in: int | None = None
    thin: int | None = None
    effort: float = 1.0
    given: frozenset[str] = frozenset()
    """The parameters that the user stated, and did not leave to their defaults."""

    @classmethod
    def checked(
        cls,
        n: int | None,
        seed: int | None,
        chains: int | None,
        burn_in: int | None,
        thin: int | None,
        steps: int | None,
        effort: float | None,
        **rest: Any,
    ) -> Self:
        """Validate the numbers. `steps` is `n` times `thin`, so any two give the third."""
        stated = {"n": n or steps, "seed": seed, "chains": chains, "burn_in": burn_in}
        stated |= {"thin": thin or steps, **rest}
        given = {name for name, value in stated.items() if value is not None}
        given |= set() if effort is None else {"effort"}
        n, thin, steps = whole("-n", n, 1), whole("--thin", thin, 1), whole("--steps", steps, 1)
        if steps is not None:
            if n is not None and thin is not None and n * thin != steps:
                raise InputError("--steps is -n times --thin. Give two of the three.")
            n = n or (steps // thin if thin else min(steps, DEFAULT_DRAWS))
            if not 0 < n <= steps:
                raise InputError(f"--steps {steps} is too few for the draws asked for.")
            thin = thin or steps // n
        check_limit("draws", n or DEFAULT_DRAWS)
        chains = whole("--chains", chains, 1) or DEFAULT_CHAINS
        check_limit("chains", chains)
        burn_in = whole("--burn-in", burn_in, 0)
        rest |= {"chains": chains, "burn_in": burn_in, "thin": thin, "effort": float(effort or 1)}
        return cls(n or DEFAULT_DRAWS, settled(seed), **rest, given=frozenset(given))

    @property
    def parameters(self) -> dict[str, Any]:
        """What determines the draws, by name."""
        return asdict(self, filter=lambda field, _: field.name != "given")

    @property
    def steers_a_chain(self) -> bool:
        """Whether an option was given that only a chain can use."""
        return (self.chains, self.burn_in, self.thin) != (DEFAULT_CHAINS, None, None)


def whole(name: str, value: int | None, least: int) -> int | None:
    """A number that the user may have given, checked."""
    if value is not None and (not isinstance(value, Integral) or not least <= value < 2**62):
        raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")
    return None if value is None else int(value)
