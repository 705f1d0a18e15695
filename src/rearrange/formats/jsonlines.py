"""Draws as lines of JSON. Equal solutions give equal text.

A batch becomes an array of word numbers, which a kernel spells out.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
from attrs import frozen

from rearrange.arrays import Ints
from rearrange.genomes.operations import CUT, JOIN, adjacency_codes
from rearrange.interfaces.draws import Draws, Labelings
from rearrange.interfaces.problem import Problem
from rearrange.interfaces.scenarios import operation_kinds, operation_spans

if TYPE_CHECKING:
    from rearrange.formats.spelling import Vocabulary

_WORDS_AT_ONCE = 2**18


@frozen(eq=False)
class JsonLines:
    """Writes the draws of one problem."""

    problem: Problem

    def lines(self, draws: Draws, more: Mapping[str, object] | None = None) -> Iterator[bytes]:
        """A line for each draw, which also holds the entries of `more`."""
        words = len(self.problem.blocks) * len(self.problem.ancestors)
        words += 0 if draws.operations is None else draws.operations[:1].size
        rows = max(1, _WORDS_AT_ONCE // max(1, words))
        names = self.problem.tree.names
        nodes = _frames([names[node] for node in self.problem.ancestors], b'["', b'"]')
        edges = _frames(names[1:] if draws.operations is not None else (), b"[", b"]")
        frames = [*nodes[:-1], nodes[-1] + b'}, "scenarios": {' + edges[0], *edges[1:]]
        frames[0] = b'{"ancestors": {' + frames[0]
        last = frames[-1]
        frames[-1] += _ending(more or {})
        parts: list[bytes | memoryview] = [b""] * (2 * len(frames) - 1)
        parts[::2] = frames
        for begin in range(0, len(draws), rows):
            part = draws[begin : begin + rows]
            genomes = self._ancestors(part.labelings) if part.labelings else []
            scenarios = [] if part.operations is None else self._scenarios(part, part.lengths)
            each, every = len(genomes) // len(part), len(scenarios) // len(part)
            for row in range(len(part)):
                parts[1 : 2 * each : 2] = genomes[row * each : (row + 1) * each]
                parts[2 * each + 1 :: 2] = scenarios[row * every : (row + 1) * every]
                if part.parameters:
                    own = {name: float(values[row]) for name, values in part.parameters.items()}
                    parts[-1] = last + _ending({"parameters": own, **(more or {})})
                yield b"".join(parts)

    def operations(self, draws: Draws) -> list[bytes]:
        """The JSON of every operation of a batch, one after the other."""
        return list(map(bytes, self._scenarios(draws, np.ones(draws.lengths.sum(), np.int64))))

    @cached_property
    def _blocks(self) -> list[str]:
        return [json.dumps(name)[1:-1] for name in self.problem.blocks]

    @cached_property
    def _words(self) -> "Vocabulary":
        from rearrange.formats.spelling import Vocabulary

        return Vocabulary()

    @cached_property
    def _genome_words(self) -> tuple[Ints, Ints]:
        """The words for signed blocks, and for what follows a block."""
        signed = [f"{sign}{name} " for sign in ("", "-") for name in self._blocks]
        forward, backward = np.split(self._words.add(signed), 2)
        ends = self._words.add(["", '$", "', '@", "', "$", "@"])
        return np.concatenate([ends[:1], forward, backward[::-1]]), ends

    @cached_property
    def _operation_words(self) -> dict[str, Ints]:
        """An index of -1 gives no word for an extremity."""
        extremities = [f"{name}{end}" for name in self._blocks for end in "th"]
        kinds = self.problem.model.kinds
        texts = {
            "first": [*(f'["{name}", ' for name in extremities), ""],
            "second": [*(f'"{name}"]' for name in extremities), ""],
            "comma": ["", ", "],
            "side": ['{"cut": [', '], "join": ['],
            "kind": [f'], "kind": {json.dumps(k)}' for k in kinds] if len(kinds) > 1 else ["]"],
            "from": [f', "span": [{place}' for place in range(len(self._blocks) + 2)],
            "to": [f", {place}]" for place in range(len(self._blocks) + 2)],
            "end": ["}, ", "}"],
        }
        return {name: self._words.add(words) for name, words in texts.items()}

    def _ancestors(self, labelings: Labelings) -> list[memoryview]:
        from rearrange.genomes.block_order import read_out

        orders, ends = read_out(labelings.dense().reshape(-1, labelings.base.shape[1]))
        ends[:, -1] += 2
        signed, following = self._genome_words
        numbers = np.stack([signed.take(orders), following.take(ends)], axis=2)
        return self._words.spell(numbers.ravel(), np.arange(len(orders) + 1) * numbers[0].size)

    def _scenarios(self, draws: Draws, lengths: Ints) -> list[memoryview]:
        """The batch's operations, in lists of the given lengths."""
        bounds = np.concatenate([[0], np.cumsum(lengths)])
        is_last = np.zeros(bounds[-1], np.int8)
        is_last[bounds[bounds > 0] - 1] = 1
        columns = [*self._operations(draws), self._operation_words["end"].take(is_last)]
        return self._words.spell(np.stack(columns, axis=1).ravel(), bounds * len(columns))

    def _operations(self, draws: Draws) -> Iterator[Ints]:
        """The columns of words, with a row for each operation."""
        assert draws.flat is not None
        made = np.arange(draws.totals.max()) < draws.totals[:, None]
        words = self._operation_words
        codes = adjacency_codes(draws.flat)
        slots = list(np.moveaxis(codes.view(np.uint64), 2, 0))  # Unsigned, so padding sorts last.
        for low, high in combinations(range(len(slots)), 2):
            pair = slots[low], slots[high]
            slots[low], slots[high] = np.minimum(*pair), np.maximum(*pair)
        for side in (CUT, JOIN):
            yield np.full(len(codes), words["side"][side])
            for place, slot in enumerate(slots):
                code = slot[:, side].view(np.int64)
                if place:
                    yield words["comma"].take(code >= 0)
                yield words["first"].take(code >> 32)
                yield words["second"].take(code.astype(np.int32))
        if len(words["kind"]) > 1:
            yield words["kind"].take(operation_kinds(self.problem, draws)[made])
        else:
            yield np.full(len(codes), words["kind"][0])
        if (spans := operation_spans(self.problem, draws)) is not None:
            yield words["from"].take(spans[..., 0][made])
            yield words["to"].take(spans[..., 1][made])


def _ending(more: Mapping[str, object]) -> bytes:
    return ("}, " + json.dumps(more)[1:] if more else "}}").encode() + b"\n"


def _frames(names: Sequence[str], opening: bytes, closing: bytes) -> list[bytes]:
    """The text before, between and after the values of an object with these keys."""
    keys = [json.dumps(name).encode() + b": " + opening for name in names]
    return [*keys[:1], *(closing + b", " + key for key in keys[1:]), closing * bool(keys)]
