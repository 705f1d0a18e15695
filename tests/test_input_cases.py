"""Files as other tools write them give the right genomes, or a refusal that names the cause."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from rearrange import InputError, distances, parse_genomes, parse_tree, pose, read_genomes, simulate
from rearrange.cli import app
from rearrange.formats.source import Source
from rearrange.formats.trees import read_trees
from running_cli import run

CASES = [json.loads(row) for row in (Path(__file__).parent / "cases/inputs.jsonl").open()]


def read(text, **options):
    genomes = read_genomes(Source("the text", text), **options)
    return {name: str(genome) for name, genome in genomes.items()}


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_a_reference_case_gives_its_score_or_its_refusal(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in case["files"].items():
        Path(name).write_text(text)
    result = CliRunner().invoke(app, [*case["args"], "--json"], catch_exceptions=False)
    if result.exit_code == 2 and case["or_refusal_naming"]:
        assert case["or_refusal_naming"] in result.stderr
        return
    assert result.exit_code == 0, result.output
    assert json.loads(result.stdout)["score"] == case["score"]
    if "ancestors" in case:
        (draw,) = run("sample", *case["args"][1:], "--json", "-n", 1).lines
        assert list(draw["ancestors"]) == case["ancestors"]


@pytest.mark.parametrize(
    ("body", "meant"),
    [
        ("1 2 3 ; 4 5 6 ;", "1 2 3 $ 4 5 6 $"),
        ("1 2 3;\n4 5 6;", "1 2 3 $ 4 5 6 $"),
        ("1,2;3,4", "1 2 $ 3 4 $"),
        ("a b; c; d e @", "a b $ c $ d e @"),
        ("1;-2;3;$;;\n4; 5; @", "1 -2 3 $ 4 5 @"),
        ("1 2 3 $;;\n4 5 @;", "1 2 3 $ 4 5 @"),
        ("cob;control region;-nad1;cox1;$", "cob control_region -nad1 cox1 $"),
        ("cob, -12S rRNA, 16S rRNA, nad1 @", "cob -12S_rRNA 16S_rRNA nad1 @"),
        ("cob\ttrnL (UUR)\tnad1\t$", "cob trnL_(UUR) nad1 $"),
        ('cob "control region" nad1', "cob control_region nad1 $"),
        ("cob trnL#1 -trnL#2 $ # two copies", "cob trnL#1 -trnL#2 $"),
        ("cob cox1#A trnL//1 $", "cob cox1#A trnL//1 $"),
        ("C 1 2\nL 3", "1 2 @ 3 $"),
        ("1 2 3#end\n$", "1 2 3 $"),
        ("cox1|A -cob|C $", "cox1|A -cob|C $"),
        ("cox1|A -cob|C | nad1|B |", "cox1|A -cob|C $ nad1|B $"),
        ("gi|1|ref|NC_1| gi|2|ref|NC_2|$", "gi|1|ref|NC_1| gi|2|ref|NC_2| $"),
        ("1 2|3 4)", "1 2 $ 3 4 @"),
        ("a b|-c d|", "a b $ -c d $"),
        ("cob -trnS(AGN) trnS(UCN))", "cob -trnS(AGN) trnS(UCN) @"),
        ("s 1 2\nc 3 4\ns 5", "1 2 $ 3 4 @ 5 $"),
        ("c cob nad1\ns cox1 -cox2", "cob nad1 @ cox1 -cox2 $"),
        ("c a b", "c a b $"),
        ("chr1 cob nad1\nchr2: cox1 cox2", "cob nad1 $ cox1 cox2 $"),
        ("1: 1 2\n2: 3 4", "1 2 $ 3 4 $"),
        ("# chr1\n1 2\n# chr2\n3 4 5", "1 2 $ 3 4 5 $"),
        ("7 -2\n8 3$ 5 9 -6\n-1 12 $ 11 4\n10", "7 -2 8 3 $ 5 9 -6 -1 12 $ 11 4 10 $"),
        ("1\n-2\n3", "1 -2 3 $"),
        ("1 2 3 4\n5 6 7 8\n9 )", "1 2 3 4 5 6 7 8 9 @"),
    ],
)
def test_one_grammar_is_settled_for_a_file(body, meant):
    assert read(f">x\n{body}\n") == {"x": meant}
    assert read(f">x\n{meant}\n") == {"x": meant}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("1 2\n3 4", "line 2: this line has no mark"),
        ("1 2 3\n4 5 6\n7 8 9 @", "line 2: this line has no mark"),
        ("1 2 ; 3 4 $", "';' could end a chromosome"),
        ("1 2 3, 4 5 6", "both commas and spaces"),
        ("cob -nad1, cox1 -cox2", "'cob -nad1' could be one block or several"),
        ("cob trnL #1 nad1 $", "'trnL #1' could be a name"),
        ("cob trnL# nad1 $", "'trnL#' could be a name"),
        ("1#a 2#a $", "'1#a' could be a name"),
        ("a b|c d|", r"'b\|c' could be one name"),
        ("cob gene@1 nad1 $", "'gene@1' could be one name"),
        ("c 1 2 3 $", "'c' and '\\$' differ"),
        ("3 cob nad1 cox1", "the number 3 before"),
        ("cob nad1 cox1 0.5", "the number 0.5 after"),
        ("cob+ nad1- cox1+", "sign after"),
        ("[cob nad1] [cox1]", "bracket"),
    ],
)
def test_what_fits_no_one_grammar_is_refused(body, cause):
    with pytest.raises(InputError, match=cause):
        read(f">x\n{body}\n")


def test_text_that_is_wrapped_at_a_width_is_one_chromosome():
    from textwrap import fill

    orders = {"a": range(1, 120), "b": range(-119, 0)}
    texts = {name: " ".join(map(str, order)) for name, order in orders.items()}
    wrapped = "".join(
        f">{name}\n{fill(text, 72, break_on_hyphens=False)}\n" for name, text in texts.items()
    )
    assert read(wrapped) == {name: f"{text} $" for name, text in texts.items()}


def test_chromosomes_of_one_size_are_not_taken_for_wrapped_lines():
    rows = [" ".join(map(str, range(start, start + 10))) for start in (1, 11)]
    with pytest.raises(InputError, match="no mark at its end"):
        read(">a\n{0}\n{1}\n>b\n{1}\n{0}\n".format(*rows))


@pytest.mark.parametrize(
    "names",
    [["# 1", "# 10", "# 2"], ["# chromosome 1", "# Chromosome 10 (part)", "#chromosome 2"]],
)
def test_exclude_goes_by_the_names_in_comments(names):
    text = ">x\n{}\n1 $\n{}\n2 $\n{}\n3 $\n".format(*names)
    assert read(text, exclude="2") == {"x": "1 $ 2 $"}
    assert read(">x\n1 $ {}\n2 $ {}\n3 $ {}\n".format(*names), exclude="2") == {"x": "1 $ 2 $"}


def test_exclude_takes_no_position_or_genome_for_a_name():
    assert read(">x\n# chrA\n1 $\n2 $\n# chrB\n3 $", exclude="2") == {"x": "1 $ 2 $ 3 $"}
    assert read(">dunnart\n# chr1\n1 $\n# chrUn\n2 $", exclude="*un*") == {"dunnart": "1 $"}


@pytest.mark.parametrize(
    ("places", "meant"),
    [
        (["E.coli.chr", "S.enterica.chr"], {"E.coli": "chr", "S.enterica": "chr"}),
        (["GCA_01.1.NC_5.1", "GCA_02.3.NC_6.1"], {"GCA_01.1": "NC_5.1", "GCA_02.3": "NC_6.1"}),
        (["hs.NC_5.1", "mm.NC_6.1"], {"hs": "NC_5.1", "mm": "NC_6.1"}),
        (["st.1.NC_5.1", "st.2.NC_6.1"], {"st.1": "NC_5.1", "st.2": "NC_6.1"}),
    ],
)
def test_dots_in_the_names_of_genomes_are_told_from_those_in_sequences(places, meant):
    text = "".join(f">{b}\n" + "".join(f"{p}:{b}0-{b}9 +\n" for p in places) for b in (1, 2, 3))
    assert {name: g.sequences[0] for name, g in parse_genomes(text).items()} == meant


PAIR = ">1\na.c:1-9 +\nb.c:1-9 +\n{}\n>2\na.c:11-19 +\nb.c:11-19 -\n"


@pytest.mark.parametrize(
    "text",
    [
        PAIR.format("z.c:1-9 ?"),
        PAIR.format("z.c:one-9 +"),
        PAIR.format("z.c:1-9 +\nz.C:21-29 +"),
        ">a\n1 2 $\n>b\n1 -2 $\n>z\n1 and 2 $",
        ">a\n1 2 $\n>b\n1 -2 $\n>z\n1 2 $\n>z\n2 1 $",
        "genome,chr,block,start,end,strand\na,c,1,1,9,+\na,c,2,11,19,+\nb,c,1,1,9,+\n"
        "b,c,2,11,19,-\nz,c,1,NA,NA,+",
    ],
)
def test_a_fault_matters_only_in_a_genome_that_is_used(text):
    meant = {"a": "1 2 $", "b": "1 -2 $"}
    assert read(text, pick="a,b") == read(text, tree=parse_tree("(a,b);")) == meant
    with pytest.raises(InputError, match="the text, line"):
        read(text)
    with pytest.raises(InputError, match="the text, line"):
        read(text, pick="a,z")


def test_a_fault_does_not_matter_in_a_sequence_that_is_excluded():
    assert read(PAIR.format("a.Un:1-9 ?"), exclude="Un") == {"a": "1 2 $", "b": "1 -2 $"}
    assert read(">a\n1 2 $\n# chrUn\n3 ?? $", exclude="chrUn") == {"a": "1 2 $"}


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("'[pp1=0.9;pp2=0.1]'", ""),
        ("95/-", ""),
        ("NA", ""),
        ("1e-05", ""),
        ("'>0.1<0.2'", ""),
        ("'B(0.1,0.2)'", ""),
        ("Node2/100", "Node2"),
        ("'Aves[q1=0.5]'", "Aves"),
        ("'Aves (crown)'", "Aves (crown)"),
        ("N1", "N1"),
        ("'clade n=23'", "clade n=23"),
        ("'pp1=0.9;q1=0.5'", ""),
    ],
)
def test_annotations_are_not_names_of_ancestors(label, name):
    assert parse_tree(f"((a,b){label},c);").names[1] == name


def test_trees_are_one_if_their_clades_are():
    assert parse_tree("((a,b),c);\n(c:1,(b:2,a:1):1);").names[2:] == ("a", "b", "c")
    differing = Source("the trees", "((a,b),c);\n((a,c),b);")
    assert len(read_trees(differing)) == 2
    with pytest.raises(InputError, match="several trees that differ"):
        parse_tree(differing.text)


@pytest.mark.parametrize("model", ["scj", "dcj", "reversal"])
def test_every_model_says_when_circles_would_be_closer(model):
    def notices(text):
        return " ".join(pose(parse_genomes(text), model).notices)

    assert "use --circular" in notices(">a\n1 2 3 4 $\n>b\n3 4 1 2 $")
    assert not notices(">a\n1 2 3 4 $\n>b\n1 -3 -2 4 $")


LONG_NAMES = [
    ["Brenthis_daphne", "Brenthis_ino", "Boloria"],
    ["STPY.0321.00072", "STPY.0321.00071", "Ærøskøbing_strain"],
    ["sample_north_reference", "sample_south_reference", "sample_n~1"],
]


@pytest.mark.parametrize("names", LONG_NAMES)
def test_phylip_names_fill_ten_bytes_and_stay_distinct(names, tmp_path, caplog):
    found = distances(parse_genomes("".join(f">{name}\n1 2 $\n" for name in names)), "scj")
    rows = found.phylip().encode().splitlines()[1:]
    assert [row[10:] for row in rows] == [b" 0 0 0"] * 3
    assert len({row[:10] for row in rows}) == 3
    assert f"{rows[0][:10].decode()} is {names[0]}" in caplog.text
    assert [row.split()[0] for row in found.phylip(relaxed=True).splitlines()[1:]] == names
    if shutil.which("phylip"):
        (tmp_path / "infile").write_bytes(found.phylip().encode())
        subprocess.run(["phylip", "neighbor"], input=b"Y\n", cwd=tmp_path, check=True, timeout=20)
        assert rows[0][:10] in (tmp_path / "outtree").read_bytes()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["genomes.txt", "tree.nwk", "ancestors.txt", "history.json"])
@pytest.mark.parametrize("simulated_before", [False, True])
def test_a_simulation_never_replaces_what_a_user_wrote(name, simulated_before, tmp_path):
    if simulated_before:
        simulate("scj", leaves=3, seed=1).write(tmp_path)
    with (tmp_path / name).open("a") as file:
        file.write("# mine\n")
    before = contents(tmp_path)
    ran = run("simulate", "-m", "scj", "--out", tmp_path, "--overwrite", status=2)
    assert "not as a simulation wrote it" in ran.err
    assert contents(tmp_path) == before


def test_a_simulation_replaces_an_earlier_one_wholly_or_not_at_all(tmp_path, monkeypatch):
    simulate("scj", leaves=3, seed=1).write(tmp_path)
    before, later, room = contents(tmp_path), simulate("scj", leaves=4, seed=2), iter(range(3))

    def fills_up(_):
        if next(room, None) is None:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr("os.fsync", fills_up)
        later.write(tmp_path, overwrite=True)
    assert contents(tmp_path) == before
    later.write(tmp_path, overwrite=True)
    assert read_genomes(tmp_path / "genomes.txt") == later.genomes


@pytest.mark.parametrize(
    "text",
    [
        ">a\n1 2\n3 4 5 6\n7 8 $\n>b\n3 4 5 6\n1 2\n7 8 $",
        ">a\n1 2 3 $\n4 5\n6 7 8 $\n>b\n1 2 3 $\n-5 4 $\n6 7 8 $",
    ],
)
def test_a_line_that_looks_like_a_chromosome_needs_its_mark(text):
    with pytest.raises(InputError, match="no mark at its end"):
        read(text)
    assert read(">a\n1 2 3\n4 5 $\n>b\n1 -2 3\n4 5 $")["b"] == "1 -2 3 4 5 $"


def test_sequences_named_after_their_genomes_are_grouped():
    copies = [("ash.1", 1, 1), ("ash.2", 1, 2), ("elm.1", 1, 2), ("elm.1", 11, 1)]
    text = "".join(
        f"{n}\tSibeliaZ\tLCB_copy\t{s}\t{s + 5}\t.\t+\t.\tid={b}\n" for n, s, b in copies
    )
    assert read(text) == {"ash": "1 $ 2 $", "elm": "2 1 $"}
    assert read(text, pick="ash.1,elm.1") == {"ash.1": "1 $", "elm.1": "2 1 $"}


def test_two_full_lines_are_wrapped_only_if_a_genome_reads_across_the_break():
    first = ">a\n1 2 3 4 5\n6 7 8 9 10\n>b\n"
    assert read(first + "1 2 -7 -6 -5\n-4 -3 8 9 10")["b"] == "1 2 -7 -6 -5 -4 -3 8 9 10 $"
    replicons = "{}\n31 32 33\n".format(" ".join(map(str, range(1, 31))))
    for text in (first + "1 2 3 9 10\n6 7 8 4 5", f">a\n{replicons}>b\n-{replicons}"):
        with pytest.raises(InputError, match="no mark at its end"):
            read(text)
