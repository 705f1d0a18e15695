"""The distribution that draws should follow."""

from typing import Any, ClassVar, Literal, TypeAlias

from attrs import asdict, frozen


@frozen
class Parsimony:
    """Every solution with the fewest operations is equally likely."""

    name: ClassVar[str] = "parsimony"


@frozen
class Posterior:
    """Histories of any length, weighed by their probability under a model of evolution."""

    name: ClassVar[str] = "posterior"

    prior_mean: float
    """The number of operations that an edge is expected to have, before the data are seen."""
    sites: int | Literal["inferred", "blocks"] = "inferred"
    """How many places can break."""
    rates: Literal["by-kind", "equal"] = "by-kind"


Target: TypeAlias = Parsimony | Posterior

TARGETS: dict[str, type[Target]] = {each.name: each for each in (Parsimony, Posterior)}


def target_as_json(target: Target) -> dict[str, Any]:
    """The name and the options of a target."""
    return {"name": target.name, **asdict(target)}


def target_from_json(fields: dict[str, Any]) -> Target:
    """The inverse of `target_as_json`."""
    return TARGETS[fields["name"]](**{key: fields[key] for key in fields if key != "name"})
