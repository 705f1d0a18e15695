"""Reversals and translocations on linear chromosomes, without transpositions.

These are the DCJs that leave every chromosome linear. Fusions and fissions count as translocations
with an empty part. A transposition would cut out a ring and put it back, and so cannot happen.
"""

from collections.abc import Mapping

from rearrange.plugin import Derived, Genome, InputError, Model, a_few, hookimpl

REARRANGE_INTERFACE = 1


class Translocations(Derived):
    """Reversals, translocations, fusions and fissions of linear chromosomes."""

    name = "translocations"
    base = "dcj"
    without = ("excision", "integration", "circularisation", "linearisation")

    def check(self, genomes: Mapping[str, Genome]) -> None:
        super().check(genomes)
        if circular := [name for name, genome in genomes.items() if genome.circular.any()]:
            raise InputError(
                f"The model '{self.name}' takes linear chromosomes only, unlike {a_few(circular)}."
            )


@hookimpl
def rearrange_models() -> list[Model]:
    return [Translocations()]
