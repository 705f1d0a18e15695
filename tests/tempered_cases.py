"""Small trees whose optimal labelings single exchanges do not connect."""

import rearrange

CASES = {
    "dcj, rooted": (
        "dcj",
        "((A,B),(C,D));",
        ["-1 -3 -4 2 $", "-3 2 -1 -4 $", "3 -4 -2 -1 $", "-4 -1 -2 -3 $"],
    ),
    "dcj, unrooted": (
        "dcj",
        "((A,B),C,(D,E));",
        ["1 -3 2 -4 $", "-2 -4 -3 1 $", "-4 $ 3 -1 2 $", "2 $ 4 3 1 $", "-2 $ -3 -4 1 $"],
    ),
    # In the rest, some optimal labelings have hurdles on their edges and others have none.
    "hurdles, linear": (
        "reversal",
        "((A,B),(C,D));",
        ["5 1 4 2 3 $", "1 4 2 3 5 $", "5 2 4 3 1 $", "5 4 2 3 1 $"],
    ),
    "hurdles, circular": (
        "reversal",
        "((A,B),C,D);",
        ["6 2 3 5 4 1 @", "4 1 3 6 2 5 @", "3 6 2 5 1 4 @", "1 3 6 4 2 5 @"],
    ),
    "hurdles, median": ("reversal", None, ["3 1 2 5 4 $", "5 2 1 4 3 $", "2 5 1 3 4 $"]),
}


def posed(model, tree, orders, scenarios=False):
    text = "".join(f">{chr(ord('A') + place)}\n{order}\n" for place, order in enumerate(orders))
    kinds = ("labeling", "tree-scenario") if tree else ("median", "median-scenario")
    tree = tree and rearrange.parse_tree(tree)
    return rearrange.pose(rearrange.parse_genomes(text), model, tree, kinds[scenarios])
