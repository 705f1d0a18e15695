"""The draws of a run folder: a file for each batch, named by its number and size."""

import re
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from rearrange.arrays import Ints
from rearrange.interfaces.draws import Draws, Labelings
from rearrange.results.stores import Store
from rearrange.storage.files import archive, read_arrays, write_arrays, write_bytes

_BATCH = re.compile(r"([0-9]+)-([0-9]+)\.npz")
_PARAMETER = "parameter."


class OnDisk(Store):
    """Ancestors are stored as their differences from one labeling, which is in `base.npz`."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder.absolute()
        self._checkpoint = self._folder / "chains.checkpoint"
        found = (_BATCH.fullmatch(path.name) for path in folder.glob("*.npz"))
        sizes = {int(match[1]): int(match[2]) for match in found if match}
        while len(self.sizes) in sizes:
            self.sizes.append(sizes[len(self.sizes)])

    @cached_property
    def _base(self) -> Ints:
        return read_arrays(self._folder / "base.npz")["base"]

    def _path(self, number: int, size: int) -> Path:
        return self._folder / f"{number:06}-{size}.npz"

    def packer(self, first: Draws) -> Callable[[Draws], bytes]:
        """What turns a batch into a file's bytes, in a run that begins with `first`."""
        self._folder.mkdir(exist_ok=True)
        if first.labelings and not self.sizes:
            self._base = first.labelings.base
            write_arrays(self._folder / "base.npz", {"base": self._base})
        return partial(_packed, self._base if first.labelings else None)

    def add(self, size: int, packed: bytes) -> None:
        """Keep one more batch."""
        write_bytes(self._path(len(self.sizes), size), packed)
        self.sizes.append(size)

    def keep_checkpoint(self, checkpoint: bytes) -> None:
        """Keep the states of the chains after the latest batch."""
        write_bytes(self._checkpoint, checkpoint)

    @property
    def checkpoint(self) -> bytes:
        return self._checkpoint.read_bytes() if self._checkpoint.exists() else b""

    def drop_checkpoint(self) -> None:
        """Remove the states of the chains."""
        self._checkpoint.unlink(missing_ok=True)

    def clear(self) -> None:
        """Remove every batch."""
        self.sizes = []
        self.drop_checkpoint()
        for path in sorted(self._folder.glob("*.npz"), reverse=True):
            if _BATCH.fullmatch(path.name) or path.name == "base.npz":
                path.unlink()

    def read(self, number: int) -> Draws:
        arrays = read_arrays(self._path(number, self.sizes[number]))
        named = [name for name in arrays if name.startswith(_PARAMETER)]
        parameters = {name.removeprefix(_PARAMETER): arrays.pop(name) for name in named}
        arrays = {name: array.astype(np.int32, copy=False) for name, array in arrays.items()}
        labelings = None
        if "sites" in arrays:
            labelings = Labelings(self._base, arrays["sites"].astype(np.intp), arrays["values"])
        return Draws(arrays["lengths"], labelings, arrays.get("operations"), parameters)


def _packed(base: Ints | None, draws: Draws) -> bytes:
    arrays = {"lengths": draws.lengths}
    if draws.labelings and base is not None:
        labelings = draws.labelings.rebased(base)
        arrays |= {"sites": labelings.sites, "values": labelings.values}
    if draws.flat is not None:
        arrays["operations"] = draws.flat
    narrow = {
        name: array.astype(np.int16 if array.max(initial=0) < 2**15 else np.int32)
        for name, array in arrays.items()
    }
    return archive(
        {**narrow, **{_PARAMETER + name: each for name, each in draws.parameters.items()}}
    )
