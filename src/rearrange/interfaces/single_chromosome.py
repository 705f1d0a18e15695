"""A base for models whose genomes have one chromosome."""

from collections.abc import Mapping
from typing import ClassVar

from rearrange.errors import InputError, a_few
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome
from rearrange.interfaces.model import Model


class SingleChromosome(Model):
    """A model on one chromosome, which is linear in every genome or circular in every genome.

    A linear chromosome is read as written, so it differs from its reverse complement. A circle
    equals its rotations and its mirror reading. In `moves`, read a genome with
    `((blocks, circular),) = genome.chromosomes` and write one with `Arrangement.from_permutation`.
    """

    linear_only: ClassVar[bool] = False
    """Whether circles are refused."""

    instead: ClassVar[str] = ""
    """A sentence for users whose genomes are refused: which model takes them."""

    def check(self, genomes: Mapping[str, Genome]) -> None:
        """Refuse several chromosomes, and linear ones mixed with circular."""
        sizes = {name: len(genome.circular) for name, genome in genomes.items()}
        if several := [f"{name} has {size:,}" for name, size in sizes.items() if size > 1]:
            raise InputError(
                f"The model '{self.name}' takes one chromosome per genome, but {a_few(several)}. "
                f"--exclude drops sequences. {self.instead}".strip()
            )
        circular = [name for name, genome in genomes.items() if genome.circular[0]]
        linear = [name for name, genome in genomes.items() if not genome.circular[0]]
        if circular and self.linear_only:
            raise InputError(
                f"The model '{self.name}' takes linear chromosomes only, unlike {a_few(circular)}. "
                f"{self.instead}".strip()
            )
        if circular and linear:
            raise InputError(
                f"The model '{self.name}' cannot mix linear chromosomes ({a_few(linear)}) with "
                f"circular ones ({a_few(circular)}). --circular reads all as circles. "
                f"{self.instead}".strip()
            )

    def arrange(self, genome: Genome) -> Arrangement:
        """The adjacencies, and where a linear chromosome starts."""
        return genome.directed
