"""The files of a run folder: what other programs make of them, and how they warn."""

import json
import re

import dendropy
import pandas
import pytest
from attrs import evolve

import rearrange
from enumerating import all_histories, as_samples, with_coordinates
from rearrange.report.labels import genome_labels, sequence_labels
from rearrange.report.outputs import write_outputs, write_tables
from rearrange.results.counts import UNCONVERGED, UNSETTLED
from running_cli import run

ORDERS = {"A": "1 2 $ 3 4", "B": "1 -2 $ 3 4", "C": "1 -3 $ -2 4", "D": "1 2 3 4"}


@pytest.fixture(scope="module")
def listed():
    genomes = rearrange.parse_genomes(
        "".join(f">{name}\n{order}\n" for name, order in ORDERS.items())
    )
    markers = {block: (f"m{block}a", f"m{block}b") for block in "1234"}
    genomes = {name: evolve(genome, markers=markers) for name, genome in genomes.items()}
    tree = rearrange.parse_tree("(((A,B)ab,C)abc,D)root;")
    problem = with_coordinates(rearrange.pose(genomes, "dcj", tree, "tree-scenario"))
    return problem, all_histories(problem) * 2


@pytest.fixture(scope="module")
def folder(listed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    write_tables(as_samples(*listed), folder)
    return folder


def table(path):
    return pandas.read_csv(path, sep="\t", header=None if path.suffix == ".bed" else 0)


def test_every_file_of_a_run_that_has_not_converged_says_so_and_still_reads(
    listed, folder, tmp_path
):
    samples = as_samples(*listed, shortfalls=(UNCONVERGED,))
    write_outputs(samples, tmp_path)
    files = [path for path in tmp_path.rglob("*.*") if path.stat().st_size]
    assert {path.suffix for path in files} == {".tsv", ".bed", ".txt", ".nwk", ".nhx", ".html"}
    for path in files:
        assert re.search("not[ _]converged", path.read_text()), path.name
        if path.suffix != ".html":
            sound = folder / path.relative_to(tmp_path)
            assert "converged" not in sound.read_text()
        if path.suffix in (".tsv", ".bed"):
            assert table(path).shape == table(sound).shape
    assert rearrange.read_tree(tmp_path / "branches.nwk") == samples.problem.tree
    assert list(rearrange.read_genomes(tmp_path / "regions.txt")) == ["root", "abc", "ab"]
    assert all("not converged" in plot._repr_svg_() for plot in samples.plots().values())


def test_a_run_that_has_not_converged_shows_no_support_as_certain(listed):
    sound, doubted = (
        as_samples(*listed, shortfalls=each).focused(reference="C") for each in ((), (UNSETTLED,))
    )
    for name in ("adjacencies", "chromosome_numbers", "associations", "linkage_groups", "events"):
        assert sound.to_pandas(name)["mean"].max() == 1
        frame = doubted.to_pandas(name)
        assert frame["mean"].max() == 0.99
        assert not (frame["mc_error"] == 0).any()
    assert frame["support"].max() == 0.99
    assert not re.search("in all draws|>certain<|>1.00<", doubted._repr_html_())
    assert all(len(each.sequences) == 4 for each in doubted.focused(threshold=1).regions.values())


def test_chains_that_were_stopped_before_they_were_judged_have_not_converged(tmp_path):
    job = "sample", "--model", "scj", "--example", "tiny", "--sampler", "gibbs", "--seed", 1
    run(*job, "--out", tmp_path / "run")
    assert set(table(tmp_path / "run" / "adjacencies.tsv")["status"]) == {"converged"}
    record = json.loads((tmp_path / "run" / "run.json").read_text())
    (tmp_path / "run" / "run.json").write_text(json.dumps(record | {"diagnostics": None}))
    assert set(rearrange.read_run(tmp_path / "run").to_pandas("adjacencies")["status"]) == {
        "not converged"
    }


def test_an_undetermined_root_has_one_branch_and_comes_last(listed, folder):
    both = table(folder / "root_branch.tsv").iloc[0]
    branches = table(folder / "branches.tsv").dropna(subset="note")
    assert (both["outgroup"], both["ingroup"]) == ("D", "abc")
    assert set(branches["branch"]) == {"D", "abc"}
    assert both["mean"] == pytest.approx(branches["mean"].sum(), rel=1e-5)
    assert both["sd"] < branches["sd"].min()
    assert list(rearrange.read_genomes(folder / "ancestors.txt")) == ["abc", "ab", "root"]
    selected = as_samples(*listed).focused(ancestor="root")
    assert list(selected.representatives) == ["abc", "ab", "root"]
    assert "downwards from abc." in selected.plots()["ribbons-1"].caption


@pytest.mark.parametrize("known", [["ab"], ["root"], ["root", "abc", "ab"]])
def test_a_known_ancestor_is_drawn_as_given_and_has_no_supports(listed, known, tmp_path):
    problem, names = listed[0], listed[0].tree.names
    given = {names.index(name): problem.genomes[names.index("A")] for name in known}
    problem = evolve(problem, genomes={**problem.genomes, **given})
    samples = as_samples(problem, all_histories(problem))
    write_outputs(samples, tmp_path)
    assert {*samples.representatives} == {"root", "abc", "ab"} - {*known}
    assert (tmp_path / "root_branch.tsv").exists() == ("root" not in known)
    assert {*table(tmp_path / "links.tsv")["bin_id"]} >= {*known}
    page = (tmp_path / "report.html").read_text()
    assert f"beside the known {', '.join(known)}" in page
    assert f"{known[0]}, the common ancestor of" in page
    with pytest.raises(rearrange.InputError, match="is given"):
        samples.focused(ancestor=known[0])


def test_the_annotated_tree_has_the_numbers_of_the_tables(folder):
    tree = dendropy.Tree.get(path=folder / "annotated.nhx", schema="newick")
    tags = {(node.taxon or node).label: node.annotations.values_as_dict() for node in tree}
    kinds = table(folder / "branch_kinds.tsv").set_index(["branch", "kind"])["mean"]
    assert (tags["A"]["chromosomes"], tags["D"]["chromosomes"], tags["ab"]["chromosomes"]) == (
        "2",
        "1",
        "2",
    )
    assert float(tags["B"]["inversion"]) == kinds["B", "inversion"]
    assert float(tags["C"]["reciprocal_translocation"]) == kinds["C", "reciprocal translocation"]
    assert tags["root"] == {"status": "independent"}
    assert tree.length() == pytest.approx(table(folder / "branches.tsv")["mean"].sum(), rel=1e-5)
    head, data = (folder / "itol" / "events.txt").read_text().split("DATA\n")
    labels = re.search("FIELD_LABELS\t(.*)", head)[1].split("\t")
    pies = {
        row[0]: dict(zip(labels, row[3:], strict=True)) for row in map(str.split, data.splitlines())
    }
    assert float(pies["B"]["inversion"]) == kinds["B", "inversion"]


def test_links_join_the_same_blocks_at_the_two_ends_of_each_branch(listed, folder):
    links, blocks = table(folder / "links.tsv"), table(folder / "ancestral_blocks.tsv")
    lengths = table(folder / "link_sequences.tsv").set_index("seq_id")["length"]
    assert set(zip(links["bin_id"], links["bin_id2"], strict=True)) == {
        ("D", "abc"),
        ("abc", "ab"),
        ("abc", "C"),
        ("ab", "A"),
        ("ab", "B"),
    }
    assert (links["end"] <= lengths[links["seq_id"]].to_numpy()).all()
    leaf, found = listed[0].genomes[listed[0].tree.names.index("B")], []
    for link in links[links["bin_id2"] == "B"].itertuples():
        own = blocks[
            (blocks["ancestor"] == "ab") & ("ab." + blocks["chromosome"].astype(str) == link.seq_id)
        ]
        own = own[(own["start"] + 1 >= link.start) & (own["end"] <= link.end)]
        above = [
            int(sign + str(block)) for sign, block in zip(own["strand"], own["block"], strict=True)
        ]
        below = leaf.order[
            (leaf.spans[:, 0] + 1 >= link.start2) & (leaf.spans[:, 1] <= link.end2)
        ].tolist()
        assert above == (below if link.strand == "+" else [-block for block in reversed(below)])
        found += map(abs, above)
    assert sorted(found) == [1, 2, 3, 4]


def test_markers_and_bed_follow_the_representative(listed, tmp_path):
    samples = as_samples(*listed).focused(reference="C", ancestor="A,B")
    write_tables(samples, tmp_path)
    markers, genome = table(tmp_path / "ancestral_markers.tsv"), samples.representatives["ab"]
    expected = [
        (number, f"m{block.lstrip('-')}{end}")
        for number, chromosome in enumerate(genome.chromosomes, 1)
        for block in chromosome.blocks
        for end in ("ba" if "-" in block else "ab")
    ]
    assert list(zip(markers["chromosome"], markers["marker"], strict=True)) == expected
    assert any("-" in block for each in genome.chromosomes for block in each.blocks)
    assert set(table(tmp_path / "ancestors" / "ab.bed")[3]) == {"chromosome1", "chromosome2"}
    groups = table(tmp_path / "linkage_groups" / "ab.bed")
    assert (set(groups[3]), set(groups[4])) == ({"group1", "group2"}, {1000})


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("chr1 chrX SUPER_3 Brenthis_ino.chromosome_4 HiC_scaffold_12 2L", "1 X 3 4 12 2L"),
        ("LR999925.1 LR999924.1 NC_000023.11 Z", "2 1 3 Z"),
        ("chr1 CM000663.2", "1 #1"),
        ("chr1 scaffold_1", "chr1 scaffold_1"),
    ],
)
def test_sequences_get_short_labels_that_differ(names, labels):
    assert sequence_labels(names.split()) == labels.split()


def test_genomes_lose_their_accession_only_where_a_name_is_left():
    names = ["GCF_000001405.40_GRCh38.p14_genomic", "Aglais_io_GCA_905147045.1", "GCA_000001635.9"]
    assert genome_labels(names) == ["GRCh38.p14", "Aglais_io", "GCA_000001635.9"]
