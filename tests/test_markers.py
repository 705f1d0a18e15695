"""Blocks from markers, held to genomes whose true order is known."""

import json

import numpy as np
import pytest
from make_markers import KINDS, busco_table, evolved, observed

import rearrange
from rearrange import InputError, blocks, distances, parse_genomes, parse_tree, pose
from rearrange.formats.source import Source
from rearrange.interfaces.budget import Budget
from running_cli import run

TREE = parse_tree("(((a,b),(c,d)),(e,f));")
CLEAN = (0, 0, 0)


def simulated(seed, faults, stranded=True, least=8, markers=2000):
    rng = np.random.default_rng(seed)
    events = [rng.choice(KINDS, 3).tolist() for _ in TREE.edges]
    at = evolved(TREE, events, markers, 12, rng, least)
    leaves = {TREE.names[leaf]: at[leaf] for leaf in TREE.leaves}
    tables = {
        name: Source(name, busco_table(observed(genome, rng, faults=faults), markers, stranded))
        for name, genome in leaves.items()
    }
    orders = (
        f">{name}\n" + "".join(" ".join(map(str, each)) + " $\n" for each in genome)
        for name, genome in leaves.items()
    )
    return tables, parse_genomes("".join(orders))


def tables(stranded=True, **orders):
    """A table of markers for each genome, from signed numbers with `$` between sequences."""
    return {
        name: Source(
            name,
            "".join(
                f"m{word.lstrip('-')}\tchr{number}\t{100 * at + 10}\t{100 * at + 50}"
                + (f"\t{'+-'['-' in word]}\n" if stranded else "\n")
                for number, sequence in enumerate(order.split("$"), 1)
                for at, word in enumerate(sequence.split())
            ),
        )
        for name, order in orders.items()
    }


def written(genomes):
    return [str(genome) for genome in genomes.values()]


@pytest.mark.parametrize("stranded", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_noisy_markers_give_the_true_distances_and_chromosomes(seed, stranded):
    found, true = simulated(seed, (0.04, 0.01, 0.01), stranded)
    built = blocks(found)
    meant, got = (distances(each, "dcj").matrix for each in (true, built))
    assert (got <= meant).all()
    assert got.sum() >= 0.95 * meant.sum()
    assert [len(g.sequences) for g in built.values()] == [len(g.sequences) for g in true.values()]
    assert built.as_json()["markers"] >= 1960
    for row in built.accounts:
        assert row.kept + row.repeated + row.unshared + row.stray + row.unresolved == row.markers
        assert 5 < row.stray < 50


@pytest.mark.parametrize("seed", range(4))
def test_at_full_resolution_clean_markers_lose_nothing(seed):
    found, true = simulated(seed, CLEAN, least=1, markers=300)
    built = blocks(found, min_markers=1)
    assert built.as_json()["markers"] == 300
    assert (distances(built, "scj").matrix == distances(true, "scj").matrix).all()


@pytest.mark.parametrize("stranded", [True, False])
def test_a_block_stands_for_its_markers_in_every_genome(stranded):
    found, _ = simulated(7, (0.04, 0.01, 0.01), stranded, least=1)
    built = blocks(found)
    for name, genome in built.items():
        rows = [line.split("\t") for line in found[name].lines if "Complete" in line]
        places = {row[0]: (row[2], int(row[3])) for row in rows}
        for signed, sequence, (start, end) in zip(
            genome.order, genome.sequence_of, genome.spans, strict=True
        ):
            members = built.markers[genome.blocks[abs(signed) - 1]][:: np.sign(signed)]
            here = [places[marker] for marker in members if marker in places]
            inside = [
                at for on, at in here if on == genome.sequences[sequence] and start < at < end
            ]
            assert inside[0] == start + 1
            assert (np.diff(inside) < 0).sum() <= 1
            assert len(inside) >= 0.8 * len(here) - 1


A = "1 2 3 4 5 6 7 8 9 10 11 12"


@pytest.mark.parametrize("stranded", [True, False])
@pytest.mark.parametrize(
    "other",
    [
        "1 2 4 5 6 7 8 9 10 11",
        "1 2 3 4 5 9 6 7 8 10 11 12",
        "1 2 3 -5 -4 6 7 8 9 10 11 12",
        "1 2 3 4 5 6 2 7 8 9 10 11 12",
        "1 2 3 4 7 8 9 10 11 12 $ 5 6",
        "1 2 3 4 -5 6 7 8 9 10 11 12",
    ],
)
def test_a_missing_stray_or_repeated_marker_makes_no_event(other, stranded):
    assert written(blocks(tables(stranded, a=A, b=other))) == ["1 $"] * 2
    assert written(blocks(tables(stranded, a=A, b=A, c=other, d=other))) == ["1 $"] * 4


def test_min_markers_sets_the_shortest_event():
    found = tables(a=A, b="1 2 3 4 -7 -6 -5 8 9 10 11 12")
    assert written(blocks(found)) == ["1 2 3 $", "1 -2 3 $"]
    assert written(blocks(found, min_markers=4)) == ["1 $", "1 $"]
    assert written(blocks(tables(a=A, b=A.replace("5", "-5")), min_markers=1))[1] == "1 -2 3 $"
    with pytest.raises(InputError, match="--min-markers 50, blocks would hold only 0 of 12"):
        blocks(found, min_markers=50)
    with pytest.raises(InputError, match="at least 1"):
        blocks(found, min_markers=0)


def test_a_missing_marker_counts_towards_the_piece_that_it_lies_in():
    found = tables(False, a=A, b=A, c="1 2 3 4 7 5 8 9 10 11 12")
    assert written(blocks(found)) == ["1 2 3 $", "1 2 3 $", "1 -2 3 $"]


def test_a_scaffold_without_a_block_goes_into_the_account():
    built = blocks(tables(a=A, b=A, c="1 2 3 4 7 8 9 10 11 $ 5 6"))
    row = built.accounts[2]
    assert (row.kept, row.stray, row.missing, row.sequences, row.unplaced) == (9, 2, 1, 1, 1)
    assert built.markers == {"1": tuple(f"m{number}" for number in range(1, 13))}


def test_lost_gene_order_is_refused_and_its_linkage_told():
    rng = np.random.default_rng(1)
    groups = np.arange(1, 601).reshape(6, 100)
    orders = {
        name: " $ ".join(" ".join(map(str, rng.permutation(group))) for group in groups)
        for name in "ab"
    }
    for least in (1, 3):
        with pytest.raises(InputError, match=r"order is lost.* linkage survives: 100%.* in 6 "):
            blocks(tables(**orders), min_markers=least)


def test_written_blocks_read_back_with_their_coordinates_and_markers(tmp_path):
    out = tmp_path / "blocks.tsv"
    ran = run("blocks", "--example", "butterflies", "--out", out)
    built, back = blocks(rearrange.example("butterflies").genomes_file), rearrange.read_genomes(out)
    assert built.summary() in ran.out
    assert back == dict(built) == rearrange.read_genomes(built.to_pandas())
    assert all((back[name].spans == built[name].spans).all() for name in built)
    assert back["sim_wall"].markers == built.markers
    assert "exists" in run("blocks", "--example", "butterflies", "--out", out, status=2).err


def test_a_run_folder_keeps_the_markers_and_the_account(tmp_path):
    ran = run("sample", "-m", "scj", "--example", "butterflies", "-n", 5, "--out", tmp_path / "run")
    built = blocks(rearrange.example("butterflies").genomes_file)
    assert built.summary() in ran.err
    stored = rearrange.read_run(tmp_path / "run").problem
    assert all(genome.markers == built.markers for genome in stored.genomes.values())
    assert (
        json.loads((tmp_path / "run/run.json").read_text())["inputs"]["markers"] == built.as_json()
    )


def cut_up(sizes, title):
    bounds = np.cumsum([0, *sizes])
    return "".join(
        (f"# {title}{number}\n" if title else "")
        + " ".join(map(str, range(begin + 1, begin + size + 1)))
        + " $\n"
        for number, (begin, size) in enumerate(zip(bounds, sizes, strict=False))
    )


UNEVEN = [1] * 20 + [4] * 10 + [14] * 10


@pytest.mark.parametrize(
    ("sizes", "title", "fragmented"),
    [
        (UNEVEN, "", True),
        (UNEVEN, "scaffold_", True),
        ([5] * 40, "contig", True),
        ([36] * 5 + [2] * 10, "scaffold_", True),
        ([5] * 40, "", False),
        (UNEVEN, "chr", False),
        ([20] * 10, "scaffold_", False),
    ],
)
def test_scaffolds_are_told_from_many_chromosomes(sizes, title, fragmented):
    whole = cut_up([40] * 5, "")
    problem = pose(parse_genomes(f">a\n{whole}>b\n{cut_up(sizes, title)}"), "scj")
    assert problem.fragmented == ((1,) if fragmented else ())
    assert any("fragmented" in notice for notice in problem.notices) == fragmented


def test_real_markers_give_the_known_chromosomes(shared):
    data = shared / "data"
    brenthis = blocks(data / "brenthis/markers")
    assert [len(genome.sequences) for genome in brenthis.values()] == [30, 13, 34, 14, 29, 31]
    assert len(blocks(data / "lepidoptera/busco")["Vanessa_cardui"].sequences) == 31
    with pytest.raises(InputError, match="Only linkage survives"):
        blocks(data / "metazoa", orthogroups=data / "metazoa/Single_copy_orthologs.tsv")


def test_raw_genes_given_as_blocks_are_pointed_out():
    found, _ = simulated(1, (0, 0, 0.02))
    rows = (f"{name}\t{line}" for name, table in found.items() for line in table.lines[2:-1])
    text = "genome\tblock\tx\tchromosome\tstart\tend\tstrand\n" + "\n".join(rows)
    assert "--min-markers 3" in pose(parse_genomes(text), "scj", TREE).notices[0]
    built = rearrange.read_genomes(Source("genes", text), min_markers=3)
    assert not pose(built, "scj", TREE).notices
    assert built == parse_genomes(text.replace("block", "gene", 1))


def test_reading_stops_at_the_time_limit():
    with Budget(deadline=0).in_force(), pytest.raises(rearrange.OutOfTime):
        parse_genomes(">a\n1 2 $\n>b\n2 1 $\n")


@pytest.mark.parametrize("model", ["dcj", "restricted-dcj"])
@pytest.mark.parametrize("pick", ["whole,draft", "draft,whole", None])
def test_an_inversion_across_scaffold_ends_is_still_an_inversion(model, pick):
    order = [*range(1, 6), *range(-15, -5), *range(16, 21)]
    draft = "".join(
        f"# scaffold{at}\n{' '.join(map(str, order[at : at + size]))} $\n"
        for at, size in ((0, 7), (7, 1), (8, 1), (9, 1), (10, 1), (11, 9))
    )
    whole = cut_up([20], "")
    genomes = parse_genomes(f">whole\n{whole}>other\n{whole}>draft\n{draft}")
    posing = {"pick": pick} if pick else {"tree": parse_tree("(whole,other,draft);")}
    problem = "pairwise" if pick else "tree-scenario"
    found = rearrange.sample(genomes, model, problem=problem, n=50, seed=1, **posing).statistics
    assert {kind: each.mean for (kind,), each in found["kinds"].items()} == {"inversion": 1}
    assert found["scaffold_ends"]["draft"].mean == 5
