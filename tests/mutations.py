"""Random inputs for each parser: well-formed ones with a known reading, and damaged ones."""

import re

from hypothesis import strategies as st

from rearrange import InputError, parse_genomes, parse_tree, pose, read_genomes
from rearrange.formats.source import Source

NAMES = st.lists(st.from_regex(r"[A-Z][a-z_]{1,6}", fullmatch=True), min_size=2, max_size=4)
NOISE = st.one_of(
    st.sampled_from([*">$|@()#-+,;:.'\"[]\t\n\r \0\u2212", "//", "0", "9" * 5000, "1e9", "\u00b2"]),
    st.text(max_size=3),
)


@st.composite
def truths(draw):
    """For each genome, its chromosomes as lists of signed block names."""
    blocks = draw(st.lists(st.integers(0, 10**20), min_size=1, max_size=6, unique=True))
    genomes = {}
    for name in draw(NAMES):
        genomes[name] = [[]]
        for block in draw(st.permutations(blocks)):
            genomes[name] += [[]] * (bool(genomes[name][-1]) and draw(st.booleans()))
            genomes[name][-1].append(draw(st.sampled_from(["", "-"])) + str(block))
    return genomes


def placed(truth):
    return [
        (name, f"chr{number}", block.lstrip("-"), 100 * at + 1, 100 * at + 50, "+-"["-" in block])
        for name, chromosomes in truth.items()
        for number, chromosome in enumerate(chromosomes, 1)
        for at, block in enumerate(chromosome)
    ]


def orders(draw, truth):
    gap, end = draw(st.sampled_from([" ", "\t", ",", " \n"])), draw(st.sampled_from("$|"))
    return "".join(
        f">{name}\n" + "".join(f"{gap.join(blocks)} {end}\n" for blocks in chromosomes)
        for name, chromosomes in truth.items()
    )


def coordinates(draw, truth):
    rows = draw(st.permutations(placed(truth)))
    return "".join(f">{b}\n{g}.{c}:{s}-{e} {d}\n" for g, c, b, s, e, d in rows)


def table(draw, truth):
    columns, gap = draw(st.permutations(range(6))), draw(st.sampled_from(",;\t"))
    header = ("genome", "Chromosome", "BLOCK", "start", "end", "strand")
    rows = [header, *draw(st.permutations(placed(truth)))]
    return "".join(gap.join(str(row[column]) for column in columns) + "\n" for row in rows)


def ntsynt(draw, truth):
    rows = draw(st.permutations(placed(truth)))
    return "".join(f"{b}\t{g}\t{c}\t{s}\t{e}\t{d}\t9\tNone\n" for g, c, b, s, e, d in rows)


def sibelia(draw, truth):
    for name, chromosomes in truth.items():
        truth[name] = [[block for chromosome in chromosomes for block in chromosome]]
    number = {name: place for place, name in enumerate(truth, 1)}
    text = "Seq_id\tSize\tDescription\n" + "".join(f"{i}\t999\t{g}\n" for g, i in number.items())
    for g, _, b, s, e, d in draw(st.permutations(placed(truth))):
        ends = f"{s}\t{e}" if d == "+" else f"{e}\t{s}"
        text += f"----\nBlock #{b}\nSeq_id\tStrand\tStart\tEnd\n{number[g]}\t{d}\t{ends}\t50\n"
    return text


WRITERS = {each.__name__: each for each in (orders, coordinates, table, ntsynt, sibelia)}
PARSERS = [*WRITERS, "tree", "names"]


def damaged(draw, text):
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(NOISE) + text[at + draw(st.integers(0, 3)) :]
    return text


def refused_with_a_place(error):
    assert re.match(r"the \w+, line \d+: \S", str(error)), str(error)


def try_parser(parser, draw):
    """A well-formed text reads as its truth. A damaged one reads consistently or is refused."""
    if parser in ("tree", "names"):
        return (try_tree if parser == "tree" else try_names)(draw)
    truth = draw(truths())
    text = WRITERS[parser](draw, truth).replace("\n", draw(st.sampled_from(["\n", "\r\n", "\n\n"])))
    read = {
        name: [list(c.blocks) for c in g.chromosomes] for name, g in parse_genomes(text).items()
    }
    assert read == truth
    try:
        genomes = parse_genomes(damaged(draw, text))
    except InputError as error:
        return refused_with_a_place(error)
    try:
        problem = pose(genomes, "scj", shared_blocks=True)
    except InputError:
        return None
    for genome in problem.genomes.values():
        assert sorted(abs(genome.order)) == list(range(1, len(problem.blocks) + 1))
        assert parse_genomes(f">x\n{genome}\n>y\n{genome}")["x"] == genome


def try_tree(draw):
    leaves = list(dict.fromkeys(["a", "b", *draw(NAMES)]))
    parts = list(leaves)
    while len(parts) > 1:
        at, length = draw(st.integers(0, len(parts) - 2)), draw(st.sampled_from(["", "9:0.1"]))
        parts[at : at + 2] = [f"({parts[at]},{parts[at + 1]}){length}"]
    text = draw(st.sampled_from(["{};", "#NEXUS\nbegin trees;\ntree t = {};\nend;"])).format(*parts)
    tree = parse_tree(text)
    assert [tree.names[leaf] for leaf in tree.leaves] == leaves
    try:
        tree = parse_tree(damaged(draw, text)).named()
    except InputError as error:
        return refused_with_a_place(error)
    assert parse_tree(tree.newick()) == type(tree)(tree.parents, tree.names)


def try_names(draw):
    blocks = Source("the genomes", ">r1\n1 $\n>r2\n2 $\n>r3\n2 1 $\n")
    text = "r1 a\nr2 a\nr3 b\n".replace(" ", draw(st.sampled_from("\t,; ")))
    assert list(read_genomes(blocks, names=Source("the names", text))) == ["a", "b"]
    try:
        genomes = read_genomes(blocks, names=Source("the names", damaged(draw, text)))
    except InputError as error:
        return refused_with_a_place(error)
    assert sum(len(genome.order) for genome in genomes.values()) == 4
