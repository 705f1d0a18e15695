"""Turn numbered words into text."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from rearrange.arrays import Array, Ints
from rearrange.jit import borrowing


class Vocabulary:
    """Words, numbered in the order in which they are added."""

    def __init__(self) -> None:
        self._words: list[bytes] = []
        self._table: tuple[Array, Ints, Ints] | None = None

    def add(self, words: Iterable[str]) -> Ints:
        """The numbers of some new words."""
        first, self._table = len(self._words), None
        self._words += map(str.encode, words)
        return np.arange(first, len(self._words), dtype=np.int32)

    def spell(self, numbers: Ints, bounds: Ints) -> list[memoryview]:
        """The text of `numbers[bounds[i] : bounds[i + 1]]`, for each `i`."""
        if self._table is None:
            lengths = np.array(list(map(len, self._words)), np.int32)
            letters = np.frombuffer(b"".join(self._words) + bytes(8), np.uint8)
            self._table = _eights(letters).copy(), np.cumsum(lengths) - lengths, lengths
        eights, starts, lengths = self._table
        text = np.empty(lengths.take(numbers).sum() + 8, np.uint8)
        ends = np.zeros(len(bounds), np.int64)
        _spell(numbers, bounds.astype(np.int64), eights, starts, lengths, _eights(text), ends)
        whole = text.data
        return [whole[begin:end] for begin, end in pairwise(ends.tolist())]


def _eights(letters: Array) -> Array:
    """The eight letters from each position on, as one number. Neighbouring entries overlap."""
    return np.ndarray(len(letters) - 7, np.uint64, letters, strides=(1,))


@borrowing
def _spell(
    numbers: Ints, bounds: Ints, eights: Array, starts: Ints, lengths: Ints, text: Array, ends: Ints
) -> None:
    # Eight letters are copied at a time. The next word overwrites those that were too many.
    written = 0
    for piece in range(1, len(bounds)):
        for word in numbers[bounds[piece - 1] : bounds[piece]]:
            start, length = starts[word], lengths[word]
            text[written] = eights[start]
            for done in range(8, length, 8):
                text[written + done] = eights[start + done]
            written += length
        ends[piece] = written
