"""Trees whose scenarios have a great many modes, with a few operations to weigh for each block."""

from itertools import count

import rearrange


def tied(tree, holders, inverted=()):
    """Each set of leaves in `holders` closes a block of its own into a circle, and each in
    `inverted` turns the middle one of three blocks."""
    tree, numbers = rearrange.parse_tree(tree), count(1)
    orders = {tree.names[leaf]: [] for leaf in tree.leaves}
    for leaves in holders:
        block = next(numbers)
        for name, order in orders.items():
            order.append(f"{block} {'@' if name in leaves else '$'}")
    for leaves in inverted:
        a, b, c = (next(numbers) for _ in range(3))
        for name, order in orders.items():
            order.append(f"{a} {-b if name in leaves else b} {c} $")
    text = "".join(f">{name}\n{' '.join(order)}\n" for name, order in orders.items())
    return rearrange.pose(rearrange.parse_genomes(text), "scj", tree, "tree-scenario")


def clade(number):
    return f"(a{number},b{number},c{number})q{number}"


def stars(rng, clades=10, nested=False, coupled=0, inversions=False):
    """In each clade, some changes that two leaves of three share can go on either side of the
    clade's ancestor. `coupled` more for each clade can go on its edge or on the next clade's."""
    tree = ",".join(map(clade, range(clades)))
    if nested:
        tree = clade(0) + ",x"
        for number in range(1, clades):
            tree = f"({tree}),{clade(number)}"
    ties, others = [], []
    for number in range(clades):
        ties += [(f"a{number}", f"b{number}")] * (rng.integers(16, 36) // (1 + 3 * inversions))
        others += [(f"{leaf}{number}",) for leaf in rng.choice(list("abc"), rng.integers(3))]
        if number:
            others += [[f"{leaf}{n}" for leaf in "ab" for n in (number - 1, number)]] * coupled
    return tied(f"({tree});", others + ties * (not inversions), ties * inversions)


def three_ways(rng, clades=5):
    """Each clade's leaves pair up in all three ways, so that a mode lies near each neighbour."""
    holders = [
        [f"{leaf}{number}" for leaf in pair]
        for number in range(clades)
        for pair in rng.choice(["ab", "ac", "bc"], 45)
    ]
    return tied(f"({','.join(map(clade, range(clades)))});", holders)
