"""Trees in Newick and NEXUS format."""

import io
import re
import sys
from collections import Counter
from itertools import islice
from typing import Any

from rearrange.formats.source import Source, StrPath, quoted
from rearrange.genomes.tree import Tree
from rearrange.limits import LIMITS, check_limit

_SUPPORT = re.compile(r"[-+]?[\d.]+([eE][-+]?\d+)?%?(/[-+]?[\d.]+([eE][-+]?\d+)?%?)*")


def read_tree(path: StrPath | Source) -> Tree:
    """Read the one tree of a Newick or NEXUS file. Branch lengths are ignored."""
    source = path if isinstance(path, Source) else Source.read(path)
    first, tree = _parsed(source)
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
    repeats = Counter(labels)
    names = tuple(
        label
        if node.is_leaf()
        or (repeats[label] == 1 and label != "@" and not _SUPPORT.fullmatch(label))
        else ""
        for label, node in zip(labels, nodes, strict=True)
    )
    marked = tuple(v for v, node in enumerate(nodes) if labels[v] == "@" and not node.is_leaf())
    lengths = tuple(node.edge.length for node in nodes[1:])
    return Tree(parents, names, marked, None if None in lengths else lengths)


def parse_tree(text: str) -> Tree:
    """Read a tree from Newick or NEXUS text."""
    return read_tree(Source("the tree", text))


def _parsed(source: Source) -> tuple[int, Any]:
    """The line on which the tree begins, below any title, and DendroPy's reading of it."""
    import dendropy

    lines = source.lines
    first = next((i for i, line in enumerate(lines) if re.match(r"[(\[]|#nexus", line, re.I)), None)
    if first is None:
        raise source.error(0, "there is no Newick or NEXUS tree here: no line begins with '('.")
    nexus = lines[first].startswith("#")
    body = lines[first:] if nexus else ["" if line[:1] == "#" else line for line in lines[first:]]
    text = "\n".join(body).rstrip()
    statements = re.sub(r"\[[^\[\]]*\]", "", text).split(";")
    check_limit(
        "tree nodes", max(each.count("(") + each.count(",") for each in statements), source.name
    )
    depth = sys.getrecursionlimit()
    sys.setrecursionlimit(depth + 4 * LIMITS["tree nodes"])  # DendroPy recurses once per level.
    try:
        found = dendropy.Tree.yield_from_files(
            [io.StringIO(text if text.endswith(";") else text + ";")],
            schema="nexus" if nexus else "newick",
            preserve_underscores=True,
            case_sensitive_taxon_labels=nexus is False,
            suppress_leaf_node_taxa=not nexus,
            taxon_namespace=dendropy.TaxonNamespace(is_case_sensitive=not nexus),
        )
        trees = list(islice(found, 2))
    except Exception as error:  # DendroPy raises many kinds on malformed text.
        line = first + (getattr(error, "line_num", None) or 1) - 1
        cause = str(getattr(error, "message", error)).split("\n")[0][:200].rstrip(".")
        raise source.error(line, f"the tree is malformed: {cause}.") from None
    finally:
        sys.setrecursionlimit(depth)
    if len(trees) != 1:
        raise source.error(
            first, f"the file holds {'several trees' if trees else 'no tree'}, and one is needed."
        )
    return first, trees[0]
