"""Draws as lines of JSON. Equal solutions give equal text.

The text is gathered by numpy from tables of words, which are padded with NUL bytes to one width.
JSON escapes NUL and line breaks within names, so both are free to use as markers here.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from attrs import frozen

from rearrange.arrays import Array, Ints
from rearrange.draws import Draws, Labelings
from rearrange.operations import CUT, JOIN, adjacency_codes
from rearrange.problem import Problem
from rearrange.scenarios import operation_kinds, operation_spans

_WORDS_AT_ONCE = 2**18


def _table(words: Iterable[str]) -> Array:
    return np.array([word.encode() for word in words], bytes)


def _pieces(columns: Sequence[Array]) -> list[bytes]:
    """Join the words of each row from all columns, and split the text at line breaks."""
    letters = [np.ascontiguousarray(each).view(np.uint8).reshape(len(each), -1) for each in columns]
    whole = letters[0] if len(letters) == 1 else np.hstack(letters)
    return whole.tobytes().translate(None, b"\0").split(b"\n")


@frozen(eq=False)
class JsonLines:
    """Writes the draws of one problem."""

    problem: Problem

    def lines(self, draws: Draws, more: Mapping[str, object] | None = None) -> Iterator[bytes]:
        """A line for each draw, which also holds the entries of `more`."""
        words = len(self.problem.blocks) * len(self.problem.ancestors)
        words += 0 if draws.operations is None else draws.operations[0].size
        rows = max(1, _WORDS_AT_ONCE // max(1, words))
        ending = (", " + json.dumps(more)[1:] if more else "}").encode() + b"\n"
        for begin in range(0, len(draws), rows):
            part = draws[begin : begin + rows]
            ancestors = self._ancestors(part.labelings) if part.labelings else [b""] * len(part)
            scenarios = [b""] * len(part) if part.operations is None else self._scenarios(part)
            for parts in zip(ancestors, scenarios, strict=True):
                yield b'{"ancestors": {%b}, "scenarios": {%b}%b' % (*parts, ending)

    def operations(self, draws: Draws) -> list[bytes]:
        """The JSON of every operation of a batch, one after the other."""
        columns = [*self._operations(draws), np.full(draws.lengths.sum(), b"}\n")]
        return _pieces(columns)[:-1]

    @cached_property
    def _keys(self) -> list[bytes]:
        return [json.dumps(name).encode() for name in self.problem.tree.names]

    @cached_property
    def _blocks(self) -> list[str]:
        return [json.dumps(name)[1:-1] for name in self.problem.blocks]

    @cached_property
    def _signed(self) -> Array:
        """A negative index gives the reversed block."""
        return _table(
            ["", *(f"{b} " for b in self._blocks), *(f"-{b} " for b in self._blocks[::-1])]
        )

    @cached_property
    def _extremities(self) -> Array:
        """Index -1 gives nothing."""
        return _table([*(f"{name}{end}" for name in self._blocks for end in "th"), ""])

    @cached_property
    def _positions(self) -> Array:
        return _table(map(str, range(len(self._blocks) + 2)))

    def _ancestors(self, labelings: Labelings) -> list[bytes]:
        from rearrange.walking import read_out

        orders, ends = read_out(labelings.dense().reshape(-1, labelings.base.shape[1]))
        ends[:, -1] += 2
        marks = _table(["", "\1", "\2", "\3", "\4"])
        text = _pieces([self._signed[orders.ravel()], marks[ends.ravel()]])[0]
        for mark, meaning in enumerate([b'$", "', b'@", "', b"$\n", b"@\n"], 1):
            text = text.replace(bytes([mark]), meaning)
        genomes = iter(text.split(b"\n"))
        keys = [self._keys[node] for node in self.problem.ancestors]
        return [
            b", ".join([b'%b: ["%b"]' % (key, next(genomes)) for key in keys])
            for _ in labelings.values
        ]

    def _scenarios(self, draws: Draws) -> list[bytes]:
        lengths = draws.lengths.ravel()
        is_last = np.zeros(lengths.sum(), np.int8)
        is_last[np.cumsum(lengths)[lengths > 0] - 1] = 1
        columns = (
            [*self._operations(draws), _table(["}, ", "}\n"])[is_last]] if lengths.any() else []
        )
        texts = iter(_pieces(columns) if columns else [])
        return [
            b", ".join(
                [
                    b"%b: [%b]" % (key, next(texts) if length else b"")
                    for key, length in zip(self._keys[1:], row, strict=True)
                ]
            )
            for row in draws.lengths.tolist()
        ]

    def _operations(self, draws: Draws) -> Iterator[Array]:
        """The columns of words, with a row for each operation."""
        assert draws.operations is not None
        codes = adjacency_codes(draws.operations.reshape(-1, *draws.operations.shape[2:]))
        codes = np.sort(codes.view(np.uint64), axis=2).view(np.int64)  # Padding goes last.
        for side, opening in ((CUT, b'{"cut": ['), (JOIN, b'], "join": [')):
            yield np.full(len(codes), opening)
            for slot in range(codes.shape[2]):
                yield from self._adjacency(codes[:, side, slot], first=slot == 0)
        model = self.problem.model
        if len(model.kinds) > 1:
            kinds = _table(f'], "kind": {json.dumps(kind)}' for kind in model.kinds)
            yield kinds[operation_kinds(self.problem, draws).ravel()]
        else:
            yield np.full(len(codes), b"]")
        if (spans := operation_spans(self.problem, draws)) is not None:
            for opening, positions in zip(
                (b', "span": [', b", "), spans.reshape(-1, 2).T, strict=True
            ):
                yield np.full(len(codes), opening)
                yield self._positions[positions]
            yield np.full(len(codes), b"]")

    def _adjacency(self, codes: Ints, first: bool) -> Iterator[Array]:
        real = (codes >= 0).view(np.int8)
        yield _table(["", '["' if first else ', ["'])[real]
        yield self._extremities[codes >> 32]
        yield _table(["", '", "'])[real]
        yield self._extremities[codes.astype(np.int32)]
        yield _table(["", '"]'])[real]
