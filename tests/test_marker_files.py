"""Markers and alignments as their tools write them all give the same blocks."""

import gzip

import pandas
import pytest

from rearrange import InputError, blocks, distances, parse_genomes, parse_tree, read_genomes
from rearrange.formats.source import Source
from running_cli import run

ORDERS = {"ash": [*range(1, 13)], "birch": [1, 2, 3, 4, -8, -7, -6, -5, 9, 10, 11, 12]}
MEANT = {"ash": "1 2 3 $", "birch": "1 -2 3 $"}
BUSCO = "# BUSCO version is: 5.4.3\n# Busco id\tStatus\tSequence\tGene Start\tGene End\tStrand\n"
MARKERS = {
    "busco": (
        BUSCO + "0at7\tMissing\n",
        "{m}at7\tComplete\t7\t{s}\t{e}\t{d}\t9.5\t33\turl\t5' end",
    ),
    "busco 3": ("# Busco id\tStatus\tContig\tStart\tEnd\n", "E{m}\tFragmented\t7\t{s}\t{e}"),
    "busco regions": (BUSCO, "{m}at7\tComplete\t7:{s}-{e}\t{e}\t{s}\t{d}"),
    "busco bare": ("0at7\tMissing\n", "{m}at7\tComplete\t7\t{s}\t{e}\t{d}"),
    "compleasm": ("Gene\tStatus\tSequence\tGene Start\tGene End\n", "{m}at7\tSingle\t7\t{s}\t{e}"),
    "plain": ("", "{m}\t7\t{s0}\t{e}"),
    "plain with strands": ("", "m{m},7,{s0},{e},{d}"),
    "sequence first": ("", "7 m{m} {s0} {e}"),
    "headed": ("Start;End;Marker;Chromosome\nNA;NA;m0;NA\n", "{s0};{e};m{m};7"),
    "bed": ("track name=genes\n", "7\t{s0}\t{e}\t{m}\t0\t{d}"),
}
GENES = {
    "bed": ("", "7\t{s0}\t{e}\t{g}{m}"),
    "gff3": (
        "##gff-version 3\n",
        "7\tx\tgene\t{s}\t{e}\t.\t{d}\t.\tID=g{m}\n7\tx\tmRNA\t{s}\t{e}\t.\t{d}\t.\tID={g}{m};"
        "Parent=g{m}\n7\tx\tmRNA\t{s}\t{e}\t.\t{d}\t.\tID=other{m};Parent=g{m}\n###",
    ),
    "ncbi.gff": (
        "",
        "7\tx\tgene\t{s}\t{e}\t.\t{d}\t.\tID=gene-{m}\n7\tx\tmRNA\t{s}\t{e}\t.\t{d}\t.\tID=rna-{m};"
        "Parent=gene-{m}\n7\tx\tCDS\t{s}\t{s}\t.\t{d}\t0\tID=c{m};Parent=rna-{m};protein_id={g}{m}",
    ),
    "prefixed.gff3": ("", "7\tx\tgene\t{s}\t{e}\t.\t{d}\t.\tID=gene:{g}{m}.2"),
    "prokka.gff": ("", "7\tx\tCDS\t{s}\t{e}\t.\t{d}\t0\tID={g}{m};product=a protein"),
    "gtf": ("", '7\tx\ttranscript\t{s}\t{e}\t.\t{d}\t.\tgene_id "g{m}"; transcript_id "{g}{m}";'),
}
GROUPS = {
    "Orthogroups.tsv": ("Orthogroup\tbirch.pep\telm\tash\n", "OG{m}\tb{m}, bx{m}\t\ta{m}"),
    "N0.tsv": ("HOG\tOG\tGene Tree Parent Clade\tash\tbirch\n", "OG{m}\tOG0\tn0\ta{m}\tb{m}"),
    "Orthogroups.txt": ("", "OG{m}: a{m} b{m}"),
    "plain": ("", "b{m}\ta{m}\tNA"),
    "long": ("", "a{m},OG{m}\nb{m},OG{m}"),
}


def text(form, name):
    head, row = form
    places = ((abs(m), 100 * at + 1, "-+"[m > 0]) for at, m in enumerate(ORDERS[name]))
    rows = (row.format(m=m, s=s, s0=s - 1, e=s + 49, d=d, g=name[0]) for m, s, d in places)
    return head + "\n".join(rows) + "\n"


def fill(folder, form, pattern="{}.tsv"):
    for name in ORDERS:
        path = folder / pattern.format(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        data = text(form, name).encode()
        path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return folder


def check(genomes):
    assert {name: str(genome) for name, genome in genomes.items()} == MEANT
    assert genomes["birch"].spans.tolist() == [[0, 350], [400, 750], [800, 1150]]
    assert genomes["birch"].sequences == ("7",)


@pytest.mark.parametrize("form", MARKERS)
def test_each_table_of_markers_gives_the_blocks(form, tmp_path):
    check(read_genomes(fill(tmp_path, MARKERS[form])))


@pytest.mark.parametrize("groups", GROUPS)
@pytest.mark.parametrize("form", GENES)
def test_genes_and_their_orthogroups_give_the_blocks(form, groups, tmp_path):
    (tmp_path / "groups.tsv").write_text(text(GROUPS[groups], "ash"))
    built = blocks(fill(tmp_path, GENES[form], "{}." + form), orthogroups=tmp_path / "groups.tsv")
    check(built)
    assert built.markers["2"][0] == ("b5" if groups == "plain" else "OG5")


def test_genes_with_the_same_names_are_told_apart_by_their_columns(tmp_path):
    fill(tmp_path, ("", "7\t{s0}\t{e}\tg{s}"), "{}.bed")
    rows = "".join(
        f"g{100 * abs(m) - 99}\tg{100 * at + 1}\n" for at, m in enumerate(ORDERS["birch"])
    )
    check(blocks(tmp_path, orthogroups=Source("groups", "ash\tbirch\n" + rows)))
    with pytest.raises(InputError, match="Head each column with the name of its genome"):
        blocks(tmp_path, orthogroups=Source("groups", rows))


@pytest.mark.parametrize(
    "pattern",
    [
        "{}.tsv.gz",
        "{}",
        "{}.busco.tsv",
        "{}_full_table.tsv",
        "full_table_{}.tsv",
        "{}/run_insecta_odb10/full_table.tsv",
    ],
)
def test_a_file_is_named_after_its_genome(pattern, tmp_path):
    for other in ("README.md", ".DS_Store", "tree.nwk"):
        (tmp_path / other).write_text("(ash,birch);")
    check(read_genomes(fill(tmp_path, MARKERS["busco"], pattern)))


def test_the_tree_says_where_a_name_ends_and_which_files_are_read(tmp_path):
    fill(tmp_path, MARKERS["busco"], "{0}_{0}v2.tsv")
    (tmp_path / "elm.tsv").write_text("not a table")
    (tmp_path / "tree.txt").write_text("(ash,birch);")
    ran = run("distance", tmp_path, "--tree", tmp_path / "tree.txt", "-m", "dcj", "--json")
    assert (ran.json["genomes"], ran.json["distances"][0]) == (["ash", "birch"], [0, 1])
    assert "elm.tsv, line 1" in run("distance", tmp_path, "-m", "dcj", status=2).err


def test_data_frames_are_read_by_genome_or_as_one(tmp_path):
    fill(tmp_path, MARKERS["plain"])
    frames = {name: pandas.read_table(tmp_path / f"{name}.tsv", header=None) for name in ORDERS}
    check(blocks(frames))
    named = {
        n: f.set_axis(["marker", "sequence", "start", "end"], axis=1) for n, f in frames.items()
    }
    check(read_genomes(pandas.concat(named, names=["genome", None])))
    groups = pandas.DataFrame({"ash": range(1, 13), "birch": range(1, 13)})
    check(blocks(frames, orthogroups=groups))


@pytest.mark.parametrize(
    ("form", "alone", "cause"),
    [
        (MARKERS["busco"], True, "BUSCO table of one genome. Put a file for each"),
        (MARKERS["busco bare"], True, "BUSCO table of one genome"),
        (MARKERS["bed"], True, "markers of one genome"),
        (GENES["gff3"], True, "one genome's annotation"),
        (GROUPS["N0.tsv"], True, "goes after --orthogroups"),
        (GENES["gff3"], False, "Say with --orthogroups"),
        (GENES["bed"], False, "such as a1, a2, a3, .* --orthogroups"),
        (("# Busco id\tStatus\tSequence\tScore\n", "{m}\tComplete\tp{m}\t9"), False, "-m genome"),
        (("", "7\t{s}\t{e}"), False, "lacks the fourth column"),
        (("", 'm{m}\t7\t{s}\t{e}\t"open'), False, "quotation mark"),
    ],
)
def test_markers_that_cannot_be_used_get_the_cause(form, alone, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_genomes(fill(tmp_path, form) / ("ash.tsv" if alone else ""))


BACKBONE = """seq0_leftend\tseq0_rightend\tseq1_leftend\tseq1_rightend\tseq2_leftend\tseq2_rightend
1\t10\t1\t10\t1\t10
11\t20\t-11\t-20\t11\t20
21\t30\t31\t40\t0\t0
31\t40\t21\t30\t21\t30
"""
XMFA = (
    "#FormatVersion Mauve1\n#Sequence1File\t/data/ash.fa\n#Sequence2File\tC:\\birch.gbk\n"
    "> 1:1-4 + x\nACGT\n> 2:5-8 - x\nACGT\n=\n> 1:5-8 + x\nACGT\n> 2:1-4 + x\nACGT\n=\n"
    "> 1:9-12 + x\nACGT\n> 2:0-0 + x\n----\n=\n"
)


def test_an_alignment_counts_by_what_the_genomes_in_use_share():
    genomes = parse_genomes(BACKBONE)
    assert str(genomes["seq1"]) == "1 -2 4 3 $"
    assert genomes["seq1"].spans[1].tolist() == [10, 20]
    assert distances(genomes, "dcj")["seq0", "seq1"] == 1
    assert distances(genomes, "dcj", pick="seq0,seq1")["seq0", "seq1"] == 3


def test_the_guide_tree_of_mauve_numbers_the_genomes_from_one():
    genomes = read_genomes(Source("backbone", BACKBONE), tree=parse_tree("(seq1,(seq2,seq3));"))
    assert str(genomes["seq2"]) == "1 -2 4 3 $"


def test_xmfa_is_named_after_its_files_and_must_be_whole():
    assert {n: str(g) for n, g in parse_genomes(XMFA).items()} == {
        "ash": "1 2 3 $",
        "birch": "2 -1 $",
    }
    with pytest.raises(InputError, match="cut short"):
        parse_genomes(XMFA[:-3])


def test_a_faulty_first_row_is_not_taken_for_a_title(tmp_path):
    with pytest.raises(InputError, match="line 1: 'n/a' is not a position"):
        read_genomes(fill(tmp_path, ("m0\t7\tn/a\t5\n", "m{m}\t7\t{s}\t{e}")))
