"""One solution, as objects. They are made from a batch's arrays when someone asks."""

import json
from functools import cached_property
from typing import Any, Self

from attrs import frozen

from rearrange.formats.jsonlines import JsonLines
from rearrange.genomes.arrangement import Arrangement
from rearrange.genomes.genome import Genome
from rearrange.genomes.operations import by_edge, replay
from rearrange.interfaces.draws import Draws

Adjacency = tuple[str, str]


@frozen
class Operation:
    """The adjacencies that one operation cuts and joins, such as `("1h", "2t")`."""

    cut: tuple[Adjacency, ...]
    join: tuple[Adjacency, ...]
    kind: str | None = None
    span: tuple[int, int] | None = None
    """The first and last position changed, from 1, in the genome as it stands at that step."""

    @classmethod
    def from_json(cls, fields: dict[str, Any], kinds: tuple[str, ...]) -> Self:
        """An operation as it is printed. The kind is not printed if the model has only one."""
        cut, join = (tuple((x, y) for x, y in fields[side]) for side in ("cut", "join"))
        kind = fields.get("kind", kinds[0] if kinds else None)
        return cls(cut, join, kind, tuple(fields["span"]) if "span" in fields else None)

    def __str__(self) -> str:
        parts = [
            f"{verb} " + " and ".join(f"{x}-{y}" for x, y in pairs)
            for verb, pairs in (("cut", self.cut), ("join", self.join))
            if pairs
        ]
        what = [self.kind] if self.kind not in (None, "cut", "join") else []
        where = [f"{self.span[0]}..{self.span[1]}"] if self.span else []
        return ": ".join(filter(None, [" ".join(map(str, what + where)), ", ".join(parts)]))


@frozen(eq=False)
class Group:
    """Neighbouring draws, which are turned into text together because that is far faster."""

    writer: JsonLines
    draws: Draws

    @cached_property
    def lines(self) -> list[bytes]:
        """The JSON of each draw."""
        return list(self.writer.lines(self.draws))


@frozen(eq=False, repr=False)
class Solution:
    """Ancestors, scenarios or both. An edge has the name of its child."""

    _group: Group
    _row: int

    @property
    def lengths(self) -> dict[str, int]:
        """The number of operations on each edge."""
        edges = self._group.writer.problem.tree.names[1:]
        return dict(zip(edges, self._draw.lengths[0].tolist(), strict=True))

    @property
    def score(self) -> int:
        """The total number of operations."""
        return int(self._draw.lengths.sum())

    @cached_property
    def ancestors(self) -> dict[str, Genome]:
        """The genome at each inner node."""
        problem = self._group.writer.problem
        return {
            problem.tree.names[node]: Genome.from_arrangement(self._at[node], problem.blocks)
            for node in problem.ancestors
        }

    @cached_property
    def scenarios(self) -> dict[str, tuple[Operation, ...]]:
        """The operations on each edge, from parent to child."""
        kinds = self._group.writer.problem.model.kinds
        return {
            edge: tuple(Operation.from_json(fields, kinds) for fields in operations)
            for edge, operations in self.as_json()["scenarios"].items()
        }

    def genomes_along(self, edge: str) -> list[Genome]:
        """The genomes that an edge's scenario passes through, from its parent to its child."""
        problem = self._group.writer.problem
        if self._draw.operations is None or edge not in problem.tree.names[1:]:
            raise KeyError(f"This solution has no scenario on an edge '{edge}'.")
        node = problem.tree.names.index(edge, 1)
        start = self._at[problem.tree.parents[node]]
        scenario = by_edge(self._draw.operations[0], self._draw.lengths[0])[node - 1]
        genomes = [start, *replay(start, scenario)]
        return [Genome.from_arrangement(genome, problem.blocks) for genome in genomes]

    def as_json(self) -> dict[str, Any]:
        """The object that `sample --json` prints."""
        fields: dict[str, Any] = json.loads(self._text)
        return fields

    @property
    def _text(self) -> bytes:
        return self._group.lines[self._row]

    @property
    def _draw(self) -> Draws:
        return self._group.draws[self._row : self._row + 1]

    @cached_property
    def _at(self) -> dict[int, Arrangement]:
        problem, labelings = self._group.writer.problem, self._draw.labelings
        return problem.labelled(labelings.dense()[0]) if labelings else problem.known

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Solution) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)

    def __repr__(self) -> str:
        return f"<Solution of {self._group.writer.problem.kind} with score {self.score}>"
