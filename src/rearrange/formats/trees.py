"""Trees in Newick and NEXUS format."""

import io
import re
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

from rearrange.formats.source import Source, StrPath, quoted
from rearrange.genomes.tree import Tree
from rearrange.interfaces.budget import current
from rearrange.limits import LIMITS, check_limit

_SUPPORT = re.compile(
    r"(?:[-+<>\d.%?*/|,; ]|(?<=\d)[eE](?=[-+\d])|NaN|nan|N/?A|n/a|null)*"
    r"|[\w&{]+=[-+{]?[\d.][^ ]*|[#$]\d+|[A-Z]{1,2}\(\d.*"
)
"""Support values, and the annotations of ASTRAL and PAML."""


def read_tree(path: StrPath | Source) -> Tree:
    """Read the one tree of a Newick or NEXUS file, which may be written more than once."""
    source = Source.of(path)
    found = _trees(source)
    first, tree = next(found)
    if any(_clades(other) != _clades(tree) for _, other in found):
        raise source.error(first, "the file holds several trees that differ, and one is needed.")
    return tree


def read_trees(path: StrPath | Source) -> list[Tree]:
    """Read all the trees of a Newick or NEXUS file."""
    return [tree for _, tree in _trees(Source.of(path))]


def _clades(tree: Tree) -> set[tuple[int, int]]:
    """For each inner node, how many leaves are below it, and a hash of their names."""
    below = [
        (0, 0) if inner else (1, hash(name))
        for name, inner in zip(tree.names, tree.children, strict=True)
    ]
    for parent, node in reversed(tree.edges):
        below[parent] = below[parent][0] + below[node][0], below[parent][1] + below[node][1]
    return set(below)


def _inner_name(label: str) -> str:
    """A label without its support values and annotations: `Node1/100` and `Aves[pp=1]`."""
    name = re.sub(r"\[.*\]|(/[\d.]+)+$", "", label).strip()
    return "" if name == "@" or _SUPPORT.fullmatch(name) else name


def _converted(tree: Any, first: int, source: Source) -> Tree:
    nodes = list(tree.preorder_node_iter())
    check_limit("tree nodes", len(nodes), source.name)
    number = {id(node): index for index, node in enumerate(nodes)}
    parents = tuple(number.get(id(node.parent_node), -1) for node in nodes)
    labels = [" ".join(((node.taxon or node).label or "").split()) for node in nodes]
    leaves = Counter(label for label, node in zip(labels, nodes, strict=True) if node.is_leaf())
    if "" in leaves:
        raise source.error(first, "a leaf of the tree has no name.")
    if max(leaves.values()) > 1:
        raise source.error(first, f"two leaves are named {quoted(leaves.most_common(1)[0][0])}.")
    if len(leaves) < 2:
        raise source.error(first, "the tree has fewer than two leaves.")
    kept = [
        label if node.is_leaf() else _inner_name(label)
        for label, node in zip(labels, nodes, strict=True)
    ]
    repeats = Counter(kept)
    names = tuple(
        name if node.is_leaf() or repeats[name] == 1 else ""
        for name, node in zip(kept, nodes, strict=True)
    )
    marked = tuple(v for v, node in enumerate(nodes) if labels[v] == "@" and not node.is_leaf())
    lengths = tuple(node.edge.length for node in nodes[1:])
    return Tree(parents, names, marked, None if None in lengths else lengths)


def parse_tree(text: str) -> Tree:
    """Read a tree from Newick or NEXUS text."""
    return read_tree(Source("the tree", text))


def _trees(source: Source) -> Iterator[tuple[int, Tree]]:
    """One tree or more, each with the line on which the trees begin, below any title."""
    import dendropy

    lines = source.lines
    first = next((i for i, line in enumerate(lines) if re.match(r"[(\[]|#nexus", line, re.I)), None)
    if first is None:
        raise source.error(0, "there is no Newick or NEXUS tree here: no line begins with '('.")
    nexus = lines[first].startswith("#")
    body = lines[first:] if nexus else ["" if line[:1] == "#" else line for line in lines[first:]]
    text = "\n".join(body).rstrip()
    if nexus:  # PAML and PAUP write `UTREE` for an unrooted tree.
        text = re.sub(r"(?im)((?:^|;)\s*)utree\b", r"\1tree", text)
    statements = re.sub(r"\[[^\[\]]*\]", "", text).split(";")
    check_limit(
        "tree nodes", max(each.count("(") + each.count(",") for each in statements), source.name
    )
    found = dendropy.Tree.yield_from_files(
        [io.StringIO(text if text.endswith(";") else text + ";")],
        schema="nexus" if nexus else "newick",
        preserve_underscores=True,
        case_sensitive_taxon_labels=nexus is False,
        suppress_leaf_node_taxa=not nexus,
        taxon_namespace=dendropy.TaxonNamespace(is_case_sensitive=not nexus),
    )
    trees = iter(found)
    if (tree := _next_tree(trees, first, source)) is None:
        raise source.error(first, "the file holds no tree, and one is needed.")
    while tree is not None:
        current().check()
        yield first, _converted(tree, first, source)
        tree = _next_tree(trees, first, source)


def _next_tree(trees: Iterator[Any], first: int, source: Source) -> Any:
    depth = sys.getrecursionlimit()
    sys.setrecursionlimit(depth + 4 * LIMITS["tree nodes"])  # DendroPy recurses once per level.
    try:
        return next(trees, None)
    except Exception as error:  # DendroPy raises many kinds on malformed text.
        line = first + (getattr(error, "line_num", None) or 1) - 1
        cause = str(getattr(error, "message", error)).split("\n")[0][:200].rstrip(".")
        raise source.error(line, f"the tree is malformed: {cause}.") from None
    finally:
        sys.setrecursionlimit(depth)
