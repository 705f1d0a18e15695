"""The bundled examples. All are simulated, by `examples/make_bundled.py`."""

from pathlib import Path

from attrs import frozen

from rearrange.discovery.registry import registry
from rearrange.errors import InputError, suggestion
from rearrange.formats.trees import read_tree
from rearrange.genomes.genome import Genome
from rearrange.genomes.tree import Tree
from rearrange.interfaces.model import Model
from rearrange.markers.reading import read_genomes

_FOLDER = Path(__file__).parents[1] / "data"


@frozen
class Example:
    """Simulated genomes, perhaps with a tree."""

    name: str
    about: str
    size: int
    """The number of genomes."""
    circular: bool = False

    @property
    def genomes_file(self) -> Path:
        """Where the genomes are: a file, or a folder of markers."""
        folder = _FOLDER / self.name
        return folder if folder.is_dir() else folder.with_suffix(".txt")

    @property
    def tree_file(self) -> Path | None:
        """Where the tree is, if there is one."""
        path = _FOLDER / f"{self.name}.nwk"
        return path if path.exists() else None

    @property
    def genomes(self) -> dict[str, Genome]:
        """The genomes, by name."""
        return read_genomes(self.genomes_file, circular=self.circular)

    @property
    def tree(self) -> Tree | None:
        """The tree, if there is one."""
        return read_tree(self.tree_file) if self.tree_file else None


EXAMPLES = (
    Example("vertebrates", "8 genomes of 800 blocks on about 20 chromosomes, with a tree", 8),
    Example("mammals", "2 genomes of 300 blocks on about 20 chromosomes", 2),
    Example("bacteria", "2 circular genomes of 60 blocks", 2, circular=True),
    Example("plastids", "6 circular genomes of 40 blocks, with a tree", 6, circular=True),
    Example("butterflies", "6 BUSCO tables of 600 markers on about 15 chromosomes, with a tree", 6),
    Example("tiny-pair", "2 linear genomes of 4 blocks", 2),
    Example("tiny", "4 linear genomes of 4 blocks, with a tree", 4),
)


def example(name: str) -> Example:
    """The bundled example with this name."""
    known = {each.name: each for each in EXAMPLES}
    if name.casefold() not in known:
        raise InputError(f"There is no example '{name}'. {suggestion(name, known)}")
    return known[name.casefold()]


def example_for(model: Model | None, problem: str | None, sampler: str | None = None) -> Example:
    """The first example that the model has an exact sampler of its own for, or else a tiny one."""
    fitting = [e for e in EXAMPLES if problem is None or (e.size == 2) == (problem == "pairwise")]
    tiny = next(each for each in fitting if each.name.startswith("tiny"))
    for each in fitting if model and problem in (None, "pairwise", "labeling") else ():
        assert model is not None
        serving = registry().serving(model.name, "pairwise" if each.size == 2 else "labeling")
        is_quick = any(one.models and one.guarantee == "exact" for one in serving)
        if is_quick and sampler in (None, "auto", *(one.name for one in serving if one.models)):
            try:
                model.check(each.genomes)
            except InputError:
                continue
            return each
    return tiny
