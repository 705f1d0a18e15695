"""Random inputs for each parser: well-formed ones with a known reading, and damaged ones."""

import re

import rearrange
from rearrange import InputError, distances, parse_genomes, parse_tree, pose, read_genomes
from rearrange.formats.source import Source

NOISE = [*">$|@()#-+,;:.'\"[]\t\n\r \0\u2212\u00b2", "//", "0", "9" * 5000, "1e9", "chr", "end;"]


def shuffled(rng, items):
    return rng.sample(list(items), len(items))


def names(rng):
    return [first + "".join(rng.choices("abc_", k=rng.randint(1, 6))) for first in "PQRS"][
        : rng.randint(2, 4)
    ]


def truths(rng):
    """For each genome, its chromosomes as lists of signed block names."""
    blocks = {rng.randint(0, 10 ** rng.choice([1, 1, 3, 20])) for _ in range(rng.randint(1, 6))}
    genomes = {}
    for name in names(rng):
        genomes[name] = [[]]
        for block in shuffled(rng, blocks):
            genomes[name] += [[]] * (bool(genomes[name][-1]) and rng.random() < 0.3)
            genomes[name][-1].append(rng.choice(["", "-"]) + str(block))
    return genomes


def placed(truth):
    return [
        (name, f"chr{number}", block.lstrip("-"), 100 * at + 1, 100 * at + 50, "+-"["-" in block])
        for name, chromosomes in truth.items()
        for number, chromosome in enumerate(chromosomes, 1)
        for at, block in enumerate(chromosome)
    ]


def orders(rng, truth):
    gap, end = rng.choice([" ", "\t", ",", " \n"]), rng.choice("$|")
    return "".join(
        f">{name}\n" + "".join(f"{gap.join(blocks)} {end}\n" for blocks in chromosomes)
        for name, chromosomes in truth.items()
    )


def coordinates(rng, truth):
    rows = shuffled(rng, placed(truth))
    return "".join(f">{b}\n{g}.{c}:{s}-{e} {d}\n" for g, c, b, s, e, d in rows)


def table(rng, truth):
    columns, gap = shuffled(rng, range(6)), rng.choice(",;\t")
    header = ("genome", "Chromosome", "BLOCK", "start", "end", "strand")
    rows = [header, *shuffled(rng, placed(truth))]
    return "".join(gap.join(str(row[column]) for column in columns) + "\n" for row in rows)


def ntsynt(rng, truth):
    rows = shuffled(rng, placed(truth))
    return "".join(f"{b}\t{g}\t{c}\t{s}\t{e}\t{d}\t9\tNone\n" for g, c, b, s, e, d in rows)


def in_one_sequence(truth):
    for name, chromosomes in truth.items():
        truth[name] = [[block for chromosome in chromosomes for block in chromosome]]


def sibelia(rng, truth):
    in_one_sequence(truth)
    number = {name: place for place, name in enumerate(truth, 1)}
    text = "Seq_id\tSize\tDescription\n" + "".join(f"{i}\t999\t{g}\n" for g, i in number.items())
    for g, _, b, s, e, d in shuffled(rng, placed(truth)):
        ends = f"{s}\t{e}" if d == "+" else f"{e}\t{s}"
        text += f"----\nBlock #{b}\nSeq_id\tStrand\tStart\tEnd\n{number[g]}\t{d}\t{ends}\t50\n"
    return text


def sibeliaz(rng, truth):
    in_one_sequence(truth)
    rows = shuffled(rng, placed(truth))
    return "##gff-version 3\n" + "".join(
        f"{g}\tSibeliaZ\tSO:0000856\t{s}\t{e}\t.\t{d}\t.\tID={b}\n" for g, _, b, s, e, d in rows
    )


def segments(truth):
    """Rename as Mauve's formats do. For each block, its start, end and strand in each genome."""
    in_one_sequence(truth)
    orders = [blocks for (blocks,) in truth.values()]
    numbers = {block.lstrip("-"): str(number) for number, block in enumerate(orders[0], 1)}
    truth.clear()
    for number, order in enumerate(orders):
        truth[f"seq{number}"] = [["-" * ("-" in b) + numbers[b.lstrip("-")] for b in order]]
    return [[row[3:] for row in placed(truth) if row[2] == block] for block in numbers.values()]


def backbone(rng, truth):
    rows = [[f"{d}{at}".lstrip("+") for s, e, d in row for at in (s, e)] for row in segments(truth)]
    header = [f"{name}_{side}end" for name in truth for side in ("left", "right")]
    return "".join("\t".join(row) + "\n" for row in [header, *rows])


def xmfa(rng, truth):
    entries = (
        "".join(f"> {n}:{s}-{e} {d} x\nAC-GT\n" for n, (s, e, d) in enumerate(row, 1)) + "=\n"
        for row in segments(truth)
    )
    return "".join(f"#Sequence{n}File\t{name}.fa\n" for n, name in enumerate(truth, 1)) + "".join(
        entries
    )


def gene_names(rng, truth):
    gap, stem = rng.choice(" \t,"), rng.choice(["g{}", "trn#{}", "t(A{})", "c|x{}"])
    for chromosomes in truth.values():
        for blocks in chromosomes:
            blocks[:] = ["-" * ("-" in block) + stem.format(block.lstrip("-")) for block in blocks]
    return "".join(
        f">{name}\n" + "".join(f"{gap.join(blocks)} $\n" for blocks in chromosomes)
        for name, chromosomes in truth.items()
    )


WRITERS = {
    each.__name__: each
    for each in (orders, gene_names, coordinates, table, ntsynt, sibelia, sibeliaz, backbone, xmfa)
}
MARKER_FILES = {
    "busco": (
        "# Busco id\tStatus\tSequence\tGene Start\tGene End\tStrand\n",
        "{m}\tComplete\t{c}\t{s}\t{e}\t{d}\n",
    ),
    "markers": ("", "{m}\t{c}\t{s}\t{e}\n"),
    "bed": ("", "{c}\t{s}\t{e}\t{m}\t0\t{d}\n"),
    "gff": (
        "",
        "{c}\t.\tgene\t{s}\t{e}\t.\t{d}\t.\tID=g{m}\n{c}\t.\tCDS\t{s}\t{e}\t.\t{d}\t0\tID={g}{m};Parent=g{m}\n",
    ),
    "orthogroups": ("", "{c}\t{s}\t{e}\t{g}{m}\n"),
}
PARSERS = [*WRITERS, *MARKER_FILES, "tree", "names"]


def damaged(rng, text):
    """Some stretches are replaced by nothing, by syntax, by any letter or by another stretch."""
    for _ in range(rng.randint(1, 4)):
        at, other = rng.randint(0, len(text)), rng.randint(0, len(text))
        letter = chr(rng.randrange(rng.choice([128, 0xD800])))
        noise = rng.choice(["", rng.choice(NOISE), rng.choice(NOISE), letter, text[other:][:20]])
        text = text[:at] + noise + text[at + rng.choice([0, 0, 1, 2, 3, 30]) :]
    return text


def refused_with_a_place(error):
    assert re.match(r"the \w+, line \d+: \S", str(error)), str(error)


def try_parser(parser, rng):
    """A well-formed text reads as its truth. A damaged one reads consistently or is refused."""
    if parser in ("tree", "names"):
        return (try_tree if parser == "tree" else try_names)(rng)
    if parser in MARKER_FILES:
        return try_markers(parser, rng)
    truth = truths(rng)
    text = WRITERS[parser](rng, truth).replace("\n", rng.choice(["\n", "\r\n", "\n\n"]))
    read = {
        name: [list(c.blocks) for c in g.chromosomes] for name, g in parse_genomes(text).items()
    }
    assert read == truth
    try:
        genomes = parse_genomes(damaged(rng, text))
    except InputError as error:
        return refused_with_a_place(error)
    try:
        problem = pose(genomes, "scj", shared_blocks=True)
    except InputError:
        return None
    for genome in problem.genomes.values():
        assert sorted(abs(genome.order)) == list(range(1, len(problem.blocks) + 1))
        if "".join(problem.blocks).isascii() and "".join(problem.blocks).isdigit():
            assert parse_genomes(f">x\n{genome}")["x"] == genome


def try_markers(parser, rng):
    """Each block of a truth is written as four markers."""
    truth, (head, row) = truths(rng), MARKER_FILES[parser]
    texts = {}
    for name in truth:
        rows = [
            {"m": f"m{b}x{k}", "c": c, "s": s + 10 * (k if d == "+" else 3 - k), "d": d}
            for g, c, b, s, _, d in placed(truth)
            for k in range(4)
            if g == name
        ]
        markers = [each["m"] for each in rows]
        lines = (row.format(g=name, e=each["s"] + 5, **each) for each in shuffled(rng, rows))
        texts[name] = head + "".join(lines)
    groups = "".join(f"OG{m}\t" + "\t".join(g + m for g in truth) + "\n" for m in markers)
    groups = rng.choice(["", "\t".join(["Orthogroup", *truth]) + "\n"]) + groups

    def built(texts, groups):
        files = {name: Source("the text", text) for name, text in texts.items()}
        table = Source("the groups", groups) if "{g}" in row else None
        return rearrange.blocks(files, orthogroups=table, min_markers=least)

    least = rng.randint(1, 4)
    meant = distances(parse_genomes(orders(rng, truth)), "scj").matrix
    assert (distances(built(texts, groups), "scj").matrix == meant).all()
    if parser == "orthogroups":
        groups = damaged(rng, groups)
    else:
        texts[name] = damaged(rng, texts[name])
    try:
        found = built(texts, groups)
    except InputError:
        return
    assert all(genome.is_complete for genome in found.values())
    for each in found.accounts:
        parts = each.kept, each.repeated, each.unshared, each.stray, each.unresolved
        assert sum(parts) == each.markers


def try_tree(rng):
    leaves = list(dict.fromkeys(["a", "b", *names(rng)]))
    parts = list(leaves)
    while len(parts) > 1:
        at, length = rng.randint(0, len(parts) - 2), rng.choice(["", "9:0.1"])
        parts[at : at + 2] = [f"({parts[at]},{parts[at + 1]}){length}"]
    text = rng.choice(["{};", "#NEXUS\nbegin trees;\ntree t = {};\nend;"]).format(*parts)
    tree = parse_tree(text)
    assert [tree.names[leaf] for leaf in tree.leaves] == leaves
    try:
        tree = parse_tree(damaged(rng, text)).named()
    except InputError as error:
        return refused_with_a_place(error)
    assert parse_tree(tree.newick()) == type(tree)(tree.parents, tree.names)


def try_names(rng):
    blocks = Source("the genomes", ">r1\n1 $\n>r2\n2 $\n>r3\n2 1 $\n")
    text = "r1 a\nr2 a\nr3 b\n".replace(" ", rng.choice("\t,; "))
    assert list(read_genomes(blocks, names=Source("the names", text))) == ["a", "b"]
    try:
        genomes = read_genomes(blocks, names=Source("the names", damaged(rng, text)))
    except InputError as error:
        return refused_with_a_place(error)
    assert sum(len(genome.order) for genome in genomes.values()) == 4
